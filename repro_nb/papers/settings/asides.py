"""Sentences of a set-up that are not about the main experiment."""

import re

_EXPERIMENT = r"(?:stud(?:y|ies)|experiments?|runs?|analys[ie]s|tests?|trials?|probe|check|demo\w*)"
_SIDE = re.compile(
    r"\b(?:in|for|as|during|(?:ran|run|conduct\w*|perform\w*|did|add)) (?:an?|one|the|our|some)? ?"
    r"(?:\w+ )?(?:separate|side|additional|auxiliary|preliminary|pilot|follow-up|toy|exploratory"
    r"|supplementary|control|unrelated|extra|further|different|another|second|sensitivity"
    r"|robustness"
    rf"|ablation|timing|early|stress|case|sanity) (?:[\w-]+ )?{_EXPERIMENT}\b"
    r"|^An? (?:separate|side|additional|auxiliary|preliminary|pilot|follow-up|toy|further) "
    rf"(?:[\w-]+ )?{_EXPERIMENT}\b"
    r"|^(?:Separately|As an? (?:aside|curiosity|bonus)|Out of curiosity|For illustration)\b"
    r"|^We (?:also|further|additionally) (?:tried|try|explore|experiment|investigate|stud)"
    r"|^(?:In|For|As) (?:an|one|the|our) (?:ablations?|illustration|visuali[sz]ation|appendix)\b"
    r"|^To (?:illustrate|visuali[sz]e|plot|probe|(?:study|examine|see|test|explore|investigate)"
    r" (?:how|whether|what|the (?:effect|influence|impact|sensitivity)))\b"
    r"|^(?:For|In|To (?:draw|make|produce)) (?:the \w+ (?:in|of) )?Fig(?:ure|\.) ?\d",
    re.I,
)
_FOR_THE_MAIN = re.compile(
    r"\b(?:cho(?:o)?se|chosen|select|tuned|determined|throughout|main|except|otherwise|by default"
    r"|found|all (?:other |our |the )?(?:experiments|results|tables))",
    re.I,
)
_REFERS_BACK = re.compile(r"(?:It|Its|There|Here|Th(?:is|at|ese|ose)|(?:In|For) th(?:is|at))\b")
_TIMED = re.compile(
    r"\b(?:measur|tim(?:e|ing)|benchmark|profil|record|report|compar)\w* (?:the |its )?(?:\w+ )?"
    r"(?:speed|latenc|throughput|memory|run-?time|(?:inference|training|running) time|FLOPs)"
    r"|\b(?:speed|latenc\w+|throughput|memory|times?|timings?)\b.{0,40}\b(?:measured|recorded)\b"
    r"|\bwe (?:time|profile)\b",
    re.I,
)
_OUTCOME = re.compile(
    r"\b(?:faster|slower|quicker|as (?:fast|slow|quick)|speed-?ups?|throughput|latency|FLOPs"
    r"|cheaper|per second|out of memory|(?:less|more|the) memory|\d+ ?[GM]i?B|\d+ ?ms"
    r"|milliseconds|timings?|scales? (?:up )?to|diverg(?:e[sd]?|ing)"
    r"|(?:initial|first|early|earlier) attempts?|explod\w+|bl[eo]w\w* up|saturates|hurts?"
    r"|worse|degrade[sd]?"
    r"|collapse[sd]?|unstable|overfits|fail(?:s|ed)? to (?:converge|learn|train)"
    r"|(?:did|does) not (?:help|converge)"
    r"|(?:accuracy|performance|scores?|error) (?:\w+ )?(?:drop|fall|fell|rise|rose|sink|suffer)\w*"
    r"|(?:converg|settl)\w+ (?:to|at|on) (?:an?|the) (?:\w+ )?(?:learning rate|step size|value))\b",
    re.I,
)
_CHOOSING = re.compile(
    r"\bwe (?:\w+ )?(?:train|use|set|fix|limit|reduce|cho|keep|appl|adopt|run|stop|split|sampl)"
    r"|\b(?:is|are|was|were) (?:\w+ )?(?:set|trained|fixed|limited|used|stopped|split)\b"
    r"|\b(?:all|each|every) (?:\w+ )?(?:uses?|ha(?:s|ve))\b",
    re.I,
)


def is_remark(text: str) -> bool:
    """Whether a sentence tells how fast or how well something went at some setting."""
    return bool(_TIMED.search(text) or (_OUTCOME.search(text) and not _CHOOSING.search(text)))


def side_experiments(texts: list[str]) -> list[bool]:
    """For each sentence of a paragraph, whether it is about an experiment on the side.

    One that opens the paragraph, or is only announced, lasts until the text turns back.
    """
    found: list[bool] = []
    lasting = False
    for text in texts:
        main, cue = _FOR_THE_MAIN.search(text), _SIDE.search(text)
        beside_a_value = cue and len(re.findall(r"\d[\d.e-]*", text[: cue.start()])) > 1
        if cue and not main and not beside_a_value:
            lasting = not found or not re.search(r"(?<!Figure )(?<!Table )\b\d", text)
            found.append(True)
        else:
            lasting = lasting and not main and not re.match(r"All\b", text)
            found.append(lasting or bool(found and found[-1] and _REFERS_BACK.match(text)))
    return found
