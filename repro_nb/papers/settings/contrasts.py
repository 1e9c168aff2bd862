"""What a sentence says of this paper, apart from what it says of other people's work."""

import re

from repro_nb.papers.settings.ellipsis import completed
from repro_nb.papers.settings.numbers import NUMBER

_WORKS = (
    r"(?:works?|stud(?:y|ies)|authors?|papers?|literature|research(?:ers)?|publications?"
    r"|implementations?|code(?: ?bases?)?|libraries|toolkits?|recipes?|articles?|reports?"
    r"|groups|teams|evaluations)"
)
_OTHERS = (
    r"(?:(?:most|many|some|several|much|all|a few)(?: of)? )?(?:the |an? )?(?:"
    r"(?:earlier|prior|previous|past|existing|other|older|recent|related|original|published|former"
    rf"|preceding|their|reference|cited)(?: [\w-]+)? {_WORKS}"
    r"|(?:earlier|prior|previous|past|older|commercial|proprietary|rival|competing"
    r"|conventional|traditional"
    r"|typical|contemporary|existing|recent)"
    r" (?:[\w-]+ ){0,2}(?:methods|approaches|models|benchmarks|systems|networks|products)"
    rf"|(?:most|many|some|several) (?:[\w-]+ ){{0,2}}(?:{_WORKS}|systems|practitioners)"
    r"|(?<!the )others|(?:some|many)(?= (?:have|use|train|report)\b)"
    r"|literature|authors of \S+|(?-i:[A-Z][\w-]+) (?:paper|authors)"
    r"|(?-i:[A-Z])[\w'-]+ (?:et al\b\.?|and (?:colleagues|co-?workers))|\[\d[\d, ]*\]"
    r"|it is (?:common|customary|usual|standard|typical)(?: practice)? to"
    r"|(?:common|usual|customary|typical) (?:practice|choice))(?!\w)"
)
_CITED_SUBJECT = re.compile(
    r"[A-Z][a-zà-ÿ'-]+(?: (?:and|&) [A-Z][\w'-]+)?(?= \((?:19|20)\d\d[a-z]?\))"
    r"|[A-Z][a-zà-ÿ'-]+ (?:and|&) [A-Z][a-zà-ÿ'-]+(?= \[\d)"
)
_AGAINST = (
    r"(?:unlike|in contrast (?:to|with)|contrary to|as opposed to|different(?:ly)? from"
    r"|departing from|deviating from|instead of|rather than|in place of)"
)
_CONCEDING = r"(?:whereas|while|although|though|where)"
_OPENING = (
    r"(?:(?:however|note that|originally|traditionally|for (?:reference|comparison)"
    r"|(?:by|in) contrast),? )?"
)
_OURS = re.compile(
    r"(?:[,;:]| -)? (?:(?:and|but|whereas|while|yet|so|however|instead|(?:in|by) contrast),? )*"
    r"(?:which )?(?P<ours>(?:for all \w+,? |all (?:of )?)?(?:we|ours?)|here"
    r"|(?:in )?this (?:work|paper|study))\b",
    re.I,
)
_ADOPTING = re.compile(
    r"(?:(?:here|in this \w+),? )?we (?:\w+ )?(?:follow|do (?:the same|so|likewise|too)|too\b"
    r"|(?:adopt|keep|kept|use|reuse|retain|copy|take|inherit|appl)\w*"
    r" (?:it|them|this|that|these|those|their|the same|here|as well|too)\b"
    r"|(?:adopt|keep|reuse|retain|use)\W*$)|we\W*$|ours? (?:\w+ )?(?:is|are) the same",
    re.I,
)
_PASSIVE = r"(?:(?:is|are|was|were|has been) )(?:\w+ly |often )?\w+ (?:in|by) "
_CUSTOM = (
    r"\b(?:is|are) (?:commonly|usually|typically|customarily|often|traditionally)"
    r" (?:used|set|chosen|trained)\b|\b(?:is|are) (?:common|customary|usual|typical|standard)\b"
    r"|\b(?:is|are) the (?:convention|norm|custom|usual \w+)\b"
    r"|^[\w -]+s (?:commonly|usually|typically|customarily|often|traditionally) (?:use|have"
    r"|train)\b"
)
_AFTERWARDS = re.compile(
    rf",? \(?(?:{_AGAINST}|(?:and |but )?not(?= (?:the |an? )?(?:\d|usual|customary|default))"
    r"|(?:\w+ )?(?:fewer|more|less|lower|higher|smaller|larger|shorter|longer) than(?= the )"
    r"|(?<!is )(?<!are )(?<!was )(?<!were )compared (?:to|with)(?= (?:the )?\d)) "
    r"(?P<phrase>(?:[^,;()]|, (?=wh(?:o|ich|ere)\b)|\([^()]*\))*?)"
    r"(?:\)|(?=[,;]|\.?$| and (?:we|an?|the|train|use|set)\b| for (?:all|every|each)\b))"
    rf"|(?:(?:,? (?:{_CONCEDING}|but)|;(?: (?:in|by) contrast,)?) (?:in )?| \((?:in )?){_OTHERS}"
    r"(?P<clause>[^;()]*?)(?:\)|(?=;|\.?$|,? and we\b))",
    re.I,
)
_TURNS = re.compile(r",? (?:but|whereas|while|yet|which we)\b|; (?:however|instead)")
_NAMED = re.compile(r"\b(?:for|on) (?!all|every|each)(?:the )?(?:[A-Z]|\w+ (?:data|graph|model))")
"""The two values are for different datasets or methods, so both hold."""
_DEPARTING = re.compile(
    r"We (?:depart from|deviate from|abandon|replace|do not (?:use|follow|keep)) (?:the )?"
    r"(?P<theirs>\D*\d.*?)(?:,? (?:and|but)|;| with| by) (?P<ours>\D*\d.*)"
)
_CORRECTED = re.compile(rf"\bnot (?:to )?{NUMBER},? but (?:rather )?(?:to )?(?=\d)", re.I)
_CHANGE = r"(?:rais|lower|chang|increas|reduc|decreas|doubl|halv|extend|shorten|cut)\w*"
_USUAL = r"(?:original|usual|customary|default|standard|published|recommended|conventional)(?:ly)?"
_THEIR_VALUE = (
    rf"(?:(?:the|its|their) )?(?:{_USUAL} (?:value )?(?:of )?{NUMBER}|(?:which (?:is"
    rf"|was) )?{NUMBER},? "
    rf"\(?(?:by default|(?:as )?(?:\w+ )?(?:of|in|by) {_OTHERS})(?:\)(?=,? to ))?)"
)
_FORMERLY = re.compile(
    rf"(?:, | \(| ?— ?){_THEIR_VALUE}(?:[,)]| ?—)(?= ?(?:is|was|has|to)\b)"
    rf"| from {_THEIR_VALUE},?(?= to )|(?<=\d) from {_THEIR_VALUE}",
    re.I,
)
_FOR_COMPARISON = re.compile(
    r"(?:For|By way of|As a point of|By|To put this in) (?:comparison|reference|perspective|context"
    r"|scale),(?!.*\b(?:all|every|baselines?|also|same)\b)",
)


