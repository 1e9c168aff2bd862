"""A repair for the authors' code, from the graph's remedies. The claim's number plays no part."""

import ast
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from repro_nb.core.archives import inside
from repro_nb.core.evidence import Evidence
from repro_nb.core.history import Attempt, DecisionEdit, Finding, Patch, Repair
from repro_nb.core.official import ANYWHERE, FRAME, OUTPUT, Reading, Record, Remedy, SourcePatch
from repro_nb.core.paper import Value
from repro_nb.notebook import patches
from repro_nb.notebook.patching import cell_edit
from repro_nb.plan import recipes
from repro_nb.plan.official import ENVIRONMENT
from repro_nb.repos import checkouts
from repro_nb.repos.hosts.trees import in_folder
from repro_nb.repos.sources import Sources
from repro_nb.store import records
from repro_nb.store.state import State

_TRAINING = re.compile(r"(?i).*\b(epoch|iter|iteration|step)s?\W*\d+.*\d\.\d")
_LISTS = ("packages", "conda_packages", "shims")
_RISKS = {"environment": "", "numerics": "The last digits may differ."}


@dataclass
class Mender:
    now: State
    attempt: Attempt
    finding: Finding
    sources: Sources

    @cached_property
    def record(self) -> Record | None:
        found = records.of(self.now.folder, self.attempt)
        return next((each for each in found if each.exit_code), found[0] if found else None)

    def repair(self, rules: Sequence[Remedy]) -> Repair | None:
        """The first that has not been tried for this failure."""
        log = self.now.folder.manifest.repairs
        tried = {each.action for each in log if each.attempt and not self._met_another(each)}
        tried -= {each.action for each in log if each.status == "proposed"}
        held = self.now.plan.parameters["shims"].pattern or ""  # a stored notebook may have fewer
        shims = [each for each in rules if each.shim and re.fullmatch(held, each.shim)]
        later = [each for each in rules if not each.shim]
        found = (*self._by_rule(shims), *self._of_its_kind(), *self._by_rule(later), *self._last())
        repair = next((each for each in found if each.action not in tried), None)
        return repair and sparing_the_user(repair)

    def _met_another(self, repair: Repair) -> bool:
        """It was undone because another failure stayed, which says nothing of this one."""
        return repair.status == "ineffective" and repair.cause != self.finding.evidence

    def _of_its_kind(self) -> Iterator[Repair]:
        official, subject, values = self.now.plan.official, self.finding.subject, self.now.values
        assert official is not None
        if self.record and self.record.probe.sought and self.finding.name != "missing_package":
            action = f"Put the dataset wherever it checks, as at {self.record.probe.sought[0]}"
            yield self._change(action, {"data_at": ANYWHERE})
        command = official.offered(values["command"])
        if self.finding.name == "missing_data" and command and command.prepared:
            action = "First run the authors' steps that prepare the data"
            yield self._change(action, {"command": command.prepared})
        if self.finding.name == "missing_package" and self._is_foreign(subject):
            known = recipes.package_for(subject, official.needs)
            package = recipes.pinned(known, official.needs) if known else subject.strip("_")
            if package not in str(values["packages"]).split():
                packages = [*str(values["packages"]).split(), package]
                listed = recipes.listed(packages, str(values["conda_packages"]).split())
                changes = {name: new for name, new in listed.items() if new != values[name]}
                repair = self._change(f"Install {package}", changes)
                if not known:
                    repair.risk = "Its name is a guess from the import, and may be a stranger's."
                    repair.needs_approval = True
                yield repair
        elif self.finding.name == "environment" and not (
            values["python"] or values["packages_before"]
        ):
            if found := recipes.without_pin(str(values["packages"]), self.finding.evidence):
                yield self._change(f"Take another version than {found[0]}", {"packages": found[1]})
        elif self.finding.name == "download" and re.fullmatch(r"https?://[!-~]+", subject):
            downloads = f"{values['downloads']} {subject.partition('#')[0]}".strip()
            repair = self._change(f"Download {subject}", {"downloads": downloads})
            repair.risk = "This machine fetches an address that their code chose."
            repair.needs_approval = True
            yield repair
        elif self.finding.name == "missing_data" and subject and self.now.plan.dataset.files:
            path = PurePosixPath(subject)
            if not (path.suffix or path.is_absolute()):
                moved = re.search(r"(?:^|&& )cd (\S+) &&", str(values["command"]))
                place = inside(f"{moved[1]}/{path}" if moved else str(path))
                if place:
                    yield self._change(f"Put the dataset in {place}", {"data_at": place})

    def _is_foreign(self, module: str) -> bool:
        """Not the standard library's, and not a file of the repository that is out of reach."""
        own = (part for path in self.sources.texts for part in path.removesuffix(".py").split("/"))
        known = recipes.package_for(module, self.now.plan.official.needs)  # type: ignore[union-attr]
        return bool(known) or not (
            module in sys.stdlib_module_names or module in own or module in recipes.OF_PYTHON_2
        )

    def _by_rule(self, rules: Sequence[Remedy]) -> Iterator[Repair]:
        official = self.now.plan.official
        assert official is not None
        for rule in (each for each in rules if re.search(each.symptom, self.finding.evidence)):
            if (official.checkout.date or "") >= rule.until or not self._ships(rule.ships):
                continue
            if rule.replaces:
                repair = self._patch(rule)
            else:
                changes = recipes.changed_by(rule, official, self.now.values)
                fits = changes and (rule.shim or self._may_help(changes))
                repair = self._change(rule.action, changes, rule.name) if fits else None
            if repair:
                repair.remedy, repair.risk = rule.name, _RISKS.get(rule.rating, "")
                yield repair

    def _ships(self, pattern: str) -> bool:
        assert self.now.plan.official is not None
        tree = checkouts.tree(self.now.plan.official.checkout)
        missing = re.escape(PurePosixPath(self.finding.subject).name) or "(?!)"
        wanted = re.compile(pattern.replace("{missing}", missing))
        return any(wanted.search(file.path) for file in in_folder(tree))

    def _may_help(self, changes: Mapping[str, Value]) -> bool:
        """Another environment is large. An error that two of them share is not theirs."""
        values = self.now.values | dict(changes)
        folder = self.now.folder
        in_vain = {each.attempt + 1 for each in folder.manifest.repairs if self._met_another(each)}
        earlier = [each for each in folder.attempts if not (each.sound or each.number in in_vain)]
        if any(all(each.values[name] == values[name] for name in ENVIRONMENT) for each in earlier):
            return False
        same = {
            tuple(each.values[name] for name in ENVIRONMENT)
            for each in earlier
            if [f.evidence for f in each.findings] == [self.finding.evidence]
        }
        of_python = re.match(
            "(Syntax|Import|Name|UnicodeDecode)Error|ModuleNotFound|The env", self.finding.evidence
        )
        return len(same) < 2 and bool(values["packages"] or of_python)

    def _patch(self, rule: Remedy) -> Repair | None:
        named, _, number = self.finding.subject.rpartition(":")
        paths = [path for path in self.sources.texts if f"/{path}".endswith(f"/{named}")]
        cell = self.now.notebook.cell(patches.CELL)
        if not (paths and number.isdecimal()) or cell is None:
            return None
        text = self.sources.texts[path := min(paths, key=len)].replace("\r\n", "\n")
        lines, last = text.split("\n"), int(number)
        first = last - 1
        if last > len(lines) or not re.search(rule.replaces, lines[first]):
            return None
        while first and text.count("\n".join(lines[first:last])) > 1:
            first -= 1
        mended = [
            *lines[first : last - 1],
            re.sub(rule.replaces, rule.replacement, lines[last - 1]),
        ]
        old, new = "\n".join(lines[first:last]), "\n".join(mended)
        patch = SourcePatch(file=path, old=old, new=new, rating=rule.rating, why=rule.action)
        edit = cell_edit(patches.CELL, cell.source, patches.with_one_more(cell.source, patch))
        return self._repair(f"{rule.action}, at {path}:{number}", Patch(cells=[edit]))

    def _last(self) -> Iterator[Repair]:
        observed, metric = self.attempt.observed, self.now.plan.target.metric
        reading = observed.readings.get(metric) if observed else None
        record = self.record
        if record and reading and reading.is_summary and record.exit_code in range(1, 126):
            action = f"Accept the exit status {record.exit_code}, since the error follows a result"
            repair = self._change(action, {"exit_code": record.exit_code})
            repair.risk = "The result may be from before training had ended."
            repair.needs_approval = not _has_trained(record, reading, self.sources)
            yield repair

    def _change(self, action: str, values: Mapping[str, Value], remedy: str = "") -> Repair:
        evidence = Evidence(kind="repair", detail=self.finding.name, attempt=self.attempt.number)
        evidence = Evidence(kind="remedy", detail=remedy) if remedy else evidence
        before = self.now.decisions
        added = {"shims": evidence.after(before["shims"].evidence)}
        edits = [
            DecisionEdit(
                before=before[name],
                after=before[name].changed(value, "somatic", added.get(name, evidence)),
            )
            for name, value in self.now.plan.accept(values).items()
        ]
        return self._repair(action, Patch(decisions=edits))

    def _repair(self, action: str, patch: Patch) -> Repair:
        return Repair(
            attempt=self.attempt.number,
            diagnosis=self.finding.name,
            subject=self.finding.subject,
            cause=self.finding.evidence,
            action=action,
            expected="The command runs.",
            patch=patch,
        )


