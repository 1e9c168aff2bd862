"""The authors' own code: which commit and command, and what a run of it showed."""

import re
from typing import Literal

from pydantic import BaseModel

from repro_nb.core.paper import Claim, Value

Code = Literal["auto", "own", "authors", "both"]
Rating = Literal["environment", "numerics", "method"]
"""What a change to their code can alter: nothing, the last digits, or what is computed."""
FlawName = Literal[
    "chosen_on_test",
    "test_examples_left_out",
    "no_validation",
    "scored_on_training_data",
    "trained_on_test",
    "best_model_not_kept",
    "not_trained",
    "not_computed",
]

REPOSITORIES, ENVIRONMENTS, DOWNLOADS = "repositories", "environments", "downloads"
"""Folders of the data cache, which the sandbox sees read-only."""
OUTPUT = "output"
"""The source of a line that the command printed."""
FRAME = re.compile(r'File "(?:\./)?([^/"][^"]*\.py)", line (\d+)')
"""In a traceback: a file of the repository."""
ANYWHERE = "anywhere"
"""For `data_at`: a file of the dataset also exists wherever the program checks for it."""


class Checkout(BaseModel):
    """A repository at one commit."""

    address: str
    """Its URL or, where it has none, its name. Never a local path."""
    commit: str
    """In full. For files that no commit has, `files-` and their digest."""
    date: str | None = None
    """Of the commit, as 2022-08-17."""
    folder: str
    """Its name under `REPOSITORIES`."""
    why: str = ""
    """A sentence on how the repository and the commit were chosen."""
    licence: str | None = None
    is_later: bool = False
    """The repository has an earlier commit of the paper's time."""


class Command(BaseModel):
    text: str
    """One line of shell, for the repository's root. It may begin with `cd`."""
    at: str = ""
    """The file and line that give it. Empty for the user's own."""
    program: str = ""
    """The Python file that it starts."""
    doubts: list[str] = []
    """Sentences on why it may not be the one behind the number, such as an option we replaced."""
    is_guess: bool = False
    """So much of it is open that it runs only if the user says so."""
    prepared: str = ""
    """The same after the authors' steps that prepare its data, for when a file is missing."""
    is_changed: bool = False
    """We added to, or altered, what stands at `at`."""

    @property
    def origin(self) -> str:
        is_ours = self.is_changed and self.is_documented
        return f"{self.at}, changed by repro_nb" if is_ours else self.at

    @property
    def is_documented(self) -> bool:
        """Or else it is made from the program's defaults."""
        return self.at != self.program


class Needs(BaseModel):
    """What a repository says or shows of its environment."""

    imports: list[str] = []
    """The modules from outside that the program always imports."""
    declared: dict[str, str] = {}
    """Each package that its files name, with their versions: `{"torch": "torch==1.9.0"}`."""
    conda: list[str] = []
    """What its `environment.yml` asks of conda, besides Python and pip."""
    python: str = ""
    """As 3.7."""
    only_python_2: bool = False


class Optimizer(BaseModel):
    name: str
    settings: dict[str, Value] = {}
    """As the library names them."""
    steps: int = 0
    last_rate: float | None = None
    at: str = ""


class Loader(BaseModel):
    role: Literal["train", "validation", "test", ""] = ""
    examples: int
    batch_size: int = 1
    drop_last: bool = False
    at: str = ""


class Seen(BaseModel):
    """A value that the program used, with the file and line."""

    name: str
    value: Value | None = None
    default: Value | None = None
    at: str = ""
    uses: list[str] | None = None
    """Where an option was read, if that is known."""
    is_argument: bool = False
    """The parsed arguments held it, whether or not the parser declares it."""


class Overlap(BaseModel):
    """Of a test loader's examples, so many had been trained on with their targets."""

    shared: int
    examples: int
    at: str
    trained_at: str


class Probe(BaseModel):
    """What a small module in their process saw. Paths are from the repository's root."""

    options: list[Seen] = []
    """As they stood when the program ended."""
    optimizers: list[Optimizer] = []
    loaders: list[Loader] = []
    overlaps: list[Overlap] = []
    calls: list[Seen] = []
    """Schedules and gradient clipping."""
    seeds: list[Seen] = []
    modules: list[str] = []
    """Its own files that were imported or started."""
    read: list[str] = []
    """Files that it opened before it wrote them."""
    accessed: list[str] = []
    """Files that were read by any means and not changed, where the file system tells."""
    fitted: list[str] | None = None
    """The libraries that were seen to train a model. None from a probe that did not watch."""
    given: list[str] = []
    """Where it looked for a file of the dataset, and got ours."""
    sought: list[str] = []
    """Where it only checked for one, and found none."""
    addresses: list[str] = []
    """What it tried to download."""


