"""Times the loading of a large list of links, beside pandas reading and factorising the same file.

    python bench/load_speed.py [--links N] [--nodes N] [--ids numbers|text] [--repeats N]

graphkeel's time is the whole process of `graphkeel inspect`, which also sorts the ids, merges
repeats and finds the components. That of pandas is `read_csv` and `factorize`, without its import.
"""

import argparse
import json
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

COMMAND = Path(__file__).resolve().parent.parent / "build" / "graphkeel"


def write_links(path: Path, links: int, nodes: int, prefix: str) -> None:
    """Uniformly random pairs, which is the worst case for caches."""
    random = np.random.default_rng(0)
    with path.open("w") as file:
        file.write("source,target\n")
        for start in range(0, links, 100_000):
            count = min(100_000, links - start)
            ends = random.integers(0, nodes, 2 * count).tolist()
            file.write(f"{prefix}%d,{prefix}%d\n" * count % tuple(ends))


def nodes_by_graphkeel(path: Path) -> int:
    done = subprocess.run([COMMAND, "inspect", path, "--json"], capture_output=True, check=True)
    return int(json.loads(done.stdout)["nodes"])


def nodes_by_pandas(path: Path) -> int:
    frame = pd.read_csv(path)
    _, ids = pd.factorize(pd.concat([frame["source"], frame["target"]], ignore_index=True))
    return len(ids)


def timed(load: Callable[[Path], int], path: Path) -> tuple[float, int]:
    start = time.perf_counter()
    nodes = load(path)
    return time.perf_counter() - start, nodes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--links", type=int, default=10_000_000)
    parser.add_argument("--nodes", type=int, default=1_000_000)
    parser.add_argument("--ids", choices=["numbers", "text"], default="numbers")
    parser.add_argument("--repeats", type=int, default=3, help="the best run of each counts")
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "links.csv"
        write_links(path, args.links, args.nodes, "user_" if args.ids == "text" else "")
        runs = [
            (timed(nodes_by_graphkeel, path), timed(nodes_by_pandas, path))
            for _ in range(args.repeats)
        ]
    ours, nodes = min(run[0] for run in runs)
    theirs, their_nodes = min(run[1] for run in runs)
    if nodes != their_nodes:
        raise SystemExit(f"graphkeel found {nodes} nodes and pandas {their_nodes}.")
    print(f"{args.links:,} links among {nodes:,} nodes, with {args.ids} as ids")
    print(f"graphkeel {ours:.2f} s, pandas {pd.__version__} {theirs:.2f} s: {theirs / ours:.2f}x")


if __name__ == "__main__":
    main()
