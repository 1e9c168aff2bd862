"""An experiment's verdict on its claim: what the last look shows, and what stands in the way."""

import copy
from collections.abc import Collection
from functools import cached_property

from repro_nb.core.evidence import Obstacle
from repro_nb.core.execution import Event
from repro_nb.core.history import Attempt, Calibration
from repro_nb.core.official import Flaw, Observed
from repro_nb.core.protocol import CHOICE_OF_WEIGHTS, OF_ONE_ROW
from repro_nb.core.report import Audit, Verdict
from repro_nb.core.setup import Point, ReviewedPoint, key
from repro_nb.core.study import Cell
from repro_nb.judge import approvals, doubts, editions, faithfulness, obstacles, official, verdict
from repro_nb.store.folder import EXPERIMENTS
from repro_nb.store.state import State


class Experiment(State):
    def of_another_metric(self, cell: Cell) -> "Experiment | None":
        """The same runs, for another of their metrics. None if they did not measure it."""
        if self.look and any(run["test"].get(cell.target.metric) is None for run in self.look.runs):
            return None
        found = [each for each in self.plan.obstacles if each.kind != "unit"]
        found += [Obstacle(kind="unit", problem=each) for each in cell.unit_problems]
        other = copy.copy(self)
        other.plan = self.plan.model_copy(update={"obstacles": found})
        other._aim_at(cell.target)
        for name in vars(Experiment):  # what was judged is of this claim alone
            vars(other).pop(name, None)
        return other

    @cached_property
    def look(self) -> Attempt | None:
        """Only the last look decides, and only while the notebook is the one that it ran."""
        last = self.folder.looks[-1] if self.folder.looks else None
        if last is None or not last.sound or last.fingerprint != self.fingerprint:
            return None
        if len(self.folder.looks) > verdict.MOST_LOOKS:  # it was expected to repeat the third
            return None
        return last if last.guarded or not self.guarded else None

    @cached_property
    def observation(self) -> Attempt | None:
        """Of the authors' code, with their own seed."""
        return official.observation(self) if self.plan.official else None

    @property
    def _observed(self) -> Observed | None:
        return self.observation.observed if self.observation else None

    @property
    def calibration(self) -> Calibration | None:
        return official.calibration(self, self._observed) if self._observed else super().calibration

    @cached_property
    def flaws(self) -> list[Flaw]:
        return official.flaws(self.plan, self.look or self.observation)

    @property
    def refuted(self) -> bool:
        """The authors' command gives no number for this claim, so that it has no mean."""
        other = self._observed and self._observed.confirmation.contradicts
        return bool(other) or any(each.name == "not_computed" for each in self.flaws)

    @property
    def unit_mismatch(self) -> str:
        """What the run with their own seed shows of it, while no look holds."""
        target = self.plan.target
        own = self._observed.readings.get(target.metric) if self._observed else None
        if own is None or self.look or self.refuted:
            return ""
        return official.other_unit(self, own.value * target.scale)

    def test_values(self, look: Attempt) -> list[float]:
        target = self.plan.target
        return [run["test"][target.metric] * target.scale for run in look.runs]

    @cached_property
    def unapproved(self) -> dict[str, str]:
        settled = {*self.folder.manifest.approved, *self.folder.manifest.confirmed}
        return {name: text for name, text in approvals.needed(self).items() if name not in settled}

    @property
    def confirmed_by(self) -> str | None:
        """The baseline whose match confirms the data unit and the evaluation, as they now are."""
        confirmed = self.folder.manifest.confirmed
        units = approvals.of_units(self) if confirmed else []
        return next((confirmed[each] for each in units if each in confirmed), None)

    @property
    def approvals(self) -> list[str]:
        approved = self.folder.manifest.approved
        return [text for name, text in approvals.needed(self).items() if name in approved]

    @cached_property
    def points(self) -> list[Point]:
        """All that a review can settle, whether it has or not."""
        if not self.plan.official:
            folds = self.calibration.folds if self.calibration else 1
            found = doubts.points(self.plan, self.decisions, folds) + self._name_alone()
            return doubts.miscounts(self) + found + self._of_written_code
        return official.points(self, self._observed, self.look)

    @property
    def _of_written_code(self) -> list[Point]:
        differs = self._by_the_numbers in verdict.BLAME
        return faithfulness.points(self) + (faithfulness.of_a_difference(self) if differs else [])

    @property
    def _by_the_numbers(self) -> Verdict | None:
        if self.look is None:
            return None
        return verdict.judge(self.test_values(self.look), self.plan.target, self.folds)

    def _name_alone(self) -> list[Point]:
        """Data that were found by a name need a count or a baseline of the paper's that agrees."""
        dataset, found = self.plan.dataset, self.plan.dataset.found
        if found is None or found.confirmed_by or dataset.missing:
            return []
        if self.calibration and self.calibration.status == "calibrated":
            return []
        problem = (
            f"The data were taken for the paper's {found.name} by that name alone: no count in the"
            " paper bears it out."
        )
        return [Point(id=key(problem), problem=problem, withholds="verdict")]

    @cached_property
    def open_points(self) -> list[Point]:
        return doubts.unsettled(self.plan, self.points)

    @property
    def reviewed_points(self) -> list[ReviewedPoint]:
        settled = self.plan.settled
        return [ReviewedPoint(**dict(each), settled=settled.get(each.id)) for each in self.points]

    @cached_property
    def obstacles(self) -> list[str]:
        """Why a result cannot be compared with the claim."""
        return self._obstacles(self.unapproved.values())

    def _obstacles(self, unapproved: Collection[str]) -> list[str]:
        found = obstacles.of(self, self.open_points, unapproved)
        if self.plan.official:
            ours = self.test_values(self.look) if self.look else []
            found += official.obstacles(self, self._observed, self.flaws, ours)
        return found

    @cached_property
    def measured(self) -> Verdict | None:
        """What the numbers of the last look say. Doubts about the set-up do not enter."""
        if self.is_open or self.look is None:
            return None
        if self.obstacles or self.calibration is None:
            return "not_comparable"
        return self._by_the_numbers

    @property
    def once_approved(self) -> Verdict | None:
        """What the numbers say, be the code approved yet or not. None if not comparable."""
        if self.is_open or self.look is None or self.calibration is None:
            return None
        # A baseline that is to confirm the evaluation must not get further tries at matching.
        waiting = self.unapproved.values() if self.plan.by_name_alone else ()
        return None if self._obstacles(waiting) else self._by_the_numbers

    @property
    def misses(self) -> bool:
        return self.once_approved in ("not_reproduced", "inconclusive")

    @property
    def look_like_the_papers_run(self) -> Attempt | None:
        """Our mean is off, but the paper's number is of one run, and this look's could give it too.

        It may be an earlier look, before a search chose other training decisions.
        """
        if self.look is None or self.calibration is None or self.measured not in verdict.BLAME:
            return None
        if self.plan.averaged or self.plan.target.claim.spread or self.calibration.folds > 1:
            return None
        target = self.plan.target
        looks = (
            each for each in reversed(self.folder.looks) if each.sound and self.same_code(each)
        )
        scored = (e for e in looks if all(r["test"].get(target.metric) is not None for r in e.runs))
        alike = (e for e in scored if verdict.could_give(self.test_values(e), target.claim.value))
        return next(alike, None)

    @property
    def _awaits_wider_search(self) -> bool:
        """The miss has opened a further round, in which nothing has been tried yet."""
        opened = self.folder.attempts[-1].round < self.folder.manifest.round
        return opened and self.measured == "not_reproduced" and self.will_search

    @cached_property
    def withheld_by(self) -> list[Point]:
        """The open points that keep what was measured from being the verdict."""
        if self.measured == "reproduced":
            return [each for each in self.open_points if each.withholds == "verdict"]
        if self.measured not in verdict.BLAME:
            return []
        if self.plan.official:
            return self.open_points + official.against_blame(
                self, self._observed, self.flaws, self.measured
            )
        if self._awaits_wider_search:
            return [doubts.SEARCH_IS_DUE]
        if self.twin and self.twin.verdict == "reproduced":
            return [doubts.OURS_DIFFERS]
        # No run under this paper's protocol says how a copied number was obtained.
        if copied := [each for each in self.open_points if each.topic in ("quoted", "borrowed")]:
            return copied
        if edition := [each for each in self.open_points if each.id == editions.POINT]:
            return edition
        if self.twin and self.twin.verdict == self.measured:
            return []
        if lacking := [each for each in self._of_written_code if each in self.open_points]:
            return lacking
        if self.confirmed_by or self._a_baseline_reproduces():
            return [each for each in self.open_points if each.decision in OF_ONE_ROW]
        if self.plan.task.general and self.approvals:  # the user has read its data and evaluation
            return []
        if self.calibration and self.calibration.by_baseline:
            return [p for p in self.open_points if doubts.unseen_by_a_baseline(self.plan, p)]
        return self.open_points

    @cached_property
    def twin(self) -> "Experiment | None":
        """The authors' code on the same claim, where this is our own."""
        study, claim = self.folder.study, self.plan.target.claim
        if self.plan.official or not (name := self.folder.twin_of(claim)):
            return None
        theirs = Experiment(type(study)(study.path / EXPERIMENTS / name, study))
        cells = (cell for cell in study.manifest.cells if cell.experiment == name)
        return theirs.of_another_metric(
            next(c for c in cells if c.target.claim.place == claim.place)
        )

    @property
    def leader(self) -> "Experiment":
        """The authors' code stands in for ours, until someone begins to write that."""
        return (self._is_unwritten and self.twin) or self

    @property
    def _is_unwritten(self) -> bool:
        written = any(each.patch.unit for each in self.folder.manifest.repairs)
        return self.is_open and not (self.folder.attempts or written)

    @property
    def named_repository(self) -> str | None:
        """The one that the user named, if the next run turns to it for want of our code."""
        named = self.folder.manifest.checkouts
        waits = named and self._is_unwritten and not (self.plan.official or self.plan.received)
        return named[0].address if waits and not self.twin else None

    def _a_baseline_reproduces(self) -> bool:
        """Under this notebook's protocol, and on unedited data."""
        ours = {n: d.value for n, d in self.decisions.items() if d.kind == "protocol"}
        for other in map(Experiment, filter(self.folder.has_data_of, self.folder.companions())):
            shared = (name for name in ours.keys() & other.values.keys() - {*CHOICE_OF_WEIGHTS})
            same = all(ours[name] == other.values[name] for name in shared)
            if (
                same
                and not other.plan.official
                and other.verdict == "reproduced"
                and not other.edited
            ):
                return True
        return False

    @cached_property
    def verdict(self) -> Verdict | None:
        """None where the notebook, as it is, has not been taken to an end."""
        if self.is_open:
            return None if self.named_repository else "needs_implementation"
        if self.refuted or (self.unit_mismatch and self.stop_reason == "no_repair"):
            return "not_comparable"
        if self.look and (self.look_like_the_papers_run or self.withheld_by):
            return "inconclusive"
        if self.look:
            flawed = self.flaws and self.measured == "reproduced"
            return "reproduced_with_flaw" if flawed else self.measured
        if self.plan.official and self.stop_reason and not official.has_crashed(self):
            return "unfinished"
        if self.stop_reason in ("budget", "interrupted"):
            return "unfinished"
        return "failed" if self.folder.attempts and self.stop_reason else None

    @property
    def audit(self) -> Event | None:
        """The facts of the leak checks. A guarded look has made them already."""
        attempt = self.look if self.guarded else self.latest("audit")
        return attempt.event("audit") if attempt else None

    @property
    def checks(self) -> list[Audit]:
        """The leak and protocol checks of a result that beats the paper."""
        if self.plan.official and self.measured == "better_than_paper":
            detail = " ".join(each.evidence for each in self.flaws) or "The audit found no flaw."
            return [Audit(name="evaluation", passed=not self.flaws, detail=detail)]
        facts = self.audit
        if self.measured != "better_than_paper" or facts is None or self.calibration is None:
            return []
        shared, independent = facts["shared_examples"], facts["independent"]
        effect = "does not change" if independent else "changes"
        unlocked = [name for name in self.edited if name in self.folder.manifest.locked]
        return [
            Audit(
                name="overlap",
                passed=shared == 0,
                detail=f"{shared} test examples are also training or validation examples.",
            ),
            Audit(
                name="test_answers",
                passed=independent,
                detail=f"Scrambling the test answers {effect} the trained model.",
            ),
            Audit(
                name="protocol",
                passed=self.calibration.status == "calibrated" and not self.calibration.unsettled,
                detail=self.calibration.summary,
            ),
            Audit(
                name="locked_cells",
                passed=not unlocked,
                detail=f"Locked cells that were edited: {', '.join(unlocked) or 'none'}.",
            ),
        ]
