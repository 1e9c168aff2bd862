"""A rule and its exception, as two clauses that can each be read alone."""

import re
from dataclasses import dataclass

from repro_nb.papers.settings.ellipsis import completed
from repro_nb.papers.settings.names import Names
from repro_nb.papers.settings.scopes import Scope

_NAME = r"(?:the )?(?-i:[A-Z])[\w+-]*(?:\.\d\w*)?"
_NAMES = rf"(?P<names>{_NAME}(?:(?:, |,? and ){_NAME})*)(?: (?:data ?sets?|graphs?|series|model))?"
_EXCEPT = re.compile(
    r"(?:^|,? |(?P<bracket> \())(?:except(?:ing)?|apart from|other than|excluding|save|bar"
    r"(?:ring)?|aside from"
    r"|with the (?:sole )?exception of|(?:(?<=set )|(?<=all )|(?<=graph )|(?<=benchmark ))but"
    r"|(?:(?<=graphs )|(?<=sets )|(?<=models )|(?<=benchmarks )|(?<=tasks )|(?<=corpora ))but"
    r"|the (?:only |one |sole )?exception (?:is|being)|unless the (?:data ?set|model) is)"
    rf"(?: that)?(?: (?:for|on|in))? {_NAMES}",
    re.I,
)
_IS_EXCEPTION = re.compile(
    rf"(?:^|(?<=; )){_NAMES} (?:is|are) (?:an|the)?(?: only)? ?exceptions?", re.I
)
_SET_ASIDE = re.compile(rf"(?:^|(?<=, )){_NAMES} (?:excepted|aside|apart)(?=[,.]| \()")
_ITS_OWN = re.compile(
    r",? (?:where|(?:for|on|in) which(?: case)?|which|whose|with|at|(?=we |it |uses? "
    r"|needs? |gets? |requires? |\w+ed (?:for|with|at) ))(?P<clause>[^;]*?)"
    r"(?:(?<!\w\))\)(?=[,. ])|(?=;|\.?$|, (?:we|the|all|every|each|our|training)\b))"
    r"|(?: \(|: )(?P<bracketed>[^();]*\d[^();]*?)(?:\)|(?=\.?$))"
)
_LABELLED = re.compile(rf"\({_NAMES}: (?P<n>[\d.e-]+)\)")
_TURNING = re.compile(
    r"(?:;|,? (?:while|whereas|but|(?:al)?though)|, and) (?:(?:however|only),? )?"
)
_SCOPED = re.compile(rf"(?:only )?(?:(?:for|on) )?{_NAMES}(?: alone)?(?:, [a-z ]+,|,)? ", re.I)
_SCOPE_LAST = re.compile(rf"^(we \D+ [\d.e:/-]+) (?:for|on) {_NAMES}\.?$", re.I)
_GIVING = re.compile(
    r"(?:we|it|this|the (?:value|rate|ratio)|uses?|needs?|gets?|takes?|calls? for|ha(?:s"
    r"|ve)|requires?|is \w+)\b"
)


@dataclass
class Clause:
    text: str
    only: Scope = ()
    """The datasets or methods that are left when those that it excepts are taken out."""


def clauses_of(text: str, earlier: str, names: Names) -> list[Clause]:
    """`earlier` is the sentence before, whose setting this one may give another value."""
    introduced = re.search(r"exception (?:is|being)", text) or _IS_EXCEPTION.search(text)
    text = _SET_ASIDE.sub(r"except \g<names>", _IS_EXCEPTION.sub(r"except \g<names>", text))
    text = _LABELLED.sub(
        lambda m: f"({m['n']} for {m['names']})" if names.within(m[0]) else m[0], text
    )
    if exception := _EXCEPT.search(text):
        rule, rest = text[: exception.start()], text[exception.end() :]
        rule_follows = not (rule or introduced) and re.match(",? (?:we|it) ", rest)
        own = None if rule_follows else _ITS_OWN.match(rest)
        rest = rest[own.end() :] if own else rest.removeprefix(")" * bool(exception["bracket"]))
        comma = re.match(r"(?:On|For|In) [^,]+$", rule) and re.match(" [a-z]", rest)
        rule = (rule.rstrip(";") + "," * bool(comma) + rest).lstrip(", ")
        if own:
            model = rule if re.search(r"\w", rule) else earlier
            clause = completed((own["clause"] or own["bracketed"] or "").strip(), model)
            return [Clause(rule), Clause(f"for {exception['names']}, {clause}")]
        first, _, second = rule.partition("; ")
        if second and names.within(second):
            return [Clause(first), Clause(_answer(second, first, names) or second)]
        if others := names.other_than(exception["names"]):
            return [Clause(rule, others)]
    for turn in _TURNING.finditer(text):
        if other := _answer(text[turn.end() :], text[: turn.start()], names):
            return [Clause(text[: turn.start()]), Clause(other)]
    return [Clause(_answer(text, earlier, names) or text)]


def _answer(clause: str, model: str, names: Names) -> str:
    """A clause such as "on X it is 0.2" in full, or nothing if it is of another kind."""
    scoped = _SCOPED.match(_SCOPE_LAST.sub(r"for \g<names>, \1", clause))
    if not scoped or not names.within(scoped["names"]):
        return ""
    bare = scoped.string[scoped.end() :]
    full = completed(bare, model) if _GIVING.match(bare) else bare
    return f"for {scoped['names']}, {full}" if full != bare else ""
