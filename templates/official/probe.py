"""Python loads this as the authors' program starts. It also runs on Python 2.7.

It notes what the program does, shifts its seeds, hands it the dataset, and stops its downloads.
"""

import argparse
import atexit
import functools
import importlib
import io
import json
import linecache
import numbers
import os
import random
import re
import socket
import sys

with open(os.environ["REPRO_NB_JOB"]) as file:
    JOB = json.load(file)
WORK = os.path.realpath(JOB["work"]) + os.sep
MOST = 500
SEEN = {name: [] for name in ("optimizers", "loaders", "calls", "seeds", "overlaps", "fitted")}
SEEN.update({name: [] for name in ("options", "read", "given", "sought", "addresses", "errors")})
builtins = sys.modules.get("__builtin__") or sys.modules["builtins"]
real_open, real_stat = builtins.open, os.stat


def note(kind, fact):
    if len(SEEN[kind]) < MOST and fact not in SEEN[kind]:
        SEEN[kind].append(fact)


def inside(path):
    """From the repository's root. None for a path outside it."""
    path = os.path.abspath(path)
    return path[len(WORK) :] if path.startswith(WORK) else None


def frames():
    """The calls under way in the authors' files, the innermost first."""
    frame = sys._getframe(1)
    while frame:
        if frame.f_code.co_filename.endswith(".py") and inside(frame.f_code.co_filename):
            yield frame
        frame = frame.f_back


def place():
    for frame in frames():
        return "%s:%d" % (inside(frame.f_code.co_filename), frame.f_lineno)
    return ""


def plain(value):
    if isinstance(value, (list, tuple)) and all(plain(each) is not None for each in value):
        return json.dumps([plain(each) for each in value])[:200]
    if isinstance(value, (bool, str, type(b"".decode()))):
        return value if isinstance(value, bool) else value[:200]
    if isinstance(value, numbers.Real) and abs(value) < float("inf"):
        return int(value) if isinstance(value, numbers.Integral) else float(value)
    return None


def wrap(owner, name):
    """Replace a function by the decorated one, which gets the original first."""

    def decorator(new):
        old = getattr(owner, name, None)
        if old is not None:
            names = ("__name__", "__qualname__", "__doc__", "__module__")
            known = [each for each in names if hasattr(old, each)]
            replacement = functools.wraps(old, known)(lambda *a, **k: new(old, *a, **k))
            setattr(owner, name, replacement)
        return new

    return decorator


# Acting on a module as soon as it has been imported.
WAITING, BUSY = {}, set()


def after(*names):
    def decorator(action):
        for name in names:
            WAITING.setdefault(name, []).append(action)
            if name in sys.modules:
                imported(name)
        return action

    return decorator


def imported(name):
    for action in WAITING.pop(name, []):
        action(sys.modules[name])


class Watcher(object):
    def find_spec(self, name, path=None, target=None):
        if name not in WAITING:
            return None
        others = (each for each in sys.meta_path if each is not self and hasattr(each, "find_spec"))
        spec = next(filter(None, (each.find_spec(name, path, target) for each in others)), None)
        if spec and hasattr(spec.loader, "exec_module"):
            load = spec.loader.exec_module
            spec.loader.exec_module = lambda module: (load(module), imported(name))
        return spec

    def find_module(self, name, path=None):  # Python 2
        return self if name in WAITING and name not in BUSY else None

    def load_module(self, name):
        BUSY.add(name)
        importlib.import_module(name)
        imported(name)
        return sys.modules[name]


sys.meta_path.insert(0, Watcher())


