"""A process that loads and runs reproductions, so that its death costs one attempt at most."""

import threading
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from repro_nb.core.errors import ReproError
from repro_nb.core.pipes import Message, Pipe
from repro_nb.core.retrying import TransientError, retry

TRIES = 2
SECONDS_TO_END = 60

Say = Callable[[str], None]


class StoppedError(Exception):
    """The batch was interrupted."""


class Worker:
    def __init__(self, variables: Mapping[str, str] | None = None, gpus: str = "auto") -> None:
        self.gpus, self._variables = gpus, dict(variables or {})
        self._pipe: Pipe | None = None
        self._lock, self._stopped = threading.Lock(), False

    def load(self, paper: str, folder: Path, options: Mapping[str, Any]) -> None:
        self._ask("load", paper, {**options, "dir": str(folder)}, lambda text: None)

    def run(self, folder: Path, options: Mapping[str, Any], say: Say) -> None:
        self._ask("run", str(folder), {**options, "gpus": self.gpus}, say)

    def give(self, share: Mapping[str, str]) -> None:
        """From any thread. A run under way has this share from its next attempt on."""
        with self._lock:
            self._variables |= share
            if self._pipe and self._pipe.listens:
                self._pipe.send({"variables": dict(share)})

    def stop(self) -> None:
        """From any thread. A run under way ends as interrupted."""
        with self._lock:
            self._stopped = True
            if self._pipe:
                self._pipe.hang_up()

    def close(self) -> None:
        self.stop()
        if self._pipe:
            self._pipe.close(SECONDS_TO_END)

    def _ask(self, step: str, subject: str, options: Mapping[str, Any], say: Say) -> None:
        request = {"step": step, "subject": subject, "options": options}
        try:
            retry(lambda: self._attempt(request, say), TRIES)
        except TransientError as last:
            raise ReproError(
                f"Its worker died {TRIES} times, the last with status {last.outcome}."
            ) from None

    def _attempt(self, request: Message, say: Say) -> None:
        with self._lock:
            if self._stopped:
                raise StoppedError
            if not (self._pipe and self._pipe.alive):
                self._pipe = Pipe("repro_nb.api.worker", self._variables)
            self._pipe.send(request)
        while (answer := self._pipe.receive()) and "text" in answer:
            say(answer["text"])
        if answer is None:
            status = self._pipe.process.wait()
            say(f"Its worker ended with status {status}.")
            raise TransientError(status)
        if answer["error"]:
            raise ReproError(answer["error"])
