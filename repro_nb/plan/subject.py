"""What a claim's labels mean in the graph: its task, dataset, metric and technique."""

from rdflib import URIRef

from repro_nb.core.paper import Claim, Paper
from repro_nb.graph.catalogue import GENERAL, Catalogue, remembered
from repro_nb.graph.facts import method_key
from repro_nb.graph.holdings import Holdings
from repro_nb.graph.names import plain, split_label
from repro_nb.graph.store import Row

_LOWER = ("err", "loss", "mse", "mae", "mape", "nll", "distance", "regret", "optimalitygap", "cost")


class Subject:
    """One serves all the claims with these labels, whatever their tables and conditions."""

    def __init__(self, catalogue: Catalogue, claim: Claim, own_files: bool, task: URIRef) -> None:
        """`task` is the one that reads the user's own files."""
        graph, dataset = catalogue.graph, catalogue.dataset_for(claim)
        if not own_files:
            task = dataset["task"] if dataset else GENERAL
        metric = None if task == GENERAL else catalogue.metric(claim.metric, task)
        self.dataset, self.metric = dataset, metric or metric_of(catalogue, claim)
        self.task = task if metric else GENERAL
        self.general = not metric
        """No template fits, so an author writes the data and the evaluation too."""
        # The general task's kept units fit only those that were written with them.
        self.technique = None if self.general else catalogue.technique(claim.method, self.task)
        self.holdings = Holdings(catalogue, dataset) if dataset and not own_files else None
        """None where the files are not the graph's."""
        which = dataset and dataset["dataset"]
        aliases = {plain(row["label"]) for row in catalogue.datasets if row["dataset"] == which}
        self.labels = {plain(claim.dataset), plain(split_label(claim.dataset)[0])}
        """The dataset's plain names in the claim."""
        self.names = aliases or self.labels
        """Those in the graph, if it has any."""
        groups = graph.select("groups", dataset=which) if which else []
        self.datasets = self.names | self.labels | {plain(row["label"]) for row in groups}
        """All of them, and the names that cover it together with others."""
        self.methods = {plain(claim.method), method_key(claim.method)}
        """The method's plain names, and those of its families."""
        if self.technique:
            families = graph.select("families", technique=self.technique["technique"])
            self.methods |= {plain(row["label"]) for row in families}
        limits = graph.select("limits", task=self.task)
        self.impossible = {row["setting"] for row in limits}
        """The protocol settings that the task cannot do."""
        self.per_method = {row["per_method"] for row in limits}
        """Those that say what a method is given, and so may differ from row to row."""


def subject_of(
    catalogue: Catalogue,
    paper: Paper,
    claim: Claim,
    *,
    own_files: bool = False,
    task: URIRef = GENERAL,
) -> Subject:
    labels = (claim.method, claim.dataset, claim.metric)
    return _subject(catalogue, paper, labels, claim.lower_is_better, own_files, task)


@remembered
def _subject(
    catalogue: Catalogue,
    paper: Paper,
    labels: tuple[str, str, str],
    lower: bool,
    own_files: bool,
    task: URIRef,
) -> Subject:
    method, dataset, metric = labels
    claim = Claim(method=method, dataset=dataset, metric=metric, value=0, lower_is_better=lower)
    return Subject(catalogue, claim, own_files, task)


def metric_of(catalogue: Catalogue, claim: Claim) -> Row:
    """As the general task has it. Of one that it lacks, the name tells which way is better."""
    lower = claim.lower_is_better or any(cue in plain(claim.metric) for cue in _LOWER)
    guess = {"name": claim.metric or "score", "higher": not lower, "percent": False}
    return catalogue.metric(claim.metric, GENERAL) or guess
