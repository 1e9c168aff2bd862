"""How much of the data a sentence gives to training, validation and test."""

import re
from collections.abc import Iterator
from itertools import combinations, pairwise

from repro_nb.core.protocol import SEVERAL, UNCLEAR
from repro_nb.core.split import BALANCED, PER_CLASS, Size
from repro_nb.papers.settings.numbers import NUMBER, parse_number
from repro_nb.papers.settings.scores import is_score
from repro_nb.papers.settings.shares import find_shares
from repro_nb.papers.settings.sizes import PARTS, Sizes
from repro_nb.papers.settings.spans import find_spans

_MOST_PER_CLASS = 200
"""After "for each class", a greater count is taken to be for all classes together."""

_PART = re.compile(
    r"\b(?:(?P<train>(?<!pre-)(?<!self-)(?<!co-)train(?:ing|ed)?(?! from scratch))"
    r"|(?P<validation>validat(?:e|ion|ing)|val|valid|dev(?:elopment)?"
    r"|(?:(?<=nodes for )|(?<=used for ))(?:early stopping|model selection))"
    r"|(?P<test>test(?:ing|ed)?|evaluated?(?= on)|(?<=\d for )evaluation|(?<=s for )evaluation))\b"
    r"(?![- ](?:acc|loss|err|epoch|time|step|iter|run|perf|proce|split(?:s|ting) of))",
    re.I,
)
_PART_LIST = re.compile(r"(?: (?:set|data|nodes)s?)?(?: ?[/:,-] ?|,? and |,? & )(?:(?:a|the) )?")
_SPLITTING = re.compile(r"split|partition|divid|\bcut\b|\bratio (?:\w+ )?\d:\d:\d\b", re.I)
_NO_DRAW = re.compile(
    r"positive|negative|imbalanc|\bclass ratio|\brang(?:e|ing)"  # a ratio of something else
    r"|canonical|official|\bpublic\b|pre-?defined|provided|original",  # the size of a given split
    re.I,
)
_FIGURE = r"(\d+(?:\.\d+)?)(%?)"
_TRIPLE = re.compile(
    rf"(?<![\w.:/])(?<!\d, ){_FIGURE}(?: ?[:/-] ?|, ?){_FIGURE}(?: ?[:/-] ?|,? and |, ?){_FIGURE}"
    r"(?!\w|[.:/]\d|,? (?:and )?\d(?![\d.]*%?[:/]\d))"
)
_PAIR = re.compile(rf"(?<![\w.:/-]){_FIGURE} ?([:/-]) ?{_FIGURE}(?!\w|[.:/-]\d)")
_EACH_CLASS = r"(?:per[- ]|(?:for|from|in|of|within) (?:each|every) )(?:class|category|label)\b"
_PER_CLASS = re.compile(rf"(?: (?!and\b)[a-z-]+){{0,5}}?[ /]{_EACH_CLASS}", re.I)
_STRATIFIED = re.compile(rf"\b{_EACH_CLASS}|stratifi", re.I)
_BALANCED = re.compile(r"class[- ]balanced|(?:same|equal) number of \w+(?: \w+)? " + _EACH_CLASS)
_REST = r"\b(?:rest|remain(?:ing|der)|all (?:the )?others?|the others)\b"
_AMOUNT = re.compile(rf"{NUMBER}|(?P<rest>{_REST})", re.I)
_NO_AMOUNT_BEFORE = re.compile(
    r"(?:Tables?|Tab\.|Fig\.|Figure|Section|Sec\.|Appendix|\b(?:of|from|among) the) $"
)
_NO_AMOUNT_AFTER = re.compile(
    r" ?(?:to|-|~) ?\d|[- ](?:\w+ )?(?:runs|times|trials|seeds|epochs"
    r"|splits|folds?|layers?|classes|data ?sets"
    r"|steps|iterations|hidden|graphs|dim|random\b|different|independent|GPU)"
)
_OF_DATA = re.compile(
    r"% of|% for|\b(?:sets?|data\w*|nodes?|label\w*|\w*ampl\w+|instances?|images?|split\w*|ratios?"
    r"|rates?|class\w*|edges|links|ratings|rows|steps|sentences|size)\b",
    re.I,
)
"""Without such a word, a lone figure beside "training" is no share of the data."""
_LISTED = re.compile(r"\d%?[}\]]?(?:,|,? (?:and|or|to)| ?/) ?$")
_FILLING = r"(?: (?!and\b|while\b|with\b)[a-z-]+)"
_AMOUNT_FIRST = re.compile(
    rf"[}}\])]?(?:{_FILLING}{{0,9}} (?:for|as|to|in|into|forms?|constitutes?|makes? up|during|are"
    rf"|is)(?: (?:the|a|our|model))*|(?: (?!and\b|of\b|the\b)[a-z-]+){{0,2}}) \(?",
    re.I,
)
_PART_FIRST = re.compile(
    r"(?: [a-z]+){0,2}?(?::| \(| =| (?:of|with|on|has|is|are|to|uses|contain\w*|consist\w* of"
    r"|compris\w*|includ\w*))(?: (?:only|the|size|all|first|next|last|another))* ?"
    r"|(?: set)? ",
    re.I,
)
_SHARED = re.compile(r"\b(?:each|equal(?:ly)?|evenly|half|halves)\b(?! (?:class|categ|label))")
_HELD_OUT = r"validation(?: set)?(?: and |/)(?:the )?test(?:ing)?"
_KEPT = re.compile(
    rf"\b(?:same|fixed|original|standard|public|official) {_HELD_OUT}"
    rf"|{_HELD_OUT} \w+ (?:\w+ ){{0,2}}(?:unchanged|fixed|the same)",
    re.I,
)
_ALL_BUT = re.compile(
    rf"\b(?:all|every)\b.{{0,40}}(?:except|excluding|outside|other than|not in|apart from).{{0,30}}"
    rf"{_HELD_OUT}",
    re.I,
)


