"""From the records of an attempt to what it showed of the authors' code, or why it failed."""

import re
import statistics
from dataclasses import replace
from functools import cached_property

from repro_nb.core.history import Attempt, Finding
from repro_nb.core.official import FRAME, OUTPUT, Observed, Reading, Record, reading_name
from repro_nb.graph.catalogue import Catalogue
from repro_nb.graph.store import Graph
from repro_nb.judge import official
from repro_nb.notebook import patches
from repro_nb.repos import checkouts, observations
from repro_nb.repos.commands import Commands, subject_for
from repro_nb.repos.hosts.folders import read_folder
from repro_nb.repos.results import absence, audit, choosing, patterns
from repro_nb.repos.sources import Sources
from repro_nb.store import ledger, records
from repro_nb.store.folder import Folder
from repro_nb.store.state import State

_ERROR = re.compile(r"[\w.]*(Error|Exception|Exit|Interrupt)\b(:|$)|\S+: error: ")
# The first pattern that the error matches names it. Its group is the subject.
_KINDS = {
    "missing_package": r"No module named '?(\w+)'?$|Missing optional dependency '(\w+)'",
    "missing_data": r"No such file or directory: u?b?['\"](.+?)['\"]"
    r"|Error: (?:File )?b?'?(\S+?)'? (?:not found|does not exist)"
    r"|(?i:\bdata(?:set)?(?: (?:file|folder|directory))?s? (?:is |was |are )?"
    r"(?:not found|does not exist|missing)|\brun \S*(?:pre_?process|prepare)\S* first)",
    "wrong_command": r"^\S+: error: |command not found|can't open file",
    "out_of_memory": r"(?i)out of memory|MemoryError|can't allocate memory",
}  # fmt: skip


class Examiner:
    """Reads a folder's repository once, for all its attempts."""

    def __init__(self, folder: Folder) -> None:
        assert folder.plan.official is not None
        self.folder, self.official = folder, folder.plan.official
        paper, claims = folder.manifest.paper, [*self.official.claims.values()]
        self.subject = subject_for(paper, claims, Catalogue(Graph(), paper))
        self.tree = checkouts.tree(self.official.checkout)

    @cached_property
    def commands(self) -> Commands:
        return Commands(self.official.checkout, self.subject)

    def sources(self, now: State) -> Sources:
        """As patched."""
        repository = read_folder(self.tree)
        files = dict(repository.files)
        for each in (each for each in patches.of(now.notebook) if each.file in files):
            files[each.file] = files[each.file].replace(each.old, each.new)
        return Sources(replace(repository, files=files))

    def examine(self, now: State, attempt: Attempt) -> list[Finding]:
        """Gives the attempt its `observed`."""
        found = records.of(self.folder, attempt)
        if attempt.steps == ["ablate"]:
            return []
        if len(found) != max(1, len(attempt.seeds)):
            return [Finding(name="missing_metric", evidence="A run left no whole record.")]
        sources = self.sources(now)
        failed = next((each for each in found if not self._has_ended(now, each)), None)
        if failed and attempt.seeds:
            return [_failure(failed)]
        failure = _failure(failed) if failed else None
        missing = failure.subject if failure and failure.name == "missing_data" else ""
        observed, lacking = self._observed(now, found, sources, missing)
        attempt.observed = observed
        if failure:
            return [failure]
        metric = now.plan.target.metric
        if problem := lacking.get(metric):
            is_cut_off = found[0].probe.addresses and problem.name == "missing_metric"
            return [_failure(found[0]) if is_cut_off else problem]
        for run in (each for each in attempt.runs if each["test"].get(metric) is None):
            evidence = f"With the seed {run['seed']} the run gave no finite {metric}."
            return [Finding(name="missing_metric", evidence=evidence)]
        return []

    def _has_ended(self, now: State, record: Record) -> bool:
        """An exit status is accepted for the one error that a repair saw."""
        if record.exit_code in (0, now.values["exit_code"]):
            repairs = (r for r in ledger.applied(self.folder) if r.diagnosis != "user")
            causes = {
                r.cause for r in repairs for e in r.patch.decisions if e.after.name == "exit_code"
            }
            by_user = now.decisions["exit_code"].source == "user"
            return not record.exit_code or by_user or _failure(record).evidence in causes
        return False

    def _observed(
        self, now: State, found: list[Record], sources: Sources, missing: str
    ) -> tuple[Observed, dict[str, Finding]]:
        claim = now.plan.target.claim
        command = self.commands.given(str(now.values["command"]))
        found = [
            each.model_copy(update={"probe": self.commands.applying(claim, each.probe, command)})
            for each in found
        ]
        first, paper, lacking = found[0], self.folder.manifest.paper, {}
        observed = Observed(
            settings=observations.settings(first.probe, sources),
            confirmation=self.commands.confirm(claim, first.probe, command, missing),
            seeds=first.probe.seeds,
            given=first.probe.given,
            unfetched=first.probe.addresses,
            seconds=statistics.fmean(each.seconds for each in found),
        )
        others = {name for each in paper.claims for name in (each.method, each.dataset) if name}
        others |= self.commands.other_datasets(claim, command)
        others -= {claim.method, claim.dataset}
        for metric, its in self.official.claims.items():
            name = reading_name(metric)
            pattern = str(now.values[name])
            if official.is_chosen(now.decisions[name]) or first.seed is not None:
                fitting = _as_told(pattern, first)
                problem = absence.not_finite(first, its)
                problem = problem or f"No line of the run fits {name} = {pattern}."
            else:
                fitting = choosing.choose(first, its, others, sources)
                problem = _which(name, fitting) if fitting else absence.why_none(first, its)
            if len(fitting) != 1:
                kind = "several_lines" if fitting else "missing_metric"
                lacking[metric] = Finding(name=kind, evidence=problem)
                continue
            observed.readings[metric] = reading = fitting[0]
            higher = self.official.higher_is_better[metric]
            observed.flaws[metric] = audit.audit(
                found, reading.pattern, its, higher, sources, self.tree
            )
            observed.unchecked[metric] = audit.unchecked(
                first, reading.pattern, its, sources, self.tree
            )
        return observed, lacking


