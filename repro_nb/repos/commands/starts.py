"""A start: one way to start a program, which can be altered and written as a line of shell."""

import re
import shlex
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import PurePosixPath

from repro_nb.repos.commands.edits import Edit, of_constant, to_train
from repro_nb.repos.commands.vocabulary import SETTINGS, WEIGHTS, is_incidental, vocabulary
from repro_nb.repos.decisions.expansion import HOLE, Word
from repro_nb.repos.decisions.programs import Program
from repro_nb.repos.decisions.runs import Argument, Run, Runs, arguments_of
from repro_nb.repos.decisions.values import UNKNOWN, Given, typed
from repro_nb.repos.lexicon import lexicon, matches, words
from repro_nb.repos.subject import Subject

IN_COMMENT, FILLED, REPLACED = 0.5, 1, 2
"""What a change costs: taking what the authors switched off, filling in, or replacing."""

_TRAINING = (
    r"\.backward\(|\.fit\w*\(|\.minimize\(|apply_gradients|value_and_grad|jax\.grad|\.learn\("
    r"|(?<!def )\b\w*train\w*\((?!\)|False)|[tT]rainer\b|\boptim(izers?)?\."
)
_EVALUATING = r"(?i)(^|_)(test|eval\w*|infer\w*|predict|demo|generate|sample|plot|visuali\w+)(_|$)"
_PREPARING = (
    r"(?i)(^|_)(download|pre_?process\w*|prepare|convert|build|setup|extract)(_|$)|^process"
    r"|^(gen|generate|create|make|split)_?(\w+_)?(data|splits?|graphs?)|^data_?(process|prep|gen)"
)
_ILLUSTRATES = re.compile(
    r"(?i)\b(adjust|chang|modif|customi[sz]|overrid|overwrit)\w*\b.{0,40}(param|option|argument|setting)"
    r"|\b(debug\w*|sanity check|smoke test|ablation)\b"
)
_REPRODUCES = re.compile(r"(?i)^(?=.*\b(reproduc|replicat))(?=.*\b(experiments|results|paper)\b)")
_HEDGES = re.compile(
    r"(?i)n['’]t\b|\b(no|not|cannot|never|only|instead|than|but|while|part\w*|some|fig\w*"
    r"|small\w*|simplif\w+|reduced|rough\w*|approx\w*|quick\w*)\b|\.(py|sh)\b"
)