def find_sizes(text: str) -> list[Sizes]:
    """`text` is a respelled sentence. It may give several splits, as for two groups of datasets."""
    names = list(_PART.finditer(text))
    shares = find_shares(text)
    if not (names or shares or _SPLITTING.search(text) or _STRATIFIED.search(text)):
        return []
    if found := _spans(text, names):
        return found
    found = list(_triples(text, names)) or _respectively(text, names)
    found = found or list(_pairs(text, names))
    found = found or ([shares] if shares else list(_linked(text, names)))
    for sizes in found:
        stratified = PER_CLASS if _STRATIFIED.search(text) else ""
        sizes.sampling = BALANCED if _BALANCED.search(text) else stratified
    return found


def _in_one_list(text: str, names: list[re.Match[str]]) -> list[list[str]]:
    """The runs of parts that are named together, as in "training, validation and test"."""
    runs = [[str(name.lastgroup)] for name in names[:1]]
    for before, name in pairwise(names):
        if _PART_LIST.fullmatch(text, before.end(), name.start()):
            runs[-1].append(str(name.lastgroup))
        else:
            runs.append([str(name.lastgroup)])
    return runs


def _spans(text: str, names: list[re.Match[str]]) -> list[Sizes]:
    """Three spans of time, in the order of the three parts that are named nearest to them."""
    if (found := find_spans(text)) is None:
        return []
    trios = [each for each in combinations(names[:12], 3) if len({n.lastgroup for n in each}) == 3]
    if not trios and not _SPLITTING.search(text):
        return []

    def distance(trio: tuple[re.Match[str], ...]) -> tuple[bool, int]:
        listed = len(_in_one_list(text, list(trio))) == 1
        gaps = (abs(name.start() - at) for name, at in zip(trio, found.places, strict=True))
        return not listed, sum(gaps)

    order = [str(name.lastgroup) for name in min(trios, key=distance)] if trios else PARTS
    counts = dict(zip(order, map(str, found.counts), strict=True))
    return [Sizes(found.start, found.end, counts, found.unit)]


