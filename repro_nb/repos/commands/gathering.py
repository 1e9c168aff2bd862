"""Every start that a repository gives: in documents, scripts and Makefiles, or by its defaults."""

import ast
import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from repro_nb.core.grouping import grouped
from repro_nb.repos.commands import comments
from repro_nb.repos.commands.code import Code
from repro_nb.repos.commands.datasets import lists_datasets
from repro_nb.repos.commands.labels import labels_of
from repro_nb.repos.commands.starts import FILLED, IN_COMMENT, Start
from repro_nb.repos.commands.vocabulary import mentions
from repro_nb.repos.decisions.expansion import HOLE, Word
from repro_nb.repos.decisions.programs import Program
from repro_nb.repos.decisions.readmes import commands_in
from repro_nb.repos.decisions.runs import named_by
from repro_nb.repos.decisions.shell import Command, Shell, TooLongError
from repro_nb.repos.decisions.values import UNKNOWN, Given
from repro_nb.repos.hosts.repository import SHELL
from repro_nb.repos.lexicon import lexicon
from repro_nb.repos.sources import folders_above
from repro_nb.repos.subject import Subject

MOST_STARTS = 10_000
MOST_OF_A_SCRIPT = 600
MOST_NAMES = 40
MOST_PROGRAMS = 150

_LAUNCHER = r"torchrun|accelerate|deepspeed|torch\.distributed\.\w+"
_HEADING = r"#+ *(?!.*(\.py|--\w))[^!#].{0,80}"
_OPTIONS = r" --|^--\w|^\s*-[a-z]\w*[ =]\S+\s*($|[-\\>|&])"
"""As on the continued line of a command."""
_PREPARATION = re.compile(r"(?i)\b(pre-?process|prepar|process)\w*")
_OF_THE_MACHINE = (
    r".*(CUDA|GPU|NCCL|THREADS|WANDB|MASTER_|_HOME|CACHE|proxy|PROXY).*|(LD_\w+_)?PATH"
)


def gather(code: Code, subject: Subject) -> list[Start]:
    found: dict[object, Start] = {}
    for command in _commands(code, subject):
        key = command.at, command.folder, *(word.text for word in command.words)
        if key not in found and len(found) < MOST_STARTS and (start := start_of(command, code)):
            found[key] = start
    for command in _commented(code):
        key = command.at, command.folder, *(word.text for word in command.words)
        if key not in found and len(found) < MOST_STARTS and (start := start_of(command, code)):
            found[key] = start.doubting(f"The command at {start.at} is in a comment.", IN_COMMENT)
    shown = {start.program for start in found.values()}
    shell = Shell(code.repository, MOST_OF_A_SCRIPT)
    for path, text in code.repository.readmes():
        for command in _followed(shell, path, _aside(text, subject)):
            if (start := start_of(command, code)) and start.prepares and start.program not in shown:
                found[command.at, start.text] = start
        pieces = commands_in(text, subject, holes=True, testing=True)
        if pieces == commands_in(text, subject, holes=True):
            continue
        for command in _followed(shell, path, pieces):
            if (start := start_of(command, code)) and start.program not in shown:
                doubt = f"The command at {start.at} is given for evaluation."
                found[command.at, start.text] = start.doubting(doubt, IN_COMMENT)
    starts = list(found.values())
    told = (start.source for start in starts if any(g.value is UNKNOWN for g in _data(start)))
    for path in [path for path, count in Counter(told).items() if count <= MOST_NAMES]:
        starts += _by_argument(code, path, subject) if path.endswith(SHELL) else []
    for start in starts:
        for name, given in start.given.items():
            if isinstance(given.value, str):
                code.documented.setdefault((start.program, name), {})[given.value] = None
    plain = (start for start in starts if start.trains and not start.cost)
    by_program = grouped(plain, lambda start: start.program)
    likely = code.programs.likely(subject, MOST_PROGRAMS, anywhere=True)
    programs = dict.fromkeys([*by_program, *(e for e in likely if not _is_a_part(e, code))])
    bare = [_bare(program, by_program.get(program, []), code) for program in programs]
    return [*starts, *(each for start in bare for each in _with_other_defaults(start)), *bare]


def _aside(readme: str, subject: Subject) -> list[tuple[int, str]]:
    """The commands under headings on preparing data, where no training is looked for."""
    unmarked = re.sub(r"(?m)^#.*", lambda line: _PREPARATION.sub("", line[0]), readme)
    return commands_in(unmarked, subject, holes=True) if unmarked != readme else []


