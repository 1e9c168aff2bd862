"""What a paper claims and states."""

from pydantic import BaseModel

Value = bool | int | float | str

MODEL_READ = "It is model-read: the number is in the paper, but a language model chose its labels."
NO_DATASET = "The paper does not name the dataset near this table."
GUESSED_DATASETS = "The labels are taken for datasets, though the table does not say so."


class PrintedUnit(BaseModel):
    """What a paper says of the unit of a number."""

    factors: list[float]
    """The printed number divided by the factor is the plain value: 100 for a percentage.

    A bare `×10^3` is used both ways, and has two. A scaling by an untold amount has none.
    """
    quote: str = ""
    """The label or the sentence that says so."""


class Claim(BaseModel):
    """One reported number. A label that the paper does not give is empty."""

    method: str
    dataset: str
    metric: str
    conditions: dict[str, str] = {}
    value: float
    printed: str = ""
    """The digits as printed, such as `0.830`: the last one bounds the precision."""
    spread: float | None = None
    """In the unit of the value."""
    unit: PrintedUnit | None = None
    lower_is_better: bool = False
    """The paper says so of a metric that it does not name."""
    own: bool = False
    introduced: bool = False
    """The paper presents the method as new, so that its name says nothing about what it is."""
    spelled_out: list[str] = []
    """What the paper says that the method's acronym stands for."""
    ablation: bool = False
    """It is from an ablation, a sweep or another study beside the main comparison."""
    marks: list[str] = []
    """Footnote marks on the number or on its labels, such as `†`."""
    table: str = ""
    page: int | None = None
    doubts: list[str] = []
    """Why a label may be wrong, in words for the user."""

    @property
    def place(self) -> tuple[object, ...]:
        """Its cell. A review may correct its number, or an earlier release have read less of it."""
        return (
            self.table,
            self.method,
            self.dataset,
            self.metric,
            *sorted(self.conditions.items()),
        )

    def is_same_cell(self, other: "Claim") -> bool:
        return self.place == other.place


class Setting(BaseModel):
    """A choice that the paper states."""

    name: str
    value: Value
    applies_to: list[str] = []
    """Datasets or methods, as the paper names them. Empty for all."""
    quote: str = ""
    section: str = ""
    page: int | None = None


class Statistic(BaseModel):
    """A fact about a dataset, such as its number of classes."""

    dataset: str
    name: str
    value: float
    printed: str = ""
    table: str = ""
    page: int | None = None


class TableContext(BaseModel):
    """The words around a table of claims, which may say what its numbers hold for."""

    label: str
    caption: str = ""
    section: str = ""


class Mention(BaseModel):
    """A sentence that cites a reference."""

    sentence: str
    section: str = ""


class Reference(BaseModel):
    title: str
    arxiv_id: str | None = None
    year: int | None = None
    mentions: list[Mention] = []


class Paper(BaseModel):
    """A paper as read."""

    title: str
    arxiv_id: str | None = None
    version: int | None = None
    date: str | None = None
    """Of that version, as 2022-08-17."""
    presented: str | None = None
    """The first day of its conference, where the first page gives that."""
    authors: list[str] = []
    year: int | None = None
    abstract: str = ""
    origin: str = ""
    """Where the facts were read from, in words for the user. Never a local path."""
    claims: list[Claim] = []
    tables: list[TableContext] = []
    settings: list[Setting] = []
    vague: list[Setting] = []
    """Statements of a protocol that give no value. Theirs is a word of `protocol.VAGUE`."""
    unstated: list[str] = []
    """Decisions that a run needs and that no setting gives."""
    statistics: list[Statistic] = []
    references: list[Reference] = []
    repositories: list[str] = []
    notes: list[str] = []
    """What the user should know about this reading, such as a table that could not be read."""
