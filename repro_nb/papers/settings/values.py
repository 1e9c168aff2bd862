"""The numbers that a sentence gives to settings. A range or a searched list gives none."""

import re
from collections.abc import Iterator
from dataclasses import replace

from repro_nb.papers.settings.distant import distant_value
from repro_nb.papers.settings.durations import find_durations
from repro_nb.papers.settings.lexicon import Quantity, duration_cue, quantities
from repro_nb.papers.settings.numbers import NUMBER
from repro_nb.papers.settings.statements import Statement
from repro_nb.papers.settings.worded import DENIAL

SYMBOL = r"(?:[^\W\d_](?:_[\w,]{1,8}|\d)?|[α-ω] ?\w{1,4})"

# What may stand between a setting's name and its value.
_FILLER = (
    r"(?:is|are|was|were|be|being|set|fixed|kept|chosen|selected|initiali[sz]ed|initially|then|also"
    r"|always|equals?|starts?|starting|started|begins?|defaults?|by default|uniformly|used|all|both"
    r"|empirically|respectively|an?|the|constant|values?|which|that|it|of|to|as|at|with|from|rate"
    r"|remains?|stays?|usually|typically|"
    r"simply|here|just|only|factor|coefficient|parameter|strength|weight|probability|ratio|size"
    r"|i\.e\.|namely|viz\.|specifically|precisely|exactly|[=:]|-|—)"
)
_ASIDE = (
    r"(?: (?:of|for|in|on|during|at|between|across|and(?=[^.;\d]* (?:all|both) )"
    r"|(?:used|applied) (?:in|for|to))"
    r"(?: (?!and (?:the|a|set)\b|[\d.]+(?:e-\d+)?[ ,])[\w/+'-]+,?){1,8}?"
    r"(?= (?:is|are|was|were|to|as|=) ))"
)
_LINK = re.compile(
    rf"(?: \([^()\d]{{1,20}}\)|,? {SYMBOL},?(?= )|(?-i: [A-Z]{{2,3}}(?= )))?{_ASIDE}??:?"
    rf"(?P<fillers>(?:,? \(?{_FILLER}:?(?=,? )){{0,6}}),?(?: {SYMBOL}(?= \())? "
    rf"(?:\(|\[(?=[\d.e-]+\]))?(?:{SYMBOL} = |\w{{2,8}} = )?(?P<n>{NUMBER})",
    re.I,
)
_VALUE_FIRST = re.compile(
    rf"(?<!Table )(?<!Figure )(?<!Section )(?<![=(] )(?<!of )(?P<n>{NUMBER}) "
    r"(?P<joint>\((?:the )?|(?:as|for) (?:the |our )?(?:initial )?|(?:initial )?)$",
    re.I,
)
_OUTCOME = re.compile(
    r"[^;]{0,40}?[{\[][^{}\[\]]+[}\]][^;\d]{0,60}?\b(?:(?:optimal|best)(?: \w+)? (?:is|was|being)"
    rf"|chose|selected|picked|found|set it to) (?:{SYMBOL} = )?(?P<n>{NUMBER})",
    re.I,
)

_NUMBERS = re.compile(NUMBER, re.I)
_LIST_AFTER = re.compile(rf"(?:(?:,? (?:and|or) |, ?| ?/ ?)(?:{SYMBOL} = )?{NUMBER})+", re.I)
_LIST_BEFORE = re.compile(rf"(?:{NUMBER}(?:, ?|,? (?:and|or) ))+$", re.I)
_MATCHED = re.compile(r"respectively|resp\.|^For [^;]+ and [^;]+, we (?:use|set)")
_FOR_TWO_NAMES = re.compile(r" for [A-Z][\w-]* and [A-Z]")
_NEXT_SETTING = re.compile(r"[ -](?!(?:for|on|in|respectively|and|or|to|with|when|as)\b)[\w(]")
_ALTERNATIVE = re.compile(
    r"(?:[ -][\w-]+){0,2}? \(?(?:for|on|in|when|with|at) [^;=]{2,90}?\)?"
    r"(?:,? (?:and|but|or|while|except)|[,;]) (?:only |just )?(?:to |of |for )?"
    rf"(?:{SYMBOL} = )?(?P<n>{NUMBER})"
    r"(?=(?P<unit> (?!otherwise)[\w-]+)? \(?(?:for|on|in|when|otherwise)\b)",
    re.I,
)
_BRACKETED_ALTERNATIVE = re.compile(
    rf"(?: \w+)?(?: \((?:or |and |but |except )?|,? (?:but|except) )"
    rf"(?P<n>{NUMBER})(?P<unit>)(?= (?:for|on) )",
    re.I,
)