def sparing_the_user(repair: Repair) -> Repair:
    """A change to the user's value waits for them. A list that keeps some of it stays theirs."""
    theirs = [each for each in repair.patch.decisions if each.before.source == "user"]
    for edit in (each for each in theirs if each.after.name in _LISTS):
        if set(str(edit.before.value).split()) & set(str(edit.after.value).split()):
            edit.after.source = "user"
    if theirs:
        changes = ", ".join(each.in_words for each in theirs)
        repair.risk = f"It changes what you set: {changes}. {repair.risk}".strip()
        repair.needs_approval = True
    return repair


def _has_trained(record: Record, reading: Reading, sources: Sources) -> bool:
    """Training shows before the result and not after it, and the error is in no loop."""
    source, _, number = reading.at.rpartition(":")
    printed = [each for each in record.lines if each.source == OUTPUT]
    training = [each.number for each in printed if _TRAINING.match(each.text)]
    if source != OUTPUT or len(training) < 2 or training[-1] > int(number):
        return False
    for named, line in (found for each in printed for found in FRAME.findall(each.text)):
        paths = (path for path in record.probe.modules if f"/{path}".endswith(f"/{named}"))
        nodes = (n for module in filter(None, map(sources.module, paths)) for n in module.nodes)
        loops = (each for each in nodes if isinstance(each, ast.For | ast.While))
        if any(each.lineno <= int(line) <= (each.end_lineno or 0) for each in loops):
            return False
    return True
