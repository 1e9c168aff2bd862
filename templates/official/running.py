# %% [markdown] name="about-model"
# ## Running the command
#
# A run leaves its whole output in `official/`. Only what it wrote itself is read.

# %% name="preparing" tags=["locked"]
import shlex
import threading
from collections import Counter

STARTING = threading.Lock()  # a script cannot run while another run's child holds it open

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
CORES = int(os.environ.get("OMP_NUM_THREADS", CORES))  # a container may have fewer than it sees


def interpreter(decisions):
    python, conda_packages, lock = (decisions[n] for n in ("python", "conda_packages", "lock"))
    name = environment_name(python, conda_packages, lock)
    pointer = CACHE / "environments" / f"{name}.txt"
    folder = pointer.with_name(pointer.read_text() if pointer.is_file() else name)
    if (
        not (folder / "built.json").exists()
        and not ((folder := HERE / name) / "built.json").exists()
    ):
        shutil.rmtree(folder, ignore_errors=True)
        wanted, before = lock or decisions["packages"], "" if lock else decisions["packages_before"]
        lock = build_environment(folder, python, conda_packages, wanted.split(), before)
        (folder / "built.json").write_text(json.dumps({"lock": lock}))
    return folder.resolve() / "python" / "bin" / "python"


def dataset_files():
    """An archive is there itself, and so are the files in it."""
    found = {name: located(name) for name in DATASET.get("files", {})}
    return {name: path.resolve() for name, path in (found and found | data_paths()).items()}


def model_at(address):
    """The pretrained model whose page on the hub this is, if it is one."""
    found = re.fullmatch(r"https://huggingface\.co/([\w.-]+(/[\w.-]+)?)", address)
    return found and found[1]


def offer_models(hub, decisions):
    """A cache of the hub that has only the pinned models. In it, `main` is the pinned commit."""
    for address, _, commit in (each.rpartition("#") for each in decisions["downloads"].split()):
        if not (model := model_at(address)):
            continue
        folder, cache = f"models--{model.replace('/', '--')}", os.environ.get("REPRO_NB_WEIGHTS")
        if not (cache and (files := Path(cache, folder, "snapshots", commit)).is_dir()):
            from huggingface_hub import snapshot_download

            wanted = ["*.json", "*.txt", "*.model", "*.spm", "*.jinja", "*model*.safetensors"]
            files = snapshot_download(model, revision=commit, allow_patterns=wanted)
        for inner in ("refs", "snapshots"):
            (hub / folder / inner).mkdir(parents=True, exist_ok=True)
        (hub / folder / "refs" / "main").write_text(commit)
        (hub / folder / "snapshots" / commit).symlink_to(files)
    return {"HF_HUB_CACHE": str(hub), "HUGGINGFACE_HUB_CACHE": str(hub), "HF_HUB_OFFLINE": "1"}


def download_files(decisions):
    found = {}
    for address, _, sha256 in (each.rpartition("#") for each in decisions["downloads"].split()):
        if model_at(address):
            continue
        if not (path := CACHE / "downloads" / sha256).is_file():
            import urllib.request

            urllib.request.urlretrieve(address, path := HERE / sha256)
            assert hashlib.sha256(path.read_bytes()).hexdigest() == sha256, (
                f"{address} has changed."
            )
        found[address] = str(path)
    return found


