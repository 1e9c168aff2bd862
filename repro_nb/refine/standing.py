"""Where a reproduction stands: what its attempts show about the notebook as it is now."""

from functools import cached_property

from repro_nb.notebook import slots
from repro_nb.notebook.cells import source_hash, tags
from repro_nb.records.authoring import Slot
from repro_nb.records.execution import Event
from repro_nb.records.history import Attempt, Calibration, Repair, Step, StopReason
from repro_nb.records.report import Audit, Verdict
from repro_nb.refine import ledger, search, trust, verdict
from repro_nb.refine.folder import Folder


class Standing:
    def __init__(self, folder: Folder) -> None:
        self.notebook = folder.notebook()
        self.folder, self.plan = folder, folder.plan
        self.decisions = self.notebook.decisions()
        self.values = self.notebook.values()
        self.fingerprint = self.notebook.fingerprint()
        self.protocol = self.notebook.protocol(folder.manifest.locked)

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
    def obstacles(self) -> list[str]:
        """Why a result cannot be compared with the claim."""
        found = [str(each) for each in self.plan.obstacles]
        if self.calibration and self.calibration.status == "mismatch":
            found.append(self.calibration.summary)
        for name, decision in self.decisions.items():
            offers, parameter = self.plan.offers[name], self.plan.parameters[name]
            planned, stated = offers[0].value, self.plan.stated(name)
            in_own_code = [each.value for each in offers if each.evidence.kind == "own_code"]
            chosen = decision.source == "user" or decision.evidence.kind == "author"
            if decision.value != planned and offers[0].evidence.kind == "claim":
                found.append(f"{name} is {decision.value}, and the claim is for {planned}.")
            elif decision.value != parameter.default and self.plan.names_the_method(name):
                found.append(f"{name} is {decision.value}, which makes it another method.")
            elif not chosen or decision.value in (
                planned,
                (stated or offers[0]).value,
                *in_own_code[:1],
            ):
                continue
            elif parameter.kind == "protocol" and stated:
                found.append(f"{name} is {decision.value}, and the paper's is {planned}.")
            elif parameter.sets_scale and float(decision.value) < float(planned) / (
                1 if stated else 4
            ):
                found.append(f"A reduced run: {name} is {decision.value}, not {planned}.")
        if any(each.reduces_scale for each in ledger.applied(self.folder)):
            found.append("The run was reduced to fit the time limit.")
        unchanged = {c.id for c in self.notebook.code_cells() if c.id not in self.edited}
        data = {c.id for c in self.notebook.code_cells() if "data" in tags(c)} | {"dataset"}
        if data - unchanged and not (self.calibration and self.calibration.by_baseline):
            found.append("The cells that load the data were edited, so it may be other data.")
        if self.unapproved:
            found.append(
                f"The user has yet to approve {'; '.join(self.unapproved.values())}. They read it"
                " against the paper, and run `repro approve` on this folder. That needs no new run."
            )
        return found

    @cached_property
    def verdict(self) -> Verdict | None:
        """None where the notebook, as it is, has not been taken to an end."""
        if self.is_open:
            return "needs_implementation"
        if self.look:
            if self.obstacles or self.calibration is None:
                return "not_comparable"
            return verdict.judge(self.test_values(self.look), self.plan.target)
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
        if self.verdict != "better_than_paper" or facts is None or self.calibration is None:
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
