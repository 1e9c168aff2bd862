"""Where a reproduction stands: what its attempts show about the notebook as it is now."""

import copy
from functools import cached_property

from repro_nb.notebook import slots
from repro_nb.notebook.cells import source_hash
from repro_nb.records.authoring import Slot
from repro_nb.records.evidence import Obstacle
from repro_nb.records.execution import Event
from repro_nb.records.history import Attempt, Calibration, Repair, Step, StopReason
from repro_nb.records.protocol import CHOICE_OF_WEIGHTS
from repro_nb.records.report import Audit, Verdict
from repro_nb.records.setup import Point
from repro_nb.records.study import Cell
from repro_nb.refine import doubts, ledger, obstacles, search, trust, verdict
from repro_nb.refine.folder import Folder

_OF_ONE_CLAIM = ("unapproved", "open_points", "obstacles", "measured", "withheld_by", "verdict")
"""What a `Standing` remembers that depends on its claim."""


class Standing:
    def __init__(self, folder: Folder) -> None:
        self.notebook = folder.notebook()
        self.folder, self.plan = folder, folder.plan
        self.decisions = self.notebook.decisions()
        self.values = self.notebook.values()
        self.fingerprint = self.notebook.fingerprint()
        self.protocol = self.notebook.protocol(folder.manifest.locked)

    def of_another_metric(self, cell: Cell) -> "Standing | None":
        """The same runs, for another of their metrics. None if they did not measure it."""
        if self.look and cell.target.metric not in self.look.runs[0]["test"]:
            return None
        found = [each for each in self.plan.obstacles if each.kind != "unit"]
        found += [Obstacle(kind="unit", problem=each) for each in cell.unit_problems]
        other = copy.copy(self)
        other.plan = self.plan.model_copy(update={"target": cell.target, "obstacles": found})
        for name in _OF_ONE_CLAIM:
            vars(other).pop(name, None)
        return other

    def same_code(self, attempt: Attempt) -> bool:
        """The attempt ran today's code and protocol, perhaps with other training decisions."""
        same = self.notebook.fingerprint(attempt.values) == attempt.fingerprint
        return same and attempt.protocol == self.protocol

    def latest(self, step: Step) -> Attempt | None:
        """The last sound attempt of this kind on the notebook exactly as it is."""
        found = (a for a in reversed(self.folder.attempts) if a.fingerprint == self.fingerprint)
        return next((each for each in found if step in each.steps and each.sound), None)

    @cached_property
    def validation(self) -> Attempt | None:
        """The last attempt with validation results for the current decisions."""
        for attempt in reversed(self.folder.attempts):
            current = attempt.values | search.winner(attempt) == self.values
            if attempt.sound and attempt.runs and current and self.same_code(attempt):
                return attempt
        return None

    @property
    def calibration(self) -> Calibration | None:
        return self.folder.manifest.calibrations.get(self.protocol)

    @cached_property
    def look(self) -> Attempt | None:
        """Only the last look decides, and only while the notebook is the one that it ran."""
        last = self.folder.looks[-1] if self.folder.looks else None
        if last is None or not last.sound or last.fingerprint != self.fingerprint:
            return None
        if len(self.folder.looks) > verdict.MOST_LOOKS:  # it was expected to repeat the third
            return None
        return last if last.guarded or not self.guarded else None

    def test_values(self, look: Attempt) -> list[float]:
        target = self.plan.target
        return [run["test"][target.metric] * target.scale for run in look.runs]

    @cached_property
    def edited(self) -> list[str]:
        """The code cells that the user changed, added or removed."""
        expected = dict(self.folder.manifest.composed)
        for patch in (repair.patch for repair in ledger.applied(self.folder)):
            expected |= {new.cell_id: source_hash(new.source) for new in patch.added}
            for edit in patch.cells:
                if expected.get(edit.cell_id) == edit.base_hash:
                    expected[edit.cell_id] = source_hash(edit.after)
        hashes = self.notebook.hashes()
        changed = [name for name in expected | hashes if hashes.get(name) != expected.get(name)]
        return changed + ["parameters"] * bool(self.notebook.other_statements())

    @cached_property
    def open_slots(self) -> list[Slot]:
        return slots.open_slots(self.plan, self.notebook, self.folder.manifest.composed)

    @property
    def is_open(self) -> bool:
        return bool(self.open_slots)

    @cached_property
    def submissions(self) -> list[Repair]:
        """The authored units that the notebook holds, the latest first."""
        present, log = self.notebook.record["repairs"], reversed(ledger.applied(self.folder))
        return [each for each in log if each.patch.unit and each.number in present]

    @cached_property
    def authored(self) -> bool:
        """It holds code that neither the toolkit nor the user wrote."""
        return trust.holds_authored_code(self)

    @property
    def foreign(self) -> bool:
        """Its code may run on the host only where the user has asked for that."""
        return self.authored or self.plan.received is not None

    @property
    def guarded(self) -> bool:
        """Its method runs apart from the test targets and the reported value."""
        return self.authored or self.plan.task.general

    @cached_property
    def needs_check(self) -> bool:
        """Guarded code is there, and has not passed its checks as it is now."""
        if not self.guarded or (self.is_open and self.open_slots[0] == slots.slots(self.plan)[0]):
            return False
        checks = (each for each in reversed(self.folder.attempts) if each.event("check"))
        return not any(
            each.sound and self.notebook.fingerprint(each.values) == each.fingerprint
            for each in checks
        )

    @cached_property
    def trusted_requirements(self) -> list[str]:
        """A package that only the method needs stays out of the kernels that hold test targets."""
        theirs: set[str] = set()
        for repair in ledger.applied(self.folder):
            if repair.origin == "rule":
                found = self.folder.attempts[repair.attempt - 1 : repair.attempt]
                cells = [self.notebook.cell(f.cell_id) for each in found for f in each.findings]
                of_method = any(cell is not None and slots.of_method(cell) for cell in cells)
            else:
                of_method = repair.patch.unit is None or repair.patch.unit.slot == "model"
            theirs |= set(repair.patch.requirements if of_method else ())
        return [each for each in self.notebook.record["requirements"] if each not in theirs]

    @cached_property
    def unapproved(self) -> dict[str, str]:
        approved = self.folder.manifest.approved
        return {key: text for key, text in trust.for_approval(self).items() if key not in approved}

    @property
    def approvals(self) -> list[str]:
        approved = self.folder.manifest.approved
        return [text for key, text in trust.for_approval(self).items() if key in approved]

    @cached_property
    def open_points(self) -> list[Point]:
        return doubts.unsettled(self.plan, self.decisions)

    @cached_property
    def obstacles(self) -> list[str]:
        """Why a result cannot be compared with the claim."""
        return obstacles.of(self)

    @cached_property
    def measured(self) -> Verdict | None:
        """What the numbers of the last look say. Doubts about the set-up do not enter."""
        if self.is_open or self.look is None:
            return None
        if self.obstacles or self.calibration is None:
            return "not_comparable"
        return verdict.judge(self.test_values(self.look), self.plan.target)

    @property
    def one_run_like_ours(self) -> bool:
        """Our mean is off, but the paper's number is of one run, and ours reach it too."""
        if self.look is None or self.calibration is None or self.measured not in verdict.BLAME:
            return False
        if self.plan.averaged or self.plan.target.claim.spread or self.calibration.folds > 1:
            return False
        values = self.test_values(self.look)
        return min(values) <= self.plan.target.claim.value <= max(values)

    @cached_property
    def withheld_by(self) -> list[Point]:
        """The open points that keep what was measured from being the verdict."""
        if self.measured == "reproduced":
            return [each for each in self.open_points if each.withholds == "verdict"]
        if self.measured not in verdict.BLAME or self._a_baseline_reproduces():
            return []
        if self.plan.task.general and self.approvals:  # the user has read its data and evaluation
            return []
        if self.calibration and self.calibration.by_baseline:
            return [p for p in self.open_points if doubts.unseen_by_a_baseline(self.plan, p)]
        return self.open_points

    def _a_baseline_reproduces(self) -> bool:
        """Under this notebook's protocol, and on unedited data."""
        ours = {n: d.value for n, d in self.decisions.items() if d.kind == "protocol"}
        for other in map(Standing, filter(self.folder.has_data_of, self.folder.companions())):
            shared = (name for name in ours.keys() & other.values.keys() - {*CHOICE_OF_WEIGHTS})
            same = all(ours[name] == other.values[name] for name in shared)
            if same and other.verdict == "reproduced" and not other.edited:
                return True
        return False

    @cached_property
    def verdict(self) -> Verdict | None:
        """None where the notebook, as it is, has not been taken to an end."""
        if self.is_open:
            return "needs_implementation"
        if self.look:
            return "inconclusive" if self.one_run_like_ours or self.withheld_by else self.measured
        if self.stop_reason in ("budget", "interrupted"):
            return "unfinished"
        return "failed" if self.folder.attempts and self.stop_reason else None

    @property
    def stop_reason(self) -> StopReason | None:
        """Why the last run stopped, unless the notebook has changed since."""
        manifest = self.folder.manifest
        return manifest.stop_reason if manifest.stopped_at == self.fingerprint else None

    @property
    def audit(self) -> Event | None:
        """The facts of the leak checks. A guarded look has made them already."""
        attempt = self.look if self.guarded else self.latest("audit")
        return attempt.event("audit") if attempt else None

    @property
    def checks(self) -> list[Audit]:
        """The leak and protocol checks of a result that beats the paper."""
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