# Seeds. Ours is added to each of theirs, so that seeds that differed still do. At first that is
# only for global seeds that draw no split. With "all", only a split's own generator is left alone.
def shift(owner, name, position=0, keyword="seed", is_global=True):
    @wrap(owner, name)
    def seeded(original, *arguments, **keywords):
        arguments, given = list(arguments), len(arguments) > position
        value = arguments[position] if given else keywords.get(keyword)
        caller = sys._getframe(2)
        varies = JOB["vary"] == "all" if draws_the_split(caller) == is_global else is_global
        if isinstance(value, numbers.Integral):
            is_theirs = is_global or next(frames(), None) in (caller, caller.f_back)
            if place() and is_theirs and len(SEEN["seeds"]) < 20:
                kind = "global" if is_global else "local"
                note("seeds", {"name": kind, "value": int(value), "at": place()})
            if JOB["seed"] is not None and varies:
                shifted = (int(value) + 100003 * (JOB["seed"] + 1)) % 2**31
                (arguments if given else keywords)[position if given else keyword] = shifted
        return original(*arguments, **keywords)


def draws_the_split(frame):
    names = []
    while frame and len(names) < 4:
        names.append(frame.f_code.co_name)
        frame = frame.f_back
    return bool(re.search("split|fold|indices", " ".join(names).lower()))


shift(random, "seed", keyword="a")
shift(random.Random, "seed", 1, "a", is_global=False)


@after("numpy.random")
def seed_numpy(module):
    shift(module, "seed")
    shift(module, "default_rng", is_global=False)
    shift_class(module, "RandomState", "__init__")


def shift_class(module, name, method):
    """A class that is written in C can only be replaced."""
    original = getattr(module, name)

    class Either(type(original)):
        def __instancecheck__(cls, instance):
            return isinstance(instance, original)

    if JOB["vary"] == "all":
        setattr(module, name, Either(name, (original,), {}))
        shift(getattr(module, name), method, 1, is_global=False)


@after("tensorflow")
def seed_tensorflow(tf):
    old = getattr(getattr(tf, "compat", None), "v1", tf)
    for owner in {id(each): each for each in (tf, old, getattr(tf, "random", tf))}.values():
        shift(owner, "set_random_seed")
        shift(owner, "set_seed")


@after("jax.random")
def seed_jax(module):
    shift(module, "PRNGKey")
    shift(module, "key")


# Options.
PARSED, ARGUMENTS, DECLARED, USES = [], [], {}, {}


class Namespace(argparse.Namespace):
    """It notes where each option is read, since one that nothing reads decides nothing."""

    def __getattribute__(self, name):
        frame = sys._getframe(1)
        USES.setdefault(name, set()).add((frame.f_code.co_filename, frame.f_lineno))
        return object.__getattribute__(self, name)

    def __reduce_ex__(self, protocol):
        return argparse.Namespace, (), object.__getattribute__(self, "__dict__")


def uses_of(name):
    return read_at(name, "__dict__") if name in DECLARED and USES else None


def read_at(*names):
    found = set().union(*(USES.get(each, ()) for each in names))
    paths = ((inside(os.path.join(STARTED_IN, path)), line) for path, line in sorted(found))
    return ["%s:%d" % each for each in paths if each[0] and each[0].endswith(".py")][:20]


@wrap(argparse._ActionsContainer, "add_argument")
def declared(original, *arguments, **keywords):
    action = original(*arguments, **keywords)
    DECLARED[action.dest] = {"default": plain(action.default), "at": place()}
    return action


@wrap(argparse.ArgumentParser, "parse_known_args")
def parsed(original, *arguments, **keywords):
    namespace, rest = original(*arguments, **keywords)
    if place():
        PARSED.append(vars(namespace))
        ARGUMENTS.append(PARSED[-1])
        PARSED[-1].update({n: v for n, v in JOB["options"].items() if n in PARSED[-1]})
        if type(namespace) is argparse.Namespace:
            namespace.__class__ = Namespace
    return namespace, rest


@after("absl.flags")
def flags(module):
    @wrap(module.FlagValues, "__call__")
    def given(original, self, argv, *arguments, **keywords):
        ours = ["--%s=%s" % each for each in JOB["options"].items() if each[0] in self]
        return original(self, list(argv) + ours, *arguments, **keywords)


