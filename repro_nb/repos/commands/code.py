"""A checkout's text, and the values that its programs evidently know for an option."""

import ast
import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path, PurePosixPath

from repro_nb.core.decoding import decode
from repro_nb.core.grouping import grouped
from repro_nb.repos.commands.hydra import hydra_options
from repro_nb.repos.commands.legends import Legend, legend_of
from repro_nb.repos.decisions.programs import Program, Programs
from repro_nb.repos.decisions.runs import Runs
from repro_nb.repos.hosts.repository import (
    CONFIGURATION,
    LARGEST_FILE,
    MOST_TEXT,
    SHELL,
    Repository,
)
from repro_nb.repos.hosts.trees import in_folder
from repro_nb.repos.sources import Module, Sources, dotted, folders_above
from repro_nb.repos.subject import Subject

MOST_CONFIGURATIONS = 3000

_READ = re.compile(
    r"(?i).*\.(py|md)|(.*/)?(readme(\.\w+)?|makefile|\.python-version|pyproject\.toml"
    r"|requirements?[\w./-]*\.txt|[\w-]*(run|command|cmd|script|param|usage)[\w-]*\.txt|.*\.bat)"
)
_NOT_DATA = (".py", ".png", ".log", *SHELL)
_NAME = r"[A-Za-z\d][\w+-]*"
_WRITTEN_OUT = (ast.Constant, ast.List, ast.Tuple, ast.Set)


class _Programs(Programs):
    def __init__(self, repository: Repository) -> None:
        super().__init__(Sources(repository))
        self._files = repository.files

    def at(self, path: str) -> Program | None:
        is_new, program = path not in self._known, super().at(path)
        if program and is_new and "hydra" in program.modules[0].text:
            program.options.update(
                {each.name: each for each in hydra_options(program, self._files)}
            )
        return program


class Code:
    def __init__(self, folder: Path, address: str, subject: Subject) -> None:
        sizes = {f.path: f.size for f in in_folder(folder) if not f.link and f.path.isprintable()}
        self.paths = sorted(sizes, key=lambda path: (path.count("/"), path))
        """Of all its files, the shallowest first."""
        code = [p for p in self.paths if p.endswith(SHELL) or _READ.fullmatch(p)]
        small = [
            p for p in self.paths if p.endswith(CONFIGURATION) and sizes[p] < LARGEST_FILE / 10
        ]
        files, room = {}, MOST_TEXT
        for path in (*code, *small[:MOST_CONFIGURATIONS]):
            if sizes[path] <= min(LARGEST_FILE, room) and not re.match(r"\..*/|.*/\..*/", path):
                files[path], room = decode((folder / path).read_bytes()), room - sizes[path]
        self.repository = Repository(address, "", None, files)
        self.programs = _Programs(self.repository)
        self.runs = Runs(self.repository, self.programs, subject)
        self.documented: dict[tuple[Program, str], dict[str, None]] = {}
        """The values that the authors' commands give to each option."""
        self._values: dict[tuple[Program, str], list[str]] = {}
        self._strings: dict[Program, list[str]] = {}
        self._legends: dict[Program, dict[str, Legend]] = {}

    def legends(self, program: Program) -> dict[str, Legend]:
        """Of the options whose numbers are explained."""
        if program not in self._legends:
            readme = self.repository.readme
            found = ((name, legend_of(each, readme)) for name, each in program.options.items())
            self._legends[program] = {name: legend for name, legend in found if legend}
        return self._legends[program]

    def values(self, program: Program, name: str, *, described: bool = True) -> list[str]:
        """Those it is given or compared with, others listed beside them, and its help's words."""
        option = program.options.get(name)
        if option and option.choices:
            return option.choices
        if (program, name) not in self._values:
            found = [*self.documented.get((program, name), ()), *compared(program, name)]
            found += _looked_up(program, name)
            found += (
                [option.default.value] if option and isinstance(option.default.value, str) else []
            )
            for group in (*listed(program.modules), *self._stems):
                found += group if not set(group).isdisjoint(found) else []
            self._values[program, name] = list(dict.fromkeys(found))
        words = re.findall(_NAME, option.help) if option and described else []
        return list(dict.fromkeys([*self._values[program, name], *words]))

    def names(self, program: Program) -> list[str]:
        """Whatever might be a name: its strings, the files near it, and what the README quotes."""
        if program not in self._strings:
            nodes = (node for module in program.modules for node in module.nodes)
            texts = [text for text in _texts(*nodes) if re.fullmatch(_NAME, text)]
            folders = list(folders_above(program.path)) or [""]
            above = "|".join(re.escape(posixpath.join(folder, "")) for folder in folders)
            near = re.compile(rf"(?i){re.escape(folders[0])}|({above})\.?(data|conf|cfg|raw)\w*/")
            paths = (p for p in self.paths[:20_000] if near.match(p) and not p.endswith(_NOT_DATA))
            texts += [name for path in paths for name in re.split(r"[/.]", path)]
            comments = "\n".join(c for m in program.modules for c in re.findall("#.*", m.text))
            texts += re.findall(rf"['\"]({_NAME})['\"]", comments)
            texts += re.findall(rf"`({_NAME})`", self.repository.readme)
            self._strings[program] = list(dict.fromkeys(texts))
        return self._strings[program]

    @cached_property
    def _stems(self) -> list[list[str]]:
        """Of the modules or configurations in each folder but the root."""
        paths = [PurePosixPath(p) for p, _ in self.repository.ending(".py", *CONFIGURATION)]
        folders = grouped((p for p in paths if len(p.parts) > 1), lambda p: (p.parent, p.suffix))
        return [[path.stem for path in group] for group in folders.values()]