class Line(BaseModel):
    source: str
    """`OUTPUT`, or a file that the run wrote."""
    number: int
    text: str


class Record(BaseModel):
    """One run of the command. Their code could have written any of it."""

    seed: int | None
    """None where their own seeds were left alone."""
    exit_code: int
    seconds: float
    lines: list[Line]
    probe: Probe


class Reading(BaseModel):
    """Where a run gives the test metric."""

    pattern: str
    """For `read` in `templates/official/transcript.py`."""
    value: float
    """Plain: a percentage is a fraction."""
    at: str
    """As `output:212` or `results.csv:3`."""
    how: str
    """In words, such as "the test value, printed once after training"."""
    is_summary: bool
    """It was given after training had ended, so a later crash does not touch it."""
    is_given: bool = False
    """The user or an author wrote the pattern."""


class Flaw(BaseModel):
    """A fault in how their code evaluates."""

    name: FlawName
    evidence: str
    """Sentences that cite a file and line, and quote no code."""
    corrected: float | None = None
    """The metric without the fault, where the run gives it."""


class Confirmation(BaseModel):
    """What the options at run time say of the claim. Each is a sentence."""

    agrees: list[str] = []
    contradicts: list[str] = []
    unconfirmed: list[str] = []
    other_dataset: str = ""
    """That the run opened, or looked for, another dataset than the claim's."""
    ignores_command: bool = False
    """It did so although the command names the claim's."""
    other_row: str = ""
    """That the authors give the command for another row of the table."""


class Tacit(BaseModel):
    """A setting that the run used, under the graph's name for it where there is one."""

    name: str
    value: Value
    at: str
    option: str = ""
    """The program's name for it, if an ablation can change it."""
    default: Value | None = None
    known: bool = False
    """The graph knows the name."""


class Observed(BaseModel):
    """What an attempt showed of their code. Readings and flaws are by metric."""

    readings: dict[str, Reading] = {}
    flaws: dict[str, list[Flaw]] = {}
    unchecked: dict[str, dict[FlawName, str]] = {}
    """For each audited metric, the flaws that could have gone unseen, and why."""
    settings: list[Tacit] = []
    confirmation: Confirmation = Confirmation()
    seeds: list[Seen] = []
    given: list[str] = []
    unfetched: list[str] = []
    """What it failed to download, and did without."""
    seconds: float = 0


class Remedy(BaseModel):
    """A rule of `kg/remedies.ttl`: a shim, another environment, or a patch."""

    name: str
    action: str
    rating: Rating = "environment"
    sign: str = "(?!)"
    symptom: str = "(?!)"
    ships: str = ""
    rank: int = 0
    shim: str = ""
    stands_for: str = ""
    python: str | None = None
    before: str = ""
    until: str = "9999"
    versions: str = ""
    needs: str = ""
    replaces: str = ""
    replacement: str = ""
    commits: list[str] = []
    """Those that it has helped to run."""


class SourcePatch(BaseModel):
    file: str
    old: str
    new: str
    rating: Rating = "method"
    why: str = ""


class Official(BaseModel):
    """The part of a plan that is about their code."""

    checkout: Checkout
    commands: list[Command]
    """Those that fit the claim. Of several, the user chooses."""
    program: str = ""
    needs: Needs = Needs()
    """Of that program."""
    claims: dict[str, Claim]
    """For each metric of the experiment."""
    higher_is_better: dict[str, bool]
    stated: dict[str, tuple[Value, str]] = {}
    """What the paper says of each setting, and where."""
    symbols: dict[str, float] = {}
    """Each `symbol = value` of the paper's set-up, with its number."""

    def offered(self, text: object) -> Command | None:
        """The command that we found, if this is one."""
        return next((c for c in self.commands if text and text in (c.text, c.prepared)), None)


class Change(BaseModel):
    """Something that was done to their code, or around it."""

    what: str
    rating: Rating
    diff: str = ""


class OfficialRun(BaseModel):
    """For the report."""

    folder: str | None = None
    repository: str
    commit: str
    date: str | None = None
    why: str = ""
    command: str
    python: str = ""
    lock: list[str] = []
    changes: list[Change] = []
    differences: list[str] = []
    """The decisions in which our own implementation differs."""


def reading_name(metric: str) -> str:
    """The decision that says where a run gives this metric."""
    return "read_" + "_".join(re.findall("[a-z0-9]+", metric.lower()))