@after("hydra.core.utils")
def hydra(module):
    @wrap(module, "run_job")
    def job(original, *arguments, **keywords):
        from omegaconf import OmegaConf

        if "config" in keywords:
            tree = OmegaConf.to_container(keywords["config"])
            PARSED.append(dict(leaves({n: v for n, v in tree.items() if n != "hydra"})))
        return original(*arguments, **keywords)


def leaves(tree, above=""):
    for name, value in tree.items():
        name = above + str(name)
        for leaf in leaves(value, name + ".") if isinstance(value, dict) else [(name, value)]:
            yield leaf


def options():
    """From the command line, or else the top of the program, and then its configurations."""
    found, loaded, arguments = {}, [], set().union(*ARGUMENTS)
    for namespace in PARSED:
        found.update(leaves(namespace))
    if "absl.flags" in sys.modules:
        for module, its in sys.modules["absl.flags"].FLAGS.flags_by_module_dict().items():
            path = inside(getattr(sys.modules.get(module), "__file__", None) or module)
            for flag in its if path and path.endswith(".py") else []:
                found[flag.name] = flag.value
                DECLARED[flag.name] = {"default": plain(flag.default), "at": path}
    for name, value in list(vars(sys.modules["__main__"]).items()):
        if re.match("(?i)(config|cfg|(h|hyper_?)?params)$", name) and isinstance(value, dict):
            is_made_of_them = arguments.issubset(value)
            for key, leaf in leaves(value):
                if is_made_of_them and key in arguments and not read_at(key):
                    found[key] = leaf
                else:
                    loaded.append({"name": key, "value": plain(leaf)})
        elif not PARSED and name[0] != "_" and name not in found and plain(value) is not None:
            assigned = r"(?m)^%s\s*=\s*[-\d\"'\[TF]" % re.escape(name)
            text = "".join(linecache.getlines(os.path.join(STARTED_IN, sys.argv[0])))
            places = [text.count("\n", 0, each.start()) + 1 for each in re.finditer(assigned, text)]
            if len(places) == 1:
                found[name] = value
                path = inside(os.path.join(STARTED_IN, sys.argv[0]))
                DECLARED[name] = {"at": "%s:%d" % (path, places[0])}
    listed = [
        dict(
            DECLARED.get(n, {}), name=n, value=plain(v), uses=uses_of(n), is_argument=n in arguments
        )
        for n, v in list(found.items())[:MOST]
    ]
    return listed + loaded * (len(loaded) <= MOST)  # a part may lack the section that was used


# Training.
ROLES = (("validation", r"val|vali|valid|validation|dev"), ("test", "test"), ("train", "train"))
KEPT = ("lr", "weight_decay", "momentum", "betas", "eps", "nesterov")


def role_in(text):
    words = re.findall("[a-z]+", re.sub("(?i)(loader|set|data)", " ", text).lower())
    found = [role for role, names in ROLES if any(re.match("(%s)$" % names, w) for w in words)]
    return found[0] if len(found) == 1 else ""


def loader_role():
    """By the variable that gets the loader, or by an argument of the function that makes it."""
    for frame in frames():
        code = frame.f_code
        role = role_in(linecache.getline(code.co_filename, frame.f_lineno).partition("=")[0])
        given = (frame.f_locals.get(name) for name in code.co_varnames[: code.co_argcount])
        role = role or role_in(" ".join(x for x in given if isinstance(x, str) and len(x) < 12))
        if role or code.co_name.endswith("_dataloader"):
            return role or role_in(code.co_name)
    return ""


