# %% [markdown] name="about-deal"
# ## Dealing the data
#
# The method will run in a kernel that has only the files written here. None holds a test target.

# %% name="pack"
import copy
import io
import itertools
from collections import UserDict


class TensorPacker(pickle.Pickler):
    """A view of a tensor would bring all of its storage. Only what it shows is kept."""

    def persistent_id(self, value):
        torch = sys.modules["torch"]
        if not isinstance(value, torch.Tensor) or value.layout != torch.strided:
            return None
        array = as_array(value)
        steps = [stride // array.itemsize for stride in array.strides]
        span = 1 + sum(
            max(0, size - 1) * step for size, step in zip(array.shape, steps, strict=True)
        )
        flat = np.zeros(span, array.dtype)
        np.lib.stride_tricks.as_strided(flat, array.shape, array.strides)[...] = array
        return flat, array.shape, steps, value.device.type, getattr(value, "times", None)


def packed(value):
    buffer = io.BytesIO()
    (TensorPacker if "torch" in sys.modules else pickle.Pickler)(buffer).dump(value)
    return buffer.getvalue()


def write_pack(folder, value):
    content = packed(value)
    name = hashlib.sha256(content).hexdigest()[:24]
    Path(folder).mkdir(exist_ok=True)
    Path(folder, name).write_bytes(content)
    return name


# %% name="deal"
class Watched(UserDict):
    def __getitem__(self, name):
        names_read.add(name)
        return super().__getitem__(name)


def changes_the_data(name):
    versions = ({**decisions, name: option} for option in JOB["space"][name])
    return len({packed(development_data(each, JOB["seeds"][0])) for each in versions}) > 1


def write_index(folder, names, development, runs):
    facts = {"names": names, "development": development, "runs": runs, "name": DATASET["name"]}
    Path(folder, "index.json").write_text(json.dumps(as_json(facts | {"statistics": described})))


names_read, described = set(), describe(decisions, JOB["seeds"][0])
if JOB.get("space") and not JOB["general"]:  # there, the data were fixed before the method was
    development_data(Watched(decisions), JOB["seeds"][0])
varied = [name for name in JOB.get("space", {}) if name in names_read and changes_the_data(name)]
options = itertools.product(*(JOB["space"][name] for name in varied))
variants = [dict(zip(varied, each, strict=True)) for each in options]
variants += [{name: default} for name, default in JOB.get("defaults", {}).items()]

development, dealt_runs = {}, []
for changes, each_seed in itertools.product([{}, *filter(None, variants)], JOB["seeds"]):
    chosen = {**decisions, **changes}
    try:
        pack = write_pack("dealt", development_data(chosen, each_seed))
    except ValueError:
        if not (changes and "defaults" in JOB):
            raise
        continue  # the default cannot be applied to this dataset
    development.setdefault(json.dumps([each_seed, *(chosen[name] for name in varied)]), pack)
    if JOB["scored"] and bool(changes) == ("defaults" in JOB):
        inputs, targets = test_data(chosen, each_seed)
        run = {"name": f"run-{len(dealt_runs)}", "seed": each_seed, "changes": changes}
        dealt_runs.append(run | {"development": pack, "inputs": write_pack("dealt", inputs)})
        dealt_runs[-1]["digest"] = digest_of(map(digest_of, targets)) if JOB["general"] else ""
write_index("dealt", varied, development, [run | {"digest": ""} for run in dealt_runs])

# %% [markdown] name="about-control"
# One run, drawn by lot, is dealt once more for a kernel of its own: with its test targets permuted,
# and without the other folds and seeds, whose training rows may be its test rows. Where the targets
# are also later inputs, as in a series, it gets only the first half of the test examples. A decoy
# of that run has every training label changed to the next class, or every number mirrored within
# the range of them all.


# %% name="control"
def relabelled(fold, classes):
    def shift(part):
        labels = classes[(np.searchsorted(classes, as_array(part[1])) + 1) % len(classes)]
        if hasattr(part[1], "new_tensor"):
            return part[0], part[1].new_tensor(labels)
        return part[0], labels.tolist() if isinstance(part[1], list) else labels.astype(kind)

    fold, kind = copy.copy(fold), as_array(fold.train[1]).dtype
    fold.train, fold.validation = shift(fold.train), fold.validation and shift(fold.validation)
    return fold


def mirrored(fold):
    fold, ends = copy.copy(fold), fold.train[1].min() + fold.train[1].max()
    fold.train, fold.validation = ((x, ends - y) for x, y in (fold.train, fold.validation))
    return fold


def deal_control(run):
    each_seed, at = run["seed"], 0
    folds, inputs = development_data(decisions, each_seed), test_data(decisions, each_seed)[0]
    if JOB["general"]:
        at = 1 + JOB["lot"] % (len(folds) - 1) if len(folds) > 1 else 0
        folds, inputs, shared = folds[at : at + 1], inputs[at : at + 1], 0
    else:
        times = getattr(inputs, "times", None)
        shared, inputs = shared_examples(decisions, each_seed), inputs.clone()
        scramble_test(decisions, each_seed)
        if inputs.equal(test_data(decisions, each_seed)[0]):
            folds = development_data(decisions, each_seed)
        else:
            inputs = inputs[: max(1, len(inputs) // 2)]
        if times is not None:
            inputs.times = times[: len(inputs)]
    packs, fold, classes = {"control": folds}, by_fold(folds)[0], []
    supervised = not JOB["general"] or checked_dataset(decisions, each_seed).supervised
    if supervised and (labels := class_labels(fold.train[1])) is not None:
        classes = np.unique(labels)
        decoy = relabelled(fold, classes)
        packs["decoy"], classes = [decoy] if JOB["general"] else decoy, classes.tolist()
    elif "TARGETS_ARE_LEARNT" in globals():
        packs["decoy"] = mirrored(fold)
    same = {"seed": each_seed, "changes": {}, "inputs": write_pack("control", inputs)}
    runs = [same | {"name": n, "development": write_pack("control", p)} for n, p in packs.items()]
    write_index("control", [], {json.dumps([each_seed]): runs[0]["development"]}, runs)
    facts = {"classes": classes, "mirrored": "decoy" in packs and not classes}
    return {**run, **facts, "fold": at, "shared_examples": shared}


control = deal_control(dealt_runs[JOB["lot"] % len(dealt_runs)]) if "lot" in JOB else None
report("dealt", f"Dealt {len(development)} sets of data.", runs=dealt_runs, control=control)
