"""Where the command is, and how a folder of CSV files becomes its arguments."""

from pathlib import Path

COMMAND = Path(__file__).resolve().parent.parent / "build" / "graphkeel"


def input_flags(folder: Path, split: bool = True) -> list[str]:
    flags = [str(next(folder.glob("edges.csv*"))), "--drop-negative"]
    for flag, stem in (("--attributes", "features"), ("--labels", "labels"), ("--split", "split")):
        for path in sorted(folder.glob(f"{stem}.csv*"))[: int(split or stem != "split")]:
            flags += [flag, str(path)]
    return flags