@after("torch")
def watch_torch(torch):
    shift(torch, "manual_seed")
    shift(torch.cuda, "manual_seed")
    shift(torch.cuda, "manual_seed_all")
    shift_class(torch, "Generator", "manual_seed")
    counted = set()

    def stepped(original, self, *arguments, **keywords):
        facts = vars(self).get("_facts")
        watching(OVERLAP.stepped)
        if facts:
            facts["steps"] += 1
            facts["last_rate"] = plain(self.param_groups[0].get("lr"))
        return original(self, *arguments, **keywords)

    @wrap(torch.optim.Optimizer, "__init__")
    def optimizer(original, self, *arguments, **keywords):
        original(self, *arguments, **keywords)
        OVERLAP.new_round()
        settings = {name: plain(self.param_groups[0].get(name)) for name in KEPT}
        settings = {name: value for name, value in settings.items() if value is not None}
        self._facts = {"name": type(self).__name__, "settings": settings, "steps": 0, "at": place()}
        SEEN["optimizers"].extend([self._facts][: MOST - len(SEEN["optimizers"])])
        if type(self) not in counted:
            counted.add(type(self))
            wrap(type(self), "step")(stepped)

    @wrap(torch.utils.data.DataLoader, "__init__")
    def loader(original, self, *arguments, **keywords):
        original(self, *arguments, **keywords)
        try:
            examples = len(self.sampler)
        except (TypeError, NotImplementedError):  # a stream
            return
        role, OVERLAP.has_new_loader = loader_role(), True
        vars(self)["_role"] = role != "train" and (role, id(self), place())
        if role == "test" and self.drop_last and JOB["options"].get("drop_last_batch") is False:
            vars(self)["drop_last"] = self.batch_sampler.drop_last = False
        facts = {"role": role, "examples": examples, "batch_size": self.batch_size or 1}
        note("loaders", dict(facts, drop_last=bool(self.drop_last), at=place()))

    schedules = torch.optim.lr_scheduler

    @wrap(getattr(schedules, "LRScheduler", schedules._LRScheduler), "__init__")
    def schedule(original, self, *arguments, **keywords):
        note("calls", {"name": "schedule", "value": type(self).__name__, "at": place()})
        return original(self, *arguments, **keywords)

    @wrap(torch.nn.utils, "clip_grad_norm_")
    def clipped(original, parameters, max_norm, *arguments, **keywords):
        if not any(each["name"] == "gradient_clipping" for each in SEEN["calls"]):
            note("calls", {"name": "gradient_clipping", "value": plain(max_norm), "at": place()})
        return original(parameters, max_norm, *arguments, **keywords)


@after("tensorflow")
def watch_tensorflow(tf):
    """In a graph, `apply_gradients` only builds a step. It is taken when a session runs it."""
    old = getattr(getattr(tf, "compat", None), "v1", tf)

    @wrap(old.train.Optimizer, "apply_gradients")
    def applied(original, self, *arguments, **keywords):
        step = original(self, *arguments, **keywords)
        if "_facts" not in vars(self):
            rate = plain(getattr(self, "_lr", getattr(self, "_learning_rate", None)))
            facts = {"name": type(self).__name__, "settings": {"lr": rate} if rate else {}}
            self._facts = dict(facts, steps=0, at=place())
            SEEN["optimizers"].extend([self._facts][: MOST - len(SEEN["optimizers"])])
        if runs_at_once(old):
            self._facts["steps"] += 1
        elif step is not None:
            getattr(step, "op", step)._step_of = self._facts
        return step

    def run(original, self, fetches, *arguments, **keywords):
        result = original(self, fetches, *arguments, **keywords)
        for operation in operations(fetches, self.graph):
            if not hasattr(operation, "_steps"):
                operation._steps = steps_behind(operation)
            for facts in operation._steps:
                facts["steps"] += 1
        return result

    for name in ("run", "make_callable"):
        wrap(old.Session.__bases__[0], name)(run)


def runs_at_once(tf):
    """A `tf.function` is traced because it has been called."""
    is_eager = getattr(tf, "executing_eagerly", bool)()
    return is_eager or getattr(tf.get_default_graph(), "building_function", False)


def operations(fetches, graph):
    if isinstance(fetches, (list, tuple)) or hasattr(fetches, "keys"):
        inner = fetches.values() if hasattr(fetches, "keys") else fetches
        return [operation for each in inner for operation in operations(each, graph)]
    found = graph.as_graph_element(fetches) if as_text(fetches) else fetches
    found = getattr(found, "op", found)
    return [found] if hasattr(found, "control_inputs") else []


