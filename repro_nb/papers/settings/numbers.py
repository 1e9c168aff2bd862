"""One spelling for the many ways a sentence can print a number."""

import re

_WORDS = "one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_NAMED = {word: n for n, word in enumerate(_WORDS, 1)} | {"single": 1}
_TEENS = "thirteen fourteen fifteen sixteen seventeen eighteen nineteen".split()  # noqa: SIM905
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()  # noqa: SIM905
_ADDED = {word: n for n, word in enumerate([*_WORDS, *_TEENS], 1)}
_ADDED |= {word: 10 * n for n, word in enumerate(_TENS, 2)}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 1000, "million": 10**6}
_SMALL = rf"(?:(?:{'|'.join(_TENS)})(?:[ -](?:{'|'.join(_WORDS[:9])}))?|{'|'.join(_ADDED)})\b"
_HUNDREDS = rf"(?:(?:{_SMALL}|a|\d)[ -](?:hundred\b(?:[ -](?:and[ -])?{_SMALL})?|dozen\b)|{_SMALL})"
_IN_WORDS = re.compile(
    rf"(?<![\w.])(?:(?:{_HUNDREDS}|a)[ -](?:thousand|million)\b(?: (?:and )?{_HUNDREDS})?"
    rf"|{_HUNDREDS})(?P<percent> per ?cent\b)?",
    re.I,
)
_FACTORS = {"k": 1e3, "thousand": 1e3, "m": 1e6, "million": 1e6}

NUMBER = (
    r"(?:(?<![\w.^/@-])(?:\d+(?:\.\d+)?|\.\d+)(?:e[-+]?\d{1,2})?"
    r"(?:%|[km]\b| million| thousand)?(?![.:/]?\d|(?!d\b)[a-z])"
    rf"|\b(?:{'|'.join(_NAMED)})\b)"
)

_CITATION = re.compile(
    r" ?\((?:[^()=]*[A-Za-z.],? (?:19|20)\d\d[a-z]?(?<![Ss]ize \d{4})|(?:19|20)\d\d[a-z]?)\)"
    r"| ?\[[^\[\]=]*[A-Za-z.],? (?:19|20)\d\d[a-z]?\]"
    r"|(?<! of)(?<! in)(?<!^In)(?<!from)(?<!over)(?<!among)(?<!range)(?<![∈=]) "
    r"\[(?:\d{1,3}(?:[,-] ?\d{1,3})*|[A-Z][A-Za-z+]{1,4}\d\d[a-z]?|\?)\]"
)
_POWER = (
    r"10 ?(?:\^ ?(?P<power>[-+]? ?\d{1,2})|\^[({](?P<boxed>-?\d{1,2})[)}]"
    r"|(?P<flat>- ?\d))(?!\d)"
)
_RESPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"(?<=\d), ?(?=000\b)|(?<=\d) (?=000\b)", ""),
        (r"(?<![\d,.])(\d{1,3}),(\d{3})(?!\d|,\d{3},\d)(?:,(\d{3})\b)?", r"\1\2\3"),
        (r"(?<=\d) ?[×·*]? ?[eE] ?\^? ?\(?- ?(\d{1,2})\b", r"e-\1"),
        (rf"(?<![\w.])(\d+(?:\.\d+)?) ?[×·x*⋅∗∙] ?{_POWER}", r"\1e\g<power>\g<boxed>\g<flat>"),
        (rf"(?<![\w.]){_POWER}", r"1e\g<power>\g<boxed>\g<flat>"),
        (r"(?<=\de[-+]) ", ""),
        (r"(?<=\d) (?:%|per ?cent\b)", "%"),
        (r"\^(?:\d+(?:,\d+)*|[†‡∗*]+)(?<![lLℓ]\^2)", ""),
        (r" ?= ?", " = "),
        (r"\( ", "("),
        (r" ([,.;)])(?!\d)", r"\1"),
    )
]
_PLAIN = str.maketrans("−–‐‑’₂", "----'2")
_LOWERED = str.maketrans("⁻⁺⁰¹²³⁴⁵⁶⁷⁸⁹", "-+0123456789")


def respell(sentence: str) -> str:
    """The sentence without citations and footnote marks, and with numbers like `5e-4`."""
    text = _CITATION.sub("", sentence.translate(_PLAIN))
    text = _IN_WORDS.sub(_in_digits, text)
    text = re.sub("[⁻⁺⁰¹²³⁴⁵⁶⁷⁸⁹]+", lambda raised: "^" + raised[0].translate(_LOWERED), text)
    text = re.sub(r"(?<![\w.])2\^(\d\d?)\b", lambda power: str(2 ** int(power[1])), text)
    for pattern, replacement in _RESPELLINGS:
        text = pattern.sub(replacement, text)
    return text


def _in_digits(match: re.Match[str]) -> str:
    """A word up to twelve stays, since "one" and "two" often count nothing."""
    if match[0].lower() in _NAMED:
        return match[0]
    total = group = 0
    for word in re.split("[ -]", match[0].lower()):
        if word in _SCALES:
            group = (group or 1) * _SCALES[word]
            total, group = (total + group, 0) if _SCALES[word] >= 1000 else (total, group)
        else:
            group += int(word) if word.isdecimal() else _ADDED.get(word, 0)
    if total and not (total + group) % 10**6:
        return f"{total // 10**6} million"  # which says that it is rounded
    return f"{total + group}{'%' * bool(match['percent'])}"


def parse_number(printed: str) -> float:
    """The value of something that `NUMBER` matched."""
    printed = printed.lower()
    if printed in _NAMED:
        return float(_NAMED[printed])
    if printed.endswith("%"):
        return round(float(printed[:-1]) / 100, 12)
    digits = printed.rstrip("abcdefghijklmnopqrstuvwxyz ")
    factor = _FACTORS.get(printed[len(digits) :].strip())
    return float(digits) if factor is None else round(float(digits) * factor, 6)
