"""The tab of the paper's claims, a page at a time."""

import math
from functools import partial

import ipywidgets as widgets

from repro_nb.api import steering
from repro_nb.core.inspection import ClaimRow, Inspection
from repro_nb.ui.inspector.controls import button, row, show, styled
from repro_nb.ui.inspector.markup import render
from repro_nb.ui.inspector.session import Session

PAGE = 10


class ClaimsTab:
    def __init__(self, session: Session) -> None:
        self._session, self._page, self._enabled = session, 0, True
        self._claim = session.study.inspection.target.claim
        self._all: list[ClaimRow] | None = None
        self._shown: list[ClaimRow] = []
        self.filter = widgets.Text(placeholder="Filter by method, dataset, metric or table")
        self.filter.observe(lambda _: self._turn(-self._page), "value")
        self._count = styled(widgets.HTML(), "rn-grow")
        self._back = button("Previous", partial(self._turn, -1))
        self._on = button("Next", partial(self._turn, 1))
        self.rows = [
            row([styled(widgets.HTML(), "rn-grow"), button("", partial(self._pick, index))])
            for index in range(PAGE)
        ]
        top = row([self.filter, self._count, self._back, self._on])
        top.layout.margin = "4px 0 8px"
        self.widget = widgets.VBox([top, *(styled(each, "rn-claim-row") for each in self.rows)])
        self._draw()

    def show(self, state: Inspection) -> None:
        self._claim = state.target.claim
        if self._all is None:
            self._all = steering.claims(self._session.study.path)
        self._draw()

    def enable(self, enabled: bool) -> None:
        if enabled != self._enabled:
            self._enabled = enabled
            self._draw()

    def _turn(self, pages: int) -> None:
        self._page += pages
        self._draw()

    def _pick(self, index: int) -> None:
        if index < len(self._shown):
            self._session.pick(self._shown[index].claim)

    def _draw(self) -> None:
        words = self.filter.value.casefold().split()
        found = [
            each
            for each in self._all or []
            if all(word in f"{each.label} {each.claim.table}".casefold() for word in words)
        ]
        pages = max(1, math.ceil(len(found) / PAGE))
        self._page = min(max(self._page, 0), pages - 1)
        self._shown = shown = found[PAGE * self._page :][:PAGE]
        count = f"{len(found)} claim{'s' * (len(found) != 1)}, page {self._page + 1} of {pages}"
        self._count.value = render("muted", "Reading…" if self._all is None else count)
        self._back.disabled, self._on.disabled = self._page == 0, self._page == pages - 1
        results = self._session.study.inspection.report.results
        theirs = {(each.table, each.label) for each in results if each.code == "authors"}
        for index, line in enumerate(self.rows):
            if index < len(shown):
                current = shown[index].claim.is_same_cell(self._claim)
                about, pick = line.children
                is_theirs = (shown[index].claim.table, shown[index].label) in theirs
                about.value = render("claim", shown[index], is_theirs)
                pick.description = "Shown" if current else "Reproduce"
                pick.disabled = current or not self._enabled
            show(line, index < len(shown))