def steps_behind(operation):
    """The optimizers that it steps. An update by hand takes gradients and changes a variable."""
    seen, waiting = {operation}, [operation]
    for each in waiting:
        new = {tensor.op for tensor in each.inputs}.union(each.control_inputs) - seen
        seen.update(new)
        waiting.extend(new)
    if any(re.search(r"(^|/)gradients(_\d+)?/", each.name) for each in seen):
        if any(re.search("Assign|Apply|Scatter(Add|Sub|Update)", each.type) for each in seen):
            note("fitted", "tensorflow")
    return [each._step_of for each in seen if hasattr(each, "_step_of")]


def watch_fitting(library, modules, owner, method):
    """Not `fit` itself, whose signature other libraries read."""

    @after(*modules)
    def watch(module):
        @wrap(getattr(module, owner, None), method)
        def fitted(original, *arguments, **keywords):
            note("fitted", library)
            return original(*arguments, **keywords)


def in_keras(*modules):
    roots = ("keras", "keras.src", "tf_keras.src", "tensorflow.python.keras")
    return [root + "." + each for root in roots for each in modules]


watch_fitting("keras", in_keras("callbacks"), "History", "on_epoch_end")
watch_fitting("keras", in_keras("engine.training", "models.model"), "Model", "train_on_batch")
watch_fitting("keras", in_keras("optimizers.base_optimizer"), "BaseOptimizer", "apply")
watch_fitting("keras", in_keras("optimizers.optimizer"), "_BaseOptimizer", "apply_gradients")
OF_KERAS_2 = in_keras(
    "optimizer_v2.optimizer_v2",
    "optimizers.optimizer_v2.optimizer_v2",
    "optimizers.legacy.optimizer_v2",
)
watch_fitting("keras", OF_KERAS_2, "OptimizerV2", "apply_gradients")
watch_fitting("xgboost", ["xgboost.core"], "Booster", "update")
watch_fitting("lightgbm", ["lightgbm.basic"], "Booster", "update")
watch_fitting("catboost", ["catboost.core"], "_CatBoostBase", "_train")


@after("sklearn.utils.validation")
def watch_estimators(module):
    @wrap(module, "check_array")
    def checked(original, *arguments, **keywords):
        frame = sys._getframe(1)
        while frame and "sklearn" not in SEEN["fitted"]:
            if frame.f_code.co_name in ("fit", "partial_fit"):
                if hasattr(type(frame.f_locals.get("self")), "predict"):
                    note("fitted", "sklearn")
            frame = frame.f_back
        return original(*arguments, **keywords)


