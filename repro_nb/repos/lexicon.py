"""The names that code gives to things, from `kg/lexicon`."""

import re
from collections.abc import Collection
from functools import cache, lru_cache

from pydantic import BaseModel

from repro_nb.core.paper import Value
from repro_nb.core.places import lexicon_file


class Term(BaseModel):
    names: str
    vague: str = "(?!)"
    help: str = "(?!)"
    needs_option: str | None = None
    range: tuple[float, float] | None = None
    whole: bool = False
    values: dict[str, str] = {}
    needs: dict[str, str] = {}
    complement_of: str | None = None
    model: bool = False
    selects: bool = False

    def read(self, raw: object) -> Value | None:
        """The value in the templates' terms. None if it is not one that this term can have."""
        if isinstance(raw, list) and len(raw) == 1:
            raw = raw[0]
        if self.range is None:
            spelt = str(raw).lower().replace("-", "_")
            return next((v for v, names in self.values.items() if re.fullmatch(names, spelt)), None)
        if isinstance(raw, bool) or not isinstance(raw, int | float):
            return None
        if not self.range[0] <= raw <= self.range[1] or (self.whole and raw % 1):
            return None
        if self.complement_of:
            return round(1.0 - raw, 10)
        return int(raw) if self.whole else float(raw)


class Calls(BaseModel):
    kind: str
    values: dict[str, str]
    keywords: bool = False


class Lexicon(BaseModel):
    dataset: str
    method: str
    configuration: str
    no_dataset: str
    incidental: str
    elsewhere: str
    other_sections: str
    common_sections: str
    datasets: dict[str, str]
    parameters: dict[str, Term]
    calls: dict[str, Calls]

    def term(self, name: str, described: str = "", beside: Collection[str] = ()) -> str | None:
        """The parameter that an option sets, given its help and the program's other options."""
        certain, possible = _candidates(name)
        for parameter in () if certain else possible:
            term = self.parameters[parameter]
            other = self.parameters.get(term.needs_option or "")
            accompanied = other and any(matches(other.names, each) for each in beside)
            if accompanied or re.search(term.help, described, re.I):
                return parameter
        return certain


@lru_cache(maxsize=10_000)
def _candidates(name: str) -> tuple[str | None, list[str]]:
    terms = lexicon().parameters.items()
    certain = next((parameter for parameter, term in terms if matches(term.names, name)), None)
    return certain, [parameter for parameter, term in terms if matches(term.vague, name)]


@cache
def lexicon() -> Lexicon:
    return Lexicon.model_validate(lexicon_file("code"))


def words(name: str) -> list[str]:
    """`runLongExp_v2` has the words run, long, exp and v2."""
    spaced = re.sub(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", name)
    return re.findall(r"[^\W_]+", spaced.lower())


@lru_cache(maxsize=100_000)
def matches(pattern: str, name: str) -> bool:
    return bool(re.fullmatch(pattern, "_".join(words(name[:200]))))