def _triples(text: str, names: list[re.Match[str]]) -> Iterator[Sizes]:
    """`6:2:2`, `140/500/1000` or `10%, 10% and 80%`, in the order in which the parts are named."""
    order = next((run for run in _in_one_list(text, names) if sorted(run) == sorted(PARTS)), None)
    if order is None and not _SPLITTING.search(text):
        return
    for match in _TRIPLE.finditer(text):
        figures, percent = list(map(float, match.groups()[::2])), "%" in match[0]
        total = round(sum(figures), 6)
        whole = total in (1, 10, 100) or (percent and abs(total - 100) <= 1)
        proportion = ":" in match[0]
        if not all(figures) or ("," in match[0] and not (order or (percent and whole))):
            continue
        if whole or (proportion and total < 100):
            amounts = [f"{round(100 * each / total, 2):g}%" for each in figures]
        elif percent and total < 100 and order:
            amounts = [f"{each:g}%" for each in figures]
        elif order and not percent and min(figures) >= 20 and total.is_integer():
            amounts = [f"{each:.0f}" for each in figures]
        else:
            continue
        yield Sizes(*match.span(), dict(zip(order or PARTS, amounts, strict=True)))


def _pairs(text: str, names: list[re.Match[str]]) -> Iterator[Sizes]:
    """`9:1` or `80/20`, where training and test are named together and nothing else is."""
    runs = _in_one_list(text, names)
    named = {str(each.lastgroup) for each in names}
    if "validation" not in named and re.search(rf"random {_PAIR.pattern} split", text):
        runs = [run for run in runs if len(run) == 2] or [["train", "test"]]
    if len(runs) != 1 or sorted(runs[0]) != ["test", "train"]:
        return
    if not re.search(rf"{_SPLITTING.pattern}|\bratio", text, re.I) or _NO_DRAW.search(text):
        return
    matches = list(_PAIR.finditer(text))
    for match in matches:
        figures = float(match[1]), float(match[4])
        total = round(sum(figures), 6)
        if all(figures) and (total in (1, 100) or (match[3] == ":" and total <= 20)):
            amounts = [f"{round(100 * each / total, 2):g}%" for each in figures]
            parts = dict(zip(runs[0], amounts, strict=True))
            # A lone "train/test split of 20/80" may mean what it says, or the usual one.
            odd = len(matches) == 1 and figures[runs[0].index("train")] < total / 2
            yield Sizes(*match.span(), dict.fromkeys(parts, UNCLEAR) if odd else parts)


def _respectively(text: str, names: list[re.Match[str]]) -> list[Sizes]:
    """Two parts, then their two shares: "the validation and test sets hold 5% and 10%"."""
    shares = re.search(r"(?<![\w.])([\d.]+)% and ([\d.]+)%", text)
    if not shares or is_score(text[: shares.start()], text[shares.end() :]):
        return []
    pair = next((run for run in _in_one_list(text, names) if len(set(run)) == 2), None)
    others = re.findall(r"([\d.]+)%", text[: shares.start()] + " " + text[shares.end() :])
    if not pair or len(pair) != 2 or len({n.lastgroup for n in names}) != 2 + len(others):
        return []
    figures = [*shares.groups(), *others]
    # With a third share, the sum vouches for the reading.
    if not (sum(map(parse_number, figures)) == 100 if others else "respectively" in text):
        return []
    order = [*pair, *(part for part in PARTS if part not in pair)]
    return [Sizes(*shares.span(), {p: f"{x}%" for p, x in zip(order, figures, strict=False)})]


def _amounts(text: str) -> Iterator[tuple[re.Match[str], str]]:
    for match in _AMOUNT.finditer(text):
        before, after = text[: match.start()], text[match.end() :]
        each = _PER_CLASS.match(after)
        if _NO_AMOUNT_BEFORE.search(before) or _NO_AMOUNT_AFTER.match(after):
            continue
        if match["rest"]:
            if not re.match(r"(?: \w+)? \(?\d", after):
                yield match, "rest"
        elif match[0].endswith("%"):
            if is_score(before, after):
                continue
            nested = re.match(r" of (?:the )?(?:rest|remain|train|which)", after)
            yield match, UNCLEAR if nested else match[0]
        elif (count := parse_number(match[0])).is_integer() and (each or match[0][0].isdigit()):
            leading = _STRATIFIED.search(before) and not re.search(r"\d.*" + _EACH_CLASS, before)
            per_class = each or (leading and count <= _MOST_PER_CLASS)
            yield match, str(Size(f"{count:.0f}", sampling=PER_CLASS if per_class else ""))


