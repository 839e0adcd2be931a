"""What each of several ranks takes of one rank's CPU time and memory, from reading to all lists.

    python bench/ranks.py FOLDER [--nodes 200000] [--ranks 4]

The ranks run on this machine, with one thread each, and talk over loopback. Memory is anonymous
memory. Bytes are read off the loopback interface, so nothing else should be using it. The AUC is
on links that no fit sees. FOLDER keeps the inputs and the models. Needs pandas and scikit-learn.
"""

import argparse
import io
import json
import sys
from pathlib import Path
from subprocess import check_call

import numpy as np
import pandas as pd
from graphs import COMMAND
from large_jobs import TESTED, hide_links
from measuring import graphkeel, print_header, print_row
from memory_limits import Usage
from sklearn.metrics import roc_auc_score

MPIRUN = "mpirun --allow-run-as-root --oversubscribe --bind-to none --mca oob_tcp_if_include lo"
MPIRUN += (
    " --mca btl_tcp_if_include lo --mca pml ob1 --mca btl self,tcp --mca mpi_yield_when_idle 1"
)
PARTS = 16


def loopback_bytes() -> int:
    line = next(
        row
        for row in Path("/proc/net/dev").read_text().splitlines()
        if row.strip().startswith("lo:")
    )
    return int(line.partition(":")[2].split()[8])


def busiest(folder: Path, ranks: int, *words: object) -> tuple[float, float]:
    """The most CPU seconds and megabytes that any rank takes."""
    log = folder / "usage.jsonl"
    log.write_text("")
    watch = [sys.executable, Path(__file__).with_name("memory_limits.py"), log]
    line = [*MPIRUN.split(), "-n", ranks, *watch, COMMAND, *words]
    check_call([*map(str, line), "--distributed", "--threads", "1", "--quiet"])
    usages = [Usage(**json.loads(row)) for row in log.read_text().splitlines()]
    return max(each.cpu_seconds for each in usages), max(each.anonymous_mb for each in usages)


def link_auc(folder: Path) -> float:
    asked = graphkeel("predict", "links", folder / "model", "--pairs", folder / "asked.csv")
    scores = pd.read_csv(io.StringIO(asked.output)).score
    return float(roc_auc_score(np.arange(2 * TESTED) < TESTED, scores))


def plant(folder: Path, nodes: int) -> None:
    graphkeel("dataset", "planted", "--nodes", nodes, "-o", folder)
    hide_links(folder, nodes)
    links = pd.read_csv(folder / "train.csv")
    (folder / "links").mkdir()
    for k in range(PARTS):
        links[k::PARTS].to_csv(folder / "links" / f"{k}.csv.gz", index=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--nodes", type=int, default=200_000)
    parser.add_argument("--ranks", type=int, default=4)
    args = parser.parse_args()
    folder = args.folder / f"ranks-{args.nodes}"
    if not (folder / "links").exists():
        plant(folder, args.nodes)
    costs = ["fit, CPU s", "fit, MB", "lists, CPU s", "lists, MB"]
    print_header("graph", "ranks", *costs, "each sends, MB", "link AUC")
    model = folder / "model"
    for kind, flags in (
        ("links alone", ["--nodes", folder / "communities.csv"]),
        ("with attributes", ["--attributes", folder / "features.csv"]),
    ):
        for ranks in (1, args.ranks):
            before = loopback_bytes()
            fit = busiest(folder, ranks, "fit", folder / "links", *flags, "--force", "-o", model)
            sent = (loopback_bytes() - before) / ranks / 1e6
            ask = ["predict", "links", model, "--per-node", 10, "-o", folder / "lists"]
            figures = (f"{figure:.1f}" for figure in (*fit, *busiest(folder, ranks, *ask)))
            print_row(kind, ranks, *figures, f"{sent:.0f}", f"{link_auc(folder):.4f}")


if __name__ == "__main__":
    main()
