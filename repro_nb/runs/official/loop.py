"""Build, observe with the authors' own seed, mend, then run over seeds.

As in the loop for our own code, each step is chosen from what the folder holds.
"""

import sys
import time
from collections.abc import Mapping
from functools import cached_property

from repro_nb.core.digests import digest
from repro_nb.core.errors import ReproError
from repro_nb.core.evidence import Evidence
from repro_nb.core.history import Attempt, DecisionEdit, Finding, Patch, Repair, Step
from repro_nb.core.official import Observed, Remedy, reading_name
from repro_nb.core.paper import Value
from repro_nb.core.plan import Source
from repro_nb.data import downloads, weights
from repro_nb.execution import environments, kernels
from repro_nb.graph.remedies import remedies
from repro_nb.judge import official, verdict
from repro_nb.judge.experiment import Experiment
from repro_nb.plan.official import ENVIRONMENT, starting_values
from repro_nb.repos import checkouts
from repro_nb.runs.loop import ABLATION_SEEDS, Loop
from repro_nb.runs.official.ablations import ablations
from repro_nb.runs.official.evidence import Examiner
from repro_nb.runs.official.kernelspec import kernelspec
from repro_nb.runs.official.mending import Mender
from repro_nb.runs.runner import Stop
from repro_nb.runs.smoke import duration
from repro_nb.store import ledger

FIRST_SEEDS = 5