class Overlap(object):
    """Test examples that were trained on, with their targets, before they were tested.

    An example is the bytes of its input and its target, as a DataLoader gives them. A new
    optimizer or loader may be another fold's, so it starts a round, and every round must agree.
    """

    MOST_EXAMPLES, FEWEST_EXAMPLES, SHARE = 200000, 20, 0.9

    def __init__(self):
        self.batch, self.learnt, self.at = None, False, ""
        self.trained, self.always, self.count = set(), None, 0
        self.passes, self.has_new_loader, self.in_doubt = {}, False, False

    def new_round(self):
        if self.count:
            self.always, self.trained, self.count = self.in_every_round(), set(), 0

    def in_every_round(self):
        if not self.count:
            return self.always or set()
        return self.trained if self.always is None else self.trained & self.always

    def examples(self):
        rows = (each.detach().cpu().reshape(len(each), -1).numpy() for each in self.batch)
        return [(hash(x.tobytes()), hash(y.tobytes())) for x, y in zip(*rows)]

    def drawn(self, batch, its_pass, torch):
        tested, most = its_pass
        pair = batch[:2] if isinstance(batch, (list, tuple)) else ()
        pair = [each for each in pair if torch.is_tensor(each) and each.dim()]
        self.batch = pair if len(pair) == 2 and len(pair[0]) == len(pair[1]) else None
        self.learnt = False
        if self.batch and len(tested) < most:
            is_label = not pair[1].is_floating_point() and pair[1][0].numel() == 1
            tested.extend((each, each in self.trained, is_label) for each in self.examples())

    def backward(self, loss):
        """The graph knows the targets of torch's own losses, and whether they have any weight."""
        nodes = [loss.grad_fn] * bool(self.batch and self.count < self.MOST_EXAMPLES)
        for _ in range(6):
            for node in nodes:
                if getattr(node, "_saved_reduction", 0) and hasattr(node, "_saved_target"):
                    if self.is_target(node._saved_target):
                        node.register_hook(self.weighed)
                    else:  # such as pseudo-labels, which may be right in some batches
                        self.in_doubt = True
            nodes = [each for node in nodes if node for each, _ in node.next_functions if each][:20]

    def is_target(self, used):
        inputs, given = self.batch
        if given.dim() == used.dim() > 1:  # a forecast is scored on the end of its window
            given = given[(slice(None),) + tuple(slice(-n, None) for n in used.shape[1:])]
        used = used.detach().flatten()
        return given.flatten().to(used).equal(used) and not inputs.flatten().to(used).equal(used)

    def weighed(self, _, gradients):
        self.learnt = self.learnt or bool(gradients[0] is not None and gradients[0].ne(0).any())

    def stepped(self):
        if self.learnt:
            if self.has_new_loader:
                self.new_round()
            self.trained.update(self.examples())
            self.count += len(self.batch[0])
            self.learnt, self.has_new_loader, self.at = False, False, self.at or place()

    def found(self):
        always, facts = self.in_every_round(), []
        for (role, _, at), tested in self.passes.items():
            distinct = {example for example, _, _ in tested}
            if role != "test":  # its first batch shows whether it may be the real test set
                if not (distinct & always):
                    return []
                continue
            shared = {example for example, seen, _ in tested if seen and example in always}
            targets = {target for _, target in distinct}
            if (
                self.in_doubt
                or len(shared) < max(self.FEWEST_EXAMPLES, self.SHARE * len(tested))
                or (tested[0][2] and len(targets) > len(distinct) / 2)  # row numbers, not labels
            ):
                return []
            facts = [
                {"shared": len(shared), "examples": len(tested), "at": at, "trained_at": self.at}
            ]
        return facts


OVERLAP = Overlap()


def watching(action, *arguments):
    """A tensor of a kind that cannot be compared ends the comparison, and not their program."""
    if not OVERLAP.in_doubt:
        try:
            action(*arguments)
        except Exception:
            OVERLAP.in_doubt = True


@after("torch")
def watch_examples(torch):
    @wrap(torch.utils.data.DataLoader, "__iter__")
    def started(original, self):
        batches, role = original(self), vars(self).get("_role")
        if role and hasattr(batches, "__dict__"):
            OVERLAP.passes[role] = []
            batches._pass = OVERLAP.passes[role], OVERLAP.MOST_EXAMPLES if role[0] == "test" else 1
        return batches

    @wrap(getattr(torch.utils.data.dataloader, "_BaseDataLoaderIter", None), "__next__")
    def drawn(original, self):
        OVERLAP.batch, OVERLAP.learnt = None, False
        batch = original(self)
        watching(OVERLAP.drawn, batch, vars(self).get("_pass", ([], 0)), torch)
        return batch

    @wrap(torch.autograd, "backward")
    def backward(original, *arguments, **keywords):
        if arguments and torch.is_tensor(arguments[0]):
            watching(OVERLAP.backward, arguments[0])
        return original(*arguments, **keywords)


def log_scalars(values, step=None):
    """What goes to TensorBoard or wandb also goes to a file, from which it can be read."""
    found = [] if step is None else ["step %s" % step]
    for name, value in leaves(values):
        try:
            found.append("%s: %r" % (name, float(value)))
        except (TypeError, ValueError, RuntimeError):
            continue
    with real_open(WORK + "scalars.log", "a") as log:
        log.write(", ".join(found) + "\n")


