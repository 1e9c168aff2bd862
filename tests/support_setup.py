"""A tiny paper whose set-up a test writes."""

import repro_nb

PUBLIC = "We classify the nodes of Cora on the public Planetoid split."
UNREAD = "The step size is halved whenever progress stalls."
FLIPPED = "In all experiments, 40% of the training labels are replaced by a wrong class."


def write(path, text=PUBLIC, value="90.0", caption="Test accuracy (%).", after=""):
    path.write_text(
        f"# Quillnet: A Small Study\n\n## Experiments\n\n{text}\n\nTable 1: {caption}\n\n"
        f"| Method | Cora |\n|---|---|\n| SGC | {value} |\n| Quillnet (ours) | 95.5 |\n\n{after}",
        encoding="utf-8",
    )
    return path


def loaded(place, *words, method="SGC", **parts):
    """The report of a new folder, `run`."""
    paper = write(place / "paper.md", *words, **parts)
    return repro_nb.load(paper, method=method, dir=place / "run")
