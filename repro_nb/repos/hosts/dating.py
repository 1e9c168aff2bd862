"""Which commit is the code of a paper's time."""

import calendar
import re
from contextlib import suppress
from datetime import date, timedelta

from dulwich.objects import Commit

from repro_nb.core.paper import Paper
from repro_nb.papers.ids import year_of
from repro_nb.repos.hosts.history import History, day_of

AFTER_THE_PAPER = timedelta(days=92)
AFTER_THE_RELEASE = timedelta(days=28)


def commit_of(paper: Paper, history: History, head: Commit) -> tuple[Commit, str]:
    """With a sentence on why."""
    if (dated := _time_of(paper)) is None:
        return head, "No date was found in the paper, so this is the newest commit."
    day, words = dated
    line = history.line(head)
    # A repository often begins as a README that promises the code.
    with_code = (c for c in line if any(path.endswith(".py") for path, _, _ in history.entries(c)))
    release = next(with_code, head)
    last, settled = day + AFTER_THE_PAPER, day_of(release) + AFTER_THE_RELEASE
    commit = [c for c in line[line.index(release) :] if day_of(c) <= max(last, settled)][-1]
    if settled > last:
        return commit, (
            f"The code came out on {day_of(release)}, after {words}, and this is the last commit of"
            " its first four weeks."
        )
    return commit, f"This is the last commit up to three months after {words}."


def _time_of(paper: Paper) -> tuple[date, str] | None:
    with suppress(ValueError):
        return date.fromisoformat(paper.date or ""), f"the paper's version of {paper.date}"
    with suppress(ValueError):
        if paper.arxiv_id and (digits := re.search(r"\d\d(\d\d)", paper.arxiv_id)):
            year, month = year_of(paper.arxiv_id), int(digits[1])
            end = date(year, month, calendar.monthrange(year, month)[1])
            return end, f"the paper's first month on arXiv, {end:%Y-%m}"
    with suppress(ValueError):
        day = date.fromisoformat(paper.presented or "")
        return day, f"the paper's conference of {day}"
    if paper.year and 1900 < paper.year < 3000:
        return date(paper.year, 12, 31), f"the paper's year, {paper.year}"
    return None
