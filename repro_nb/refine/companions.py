"""While a paper's own method is open: the reproductions of the baselines beside it."""

from collections.abc import Collection
from dataclasses import replace

from repro_nb.refine import learning, ledger, publishing
from repro_nb.refine.loop import Loop
from repro_nb.refine.runner import Runner
from repro_nb.refine.standing import Standing


def run_companions(runner: Runner, declared: Collection[str], seeds: int | None) -> None:
    """They share the run's minutes, and the protocol decisions that the user set."""
    now = Standing(runner.folder)
    if not now.is_open:
        return
    pinned = {
        name: each.value
        for name, each in now.decisions.items()
        if each.source == "user" and each.kind == "protocol"
    }
    attempts = runner.attempts_left
    for folder in runner.folder.companions():
        runner = replace(runner, folder=folder, attempts_left=attempts)
        runner.say(f"The paper's baseline {folder.plan.target.claim.method}:")
        with folder.exclusive():
            ledger.set_values(folder, pinned)
            reason = Loop(runner, declared, seeds).run()
            publishing.publish(folder)
            learning.write_back(folder, runner.progress)
        if reason == "interrupted" or runner.seconds <= 0:
            return
