"""The commands that a README gives."""

import html
import re
from collections.abc import Iterator

from markdown_it import MarkdownIt

from repro_nb.repos.decisions.shell import parses
from repro_nb.repos.subject import Subject

_PROMPT = re.compile(r"(?m)^[ \t]*(?:[$%>] +|!(?=\w))")
_PLACEHOLDER = re.compile(r"<[\w -]+>|\[-|\[[A-Z_]{2,}\]|(?<!\$)\{[A-Za-z_ ]+\}|\.\.\.|…")
_OPTIONAL = re.compile(r"\[--?[A-Za-z][^][\n]*\]")
_HOLE = re.compile(
    r"<[A-Za-z][^<>\n]*(?<! )>|(?<=[ =/])\[[A-Za-z][\w /|-]*\]|(?<!\$)\{[A-Za-z][\w ,/|-]*\}"
    r"|(?<=[ =])(?:[A-Z]+_)*(?:DATASET|DATA|MODEL|CONFIG|GPU|SEED|PATH|DIR|NAME)(?:_[A-Z]+)*(?!\S)"
)
_TESTING = re.compile(r"(?i)\b(test|eval)\w*")
_UNCONTINUED = re.compile(r"(?<=[^\\\s])[ \t]*\n(?=[ \t]*--\w)")
_STARTS = re.compile(r"(?m)^[ \t$]*(python[\d.]*|bash|sh) +\S+\.(py|sh)\b")
_SHELLS = (
    "",
    "bash",
    "sh",
    "shell",
    "console",
    "zsh",
    "text",
    "python",
    "cmd",
    "train",
    "shellscript",
    "commandline",
    "shell script",
    "shell-script",
    "powershell",
    "plaintext",
    "txt",
    "bat",
)


def commands_in(
    text: str, subject: Subject, *, holes: bool = False, testing: bool = False
) -> list[tuple[int, str]]:
    """Pieces of shell with their first lines. With `testing`, also from sections on evaluation.

    A command with a placeholder is left out or, with `holes`, has an unset variable in its place.
    """
    pieces = []
    for line, block in _blocks(text, subject, testing):
        block = _PROMPT.sub("", block)
        if holes:
            block = _UNCONTINUED.sub(r" \\\n", _HOLE.sub("${_}", _OPTIONAL.sub("", block)))
        if parses(block) and not _PLACEHOLDER.search(block):
            pieces.append((line, block))
            continue
        for command in re.finditer(r"(?m)^(?:.*\\[ \t]*\n)*.+", block):
            if parses(command[0]) and not _PLACEHOLDER.search(command[0]):
                pieces.append((line + block.count("\n", 0, command.start()), command[0]))
    return pieces


def _blocks(text: str, subject: Subject, testing: bool) -> Iterator[tuple[int, str]]:
    headings: dict[str, str] = {}
    tokens = MarkdownIt("commonmark").parse(text)
    for previous, token in zip([None, *tokens], tokens, strict=False):
        line = token.map[0] + 1 if token.map else 1
        if previous and previous.type == "heading_open":
            headings = {tag: words for tag, words in headings.items() if tag < previous.tag}
            headings[previous.tag] = _TESTING.sub("", token.content) if testing else token.content
        elif any(_is_elsewhere(words, subject) for tag, words in headings.items() if tag != "h1"):
            continue
        elif token.type == "code_block":
            yield line, token.content
        elif token.type == "fence":
            if token.info.strip().lower() in _SHELLS or _STARTS.search(token.content):
                yield line + 1, token.content
        elif token.type == "html_block":
            for span in re.finditer(r"(?s)<(?:pre|code)>([^<]+)</", token.content):
                yield line + token.content.count("\n", 0, span.start()), html.unescape(span[1])
        elif token.type == "inline":
            for span in re.finditer(r"(`+)([^`]+)\1|(?m:^()(?:\$ )?(python3? .+))", token.content):
                yield line + token.content.count("\n", 0, span.start()), span[2] or span[4]


def _is_elsewhere(heading: str, subject: Subject) -> bool:
    """In a heading, words like `demo` and `output` introduce the main commands as often as not."""
    if re.search(r"(?i)\btrain|reproduc", heading) and not re.search(r"(?i)ablat", heading):
        return False
    return subject.elsewhere(
        re.sub(r"(?i)\b(demos?|outputs?|results?|set-?up|runs)\b", "", heading)
    )