def take_apart(text: str, quote: str, earlier: str) -> tuple[str, str]:
    """A respelled sentence as what this paper does, and what others do.

    `earlier` is what the sentence before said of others, which this one may answer.
    """
    text, changed = _FORMERLY.subn(" ", _CORRECTED.sub("", text))
    if changed:
        text = re.sub(rf"(?i)\b{_CHANGE}", "set", " ".join(text.split()))
    ours = _OURS.search(text)
    first, last = (text[: ours.start()], text[ours.start("ours") :]) if ours else (text, "")
    theirs = _of_others(first, quote, answered=bool(ours), continued=bool(earlier))
    if theirs is not None:
        return (text, "") if adopts(last) else (completed(last, theirs), theirs)
    if _TURNS.match(text, len(first)) or (ours and re.match(_CONCEDING, text, re.I)):
        answer = completed(last, re.sub(rf"(?i)^{_CONCEDING} ", "", first))
        if (
            answer != last
            and not re.search(r"(?i:\b(?:we|our)\b)", first)
            and not _NAMED.search(text)
        ):
            return answer, first
    if departs := _DEPARTING.match(text):
        return completed(departs["ours"], departs["theirs"]), departs["theirs"]
    if later := _AFTERWARDS.search(text):
        theirs = later["phrase"] or later["clause"] or ""
        if not re.search(r"\b(?:we|our)\b", theirs):
            text = text[: later.start()] + text[later.end() :]
            return completed(text, re.sub(r"^the (?:\D+ (?=\d))?", "", theirs)), theirs
    answers = re.search(r"(?i)\b(?:we|ours?|here)\b", text)
    return completed(text, earlier) if answers else text, ""


def adopts(text: str) -> bool:
    """Whether a clause takes over what others were just said to do: "we do the same"."""
    return bool(_ADOPTING.match(text))


def _of_others(clause: str, quote: str, *, answered: bool, continued: bool) -> str | None:
    """What an opening clause says that others do, if it is about them."""
    if re.match(r"(?i)(?:we|our)\b", clause):
        return None
    cited = _CITED_SUBJECT.search(quote)
    who = "|".join([_OTHERS, *([re.escape(cited[0])] if cited else []), *["they\\b"] * continued])
    subject = rf"{_OPENING}(?:(?:{_CONCEDING}|{_AGAINST}) )?(?:in )?(?:{who}),?(?: wh\w+)?"
    if found := re.match(subject, clause, re.I):
        return clause[found.end() :]
    if not answered and (found := _FOR_COMPARISON.match(clause)):
        return clause[found.end() :]
    if answered and (found := re.match(rf"{_AGAINST} (?:the )?", clause, re.I)):
        return re.sub(rf"(?i) (?:\w+ed )?(?:of|in|by) (?:{who})", "", clause[found.end() :])
    by_others = re.search(rf"(?<!as ){_PASSIVE}(?:{who})\W*$", clause, re.I)
    taken = by_others and re.search(r"\b(?:as|given|provided|released|described)\b", by_others[0])
    if (by_others and not taken) or re.search(_CUSTOM + r"(?!.*\bfollow)", clause):
        return None if re.match(r"As\b|.*\b(?:as|which) is\b", clause) else clause
    return None
