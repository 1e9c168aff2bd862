"""What a count of epochs is the length of: training, the wait for an improvement, or neither."""

import re
from collections.abc import Iterator

from repro_nb.papers.settings.lexicon import duration_cue as cue

_BREAK = re.compile(
    r"[;:()—]|,(?! (?:\d|and \d))| - "
    r"| (?=(?:and|but|or|then|otherwise|before|followed|including|of which)\b(?! \d+ epochs))"
    r"| (?=(?:if|when|whenever|once|until|unless|should|as soon as)\b)"
    r"| (?=(?:with|using|under)\b(?! no\b| little))",
    re.I,
)


def find_durations(text: str) -> Iterator[tuple[str, re.Match[str]]]:
    """Each setting's name with its count, whose number is the group `n`."""
    counts = list(cue("count").finditer(text))
    if counts:  # "…, or sooner if the loss is flat for ten"
        counts += cue("bare").finditer(text, counts[-1].end())
    for count in counts:
        start = max((each.end() for each in counts if each.end() <= count.start()), default=0)
        end = min((each.start() for each in counts if each.start() >= count.end()), default=None)
        before = _BREAK.split(text[start : count.start()])[-1]
        after = _BREAK.split(text[count.end() : end])[0]
        if name := _name(count, before, after, text[start : count.start()]):
            yield name, count


def _name(count: re.Match[str], before: str, after: str, lead: str) -> str | None:
    """`before` and `after` are the rest of its clause. `lead` goes back to the previous count."""
    text, clause = count.string, before + count[0] + after
    limit = cue("limit_before").search(lead) or cue("limit_after").match(after)
    if _is_a_wait(clause, lead) and not (limit and not re.search(r"(?i)wait|toler", before)):
        stops = cue("stopping").search(text) or re.search(r"(?i)\bwait|\btoler", clause)
        lowers = cue("rescheduling").search(text) and not cue("stopping").search(lead + after)
        return "patience" if stops and not lowers else None
    if not count.groupdict().get("epochs") or re.match(r"(?: of| for)?(?: \w+)? warm", after):
        return None
    if count["n"].lower() in ("one", "single", "1") and not re.search(r"\bfor (?:\w+ )?$", before):
        return None
    lowered = cue("rescheduling").search(before)
    if (limit and not re.search("warm", before)) or (cue("ending").search(lead) and not lowered):
        return "epochs"
    goes_on = cue("continuing").search(before) and re.search(r"(?i)train|tun|\bthen\b", lead)
    if (cue("moment").search(before) and not goes_on) or cue("other").search(before):
        return None
    return "epochs" if cue("training").search(text) or len(text.split()) <= 6 else None


def _is_a_wait(clause: str, lead: str) -> bool:
    """Whether the epochs are those in which nothing improves."""
    told = any(cue(name).search(clause) for name in ("stagnation", "streak", "condition"))
    return told or bool(cue("early_stopping").search(lead))