def _as_told(pattern: str, record: Record) -> list[Reading]:
    found = pattern and patterns.read(pattern, record.lines)
    if not found:
        return []
    return [
        Reading(
            pattern=pattern,
            value=found[0],
            at=found[1],
            how="as given",
            is_summary=False,
            is_given=True,
        )
    ]


def _which(name: str, fitting: list[Reading]) -> str:
    """Without their values, which must not choose."""
    listed = "; ".join(f"“{each.pattern}” ({each.at})" for each in fitting[:6])
    return f"Several lines may give the metric: {listed}. Choose one with `--set {name}=…`."


def _failure(record: Record) -> Finding:
    lines = [line.text for line in record.lines if line.source == OUTPUT and line.text.strip()]
    at = max((n for n, line in enumerate(lines) if _ERROR.match(line)), default=len(lines) - 1)
    error = " ".join(" ".join(lines[at : at + 3]).split())[:500] if lines else ""
    frames = [match for line in lines[: at + 1] if (match := FRAME.search(line))]
    where = f" ({frames[-1][1]}:{frames[-1][2]})" if frames else ""
    if record.exit_code in (-9, 137):
        evidence = "The command was killed: it ran out of memory, or printed over 200 MB."
        return Finding(name="out_of_memory", evidence=evidence)
    for name, pattern in _KINDS.items():
        if match := re.search(pattern, lines[at] if lines else ""):
            if name == "missing_data" and record.probe.addresses:
                break
            subject = next(filter(None, match.groups()), "")
            return Finding(name=name, evidence=error + where, subject=subject)
    if addresses := record.probe.addresses or re.findall(r"(?<=wget: |curl: ).*", error):
        address = next((each for each in reversed(addresses) if "://" in each), addresses[-1])
        evidence = f"It tried to download from {address}, and a run has no network."
        return Finding(name="download", evidence=evidence, subject=address)
    evidence = error + where if error else f"It exited with status {record.exit_code}."
    return Finding(name="error", evidence=evidence, subject=where.strip(" ()"))