def prepare(place, decisions, seed, options, threads):
    """A fresh copy of the repository, and the variables that the command gets."""
    work, program, data = place / "work", interpreter(decisions), dataset_files()
    patched_copy(work)
    anywhere = decisions["data_at"] == "anywhere"
    for name, path in data.items() if decisions["data_at"] and not anywhere else ():
        (link := work / decisions["data_at"] / name).unlink(missing_ok=True)
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(path)
    downloads = download_files(decisions)
    named = [*data.items(), *downloads.items()]
    names = [name.partition("?")[0].rpartition("/")[2].lower() for name, _ in named]
    counts = Counter(names)
    files = {n: str(path) for n, (_, path) in zip(names, named, strict=True) if counts[n] == 1}
    job = {"work": str(work), "notes": str(place / "notes"), "files": files, "downloads": downloads}
    job |= {"seed": seed, "vary": decisions["vary_seeds"], "options": options, "cores": threads}
    overrule = not any(address for address, _ in DATASET.get("files", {}).values())
    overrule |= DATASET.get("folder", "").startswith("files-")
    job |= {"anywhere": anywhere or bool(downloads), "overrule": overrule and bool(data)}
    (place / "job.json").write_text(json.dumps(job | {"shims": decisions["shims"].split()}))
    paths = os.pathsep.join(map(str, [HERE / "startup", work, work / "src"]))
    for folder in ("notes", "bin", "home"):
        (place / folder).mkdir()
    for name in ("python", "python2", "python3"):  # also where a script sets PYTHONPATH itself
        start = f'PYTHONPATH={shlex.quote(paths)}:"$PYTHONPATH" exec {shlex.quote(str(program))}'
        with STARTING:
            (place / "bin" / name).write_text(f'#!/bin/sh\n{start} "$@"\n')
        (place / "bin" / name).chmod(0o755)
    kept = {n: v for n, v in os.environ.items() if re.match("CUDA|NVIDIA|LD_|LANG|TZ|TMP|USER", n)}
    limits = ["OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"]
    return {
        **kept,
        **offer_models(place / "hub", decisions),
        **dict.fromkeys(limits, str(threads)),
        "PYTHONUNBUFFERED": "1",
        "PYTHONIOENCODING": "utf-8",
        "PYTHONPATH": paths,
        "MPLBACKEND": "Agg",
        "REPRO_NB_JOB": str(place / "job.json"),
        "HOME": str(place / "home"),
        "PATH": os.pathsep.join([str(place / "bin"), str(program.parent), os.environ["PATH"]]),
    }


# %% name="command" tags=["locked"]
import contextlib
import signal
import time
from concurrent.futures import ThreadPoolExecutor, wait

MOST_OUTPUT = 200_000_000
RUNNING, threads = {}, CORES


def unread(work):
    """Each file's time of change. Its time of access is put back, so that any reader shows."""
    files = (each for each in work.rglob("*") if each.is_file() and not each.is_symlink())
    changed = {each: each.stat().st_mtime_ns for each in files if each.suffix != ".py"}
    for path, when in changed.items():
        os.utime(path, ns=(0, when))
    return changed


def accessed(work, changed):
    """Those that were read and left as they were. Of very many, the rarer kinds."""
    found = []
    for path, when in changed.items():
        with contextlib.suppress(OSError):
            found += [path] * ((now := path.lstat()).st_atime > 1e6 and now.st_mtime_ns == when)
    kinds = Counter(each.suffix for each in found)
    found.sort(key=lambda each: (kinds[each.suffix], each))
    return [each.relative_to(work).as_posix() for each in found[:500]]


def run_command(decisions, seed, options):
    """`seed` is None for the authors' own. `options` replace the program's, for an ablation."""
    name = "-".join(["own-seed" if seed is None else f"seed-{seed}", *options])
    place, started = HERE / re.sub(r"[^\w-]", "_", name), time.monotonic()
    shutil.rmtree(place, ignore_errors=True)
    place.mkdir()
    variables = prepare(place, decisions, seed, options, threads)
    changed = unread(place / "work")
    with (place / "output.txt").open("wb") as output:
        streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
        shell = ["bash", "-o", "pipefail", "-c", decisions["command"]]
        with STARTING:
            RUNNING[place] = process = subprocess.Popen(
                shell, cwd=place / "work", env=variables, start_new_session=True, **streams
            )
        process.wait()
        end(RUNNING.pop(place))
    probe = {"accessed": accessed(place / "work", changed)}
    for notes in sorted(place.glob("notes/*.json")):
        with contextlib.suppress(ValueError):
            for kind, facts in json.loads(notes.read_bytes()).items():
                probe.setdefault(kind, []).extend(facts)
    lines = transcript(place / "output.txt", place / "work", checkout())
    for line in lines:
        line["text"] = line["text"].replace(f"{place / 'work'}/", "")
    for used in ("work", "home", "bin", "notes"):
        shutil.rmtree(place / used, ignore_errors=True)
    exit_code = process.returncode or int(bool(probe.get("errors")))
    facts = {"seed": seed, "exit_code": exit_code, "lines": lines, "probe": probe}
    return facts | {"seconds": time.monotonic() - started}


