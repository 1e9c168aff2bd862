"""The ordinary words with which tables say what a row or a column is."""

import re
from functools import lru_cache


def _any(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![A-Za-z])(?:{pattern})(?![A-Za-z])", re.I)


METHOD_TITLE = _any(
    r"methods?|models?|algorithms?|algos?|approach(?:es)?|systems?|classifiers?|architectures?"
    r"|networks?|baselines?|techniques?|variants?|learners?|optimi[sz]ers?|agents?|detectors?"
    r"|configs?|configurations?|loss functions?"
)
DATASET_TITLE = _any(
    r"data ?-?sets?|data|benchmarks?|corpus|corpora|tasks?|environments?|envs?|games?|domains?"
    r"|problems?|databases?|test sets?"
)
TRAINING_DATA = re.compile(r"train|extra|external|source|^data$", re.I)
METRIC_TITLE = _any(r"metrics?|measures?|criteri(?:on|a)")
TITLES = (METHOD_TITLE, DATASET_TITLE, METRIC_TITLE)
SETTING = _any(
    r"layers?|depth|width|heads?|epochs?|steps|iterations|iters?|dropout|lr|learning rates?"
    r"|batch(?: size)?|weight decay|momentum|hidden(?: size| units)?|dim(?:ension)?s?|factors"
    r"|horizons?|lengths?|window|seeds?|resolution|res|(?:image|input|crop|patch|embedding) size"
    r"|size|shots?|ways?|backbones?|units?|activation|optimi[sz]er|warm-?up|temperature|discount"
    r"|regulari[sz]\w+|stride|kernel|clip\w*|decay|schedule\w*|labels|beam|scale|pre-?train\w*"
    r"|sparsity|density|ratio|noise|bits|budget|fraction|rounds|clients|frames?$"
)
SYMBOL = re.compile(r"[A-Za-zα-ωϵ](?:_\w+)?|[α-ωϵ]\d")
COST = _any(
    r"params?|parameters?|param\.|[gmtb]?flops?|[gm]?macs?|m-?adds?|mult-adds|times?|runtimes?"
    r"|speed-?ups?|speed|latency|throughput|fps|memory|mem|costs?|secs?|seconds|minutes|hours|ms"
    r"|gpus?|days|(?:model|checkpoint|file) size|bandwidth|[mg]bps|[mg]i?b|"
    r"(?:images?|imgs?|samples|tokens|words)/s(?:ec)?|weights|wall-?clock|ops|complexity|v?ram"
    r"|energy|k?wh|joules|watts|price|dollars|usd|footprint|disk"
    r"|thr(?:pu?t)?\.|lat\.|im/s|it/s"
    r"|^trainable|compute|hrs|mins|[kmg]b|t?flop/s|tpus?|co_?2e?|carbon|emissions?|(?<= )h$"
)
COST_WORDS = _any(
    r"train\w*|test\w*|inf(?:er\w*)?|total|relative|rel|wall|clock|avg|average|per|epoch|of|number"
    r"|no|num|run\w*|peak|step|active|activated|size|usage|cpu|[mb]illions?|forward|storage"
    r"|model|trainable|learnable|count|use|consumption|draw|on|in|image|sample|batch|query"
    r"|(?:de|en)cod\w+|generation|search|processing|execution|fit\w*|sampling|prediction|compute"
    r"|clips?|views?|crops?"
)
CHANGE = re.compile(
    r"(?<![A-Za-z])(?:imp(?:r|v|rv|ro|rov|roves?|rovements?|rvmt|vt)?"
    r"|improved? (?:by|over)|gains?|delta"
    r"|p-val\w*|diff(?:erence)?|(?:average|avg\.?|relative|rel\.) (?:drop|changes?)|promotion"
    r"|relaimpr|increase|reduction"
    r"|(?:1\^?st |best )?count|wins|uplift|increment|gap(?= to| vs)|margin(?= over))"
    r"(?![A-Za-z])|[Δ∆△]|^(?:(?:abs\w*|rel\w*|avg|%)\.? ?)?"
    r"(?:boost|lift|change|decrease|(?-i:[Dd]rop)|gap"
    r"|improved|advantage|incr?\.)$|^(?:ours? |% ?)?vs\.? (?:the )?(?:best|second|runner|base|sota)"
    r"|^[▲↑] ?%$|^ours? ?(?:[−–-]|minus) ?(?:the )?(?:best|second|runner)"
    r"|^(?:stat\S+ )?significance|\bt-test|^wilcoxon",
    re.I,
)
SOURCE = _any(
    r"years?|venues?|ref(?:erence)?s?|publications?|pub|citations?|authors?|no|id|index|row"
)
SPREAD = re.compile(
    r"(?:std|s\.d|stdev|std\.? ?(?:dev|err)|s\.e|standard (?:dev|err)\w*|±)\.?", re.I
)
FAMILY = re.compile(
    r".*\b(?:baselines|variants|methods|models|approaches|others|based|supervised|ductive)", re.I
)
MODIFIER = re.compile(r"[+−–-] ?\S|(?:w/o?|wo/|w\.o\.|with|without|no|remove(?= ))(?![a-z-])", re.I)
ADDITION = re.compile(r"\+|w/(?!o\b)|with ", re.I)
SPLIT = _any(r"test(?:ing)?|dev(?:elopment)?|val(?:id|idation)?|train(?:ing)?|eval")
AVERAGE = re.compile(r"(?:avg|average|mean|overall|all|total|median)\.?", re.I)
PROTOCOL = _any(
    r"level|fine-?grained|binary|(?:mis)?match(?:ed)?|raw|filtered|single|ensembles?|original|ori"
    r"|(?:un|semi-|self-)?supervised|(?:zero|one|few)-shot|(?:trans|in)ductive|fixed|easy|hard"
    r"|clean|noisy|short|long|(?:non-?)?iid|(?:un)?seen|fine-?tun\w+|frozen|scratch"
    r"|online|offline"
)
"""Ways to train or test, which are neither datasets nor metrics."""
UNCHANGED = _any(
    r"orig(?:in|inal)?|base(?:line)?|vanilla|plain|standard|none|(?:re-?)?impl\w*|w/o|without|no"
)
PART_TITLE = _any(r"targets?|class(?:es)?|categor(?:y|ies)|propert(?:y|ies)|languages?|scenes?")
TRAINED_ON = re.compile(
    r"(?:(?:train|tun|supervis|warm|initiali[sz]|distill)(?:ed|ing)|pre-?train)\b"
    r"(?:(?!test|evaluat|scored)[^.,;]){0,20}\b(?:on|with) (?:the )?\(?",
    re.I,
)
PRETRAINING = _any(
    r"pre-?train\w*|init\w*|weights|distill\w*|teacher|checkpoints?|(?:extra|with) data"
)
MODEL_SIZE = re.compile(r"(?:\w+[- ])?(?i:tiny|small|base|large|huge)|\w*[a-z]\w*-[TSBLH](?:/\d+)?")
HARDWARE = re.compile(
    r"(?<![A-Za-z])(?:[GCTN]PU(?:s|v\d)?|[AVHP][12]00|[AKP][48]0|A\d000|T4|[RG]TX"
    r"|Titan|TITAN|Tesla|Xeon"
    r"|(?i:nvidia|geforce|intel|jetson|raspberry|snapdragon|iphone|macbook|pytorch|tensorflow)"
    r"|Galaxy [A-Z]\d+|Orin|Xavier|Cortex|ARM|Android|iPad|Gaudi|MI\d{3}X?|ONNX|TensorRT|OpenVINO"
    r"|AMD|EPYC|Ryzen|Apple M\d|Pixel \d|Core i\d|FPGAs?|CUDA|\d0\d0 ?Ti|AWS|Colab"
    r"|[Bb]oards?|workstations?|laptops?|smartphones?|microcontrollers?|Graviton\d?"
    r"|machines?|servers?|devices?|cards?|phones?|processors?|chips?|cores|accelerators?)(?![A-Za-z])"
)
MEASURE = re.compile(
    r"(?:error|score|precision|accuracy|rate|ratio|distance|rank|loss|curve|gain)s?\b"
)
"""The last words of a metric's full name."""
METRIC_KINDS = (
    r"hamming|ranking(?= loss)|hinge|subset|robust|adversarial|certified"
    r"|worst[- ](?:case|group|class)|per[- ]class|class[- ]wise"
)
"""Words that make another metric of the one that follows."""
OWN = _any(r"ours?|this (?:paper|work|study)|proposed")