class OfficialLoop(Loop):
    _announced = ""

    @cached_property
    def examiner(self) -> Examiner:
        assert self.plan.official is not None
        checkouts.restore(self.plan.official.checkout, None)
        return Examiner(self.folder)

    @cached_property
    def rules(self) -> list[Remedy]:
        return remedies(self.folder.graph())

    def step(self) -> None:
        kernels.require_sandbox(self.runner.kernel)
        if sys.platform == "win32" and not self.runner.kernel.sandboxed:
            raise ReproError(
                "The authors' commands need a Unix shell, which the local kernel lacks on Windows."
                " Use --kernel docker, or install repro_nb in WSL."
            )
        for message in ledger.restore(self.folder):
            self.runner.say(message)
        if not self.once and (proposed := ledger.due(self.folder)):
            ledger.apply(self.folder, proposed)
        now = Experiment(self.folder)
        if not now.values["command"] or self._lacks_gpus(now):
            raise Stop("no_repair")
        if self._follow_command(now) or self._fetch(now) or self._build(now):
            return
        if (seen := now.observation) is None or seen.observed is None:
            self._run(now, "observe", "running the command with the authors' own seed", {}, [])
        elif self._take_readings(now, seen) or self._vary_more(now):
            return
        elif now.refuted or self._waits_for_a_unit(now, seen):
            raise Stop("no_repair")
        elif now.look is None or self._is_unsure(now, now.look):
            self._run_seeds(now, seen.observed)
        elif self.ablate and not now.latest("ablate"):
            changes, seeds = ablations(self.plan, seen.observed), now.look.seeds[:ABLATION_SEEDS]
            job = {"changes": changes, "seeds": seeds}
            self._run(now, "ablate", f"ablating {len(changes)} settings", job, seeds)
        else:
            settled = now.verdict in ("reproduced", "reproduced_with_flaw", "better_than_paper")
            raise Stop("converged" if settled else "plateau")

    def _waits_for_a_unit(self, now: Experiment, seen: Attempt) -> bool:
        """No look is spent on a number in another unit, unless the user then asks for seeds."""
        insists = self.seeds and seen.number <= self._found
        return bool(now.unit_mismatch) and not (insists or self.plan.received)

    def _lacks_gpus(self, now: Experiment) -> bool:
        commands = self.examiner.commands
        needed, there = (
            commands.gpus(commands.given(str(now.values["command"]))),
            self.runner.kernel.devices,
        )
        if lacks := needed > max(1, len(there)):
            evidence = f"The command is written for {needed} GPUs, and there are {len(there)} here."
            if not any(each.fingerprint == now.fingerprint for each in self.folder.attempts[-1:]):
                self.runner.not_started(now, Finding(name="too_large", evidence=evidence))
        return lacks

    def _follow_command(self, now: Experiment) -> bool:
        """Another program has other imports."""
        its, commands = self.examiner.official, self.examiner.commands
        command = commands.given(str(now.values["command"]))
        if command.program in ("", its.program):
            return False
        its.program, its.needs = command.program, commands.needs(command)
        self.folder.manifest.plan.official = its
        self.folder.save()
        starting = starting_values(its, commands.source(command), self.rules, now.values)
        kept = {n for n, d in now.decisions.items() if d.source == "user" or official.is_chosen(d)}
        free = {name: value for name, (value, _) in starting.items() if name not in kept}
        evidence = Evidence(kind="repository", place=f"the imports of {command.program}")
        self._decide(now, "command", f"Prepare for {command.program}", free, evidence)
        return True

    def _fetch(self, now: Experiment) -> bool:
        """What the user has approved here, or what is in the cache already."""
        before, pinned = now.decisions["downloads"], []
        for each in str(before.value).split():
            address, _, sha256 = each.partition("#")
            by_user = before.source == "user" and not self.plan.received
            model = weights.named_by(address)
            cached = weights.has_weights(model, sha256) if model else downloads.has_download(sha256)
            if not (by_user or cached):
                self._ask("download", address, f"Download {address}")
            if model:
                weights.fetch_weights(model, sha256 := weights.pin(model, sha256 or "main"))
            else:
                sha256 = downloads.download(address, sha256)
            pinned.append(f"{address}#{sha256}")
        action = "Pin the downloads by their checksums"
        return self._decide(now, "lock", action, {"downloads": " ".join(pinned)}, before.evidence)

    def _ask(self, diagnosis: str, subject: str, action: str) -> None:
        """Stop, unless the user has approved this here. A bundle's approvals are of attempt 0."""
        applied = ledger.applied(self.folder)
        if not any(r.subject == subject and r.approved and r.attempt for r in applied):
            facts = {"diagnosis": diagnosis, "subject": subject, "action": action}
            cause, attempt = "The notebook asks for it.", max(1, len(self.folder.attempts))
            asking = Repair(
                **facts, cause=cause, attempt=attempt, patch=Patch(), needs_approval=True
            )
            ledger.record(self.folder, asking)
            raise Stop("no_repair")

    def _build(self, now: Experiment) -> bool:
        values, lock = [str(now.values[name]) for name in ENVIRONMENT], now.decisions["lock"]
        evidence = Evidence(kind="lock", detail=digest(*values))
        current = lock.evidence == evidence or official.is_chosen(lock)
        recipe = environments.Recipe(*[*values, str(lock.value) * current])
        runner, begun = self.runner, time.monotonic()
        if self.plan.received and not recipe.is_met_by(runner.kernel):
            listed = " ".join([*recipe.wanted, *recipe.conda_packages.split()])
            self._ask("missing_package", listed, f"Install, for their code: {listed}")
        if not current:
            runner.require_budget()
        try:
            built = environments.provide(
                runner.kernel,
                recipe,
                runner.say,
                lambda: runner.stop.is_set() or time.monotonic() - begun > runner.seconds,
            )
        except environments.GivenUp:
            raise Stop("interrupted" if runner.stop.is_set() else "budget") from None
        except environments.BuildError as error:
            evidence_ = f"The environment cannot be built: {error}"
            attempt = runner.not_started(now, Finding(name="environment", evidence=evidence_))
            self._mend(now, attempt)
            return True
        finally:
            runner.seconds -= time.monotonic() - begun
        if current or built == lock.value == "":
            return False
        action = f"Lock {len(built.split())} packages"
        return self._decide(now, "lock", action, {"lock": built}, evidence, even_if_equal=True)

    def _take_readings(self, now: Experiment, seen: Attempt) -> bool:
        assert seen.observed is not None
        changed = False
        for metric in self.examiner.official.claims:
            name, reading = reading_name(metric), seen.observed.readings.get(metric)
            if not official.is_chosen(now.decisions[name]):
                place = f"{reading.how}, {reading.at}" if reading else "no line gives it"
                evidence = Evidence(kind="observation", attempt=seen.number, place=place)
                values = {name: reading.pattern if reading else ""}
                action = f"Read {metric}: {place}"
                changed |= self._decide(now, "reading", action, values, evidence, "observed")
        return changed

    def _vary_more(self, now: Experiment) -> bool:
        """Where the global seeds change nothing, the program may seed generators of its own."""
        chosen = now.decisions["vary_seeds"]
        constant = official.is_constant(now.look)
        if not constant or chosen.source != "default" or self.plan.received:
            return False
        if any(each.diagnosis == "seeds" for each in self.folder.manifest.repairs):
            return False
        evidence = Evidence(
            kind="repair", detail="equal results", attempt=len(self.folder.attempts)
        )
        action = "Also shift the seeds of its own generators, since all seeds gave one result"
        return self._decide(now, "seeds", action, {"vary_seeds": "all"}, evidence)

    def _is_unsure(self, now: Experiment, look: Attempt) -> bool:
        spare = len(self.folder.looks) < verdict.MOST_LOOKS and not self.plan.received
        assert look.observed is not None
        more = self._count(now, look.observed) > len(look.seeds)
        return spare and more and now.once_approved == "inconclusive"

    def _count(self, now: Experiment, observed: Observed) -> int:
        """From the spread of the last look, cut to what the remaining time allows."""
        if self.seeds or (self.plan.received and self.plan.received.values):
            return self.seeds or len(self.plan.received.values)  # type: ignore[union-attr]
        wanted = FIRST_SEEDS
        if now.look:
            limit = self.plan.task.seed_limit
            wanted = verdict.seeds_needed(
                now.test_values(now.look), self.plan.target.tolerance, limit
            )
        affordable = int(self.runner.seconds / max(observed.seconds, 1e-3))
        return max(verdict.FEWEST_SEEDS, min(wanted, affordable))

    def _run_seeds(self, now: Experiment, observed: Observed) -> None:
        number, count = len(self.folder.looks) + 1, self._count(now, observed)
        last = next(reversed(self.folder.looks), None)
        if last and not last.sound and number - 1 <= verdict.MOST_LOOKS:  # no seed is dropped
            number, count = last.seeds[0] // 1000, max(count, len(last.seeds))
        if number > verdict.MOST_LOOKS:
            raise Stop("budget")
        number = max(number, self.plan.received.looks if self.plan.received else 0)
        seeds = list(range(1000 * number, 1000 * number + count))
        now.notebook.use(seed=seeds[0], seeds=count)
        purpose = f"{count} other seeds, each taking about {duration(observed.seconds)}"
        self._run(now, "look", purpose, {}, seeds)

    def _run(
        self, now: Experiment, step: Step, purpose: str, job: Mapping[str, object], seeds: list[int]
    ) -> None:
        """The notebook is left so that papermill runs it where we did."""
        now.notebook.use(outside_the_sandbox=not self.runner.kernel.sandboxed)
        now.notebook.node.metadata.kernelspec.update(kernelspec(self.runner.kernel))
        self.folder.save(now.notebook)
        if (command := str(now.values["command"])) != self._announced:
            self._announced = command
            self.runner.say(f"Command: {command}")
        examine = self.examiner.examine
        attempt = self.runner.attempt(now, [step], purpose, job, seeds, lambda a: examine(now, a))
        if not attempt.sound:
            self._mend(now, attempt)

    def _mend(self, now: Experiment, attempt: Attempt) -> None:
        finding = attempt.findings[0]
        if finding.name in ("interrupted", "timeout"):
            raise Stop("interrupted" if finding.name == "interrupted" else "budget")
        last = next(
            (r for r in reversed(ledger.applied(self.folder)) if r.diagnosis != "lock"), None
        )
        if last and last.remedy and last.cause == finding.evidence and not last.approved:
            ledger.revert(self.folder, last, by_user=False)
            self.runner.say(f"  That changed nothing, so it is undone: {last.action}")
            now = Experiment(self.folder)
        repair = Mender(now, attempt, finding, self.examiner.sources(now)).repair(self.rules)
        if repair is None:
            if self.consultant and self.consultant.mend(now, attempt, finding):
                return
            raise Stop("no_repair")
        repair = ledger.record(self.folder, repair)
        if repair.needs_approval or self.once:
            self.runner.say(f"  Proposed, and waiting for your approval: {repair.action}")
            raise Stop("no_repair")
        ledger.apply(self.folder, repair)
        self.runner.say(f"  Repaired: {repair.action}")

    def _decide(
        self,
        now: Experiment,
        diagnosis: str,
        action: str,
        values: Mapping[str, Value],
        evidence: Evidence,
        source: Source = "somatic",
        *,
        even_if_equal: bool = False,
    ) -> bool:
        edits = [
            DecisionEdit(before=before, after=before.changed(value, source, evidence))
            for name, value in values.items()
            if (before := now.decisions[name]).value != value or even_if_equal
        ]
        if edits:
            change = Repair(
                attempt=len(self.folder.attempts),
                diagnosis=diagnosis,
                cause="",
                action=action,
                patch=Patch(decisions=edits),
            )
            waiting = ledger.waiting(self.folder)
            ledger.apply(self.folder, ledger.record(self.folder, change))
            if waiting:
                ledger.record(self.folder, waiting)
            self.runner.say(f"  {action}")
        return bool(edits)