_RANGE_AFTER = re.compile(
    r" ?(?:-|~|∼|to|[×x*^]|±) ?[\d(α-ω-]|, ?(?:\.\.\.|…|· ?·)| times\b| percent|/ ?[^\W\d]"
    r"| ?[+·⋅√] ?[\w(√]| ?/ ?[(√]| ?- ?[a-z]\b| [b-zα-ω]\b(?= ?[-+*/·^),.]|$)"
    r"| / ?[^\W\d]| ?(?:log|sqrt)|d ?[-+] ?\d| ?[×*^] ?\w",
    re.I,
)
_RANGE_BEFORE = re.compile(
    r"(?:(?:[1-9]|[1-9]0+) ?(?:to|~|∼|[×x*])|\b[^\W\d] ?[+*/·×]|\b[^\W\d] -|between|[<>≤≥∈]"
    r"|\{(?:[^{}\[\]]*,)?|\[[^{}\[\]]*,) ?$"
)
_SEARCH = re.compile(
    r"\b(?:search\w*|(?<!fine-)(?<!fine )tun(?:e|ed|ing)|var(?:y|ied|ying)|sw(?:eep|ept)|tried"
    r"|rang(?:e|es|ed|ing)|sampled|explor\w+)\b[^;]*$",
    re.I,
)
_CHOICE = re.compile(
    r"\b(?:set|us(?:e|ed|ing)|fix\w*|best|optimal|chose|found|with|train\w*)\b", re.I
)
_REJECTED = re.compile(
    r"(?:instead of|e\.g\.,?|even with|such as|(?<!no more )(?<!not more )than)(?: an?| the)? $"
)
_DURATION = re.compile(r" (?:epochs|steps|iterations)")


def find_values(text: str, symbols: dict[str, Quantity]) -> list[Statement]:
    """`text` is a respelled sentence. `symbols` are letters that the paper gives to settings."""
    if not _NUMBERS.search(text):
        return []
    names = [
        (name, quantity) for quantity in quantities() for name in quantity.names.finditer(text)
    ]
    lists = list(_lists(text))
    found = {statement.start: statement for statement in (*lists, *_paired(text, names))}
    readings = (*_named(text, names), *_phrased(text, symbols), *_distant(text, names))
    for quantity, number, stop, named in readings:
        if number[0] not in found:
            for statement in _with_siblings(quantity, text, number, stop, set(found)):
                weak = quantity.weak and not named
                found.setdefault(statement.start, replace(statement, named=named, weak=weak))
    return sorted(found.values(), key=lambda statement: statement.start)


_Names = list[tuple[re.Match[str], Quantity]]
_Found = tuple[Quantity, tuple[int, int], int, bool]
"""A setting, the span of its number, where the wording stops, and whether it has the name."""


def _named(text: str, names: _Names) -> Iterator[_Found]:
    """The surest readings come first, since a number serves one setting only."""
    unsure = []
    for name, quantity in names:
        if _excluded(quantity, text, name):
            continue
        before = _VALUE_FIRST.search(text, max(0, name.start() - 40), name.start())
        link = _LINK.match(text, name.end())
        if before and quantity.name == "epochs" and not (before["joint"] or link):
            continue  # "10 epochs" may be the length of anything
        if before and (
            before["joint"].startswith("(")
            or not link
            or (link[0][0] == "," and not link["fillers"])
        ):
            unsure.append((quantity, before.span("n"), name.end(), True))
        elif link and not _is_no_value(text, name, link):
            yield quantity, link.span("n"), link.end(), True
        elif outcome := _OUTCOME.match(text, name.end()):
            unsure.append((quantity, outcome.span("n"), outcome.end(), True))
    yield from unsure


def _phrased(text: str, symbols: dict[str, Quantity]) -> Iterator[_Found]:
    for quantity in quantities():
        for phrase in quantity.phrases if quantity.needs.search(text) else ():
            for match in phrase.finditer(text):
                if not _excluded(quantity, text, match):
                    yield quantity, match.span("n"), match.end(), False
    for name, count in find_durations(text):
        quantity = next(each for each in quantities() if each.name == name)
        if not _excluded(quantity, text, count) or duration_cue("limit_before").search(
            text[: count.start()]
        ):
            yield quantity, count.span("n"), count.end(), False
    for symbol, quantity in symbols.items():
        for match in re.finditer(rf"(?<![\w^-]){re.escape(symbol)} = (?P<n>{NUMBER})", text):
            yield quantity, match.span("n"), match.end(), False


def _distant(text: str, names: _Names) -> Iterator[_Found]:
    for name, quantity in names:
        others = [each for each, other in names if other is not quantity]
        link = _LINK.match(text, name.end())
        if link and not text.startswith((" to be", ","), link.end()):
            continue
        number = distant_value(name, others)
        if (
            number
            and not _excluded(quantity, text, name)
            and not _SEARCH.search(text[: name.end()])
        ):
            yield quantity, number.span("n"), number.end(), True


def _excluded(quantity: Quantity, text: str, wording: re.Match[str]) -> bool:
    before = text[max(0, wording.start() - 60) : wording.start()]
    return bool(
        quantity.not_after.search(before)
        or quantity.not_before.match(text, wording.end())
        or _REJECTED.search(before)
        or (DENIAL.search(before.removesuffix("no more than ")) and quantity.name != "patience")
    )