@after("tensorboardX", "torch.utils.tensorboard")
def watch_tensorboard(module):
    def scalars(original, self, *arguments, **keywords):
        given = list(arguments) + [None] * 3
        tag = given[0] or keywords.get("tag") or keywords.get("main_tag")
        value = keywords.get("scalar_value", keywords.get("tag_scalar_dict", given[1]))
        log_scalars({tag: value}, keywords.get("global_step", given[2]))
        return original(self, *arguments, **keywords)

    wrap(module.SummaryWriter, "add_scalar")(scalars)
    wrap(module.SummaryWriter, "add_scalars")(scalars)


@after("tensorflow")
def watch_summaries(tf):
    @wrap(tf.summary, "scalar")
    def scalar(original, name, *arguments, **keywords):
        log_scalars({name: keywords.get("data", (list(arguments) + [None])[0])})
        return original(name, *arguments, **keywords)


# Files. A file of the dataset is there wherever the program looks for its name.
WRITTEN, STARTED_IN = set(), os.getcwd()


def as_text(path):
    path = path.__fspath__() if hasattr(path, "__fspath__") else path
    return path if isinstance(path, (str, type(b"".decode()))) else None


def supplied(path):
    source = JOB["files"].get(os.path.basename(path).lower())
    if source is None or inside(path) in WRITTEN:
        return path
    if os.access(path, os.F_OK):  # the user's own files go before the repository's
        if not (JOB["overrule"] and inside(path)) or os.path.islink(path):
            return path
        os.unlink(path)
    note("given", inside(path) or path)
    if not inside(path):
        return source
    make_room(path)
    os.symlink(source, path)
    return path


def make_room(path):
    """A script would have made the folder. A link to the dataset becomes a copy, to be changed."""
    folder = os.path.dirname(os.path.abspath(path))
    if inside(path) and not os.access(folder, os.F_OK):
        os.makedirs(folder)
    if inside(path) and os.path.islink(path) and not inside(os.path.realpath(path)):
        with real_open(path, "rb") as source, real_open(path + ".copy", "wb") as copy:
            copy.write(source.read())
        os.rename(path + ".copy", path)


class Opening(object):
    """An object, since a function would become a method of any class that keeps it."""

    def __init__(self, original):
        self.original = original

    def __call__(self, file, mode="r", *arguments, **keywords):
        path = as_text(file)
        if path and re.search("[wax+]", mode):
            WRITTEN.add(inside(path))
            make_room(path)
        elif path:
            found = supplied(path)
            file = file if found is path else found
            if inside(path) and inside(path) not in WRITTEN and not path.endswith((".py", ".pyc")):
                if os.access(path, os.F_OK):
                    note("read", inside(path))
        return self.original(file, mode, *arguments, **keywords)


class Looking(object):
    def __call__(self, path, *arguments, **keywords):
        text = as_text(path) if keywords.get("dir_fd") is None else None
        if text and os.path.basename(text).lower() in JOB["files"] and not os.access(text, os.F_OK):
            # It may be the name of a file that the program makes from the dataset.
            if JOB["anywhere"]:
                path = supplied(text)
            else:
                note("sought", inside(text) or text)
        return real_stat(path, *arguments, **keywords)


builtins.open, io.open = Opening(builtins.open), Opening(io.open)
if JOB["files"]:
    os.stat = Looking()
    for ability in ("supports_fd", "supports_dir_fd", "supports_follow_symlinks"):
        getattr(os, ability, set()).add(os.stat)


# The network.
PACKED = {}


def packed(name):
    """A zip of the dataset's files that bear its name, as `ind.heath.x` does for `heath.zip`."""
    import tempfile
    import zipfile

    named = r"(^|[._-])%s([._-]|$)" % re.escape(name[: -len(".zip")])
    sources = [each for each in sorted(JOB["files"].items()) if re.search(named, each[0])]
    if not (name.endswith(".zip") and sources):
        return None
    path = os.path.join(tempfile.mkdtemp(), "packed")
    with zipfile.ZipFile(path, "w", allowZip64=True) as archive:
        for lower, source in sources:
            spelt = os.path.basename(source)
            archive.write(source, spelt if spelt.lower() == lower else lower)
    return path