def _texts(*nodes: ast.AST | None) -> list[str]:
    return [n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)]


def compared(program: Program, name: str) -> Iterator[str]:
    for node in (node for module in program.modules for node in module.nodes):
        if isinstance(node, ast.Compare):
            left = [*map(_last, ast.walk(node.left)), *_texts(*ast.walk(node.left))]
            if any(each.startswith(name) for each in left):
                yield from _texts(*(part for each in node.comparators for part in ast.walk(each)))
            elif name in map(_last, node.comparators):
                yield from _texts(node.left)


def branches(modules: Iterable[Module]) -> Iterator[list[list[str]]]:
    """For each `if` with its `elif`s, the names that each branch compares one variable with."""
    for first in (node for module in modules for node in module.nodes if isinstance(node, ast.If)):
        chain = [first]
        while len(rest := chain[-1].orelse) == 1 and isinstance(rest[0], ast.If):
            chain.append(rest[0])
        found: dict[str, list[list[str]]] = {}
        for index, branch in enumerate(chain):
            for test in (node for node in ast.walk(branch.test) if isinstance(node, ast.Compare)):
                sides = [test.left, *test.comparators]
                names = _texts(*(each for side in sides for each in getattr(side, "elts", [side])))
                variable = " ".join(ast.dump(s) for s in sides if not isinstance(s, _WRITTEN_OUT))
                found.setdefault(variable, [[] for _ in chain])[index] += names
        yield from found.values()


def _looked_up(program: Program, name: str) -> Iterator[str]:
    """The keys of a dictionary in which the option's value is looked up."""
    nodes = [node for module in program.modules for node in module.nodes]
    indexed = (node for node in nodes if isinstance(node, ast.Subscript))
    tables = {_last(node.value) for node in indexed if _last(node.slice) == name}
    for node in nodes:
        match node:
            case ast.Assign(targets=[target], value=ast.Dict(keys=keys)) if _last(target) in tables:
                yield from _texts(*keys)


def _last(node: ast.AST) -> str:
    return dotted(node).rpartition(".")[2]


def listed(modules: Iterable[Module]) -> Iterator[list[str]]:
    for node in (node for module in modules for node in module.nodes):
        if isinstance(node, ast.Dict):
            yield _texts(*node.keys)
        elif isinstance(node, ast.List | ast.Tuple | ast.Set):
            yield _texts(*node.elts)
