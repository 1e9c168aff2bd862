"""Reading text that was copied from a paper's web page.

Such text has a paragraph a line, tabs between cells, and each symbol of a formula on its own line.
"""

import re
from html import escape

from repro_nb.papers.document import Document
from repro_nb.papers.html import read_html
from repro_nb.papers.ids import find_arxiv_id

_NUMBERED = re.compile(
    r"(\d{1,2}(?:\.\d{1,2}){0,2}|Appendix [A-Z]|[A-Z]\.\d) ?([A-Z][a-z ].{1,90})"
)
_UNNUMBERED = re.compile(r"Abstract|References|Bibliography|Acknowledge?ments?")
_CAPTION = re.compile(r"^((?:Table|Figure) \w+:) ?")
_CHROME = re.compile(r"License: .*|arXiv:\S+ \[.*|Refer to caption|Report issue for .*")
_CELL = re.compile(r"(?:[<>≤≥∼~≈] )?(?:[−-] ?)?[^\s±]+(?: %)?(?: ± \S+(?: %)?)?")
_LONGEST_SYMBOL = 8


def is_pasted(text: str) -> bool:
    """Whether text has the headings of a paper, and no markup."""
    if re.search(r"(?m)^(?:#+ |\\(?:section|begin)|<table|\|.*\||={3,}$|-{3,}$)", text):
        return False
    lines = text.splitlines()
    return "Abstract" in lines and any(map(_NUMBERED.fullmatch, lines))


def read_pasted(text: str) -> Document:
    lines = [line for line in text.splitlines() if not _CHROME.fullmatch(line)]
    title, *front = [line for line in lines[: lines.index("Abstract")] if line.strip()] or [""]
    parts = [f"<h1>{escape(title)}</h1>"]
    rows: list[list[str]] = []
    for line, symbols in [*_runs(lines[lines.index("Abstract") :]), ("", [])]:
        if "\t" in line:
            rows.append(_cells(line, symbols, len(rows[0]) if rows else None))
            continue
        if rows:
            cells = ("".join(f"<td>{escape(cell)}</td>" for cell in row) for row in rows)
            parts.append(f"<table>{''.join(f'<tr>{row}</tr>' for row in cells)}</table>")
            rows = []
        if heading := _heading(line):
            parts.append(f"<h2>{escape(heading)}</h2>")
        else:
            whole = _CAPTION.sub(r"\1 ", line) + " ".join(symbols)
            parts.append(f"<p>{escape(whole)}</p>")
    document = read_html(f"<article>{''.join(parts)}</article>")
    document.authors = [name for name in front if re.fullmatch(r"(?:[A-Z][\w.'-]* ?){2,4}", name)]
    if arxiv := find_arxiv_id(text[: text.index("Abstract")]):
        document.arxiv_id, document.version = arxiv.id, arxiv.version
    return document


def _heading(line: str) -> str:
    if (numbered := _NUMBERED.fullmatch(line)) and not line.endswith("."):
        return " ".join(numbered.groups())
    return line if _UNNUMBERED.fullmatch(line) else ""


def _runs(lines: list[str]) -> list[tuple[str, list[str]]]:
    """Each line that starts something, with the symbols and the text that continue it."""
    runs: list[tuple[str, list[str]]] = []
    in_formula = False
    for line in lines:
        opened, rest = runs[-1] if runs else ("", [])
        symbol = 0 < len(line) <= _LONGEST_SYMBOL and "\t" not in line and not _heading(line)
        resumes = in_formula and ("\t" not in opened or line.startswith("\t"))
        if opened and not _heading(opened) and line and not _heading(line) and (symbol or resumes):
            rest.append(line)
        else:
            runs.append((line, []))
        in_formula = symbol
    return runs


def _cells(line: str, symbols: list[str], width: int | None) -> list[str]:
    """A formula swallows the tab after it, so its cells count only if they fill the row."""
    cells = line.split("\t")
    if not symbols:
        return cells
    named = cells if cells[-1] else cells[:-1]
    filled = named + _CELL.findall(" ".join(" ".join(symbols).split()))
    return filled if width in (None, len(filled)) else named