def _with_other_defaults(bare: Start) -> Iterator[Start]:
    """A block of options for another dataset, which a comment switches off."""
    for at, block in comments.other_defaults(bare.program):
        values = {each.name: each.default for each in block}
        is_plain = all(type(each.value) in (str, int, float, bool) for each in values.values())
        if not (is_plain and named_by(lexicon().dataset, values)):
            continue
        start = replace(bare, at=at, is_documented=True, cost=0, doubts=())
        for name, given in values.items():
            option = bare.program.options.get(name)
            if option and option.default.value == given.value:
                continue
            if not option or not option.spelt or isinstance(given.value, bool):
                break
            start = start.setting(name, str(given.value))
        else:
            yield start.doubting(f"Its settings are those in the comment at {at}.", IN_COMMENT)


def _is_a_part(program: Program, code: Code) -> bool:
    """A module of layers or tools, which only tries itself out when it is started."""
    folders = program.path.split("/")[:-1]
    is_among_parts = any(re.fullmatch(r"layers?|models?|modules?|utils?|nets?", f) for f in folders)
    return is_among_parts and not program.has(r"add_argument|DEFINE_|\.step\(|\.fit\(|minimize")


def follow(code: Code, path: str, text: str, arguments: Sequence[Word] = ()) -> list[Command]:
    return _followed(Shell(code.repository, MOST_OF_A_SCRIPT), path, [(1, text)], arguments)


def _followed(
    shell: Shell, path: str, pieces: list[tuple[int, str]], arguments: Sequence[Word] = ()
) -> list[Command]:
    with suppress(TooLongError, RecursionError):
        return shell.follow(path, pieces, arguments)
    return []


def _commands(code: Code, subject: Subject) -> Iterator[Command]:
    repository, shell = code.repository, Shell(code.repository, MOST_OF_A_SCRIPT)
    scripts = dict(repository.ending(*SHELL))
    for path, text in (dict(repository.readmes()) | dict(repository.ending(".md"))).items():
        yield from _followed(shell, path, commands_in(text, subject, holes=True))
    for path, text in scripts.items():
        yield from _followed(shell, path, [(1, text)])
    for path, text in repository.ending(".txt", ".bat"):
        yield from _followed(shell, path, comments.usages(text.replace("\r", "")))
    for path, text in repository.ending("makefile"):
        for recipe in _recipes(text):
            yield from _followed(shell, path, recipe)


def _commented(code: Code) -> Iterator[Command]:
    shell = Shell(code.repository, MOST_OF_A_SCRIPT)
    for path, text in code.repository.ending(*SHELL):
        if switched := comments.uncommented(text):
            yield from _followed(shell, path, [(1, switched)])
    for path, text in code.repository.ending(".py"):
        if "python" in text:
            yield from _followed(shell, path, comments.usages(text))


def _by_argument(code: Code, path: str, subject: Subject) -> Iterator[Start]:
    """A script that is told its dataset may choose its settings by the name."""
    text = code.repository.files[path]
    names = dict.fromkeys(re.findall(r"[A-Za-z][\w-]*", re.sub(r"#.*", "", text)))
    for name in list(filter(subject.dataset, names))[:MOST_NAMES]:
        starts = (start_of(each, code) for each in follow(code, path, text, [Word(name, "$1")]))
        yield from (start for start in starts if start and any(g.at == "$1" for g in _data(start)))


def _data(start: Start) -> list[Given]:
    return named_by(lexicon().dataset, start.given)


def _recipes(makefile: str) -> Iterator[list[tuple[int, str]]]:
    text = re.sub(r"\$\((\w+)\)", r"${\1}", makefile).replace("$$", "$")
    settings = re.findall(r"(?m)^(\w+)[ \t]*[:?]?=[ \t]*([^\n\"#]*)", text)
    variables = [(1, f'{name}="{value.strip()}"') for name, value in settings]
    for recipe in re.finditer(r"(?m)^\t[@-]?((?:.*\\\n)*.+)", text):
        yield [*variables, (text.count("\n", 0, recipe.start()) + 1, recipe[1])]