def _is_no_value(text: str, name: re.Match[str], link: re.Match[str]) -> bool:
    """Whether the number starts a sweep, times a change, or belongs to the next clause."""
    search = _SEARCH.search(text[: link.start("n")])
    counts_time = re.search("epoch|step|iter|patience|look|length", name[0], re.I)
    return bool(
        (search and not _CHOICE.search(search[0]))
        or (_DURATION.match(text, link.end()) and not counts_time)
        or (
            link[0].startswith(", ")
            and not link["fillers"]
            and "=" not in link[0]
            and not re.match(" (?:on|for) ", text[link.end() :])
        )
    )


def _with_siblings(
    quantity: Quantity, text: str, number: tuple[int, int], stop: int, taken: set[int]
) -> list[Statement]:
    """The value, and those that the sentence sets beside it for other scopes."""
    start, end = number
    decays = re.search(r"(?:decay|anneal)(?!\w* (?:of|from|is))", text) and text.startswith(
        " to ", end
    )
    if _RANGE_BEFORE.search(text[:start]) or (_RANGE_AFTER.match(text, end) and not decays):
        return []
    numbers = _listed(text, start, end, stop > end, taken)
    if len(numbers) > 1:
        paired = len(numbers) == 2 and _FOR_TWO_NAMES.match(text, numbers[-1].end())
        if not (paired or _MATCHED.search(text) or "/" in text[end : numbers[-1].end()]):
            return []
        stop = max(stop, numbers[-1].end())
        return [
            Statement(quantity.name, value, member.start(), stop, True, (index, len(numbers)), True)
            for index, member in enumerate(numbers)
            if (value := quantity.value(member[0])) is not None
        ]
    value = quantity.value(text[start:end])
    if value is None:
        return []
    others = list(_alternatives(quantity, text, end, stop))
    return [Statement(quantity.name, value, start, stop, contrasted=bool(others)), *others]


def _listed(
    text: str, start: int, end: int, unit_follows: bool, taken: set[int]
) -> list[re.Match[str]]:
    """The list that a number is in. In "size 32 and 100 epochs" there is none."""
    if unit_follows:
        before = _LIST_BEFORE.search(text[:start])
        start = before.start() if before and before.start() not in taken else start
    elif after := _LIST_AFTER.match(text, end):
        members = list(_NUMBERS.finditer(text, end, after.end()))
        symbol = re.search(r"\S+ = ", after[0])
        if not symbol or text[:start].endswith(symbol[0]):
            members = members[:-1] if _NEXT_SETTING.match(text, after.end()) else members
            end = members[-1].end() if members else end
    return list(_NUMBERS.finditer(text, start, end))


def _alternatives(quantity: Quantity, text: str, end: int, stop: int) -> Iterator[Statement]:
    """The later values in "0.1 for X, 0.2 for Y and 0.3 otherwise"."""
    while other := _ALTERNATIVE.match(text, stop) or _BRACKETED_ALTERNATIVE.match(text, stop):
        value, stop = quantity.value(other["n"]), other.end("n")
        if value is None or (other["unit"] or "") not in text[end : other.start("n")]:
            return
        if any(q.names.search(other[0]) for q in quantities() if q is not quantity):
            return
        yield Statement(quantity.name, value, other.start("n"), stop, contrasted=True)


def _lists(text: str) -> Iterator[Statement]:
    """Values that are all used at once: "filter widths of 2, 3 and 4"."""
    for quantity in quantities():
        name = quantity.lists.search(text)
        link = name and _LINK.match(re.sub(r"[{\[]", "(", text), name.end())
        listed = link and _LIST_AFTER.match(text, link.end())
        if not (link and listed) or _SEARCH.search(text[: link.end()]) or " or " in listed[0]:
            continue
        values = [quantity.value(n) for n in _NUMBERS.findall(text, link.start("n"), listed.end())]
        if all(values) and quantity.needs.search(text) and not _MATCHED.search(text):
            joined = ",".join(map(str, values))
            yield Statement(quantity.name, joined, link.start("n"), listed.end())


def _paired(text: str, names: _Names) -> Iterator[Statement]:
    """Names and values in parallel lists: "the rate and the batch size are 0.1 and 64"."""
    run: list[Quantity] = []
    previous = 0
    for name, quantity in sorted(names, key=lambda pair: pair[0].start()):
        gap, previous = text[previous : name.start()], name.end()
        joined = re.fullmatch(rf"(?: {SYMBOL})?(?:,|,? and) (?:the |an? )?(?:\w+ )?", gap)
        run = [*run, quantity] if joined else [quantity]
        link = _LINK.match(text, name.end())
        listed = link and _LIST_AFTER.match(text, link.end())
        numbers = (
            list(_NUMBERS.finditer(text, link.start("n"), listed.end())) if link and listed else []
        )
        if len(numbers) == len(run):
            for member, number in zip(run, numbers, strict=True):
                if (value := member.value(number[0])) is not None:
                    yield Statement(member.name, value, number.start(), numbers[-1].end())
