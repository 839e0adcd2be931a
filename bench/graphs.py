"""Where the command is, and how a folder of CSV files becomes its arguments."""

import tempfile
from pathlib import Path

COMMAND = Path(__file__).resolve().parent.parent / "build" / "graphkeel"
SCRATCH = tempfile.TemporaryDirectory()


def published_split(folder: Path) -> Path:
    """The folder's split, in which labels that it lacks are left out and do not train."""
    rows = (folder / "split.csv").read_text().splitlines()
    placed = {row.partition(",")[0] for row in rows}
    labelled = (row.partition(",")[0] for row in (folder / "labels.csv").read_text().splitlines())
    rows += [f"{node},none" for node in labelled if node not in placed]
    with tempfile.NamedTemporaryFile("w", suffix=".csv", dir=SCRATCH.name, delete=False) as file:
        file.write("\n".join(rows))
    return Path(file.name)


def input_flags(folder: Path, split: bool = True) -> list[str]:
    flags = [str(next(folder.glob("edges.csv*"))), "--drop-negative"]
    for flag, stem in (("--attributes", "features"), ("--labels", "labels")):
        for path in sorted(folder.glob(f"{stem}.csv*"))[:1]:
            flags += [flag, str(path)]
    if split and (folder / "split.csv").exists():
        flags += ["--split", str(published_split(folder))]
    return flags
