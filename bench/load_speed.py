"""Times the loading of a large list of links from CSV and from Parquet, beside pandas.

    python bench/load_speed.py [--links N] [--nodes N] [--ids numbers|text] [--repeats N]
                               [--against OTHER_GRAPHKEEL]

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


def nodes_by_graphkeel(path: Path, command: Path = COMMAND) -> int:
    done = subprocess.run([command, "inspect", path, "--json"], capture_output=True, check=True)
    return int(json.loads(done.stdout)["nodes"])


def nodes_by_pandas(path: Path) -> int:
    frame = pd.read_csv(path)
    _, ids = pd.factorize(pd.concat([frame["source"], frame["target"]], ignore_index=True))
    return len(ids)


def timed(load: Callable[[], int]) -> tuple[float, int]:
    start = time.perf_counter()
    nodes = load()
    return time.perf_counter() - start, nodes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--links", type=int, default=10_000_000)
    parser.add_argument("--nodes", type=int, default=1_000_000)
    parser.add_argument("--ids", choices=["numbers", "text"], default="numbers")
    parser.add_argument("--repeats", type=int, default=3, help="the best run of each counts")
    parser.add_argument("--against", type=Path, help="another build, to read the CSV file too")
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        csv, parquet = Path(folder, "links.csv"), Path(folder, "links.parquet")
        write_links(csv, args.links, args.nodes, "user_" if args.ids == "text" else "")
        pd.read_csv(csv).to_parquet(parquet)
        loads: dict[str, Callable[[], int]] = {
            "graphkeel, CSV": lambda: nodes_by_graphkeel(csv),
            "graphkeel, Parquet": lambda: nodes_by_graphkeel(parquet),
            f"pandas {pd.__version__}, CSV": lambda: nodes_by_pandas(csv),
        }
        if args.against:
            loads[f"{args.against}, CSV"] = lambda: nodes_by_graphkeel(csv, args.against)
        rounds = [[timed(load) for load in loads.values()] for _ in range(args.repeats)]
    best = [min(runs) for runs in zip(*rounds, strict=True)]
    if len({nodes for _, nodes in best}) > 1:
        raise SystemExit(f"The numbers of nodes differ: {dict(zip(loads, best, strict=True))}")
    print(f"{args.links:,} links among {best[0][1]:,} nodes, with {args.ids} as ids")
    for name, (seconds, _) in zip(loads, best, strict=True):
        print(f"{name}: {seconds:.2f} s, {best[0][0] / seconds:.2f}x the speed of the first")


if __name__ == "__main__":
    main()
