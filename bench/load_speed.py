"""Times the loading of a large list of links from CSV and from Parquet, beside Polars.

    python bench/load_speed.py [--links N] [--nodes N] [--ids numbers|text] [--repeats N]
                               [--against OTHER_GRAPHKEEL]

graphkeel's time is the whole process of `graphkeel inspect`, which also sorts the ids, merges
repeats and finds the components. That of Polars is `read_csv` and then each of two ways to
give each end the number of its id, without its import.
"""

import argparse
import json
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl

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


def nodes_by_polars(path: Path, by_join: bool) -> int:
    codes = pl.Categorical(pl.Categories.random())
    as_codes = not by_join and pl.read_csv(path, n_rows=1).dtypes[0] == pl.String
    frame = pl.read_csv(path, schema_overrides=[codes, codes] if as_codes else None)
    ends = pl.concat([frame["source"], frame["target"]]).rename("id")
    if by_join:
        ids = ends.unique().to_frame().with_row_index("number")
        numbers = ends.to_frame().join(ids, on="id", how="left", maintain_order="left")["number"]
    elif as_codes:
        numbers = ends.to_physical()
    else:
        numbers = ends.rank("dense") - 1
    return int(numbers.to_numpy().max()) + 1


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
        pl.read_csv(csv).write_parquet(parquet, compression="snappy")
        loads: dict[str, Callable[[], int]] = {
            "graphkeel, CSV": lambda: nodes_by_graphkeel(csv),
            "graphkeel, Parquet": lambda: nodes_by_graphkeel(parquet),
            f"Polars {pl.__version__}, CSV, by a join": lambda: nodes_by_polars(csv, True),
            f"Polars {pl.__version__}, CSV, by codes": lambda: nodes_by_polars(csv, False),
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