def end(process):
    with contextlib.suppress(OSError):
        os.killpg(process.pid, signal.SIGKILL)


def record_of(decisions, seed, options=None):
    """repro_nb lends a folder `measurements`, so that no run is made twice."""
    left_out = ("read_", "exit_code", *["vary_seeds"] * (seed is None))
    recipe = {name: value for name, value in decisions.items() if not name.startswith(left_out)}
    key = hashlib.sha256(json.dumps([recipe, seed, options], sort_keys=True).encode()).hexdigest()
    stored = Path("measurements", f"{key[:32]}.json")
    if stored.exists():
        record = json.loads(stored.read_bytes())
    else:
        record = run_command(decisions, seed, options or {})
        if stored.parent.is_dir() and record["exit_code"] in (0, decisions["exit_code"]):
            stored.with_suffix(".part").write_text(json.dumps(record))
            stored.with_suffix(".part").replace(stored)
    if not options:
        (HERE / f"record-{seed}.json").write_text(json.dumps(record))
    return record


# %% name="seeds" tags=["locked"]
CURVE = re.compile(r"(?i)epoch\W*(\d+).*?\bval[a-z]*[ _:]*[a-z]*\W+?(\d*\.\d+)")


def train_and_test(seed, options=None):
    record = record_of(decisions, seed, options)
    ended = record["exit_code"] in (0, decisions["exit_code"])
    found = {
        metric: read(decisions[name], record["lines"]) if ended and decisions[name] else None
        for metric, name in METRICS.items()
    }
    points = filter(None, (CURVE.search(line["text"]) for line in record["lines"]))
    curve = [{"epoch": int(each[1]), "validation": float(each[2])} for each in points]
    return {
        "seed": seed,
        "test": {metric: each and each[0] for metric, each in found.items()},
        "at": found[METRIC][1] if found[METRIC] else None,
        "exit_code": record["exit_code"],
        "seconds": record["seconds"],
        "history": curve[:: len(curve) // 200 + 1],
    }


def show_progress(shown):
    for place, process in list(RUNNING.items()):
        with (place / "output.txt").open("rb") as output:
            size = output.seek(0, os.SEEK_END)
            output.seek(max(0, size - 2000))
            lines = re.split("[\r\n]+", output.read(2000).decode(errors="replace").strip())
        if size > MOST_OUTPUT:
            end(process)
        elif shown.get(place) != size:
            point = next(filter(None, map(CURVE.search, reversed(lines))), None)
            facts = {"epoch": int(point[1]), "validation": float(point[2])} if point else {}
            line = re.sub(r"\x1b\[[\d;]*\w|" + re.escape(f"{place}/"), "", lines[-1])[:150]
            report("progress", line, update=bool(shown), run=place.name, line=line, **facts)
            shown[place] = size


def run_all(function, jobs):
    global threads
    at_once = max(1, min(workers or (1 if HAS_GPU else CORES), len(jobs)))
    threads, shown = max(1, CORES // at_once), {}
    interpreter(decisions)
    with ThreadPoolExecutor(at_once) as pool:
        futures = [pool.submit(function, *job) for job in jobs]
        try:
            while wait(futures, timeout=1).not_done:
                show_progress(shown)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            for process in list(RUNNING.values()):
                end(process)
    return [each.result() for each in futures]