def _linked(text: str, names: list[re.Match[str]]) -> Iterator[Sizes]:
    """Amounts that stand each beside its part: "500 for validation", "a test set of 1000"."""
    amounts = list(_amounts(text))
    forward: dict[int, re.Match[str]] = {}
    backward: dict[int, re.Match[str]] = {}
    for index, (match, _) in enumerate(amounts):
        after = next((name for name in names if name.start() >= match.end()), None)
        before = next((name for name in reversed(names) if name.end() <= match.start()), None)
        if after and _AMOUNT_FIRST.fullmatch(text, match.end(), after.start()):
            forward[index] = after
        if before and _PART_FIRST.fullmatch(text, before.end(), match.start()):
            backward[index] = before
    links = backward | forward if len(forward) >= len(backward) else forward | backward
    if paired := _paired(text, [match for match, _ in amounts], forward, names):
        links, forward = links | paired, {i: x for i, x in forward.items() if i not in paired}
    found: list[Sizes] = []
    for index, (match, amount) in enumerate(amounts):
        name = links.get(index)
        labels = Size.parse(amount).sampling and re.search("label|train", text, re.I)
        if name is None and (not labels or any("train" in each.parts for each in found)):
            continue
        if name is None and not _PER_CLASS.match(text, match.end()):
            continue
        part = str(name.lastgroup) if name else "train"
        if amount == "rest" and part == "train" and len(links) == 1 and not _KEPT.search(text):
            continue  # "the remaining models are trained"
        if not found or part in found[-1].parts:
            found.append(Sizes(*match.span()))
        listed = _LISTED.search(text[: match.start()]) and index - 1 not in links
        found[-1].parts[part] = SEVERAL if listed else amount
        found[-1].end = max(match.end(), name.end() if name else 0)
        if name and forward.get(index) is name:
            _share_out(found[-1], text, match.end(), name, names)
    alone = len(found) == 1 and len(found[0].parts) == 1
    if not alone or _OF_DATA.search(text):
        yield from _completed(text, found)


def _paired(
    text: str,
    amounts: list[re.Match[str]],
    forward: dict[int, re.Match[str]],
    names: list[re.Match[str]],
) -> dict[int, re.Match[str]]:
    """Two amounts, then their two parts: "500 and 1000 nodes for validation and test"."""
    for index, (first, second) in enumerate(pairwise(amounts)):
        for name, other in pairwise(names):
            listed = (
                forward.get(index + 1) is name and text[first.end() : second.start()] == " and "
            )
            if listed and _PART_LIST.fullmatch(text, name.end(), other.start()):
                return {index: name, index + 1: other}
    return {}


def _share_out(
    sizes: Sizes, text: str, start: int, name: re.Match[str], names: list[re.Match[str]]
) -> None:
    """One amount for two parts: "10% each for validation and test", "the rest, in halves"."""
    other = next((each for each in names if each.start() > name.start()), None)
    if not other or not _PART_LIST.fullmatch(text, name.end(), other.start()):
        return
    if _PART_FIRST.match(text, other.end()) and _AMOUNT.search(text[other.end() :][:25]):
        return
    part, train = str(name.lastgroup), Size.parse(sizes.parts.get("train", ""))
    amount, size = sizes.parts[part], Size.parse(sizes.parts[part])
    how = _SHARED.search(text, start, other.end() + 25)
    if how and how[0] != "each" and amount == "rest" and train.percent:
        amount = f"{(100 - train.number) / 2:g}%"
    elif how and how[0] != "each" and size.percent:
        amount = f"{size.number / 2:g}%"
    elif not how or how[0] != "each":
        amount = UNCLEAR
    sizes.parts |= dict.fromkeys((part, str(other.lastgroup)), amount)


def _completed(text: str, found: list[Sizes]) -> list[Sizes]:
    """Add the parts kept from the public split, and doubt a count that may be per class."""
    all_but = _ALL_BUT.search(text) if re.search("train|label", text, re.I) else None
    if kept := all_but or _KEPT.search(text):
        if not found and not all_but and not re.search(r"random", text, re.I):
            return []
        found = found[:1] or [Sizes(*kept.span())]
        found[0].parts |= {"validation": "public", "test": "public"}
        if all_but:
            found[0].parts["train"] = "rest"
    for sizes in found:
        train, validation = (Size.parse(sizes.parts.get(part, "")) for part in PARTS[:2])
        few = validation.count is not None and validation.count < _MOST_PER_CLASS // 2
        if few and train.sampling:
            sizes.parts["validation"] = UNCLEAR
    return found
