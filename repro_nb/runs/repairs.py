"""The built-in author of repairs: one rule for each kind of finding."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass

from repro_nb.core.evidence import Evidence
from repro_nb.core.history import Attempt, DecisionEdit, Finding, Patch, Repair
from repro_nb.core.paper import Value
from repro_nb.notebook.live import LiveNotebook
from repro_nb.notebook.patching import cell_edit
from repro_nb.runs import code_repairs
from repro_nb.runs.smoke import progress_of, scale_of

_DISTRIBUTIONS = {
    "bs4": "beautifulsoup4",
    "cv2": "opencv-python-headless",
    "PIL": "pillow",
    "skimage": "scikit-image",
    "sklearn": "scikit-learn",
    "yaml": "pyyaml",
}


@dataclass
class Case:
    """A finding, and what a rule may know about it. The claim is not part of that."""

    finding: Finding
    attempt: Attempt
    notebook: LiveNotebook
    locked: Collection[str]
    declared: Collection[str]
    """The packages that some unit requires."""
    earlier: list[Repair]
    """The applied repairs for the same finding."""

    def repair(self, action: str, risk: str, expected: str, patch: Patch) -> Repair:
        return Repair(
            attempt=self.attempt.number,
            diagnosis=self.finding.name,
            subject=self.finding.subject,
            cause=self.finding.evidence,
            action=action,
            risk=risk,
            expected=expected,
            patch=patch,
        )

    def number(self, name: str) -> float:
        return float(self.notebook.values()[name])

    def change(self, name: str, value: Value, risk: str, expected: str) -> Repair:
        """Only a run that gives no result at all may have a chosen value replaced unasked."""
        before = self.notebook.decisions()[name]
        evidence = Evidence(kind="repair", detail=self.finding.name, attempt=self.attempt.number)
        edit = DecisionEdit(before=before, after=before.changed(value, "somatic", evidence))
        action = f"{name} {before.value} → {value}"
        repair = self.repair(action, risk, expected, Patch(decisions=[edit]))
        chosen = before.source in ("user", "stated") or before.from_authors
        pinned = before.evidence.kind == "set"
        repair.needs_approval = pinned or (chosen and not self.finding.blocking)
        return repair

    def edit(self, rule: Callable[[str], str | None], action: str, risk: str) -> Repair | None:
        """Apply a rule to the cell that failed, or else to the first open cell that it fits."""
        editable = self.notebook.hashes().keys() - set(self.locked)
        cells = [cell for cell in self.notebook.code_cells() if cell.id in editable]
        for cell in sorted(cells, key=lambda cell: cell.id != self.finding.cell_id):
            if (mended := rule(cell.source)) is not None:
                patch = Patch(cells=[cell_edit(cell.id, cell.source, mended)])
                return self.repair(f"{action} in `{cell.id}`", risk, "The cell runs.", patch)
        return None


def propose(case: Case) -> Repair | None:
    rule, tries = _RULES.get(case.finding.name, (None, 0))
    if case.finding.cell_id == "train" and "learning_rate" not in case.notebook.parameters:
        return None
    return rule(case) if rule and len(case.earlier) < tries else None


def _install(case: Case) -> Repair | None:
    package = _DISTRIBUTIONS.get(case.finding.subject, case.finding.subject)
    if package in case.notebook.record["requirements"]:
        return None
    risk = "A package can run any code, and its name is a guess from the import."
    repair = case.repair(f"Install {package}", risk, "It imports.", Patch(requirements=[package]))
    repair.needs_approval = package not in case.declared
    return repair


def _import(case: Case) -> Repair | None:
    name = case.finding.subject

    def where_used(source: str) -> str | None:
        used = re.search(rf"(?<![\w.]){name}[.(\[]|@{name}\b", source)
        return code_repairs.add_import(source, name) if used else None

    return case.edit(where_used, f"Import {name}", "The name may have meant something else.")


def _shape(case: Case) -> Repair | None:
    return case.edit(
        lambda source: code_repairs.fit_linear_layer(source, case.finding.evidence),
        "Fit a linear layer to its input",
        "The input, not the layer, may be what is wrong.",
    )


def _dtype(case: Case) -> Repair | None:
    risk = "A method that needs 64-bit floats loses precision."
    return case.edit(code_repairs.use_float32, "Run the model in 32-bit floats", risk)


def _exit(case: Case) -> Repair | None:
    return case.edit(code_repairs.remove_exits, "Remove the exit", "The code after it now runs.")


def _output(case: Case) -> Repair | None:
    return case.edit(code_repairs.silence, "Remove the repeated printing", "Its messages are lost.")


def _lower_rate(case: Case) -> Repair:
    default = float(case.notebook.parameters["learning_rate"].default)
    rate = case.number("learning_rate")
    lower = default if rate > 100 * default else float(f"{rate / 10:.3g}")
    return case.change("learning_rate", lower, "Training is slower.", "The loss stays finite.")


def _restore_rate(case: Case) -> Repair | None:
    default = case.notebook.parameters["learning_rate"].default
    if case.number("learning_rate") == default:
        return None
    return case.change("learning_rate", default, "The cause may be in the code.", "The loss falls.")


def _train_longer(case: Case) -> Repair:
    epochs = 4 * int(case.number("epochs"))
    return case.change("epochs", epochs, "Runs take longer.", "Validation improves.")


def _regularise(case: Case) -> Repair:
    decay = max(1e-3, float(f"{10 * case.number('weight_decay'):.3g}"))
    return case.change("weight_decay", decay, "The model may underfit.", "Validation improves.")


def _one_worker(case: Case) -> Repair | None:
    if any(each.patch.one_worker for each in case.earlier):
        return None
    risk, expected = "Runs take longer.", "The same results, in less memory."
    return case.repair("Run one seed at a time", risk, expected, Patch(one_worker=True))


def _save_memory(case: Case) -> Repair | None:
    if not case.finding.subject and (repair := _one_worker(case)):  # a GPU has one run already
        return repair
    if "micro_batches" not in case.notebook.parameters:
        return None
    pieces, most = int(case.number("micro_batches")), int(case.number("batch_size"))
    if pieces >= most:
        return None
    risk = "Layers that use batch statistics see smaller batches."
    expected = "The same effective batch size, in less memory."
    return case.change("micro_batches", min(4 * pieces, most), risk, expected)


def _reduce(case: Case) -> Repair | None:
    """Only where training was making progress: fewer epochs do not mend a hang."""
    name = scale_of(case.notebook.parameters)
    if name is None or "validate" not in case.attempt.steps:
        return None
    reached = max((progress_of(each, name) for each in case.attempt.execution.events), default=0)
    fewer = int(case.finding.subject or min(reached, case.number(name)) // 10)
    if fewer < 1:
        return None
    repair = case.change(name, fewer, "A reduced run is not comparable.", "It fits the time.")
    repair.needs_approval = repair.reduces_scale = True
    return repair


# Each rule, and how many times it may be tried on one finding.
_RULES: dict[str, tuple[Callable[[Case], Repair | None], int]] = {
    "missing_package": (_install, 1),
    "missing_import": (_import, 1),
    "shape_error": (_shape, 3),
    "dtype_error": (_dtype, 1),
    "early_exit": (_exit, 3),
    "endless_output": (_output, 3),
    "nan_loss": (_lower_rate, 2),
    "diverging_loss": (_lower_rate, 2),
    "flat_loss": (_restore_rate, 1),
    "underfitting": (_train_longer, 2),
    "overfitting": (_regularise, 2),
    "out_of_memory": (_save_memory, 4),
    "dead_kernel": (_one_worker, 1),
    "timeout": (_reduce, 2),
    "too_long": (_reduce, 2),
}
