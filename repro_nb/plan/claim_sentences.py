"""The sentences in a claim's scope, found once for all the claims that share them."""

import re
from dataclasses import replace

from repro_nb.core.paper import Claim, Paper
from repro_nb.graph.catalogue import Catalogue, remembered
from repro_nb.graph.names import split_label
from repro_nb.papers.document import Document
from repro_nb.papers.setup.scope import DISTANT, LEGEND, Sentence, in_scope
from repro_nb.papers.text import plain, sentences
from repro_nb.papers.texts import kept

_ENGLISH = frozenset(["the", "of", "and", "to", "we", "is", "are", "for", "with", "that", "on"])
_METHODS = re.compile(r"(?i)^[\dIVX. ]*(?:materials and )?(?:method|model|approach)")
_WE = re.compile(r"(?i)\b(?:we|our)\b")
_OPENING = (
    r"(?:(?:for|in|we (?:trained|train|fit|fitted|grew|built|ran)) )?(?:(?:the|an?|our|each) )?"
)
_SHARED = (
    r"\b(?:all|both|others?|rest|models|methods|classifiers|likewise|same|select\w*|imput\w*)\b"
)
LEAST_ENGLISH, FEW_WORDS = 0.03, 100
"""About a fifth of an English paper's words are among these."""


def sentences_for(catalogue: Catalogue, paper: Paper, claim: Claim) -> tuple[Sentence, ...] | None:
    """None where the paper's text is not to be had, or cannot be read.

    The claim's metric and conditions count only where a legend explains a word of theirs.
    """
    words = " ".join([claim.metric, *claim.conditions.values()]).casefold().split()
    explained = " ".join(sorted(_in_legends(catalogue, paper).intersection(words)))
    labels = (claim.table, claim.method, claim.dataset, explained)
    return _sentences(catalogue, paper, *labels, own=claim.own, marks=tuple(claim.marks))


def own_sentences(catalogue: Catalogue, paper: Paper, claim: Claim) -> list[Sentence]:
    """Those in the set-up or the methods, or in which the authors speak of themselves."""

    def is_own(each: Sentence) -> bool:
        ours = _METHODS.search(each.section) or _WE.search(each.text)
        return each.weight > DISTANT or (each.weight == DISTANT and bool(ours))

    return list(filter(is_own, sentences_for(catalogue, paper, claim) or ()))


@remembered
def document_for(catalogue: Catalogue, paper: Paper) -> Document | None:
    """Text in another language, or from a PDF's scrambled fonts, would all look harmless."""
    document = kept(paper)
    words = [w for block in document.blocks for w in block.text.lower().split()] if document else []
    is_english = sum(word in _ENGLISH for word in words) >= LEAST_ENGLISH * len(words)
    return document if is_english or len(words) < FEW_WORDS else None


@remembered
def _in_legends(catalogue: Catalogue, paper: Paper) -> frozenset[str]:
    """The words of sentences such as "Avg denotes the mean over horizons"."""
    document = document_for(catalogue, paper) or Document()
    texts = [document.abstract, *(block.text for block in document.blocks)]
    texts += [text for table in document.tables for text in (table.caption, table.title)]
    legends = (each for text in texts for each in sentences(text) if LEGEND.search(each))
    return frozenset(word for each in legends for word in each.casefold().split())


@remembered
def _sentences(
    catalogue: Catalogue,
    paper: Paper,
    table: str,
    method: str,
    dataset: str,
    words: str,
    *,
    own: bool,
    marks: tuple[str, ...],
) -> tuple[Sentence, ...] | None:
    document = document_for(catalogue, paper)
    if document is None:
        return None
    datasets = {dataset, split_label(dataset)[0]}
    if row := catalogue.dataset(dataset):
        datasets |= {each["label"] for each in catalogue.datasets if each["name"] == row["name"]}
        groups = catalogue.graph.select("groups", dataset=row["dataset"])
        datasets |= {each["label"] for each in groups}
    claim = Claim(
        table=table, method=method, dataset=dataset, metric=words, value=0, own=own, marks=[*marks]
    )
    methods = {method, split_label(method)[0]}
    found = in_scope(document, paper, claim, datasets - {""}, methods)
    ours, rivals = _estimators(catalogue, paper, method)

    def is_of_a_rival(text: str) -> bool:
        opens = re.match(rf"(?i){_OPENING}(?:{rivals})s?(?![\w'’])", text)
        return bool(opens) and not re.search(rf"(?i)\b(?:{ours})s?\b|{_SHARED}", text)

    return tuple(replace(e, of_another_method=True) if is_of_a_rival(e.text) else e for e in found)


@remembered
def _estimators(catalogue: Catalogue, paper: Paper, method: str) -> tuple[str, str]:
    """Patterns for the names of this row's estimator, and for those of the other rows.

    Prose writes them in lower case, where a row's label is otherwise taken for ordinary words.
    """
    known = {row["label"]: row["technique"] for row in catalogue.techniques if row["fits_itself"]}

    def techniques(methods: set[str]) -> set[object]:
        labels = {plain(split_label(each)[0]) for each in methods}
        return {technique for label, technique in known.items() if plain(label) in labels}

    def names(wanted: set[object]) -> str:
        words = (re.split("[- ]", label) for label in known if known[label] in wanted)
        return "|".join("[- ]?".join(map(re.escape, each)) for each in words) or "(?!)"

    ours = techniques({method})
    others = techniques({each.method for each in paper.claims}) - ours if ours else set()
    return names(ours), names(others)