def start_of(command: Command, code: Code) -> Start | None:
    if (started := code.runs.started_by(command)) is None:
        return None
    program, index, name = started
    texts = [word.text for word in command.words[: index + 1]]
    is_called = any(re.search(rf"python|^uv$|\0|{_LAUNCHER}", text) for text in texts[:-1])
    has_flags = any(word.text.startswith("-") for word in command.words[index:])
    if not (is_called or has_flags or texts[-1].startswith("./")):
        return None  # a document only mentions the file
    is_module = name != texts[-1]
    roots = [*filter(None, [command.folder]), *folders_above(command.source)]
    fitting = (r for r in roots if posixpath.normpath(posixpath.join(r, name)) == program.path)
    folder = next(fitting, None)
    if folder is None and program.path.endswith("/" + name.removeprefix("./")):
        folder = program.path.removesuffix("/" + name.removeprefix("./"))
        folder = "" if is_module and folder == "src" else folder
    folder = "" if folder in (None, ".") else str(folder)
    target = ["-m", texts[-1]] if is_module else [posixpath.relpath(program.path, folder or ".")]
    launcher = next((i for i, text in enumerate(texts) if re.fullmatch(_LAUNCHER, text)), None)
    head = [] if launcher is None else texts[launcher : -len(target)]
    head = ["python", "-m", *head] if head and "." in head[0] else head or ["python"]
    head = [text.replace(HOLE, "29500" if "port" in f"{b}{text}" else "1") for b, text in
            zip(["", *head], head, strict=False)]  # fmt: skip
    source, _, line = command.at.rpartition(":")
    lines = code.repository.files.get(source, "").split("\n")
    before = lines[: int(line) - 1]
    return Start(
        code.runs,
        program,
        command.source,
        command.at,
        folder,
        [*head, *target],
        list(map(_as_meant, command.words[index + 1 :])),
        {
            variable: value
            for variable, value in command.environment.items()
            if HOLE not in value and not re.fullmatch(_OF_THE_MACHINE, variable)
            if variable == "PYTHONPATH" or program.has(rf"['\"]{re.escape(variable)}['\"]")
        },
        context=next((x for x in reversed(before[-4:]) if _is_prose(x)), ""),
        heading=next((x for x in reversed(before) if re.fullmatch(_HEADING, x)), ""),
        labels=labels_of(lines, int(line) - 1, is_document=source.lower().endswith(".md")),
    )


def _as_meant(word: Word) -> Word:
    """A document may write `--dataset:`, or its choices as `heath/fern`."""
    flag, equals, value = word.text.rpartition("=")
    text = flag + equals + HOLE if lists_datasets(value) else word.text
    return Word(re.sub(r"^(--\w+):$", r"\1", text), word.at)


def _is_prose(line: str) -> bool:
    is_command = mentions(line, "py") or re.search(_OPTIONS, line)
    return bool(re.search(r"\w \w", line)) and not is_command


def _bare(program: Program, documented: list[Start], code: Code) -> Start:
    """With its defaults, and whatever all of its documented commands have."""
    if documented:
        first = documented[0]
        several = len({repr(start.settings) for start in documented}) > 1
        words = [
            word
            for argument in first.arguments
            if several and all(_has(start, argument.words) for start in documented)
            for word in argument.words
        ]
        start = replace(first, words=words, source=program.path, at=program.path)
        start = replace(start, context="", heading="", labels=())
    else:
        folder, head = _own_start(program, code)
        start = Start(code.runs, program, program.path, program.path, folder, head, [])
    for name, option in program.options.items():
        if option.required and name not in start.given:
            default = option.default.value
            start = start.setting(name, str(default) if isinstance(default, str | int) else HOLE)
    doubt = f"No command is documented for this, so {program.path} runs with its defaults."
    return replace(start, is_documented=False).doubting(doubt, FILLED)


def _has(start: Start, words: list[Word]) -> bool:
    return any([w.text for w in each.words] == [w.text for w in words] for each in start.arguments)


def _own_start(program: Program, code: Code) -> tuple[str, list[str]]:
    """In its own folder, unless it imports relatively or names paths from the root."""
    nodes = program.modules[0].nodes
    if any(isinstance(node, ast.ImportFrom) and node.level for node in nodes):
        module = re.sub(r"^src/(?=.*/)|(/__main__)?\.py$", "", program.path)
        return "", ["python", "-m", module.replace("/", ".")]
    folder, name = posixpath.split(program.path)
    roots = {path.partition("/")[0] for path in code.paths if "/" in path}
    own = {
        p.removeprefix(f"{folder}/").split("/")[0] for p in code.paths if p.startswith(f"{folder}/")
    }
    from_root = "|".join(map(re.escape, sorted(roots - own))) or "(?!)"
    if program.has(rf"['\"](\./)?({from_root})/") and not program.has(r"['\"]\.\./"):
        return "", ["python", program.path]
    return folder, ["python", name]
