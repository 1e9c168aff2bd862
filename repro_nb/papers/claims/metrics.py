"""The metrics that a text names."""

import re

from repro_nb.papers.claims.lexicon import listed
from repro_nb.papers.claims.words import METRIC_KINDS

_ORDINARY = re.compile(r"[Mm]aps?|dice|meteor|[Ss]ensitivity|[Tt]op \d")
_KIND = re.compile(rf"(?<![\w-])(?:{METRIC_KINDS}) (?:test )?$", re.I)
_SHARE = r"\b(?:share|fraction|percentage|proportion|ratio|rate|percent) of (?:[\w-]+ ){0,8}?"
_WRONG = r"(?:wrongly|incorrectly|falsely)"
_JUDGED = r"(?:classified|predicted|labell?ed|classif(?:y|ies))"
_PARAPHRASES = {
    "error rate": rf"{_SHARE}(?:mis-?classifi\w+|{_WRONG} {_JUDGED}|{_JUDGED} {_WRONG}|mistakes"
    r"|(?:wrong|incorrect) (?:predictions|answers)|gets? wrong|errors"
    rf"|(?:wrong|incorrect) (?:class|categor|label)\w*|answered {_WRONG}|{_WRONG} answered)\b"
    r"|\bmis-?classification(?: error)?(?: (?:rate|ratio|percentage)s?)?|\b(?:0[-/]1|zero-one) loss"
    r"|\b(?:one|hundred|1|100) ?(?:minus|[-−]) (?:the )?(?:test )?accuracy"
    r"|\bpercent(?:age)? errors?\b(?<!absolute "
    r"percentage error)(?<!absolute percentage errors)|\bhow often (?:\w+ ){1,4}(?:wrong|errs)\b",
    "accuracy": rf"{_SHARE}(?:correctly {_JUDGED}|{_JUDGED} correctly|correct predictions)\b",
}


def metrics_in(text: str) -> list[str]:
    """The metrics that a text names. `top-1 error` is one, and so is `mean squared error (MSE)`."""
    names, ends = listed("metrics", "names"), listed("metrics", "weak")
    text = re.sub(r"\b([Aa]ccurac|[Pp]erplexit)ies", r"\1y", text)
    text = re.sub(r"\b([Ee]rror|rate)s\b", r"\1", text.replace("losses", "loss"))
    for name, wording in _PARAPHRASES.items():
        text = re.sub(wording, name, text, flags=re.I)
    text = re.sub(r"([Tt]op-\d) (?:[a-z-]+ ){1,2}(?=accuracy|error)", r"\1 ", text)
    cut_off = re.compile(r"\b[A-Za-z]{1,9}@(?:\d+|[kKN])\b")
    found: list[str] = cut_off.findall(text)
    text = cut_off.sub(";", text)
    while match := names.search(text):
        kind = _KIND.search(text[: match.start()][-30:])
        name, text = (kind[0] if kind else "") + match[0], text[match.end() :]
        if (tail := names.search(text[:40]) or ends.search(text[:12])) and tail.start() <= 2:
            joint = text[: tail.start()]
            if joint == " (" or (joint in (" ", "-") and not tail[0].startswith("score")):
                name = tail[0] if joint == " (" else f"{name}{joint}{tail[0]}"
                text = text[tail.end() :]
        if not _ORDINARY.fullmatch(name):
            found.append(name)
    return found