_PART = r"\.?(?: (?:set|size|nodes|samples|ex|examples|images|data|set size))?"
_STATISTICS = {
    "label_rate": r"label(?:l?ing)? (?:rate|ratio)",
    "train_size": rf"train(?:ing)?{_PART}",
    "validation_size": rf"(?:val|valid|validation|dev){_PART}",
    "test_size": rf"test(?:ing)?{_PART}",
    "nodes": r"nodes?|vertices",
    "edges": r"edges?|links",
    "classes": r"class(?:es)?|categories|labels",
    "features": r"(?:node |input )?features?(?: dim\w*)?|attributes|dimensionality|features/node"
    r"|(?:final|sample) (?:seq\w*\.? )?length",
    "series": r"variates|variables|channels|(?:time )?series|sensors",
    "timesteps": r"time ?steps|series length|time ?stamps|time ?points",
    "samples": r"samples?|instances?|examples|documents|docs|images|(?:data ?set )?size",
    "users": r"users?",
    "items": r"items?|movies",
    "interactions": r"interactions?|ratings|actions|clicks|feedbacks?",
    "": r"density|sparsity|graphs|entities|relations|vocabulary(?: size)?|sentences|homophily"
    r"|(?:avg|average)\.? (?:degree|length|nodes|edges)",
}


@lru_cache(maxsize=4096)
def statistic_name(label: str) -> str | None:
    """The plain name of a dataset statistic, if the label is one."""
    bare = re.sub(r"\(.*?\)|^# ?of |#|^(?:no\.|num\.?|number|total)(?: of)? ", "", label.lower())
    bare = bare.strip(" .:")
    for name, pattern in _STATISTICS.items():
        if re.fullmatch(pattern, bare):
            return name or snake_case(bare)
    return None


def snake_case(text: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", text.lower()))