@dataclass(frozen=True, eq=False)
class Start:
    runs: Runs
    program: Program
    source: str
    at: str
    folder: str
    head: list[str]
    """The words up to the program's name."""
    words: list[Word]
    environment: dict[str, str] = field(default_factory=dict)
    context: str = ""
    """The sentence or comment before it."""
    heading: str = ""
    labels: tuple[str, ...] = ()
    """What the authors say that it runs, the nearest first."""
    stands_for: frozenset[str] = frozenset()
    """The words of the claim's row that its numbers are said to select."""
    is_documented: bool = True
    cost: float = 0
    left_open: int = 0
    """How many of its options we found no value for."""
    doubts: tuple[str, ...] = ()
    edits: tuple[Edit, ...] = ()
    written: str = ""
    """Its text before we first changed it."""
    written_for: str = ""
    """The other dataset that it was adapted from."""
    inherited: dict[str, str] = field(default_factory=dict)
    """The settings that it had for that dataset."""

    @property
    def carried_over(self) -> list[str]:
        """The options that still have the other dataset's values."""
        kept = (name for name, text in self.inherited.items() if self.settings.get(name) == text)
        return [f"{name} = {self.given[name].value}" for name in kept]

    def without_carrying(self, name: str) -> "Start":
        return replace(self, inherited={n: v for n, v in self.inherited.items() if n != name})

    @property
    def is_changed(self) -> bool:
        return self.written not in ("", self.text)

    def rewritten(self, words: list[Word], edits: tuple[Edit, ...]) -> "Start":
        return replace(self, words=words, edits=edits, written=self.written or self.text)

    @cached_property
    def arguments(self) -> list[Argument]:
        """What the program takes from `sys.argv` itself is named by its position."""
        read = list(arguments_of(self.program, self.words))
        for index, each in enumerate([each for each in read if not each.name]):
            each.name = f"argument_{index}"
        return read

    @cached_property
    def given(self) -> dict[str, Given]:
        edited = {each.name: Given(typed(each.value), each.at, "command") for each in self.edits}
        return edited | {a.name: a.given for a in self.arguments if a.name and a.given}

    @cached_property
    def run(self) -> Run:
        return self.runs.make(self.program, self.source, self.given)

    @cached_property
    def settings(self) -> dict[str, str]:
        """What it changes from the defaults, incidentals aside."""
        options = self.program.options
        return {
            name: repr(given.value)
            for name, given in self.given.items()
            if not (is_incidental(name) or given.value is UNKNOWN)
            and not (name in options and options[name].default.value == given.value)
        }

    @cached_property
    def loads_weights(self) -> bool:
        return any(
            isinstance(given.value, str)
            and not re.search(r"save|out|data", name)
            and (given.value.endswith(WEIGHTS) or matches(vocabulary().weights, name))
            for name, given in self.given.items()
        )

    @cached_property
    def trains(self) -> bool:
        """It neither evaluates weights that exist nor prepares data."""
        known, stem = vocabulary(), PurePosixPath(self.program.path).stem
        said = {name: str(given.value).lower() for name, given in self.given.items()}
        if any(re.fullmatch(known.no_training, f"{name}={text}") for name, text in said.items()):
            return False
        evaluates = any(matches(known.evaluating, n) for n, text in said.items() if text == "true")
        if evaluates and "do_train" not in said:
            unasked = self.program.options.get("do_train")
            if self.loads_weights or (unasked and not unasked.default.value):
                return False
        if re.search(_EVALUATING, stem) and "train" not in stem:
            return not self.loads_weights and bool(
                re.search(_TRAINING, self.program.modules[0].text)
            )
        is_main = re.search(r"main|train|run|experiment", stem) or self.runs.subject.method_in(stem)
        return not self.prepares and bool(is_main or self.program.has(_TRAINING))

    @property
    def prepares(self) -> bool:
        return bool(re.search(_PREPARING, PurePosixPath(self.program.path).stem))

    @property
    def comes_first(self) -> bool:
        """It makes data or weights that another program needs."""
        stem = PurePosixPath(self.program.path).stem
        return self.prepares or bool(re.search(r"(?i)pre_?train", stem))

    @cached_property
    def undeclared(self) -> list[Argument]:
        """Flags that the program would refuse."""
        lenient = r"parse_known_args|add_argument\(\s*[^\s'\"]|add_argparse_args|import_module"
        if self.program.has(lenient) or not self.program.has(r"\.add_argument\("):
            return []
        flagged = (each for each in self.arguments if each.words[0].text.startswith("--"))
        return [each for each in flagged if each.name not in self.program.options]

    @property
    def paths(self) -> list[str]:
        texts = {name: str(given.value) for name, given in self.given.items()}
        groups = [
            t for name, t in texts.items() if "/" in t and matches(vocabulary().dataset, name)
        ]
        files = [*groups, *(text for text in texts.values() if text.endswith(SETTINGS))]
        return [self.source, self.program.path, *files]

    def is_marked(self, pattern: str, subject: Subject) -> bool:
        """By a word of its paths. The title's words mark nothing."""
        return any(_is_marked(path, pattern, subject.title) for path in self.paths)

    def is_aside(self, subject: Subject) -> bool:
        is_marked = self.is_marked(vocabulary().aside, subject)
        return is_marked or bool(_ILLUSTRATES.search(self.context))

    def is_vouched_for(self, readme: str, subject: Subject) -> bool:
        """It is a demo in name only: the README says that it reproduces the experiments."""
        others = rf"(?!demos?$)(?:{vocabulary().aside})"
        if self.is_marked(others, subject) or _ILLUSTRATES.search(self.context):
            return False
        name = re.compile(rf"(?<![\w-]){re.escape(self.program.path.rpartition('/')[2])}\b")
        said = (name.sub("", s) for s in re.split(r"[.;!?]\s|\n", readme) if name.search(s))
        plain = (each for each in said if _REPRODUCES.search(each) and not _HEDGES.search(each))
        rests = (re.sub(r"(?i)\b(results?|demo)\b", "", each) for each in plain)
        return self.is_documented and not all(map(subject.elsewhere, rests))

    def can_set(self, name: str) -> bool:
        option = self.program.options.get(name)
        is_option = name in self.given or bool(option and (option.spelt or option.positional))
        return is_option or self._edit(name, "0") is not None

    def _edit(self, name: str, value: str) -> Edit | None:
        """For a constant, which no word of a command sets."""
        option = self.program.options.get(name)
        if not option or option.spelt or option.positional:
            return None
        if any(each.name == name for each in self.arguments):
            return None
        path, _, number = option.default.at.rpartition(":")
        texts = (module.text for module in self.program.modules if module.path == path)
        lines = next(texts, "").split("\n")[int(number) - 1 :]
        return of_constant(name, option.default, value, lines[0]) if lines else None

    def setting(self, name: str, value: str) -> "Start":
        if self._edit(name, "0") or any(each.name == name for each in self.edits):
            edit = self._edit(name, value)
            kept = (each for each in self.edits if each.name != name)
            return self.rewritten(self.words, (*kept, edit)) if edit else self
        words: list[Word] = []
        for argument in self.arguments:
            first = argument.words[0]
            if argument.name != name:
                words += argument.words
            elif "=" in first.text:
                words.append(Word(f"{first.text.partition('=')[0]}={value}", first.at))
            else:
                words += [first] * first.text.startswith("-") + [Word(value, first.at)]
        if name not in self.given:
            spelt = self.program.options[name].spelt
            added = [spelt + value] if spelt[-1:] in "=" else [spelt, value]
            words += [Word(text, self.at) for text in added]
        return self.rewritten(words, self.edits)

    def changed(self, name: str, value: str, cost: int = REPLACED) -> "Start":
        """As `setting`, with the change on record."""
        old = self.run.values.get(name, Given(None, "")).value
        if old in (None, UNKNOWN):
            return self.setting(name, value).doubting(f"We filled in {value} for {name}.", FILLED)
        is_unsaid = self.is_documented and name not in self.given
        said = f"leaves {name} at {old}" if is_unsaid else f"has {old} for {name}"
        doubt = f"{self.at} {said}, and we replaced it with {value}."
        return self.setting(name, value).doubting(doubt, cost)

    def doubting(self, doubt: str, cost: float = 0) -> "Start":
        return replace(self, doubts=(*self.doubts, doubt), cost=self.cost + cost)

    def training(self) -> "Start":
        """With the training on, where its source switches that off."""
        start = self
        for edit in to_train(self.program.modules[0]) if self.program.has(_TRAINING) else ():
            doubt = (
                f"{edit.at} has True for {edit.name}, and we made that False, so that it trains."
            )
            start = start.rewritten(start.words, (*start.edits, edit)).doubting(doubt)
        return start

    def completed(self) -> "Start":
        """Without unknown words, and on the first GPU."""
        start, words = self, []
        for argument in self.arguments:
            name, texts = argument.name or "", [word.text for word in argument.words]
            option = self.program.options.get(name)
            is_path = matches(lexicon().dataset, name) and re.search(r"path|dir|root|^data$", name)
            if HOLE in "".join(texts):
                rooted = [re.sub(r"(^|=)\0/(?=\w)", r"\1./", text) for text in texts]
                if HOLE not in "".join(rooted):
                    texts = rooted
                elif option and (option.required or (is_path and not option.default.value)):
                    texts = [text.replace(HOLE, "data" if is_path else "0") for text in texts]
                    if not (is_path or is_incidental(name)):
                        start = start.doubting(f"It needs a value for {name}; 0 stands in.", 4)
                else:
                    if not (is_path or is_incidental(name) or texts == [HOLE]):
                        start = start.doubting(f"{self.at} leaves {name} open: we left it out.", 1)
                        start = replace(start, left_open=start.left_open + 1)
                    texts = []
            elif argument in self.undeclared and is_incidental(name):
                texts = []
            elif argument in self.undeclared:
                start = start.doubting(f"{self.program.path} seems to have no option {texts[0]}.")
            elif matches(vocabulary().device, name) and not (option and option.default.value == 1):
                texts[-1] = re.sub(r"(^|[=:])[1-9]$", r"\g<1>0", texts[-1])
            words += [
                Word(text, word.at) for text, word in zip(texts, argument.words, strict=False)
            ]
        return start if words == self.words else start.rewritten(words, start.edits)

    @property
    def text(self) -> str:
        variables = [f"{name}={shlex.quote(value)}" for name, value in self.environment.items()]
        line = " ".join([*variables, shlex.join([*self.head, *(w.text for w in self.words)])])
        moving = [f"cd {shlex.quote(self.folder)}"] * bool(self.folder)
        return " && ".join([*(each.text for each in self.edits), *moving, line])


@lru_cache(maxsize=10_000)
def _is_marked(path: str, pattern: str, title: str) -> bool:
    return any(re.fullmatch(pattern, word) for word in set(words(path)) - set(words(title)))
