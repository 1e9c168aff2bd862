"""What a phrase such as "for X and Y" or "on the larger datasets" narrows a setting to."""

import re
from dataclasses import dataclass

from repro_nb.papers.settings.lexicon import quantities, wordings
from repro_nb.papers.settings.names import Name, Names

Scope = tuple[str, ...]
"""Empty for all."""

BASELINES: Scope = ("baselines",)

_PREPOSITION = re.compile(r"\b(?:for|on|in|during|when)(?: the case of)? (?=\S)", re.I)
_PHRASE_END = re.compile(
    r"[;:()=]|\.(?: |$)|,? (?:we|with|using|use[sd]?|is|are|was|were|to|by|at|as|due|since|because"
    r"|which|where|while|but|respectively|for|on|in|from|that|it|ha(?:s|ve)|except|unless"
    r"|and (?:an?|the|use|set|train)\b(?! [A-Z]))\b"
    r"|(?:,|,? and) (?:\w = )?[\d.]+(?:e-\d+|[kK])?(?![\w-])|, (?=(?!and )[a-z]+\b(?!-))"
)
_CLAUSE_START = re.compile(r"(?:^|[;(]|[,;] (?:and|while|but|whereas)|^\w+,)\s*$")
_EVERYTHING = re.compile(
    r"(?:all|each|every|both|most|any)(?: of)?(?: the| our)?(?: \w+)?(?: \w+s)?|each \w+"
    r"|(?:the |our |these |this )?(?:main |proposed |following |entire |whole )?"
    r"(?:experiments?|models?|methods?|paper|work|networks?)|(?:the )?default .*"
    r"|(?:all )?(?:of )?(?:the )?(?:others?|rest|remaining|everything else)\b.*",
    re.I,
)
_OURS = re.compile(r"our (?:own |proposed )?(?:implementation|model|method|approach|network)", re.I)
_BASELINES = re.compile(
    r"\b(?:baselines?|competitors?|(?:compar|compet|other)\w* (?:methods|models))\b", re.I
)
_PART = re.compile(
    r"\b(?:layer|encoder|decoder|generator|discriminator|actor|critic|classifier|embedding)s?$",
    re.I,
)
_GROUP = re.compile(
    r"\b(?:data ?sets?|tasks?|experiments?|benchmarks?|corpus|corpora|graphs|models?|variants?"
    r"|settings?|stud(?:y|ies)|networks?|(?:fine|pre)-? ?(?:tun|train)\w+|ablations?"
    r"|(?<!training )(?:stage|phase)|inference|evaluation)$",
    re.I,
)
_NO_SCOPE = re.compile(
    r"\b(?:Tables?|Tab|Fig|Figures?|Sections?|Sec|Appendix|Eqn?s?|Equation|Algorithm|et al"
    r"|[GCT]PUs?|NVIDIA|Nvidia|Py[Tt]orch|Tensor[Ff]low|Python)\b"
    r"|^an? (?!\w*[A-Z])|^[\d.]+[kKM]? |\bfirst (?:\S+ )?layer\b|steps$|epochs$"
    r"|^(?:this|that|these|such) (?:task|data ?set|setting|experiment)s?$|hyper-?param"
    r"|\b(?:preliminary|pilot) "
)
_ANOTHER_GROUP = re.compile(
    r"as well as|while|;|\band (?:the |\w+ )?[a-z-]+ (?:data ?sets|graphs) "
)
_WORD = r"(?=[\w+^-]*[A-Z])[^\W_][\w+.^-]*[\w+]"
_PROPER = re.compile(rf"(?<![\w-]){_WORD}(?: (?:{_WORD}|\d\w*))*")


@dataclass(frozen=True)
class Phrase:
    start: int
    end: int
    scope: Scope
    leads: bool
    """It opens a clause, and so governs what follows it."""
    lasts: bool
    """It opens a sentence and names more than a part of the model, so it governs the next too."""


class Scopes:
    def __init__(self, names: Names, sentences: list[str]) -> None:
        self.names = names
        self._sentences = sentences
        self._groups: dict[str, Scope] = {}

    def phrases(self, text: str) -> list[Phrase]:
        found = []
        for preposition in _PREPOSITION.finditer(text):
            start = preposition.end()
            stop = _PHRASE_END.search(text, start)
            end = stop.start() if stop else len(text)
            leads = bool(
                preposition[0][0].isupper()
                or _CLAUSE_START.search(text[: preposition.start()])
                or re.match(r":|,? we\b", text[end:])
            )
            selects = leads or preposition[0].startswith(("for", "on"))
            scope = self._named_by(text[start:end].strip(" ,"), selects)
            if scope is not None:
                lasts = preposition[0][0].isupper() and not _PART.search(text[start:end])
                found.append(Phrase(preposition.start(), end, scope, leads, lasts))
        return found

    def _named_by(self, phrase: str, selects: bool) -> Scope | None:
        """None if the phrase names no scope, as in "for simplicity"."""
        if _NO_SCOPE.search(phrase):
            return None
        known = self.names.within(phrase)
        if _OURS.match(phrase) and not any(name.kind == "dataset" for name in known):
            return ()
        if known:
            return self._of_names(known, phrase)
        if _BASELINES.search(phrase) and not re.search(r"\bour\b", phrase):
            return BASELINES
        if _EVERYTHING.fullmatch(phrase):
            return ()
        if any(quantity.names.search(phrase) for quantity in quantities()):
            return None
        label = re.sub(r"(?i)^(?:(?:the|our|all|both|of|these|each) )+", "", phrase)
        proper = [
            n for n in _PROPER.findall(label) if not any(w.pattern.search(n) for w in wordings())
        ]
        if proper and selects:
            return tuple(proper)
        if (_GROUP.search(label) or _PART.search(label)) and len(label.split()) <= 6:
            return self.members(label) or (label,)
        return None

    def _of_names(self, known: list[Name], phrase: str) -> Scope:
        """A list means "any of these", so it holds datasets or methods, never both."""
        members = [
            member.strip() for member in re.split(r",? and |, ", phrase.removeprefix("both "))
        ]
        if len(members) > 1 and all(_PROPER.fullmatch(member) for member in members):
            return tuple(
                next((n.text for n in self.names.within(m) if n.end - n.start == len(m)), m)
                for m in members
            )
        kinds = {name.kind for name in known}
        datasets = "dataset" in kinds and "baseline" not in kinds
        return tuple(dict.fromkeys(n.text for n in known if (n.kind == "dataset") == datasets))

    def members(self, label: str) -> Scope:
        """The datasets of a group, from the first sentence that lists some after its name."""
        group = re.fullmatch(
            r"(.+) (?:data ?sets?|tasks?|benchmarks?|experiments?|settings?)", label
        )
        if group and label not in self._groups:
            words = re.compile(rf"\b{re.escape(group[1])}", re.I)
            mentions = filter(None, map(words.search, self._sentences))
            # Only up to where the sentence turns to another group.
            tails = (_ANOTHER_GROUP.split(m.string[m.end() :])[0] for m in mentions)
            lists = (
                [n.text for n in self.names.within(tail) if n.kind == "dataset"] for tail in tails
            )
            self._groups[label] = tuple(dict.fromkeys(next(filter(None, lists), [])))
        return self._groups.get(label, ())