def downloaded(address):
    if address in JOB["downloads"]:
        return JOB["downloads"][address]
    name = address.partition("?")[0].rpartition("/")[2].lower()
    if name in JOB["files"]:
        note("given", address)
        return JOB["files"][name]
    PACKED[address] = PACKED.get(address) or packed(name)
    if PACKED[address]:
        note("given", address)
        return PACKED[address]
    if not re.match(r"https://pypi\.(python\.)?org/", address):  # a library's look for an update
        note("addresses", address)
    raise IOError("The run has no network, and cannot download " + address)


@after("torch_geometric.io.fs")
def watch_geometric(fs):
    @wrap(fs, "cp")
    def copied(original, source, *arguments, **keywords):
        if re.match("https?://", source):
            import tempfile

            link = os.path.join(tempfile.mkdtemp(), source.partition("?")[0].rpartition("/")[2])
            os.symlink(downloaded(source), link)
            source = link
        return original(source, *arguments, **keywords)


@after("urllib.request", "urllib2")
def watch_urllib(module):
    @wrap(module.OpenerDirector, "open")
    def opened(original, self, request, *arguments, **keywords):
        address = request.get_full_url() if hasattr(request, "get_full_url") else request
        if not re.match("(https?|ftp)://", address):
            return original(self, request, *arguments, **keywords)
        return original(self, "file://" + downloaded(address))


@after("huggingface_hub.file_download")
def watch_hub(module):
    @wrap(module, "repo_folder_name")
    def named(original, **keywords):
        folder = original(**keywords)
        offered = os.path.join(os.environ.get("HF_HUB_CACHE", ""), folder, "refs", "main")
        if folder.startswith("models--") and not os.path.exists(offered):
            note("addresses", "https://huggingface.co/" + keywords["repo_id"])
        return folder


@after("requests")
def watch_requests(requests):
    @wrap(requests.Session, "send")
    def sent(original, self, request, **keywords):
        path, response = downloaded(request.url), requests.Response()
        response.status_code, response.url, response.raw = 200, request.url, real_open(path, "rb")
        response.headers["Content-Length"] = str(os.path.getsize(path))
        return response


@wrap(socket, "getaddrinfo")
def resolved(original, host, *arguments, **keywords):
    name = host.decode() if isinstance(host, bytes) else host
    if name not in (None, "", "localhost", "127.0.0.1", "::1", "0.0.0.0", socket.gethostname()):
        note("addresses", name)
        raise socket.gaierror(-2, "The run has no network, and cannot reach " + name)
    return original(host, *arguments, **keywords)


@wrap(sys, "excepthook")
def failed(original, *arguments):
    """A shell script around the program may hide its exit status."""
    note("errors", arguments[0].__name__)
    lacks = "(?i)no such file|not found|not exist|no item named|corrupt|checksum|md5|sha(1|256)"
    if re.search(lacks, repr(arguments[1])):  # the real archive may hold more than ours
        for address in filter(PACKED.get, PACKED):
            note("addresses", address)
    return original(*arguments)


@atexit.register
def write_down():
    paths = (vars(each).get("__file__") for each in list(sys.modules.values()) if each)
    paths = [inside(os.path.join(STARTED_IN, each)) for each in paths if isinstance(each, str)]
    paths.append(inside(os.path.join(STARTED_IN, getattr(sys, "argv", [""])[0])))
    own = {each.rstrip("c") for each in paths if each and each.endswith((".py", ".pyc"))}
    SEEN.update(modules=sorted(own), options=options(), overlaps=OVERLAP.found())
    with real_open(os.path.join(JOB["notes"], "%d.json" % os.getpid()), "w") as notes:
        json.dump(SEEN, notes)


# The shims that the parameters cell names.
SHIMS = dict(globals())
with real_open(os.path.join(os.path.dirname(__file__), "shims.py")) as file:
    exec(compile(file.read(), file.name, "exec"), SHIMS)
for shim in JOB["shims"]:
    SHIMS[shim]()
