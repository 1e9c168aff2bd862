# %% [markdown] name="about-data" text="data"

# %% name="dataset" tags=["locked", "data"] generate="dataset"

# %% name="files" tags=["locked", "data"] needs="files"
import hashlib
import http.client
import re
import shutil
import tarfile
import urllib.request
import zipfile
from pathlib import Path


def located(name):
    """The path of one of the dataset's files. Nothing is parsed before its checksum matches."""
    url, sha256 = DATASET["files"][name]
    relative = Path(DATASET["folder"], name)
    folders = [os.environ.get("REPRO_NB_DATA", "data"), "data"]
    if "REPRO_NB_MIRROR" in os.environ:
        folders.append(Path(os.environ["REPRO_NB_MIRROR"], "data"))
    path = next((p for folder in folders if (p := Path(folder, relative)).is_file()), None)
    if not path:
        return _downloaded(
            [url, *DATASET.get("also", {}).get(name, [])], Path("data", relative), sha256
        )
    stamp, facts = Path(folders[0], ".checked", relative), path.stat()
    if stamp.is_file() and stamp.read_text() == f"{sha256} {facts.st_size} {facts.st_mtime_ns}":
        return path  # it was checked as it entered the cache, and has not changed since
    return _checked(path, sha256, path)


def verified(name):
    return located(name).read_bytes()


def data_paths():
    """The path of each file by its name. An archive stands for the files that it holds."""
    found = {}
    for name, (_, sha256) in DATASET["files"].items():
        path, stem = located(name), re.sub(r"(?i)\.(zip|tgz|tar(\.(gz|bz2|xz))?)$", "", name)
        if stem == name:
            found[name] = path
            continue
        folder, prefix = _unpacked(path, sha256), f"{stem}/" * (len(DATASET["files"]) > 1)
        inside = {p.relative_to(folder).as_posix(): p for p in folder.rglob("*") if p.is_file()}
        clutter = re.compile(r"(^|/)(\.|~\$|(__MACOSX|Thumbs\.db|desktop\.ini)(/|$))")
        found |= {prefix + n: inside[n] for n in sorted(inside) if not clutter.search(n)}
    return found


def _checked(path, sha256, origin):
    with path.open("rb") as content:
        if hashlib.file_digest(content, "sha256").hexdigest() != sha256:
            raise ValueError(f"{origin} does not have the declared checksum")
    return path


def _downloaded(urls, path, sha256):
    if not urls[0]:
        raise FileNotFoundError(f"{path} is missing, and it has no address. Copy it there.")
    if os.environ.get("REPRO_NB_OFFLINE") == "1":
        raise FileNotFoundError(f"{path} is missing, and the network is off. It is at {urls[0]}")
    if (link := Path("data", DATASET["folder"])).is_symlink() and not link.exists():
        link.unlink()
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}")
    for url in urls:
        try:
            with urllib.request.urlopen(url, timeout=60) as response, partial.open("wb") as content:
                shutil.copyfileobj(response, content)
            return _checked(partial, sha256, url).replace(path)
        except (OSError, ValueError, http.client.HTTPException) as error:
            partial.unlink(missing_ok=True)
            failure = error
    raise failure


def _unpacked(archive, sha256):
    folders = [os.environ.get("REPRO_NB_DATA", "data"), archive.resolve().parents[1], "data"]
    for folder in (Path(each, ".unpacked", sha256) for each in folders):
        if folder.is_dir():
            return folder
    partial = folder.with_suffix(f".{os.getpid()}")
    if archive.suffix.lower() == ".zip":
        zipfile.ZipFile(archive).extractall(partial)
    else:
        with tarfile.open(archive) as packed:
            packed.extractall(partial, filter="data")
    return partial.rename(folder)
