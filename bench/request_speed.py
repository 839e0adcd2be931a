"""The time of one request to a loaded model, through Python and C++, on one thread.

    python bench/request_speed.py DATA FOLDER [--before CHECKOUT] [--nodes 70000 1000000]

It asks Gowalla, and planted graphs with attributes and labels. FOLDER keeps their models, and a
model that is there is not fitted again. `--before` also times an earlier checkout on Gowalla. A
checkout must be built with its Python package, as `scripts/test` builds it. Needs pandas, a C++
compiler and, for the peer, implicit.
"""

import argparse
import importlib.util
import os
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd
from large_graph import write_labels
from measuring import graphkeel, print_header, print_row

BENCH = Path(__file__).resolve().parent
TIMERS = BENCH / "request_timers"
KINDS = ("node", "basket", "pair", "label")

Times = dict[str, list[float]]


def write_requests(links: pd.DataFrame, counts: dict[str, int], path: Path) -> Path:
    """A basket is three links of one node. Nodes are drawn evenly, and the kinds are mixed."""
    random = np.random.default_rng(0)
    own = links.groupby("source").size()
    sources = random.choice(own.index[own >= 3], max(counts.values()), replace=False)
    targets = links[links.source.isin(sources)].groupby("source").target.agg(list)
    lines = []
    for k, source in enumerate(sources):
        ids = {"basket": targets[source][:3], "pair": [source, targets[sources[k - 1]][0]]}
        lines += [[kind, *ids.get(kind, [source])] for kind in KINDS if k < counts.get(kind, 0)]
    path.write_text("".join(" ".join(line) + "\n" for line in lines))
    return path


def timed(checkout: Path, door: str, model: Path, requests: Path, repeats: int = 0) -> Times:
    build = checkout / "build"
    command: list[object] = [sys.executable, TIMERS / "timer.py", model, requests, repeats]
    if door == "C++":
        command = [requests.with_suffix(".timer"), model, requests]
        flags = ["-std=c++20", "-O2", f"-I{checkout}/include", f"-L{build}", f"-Wl,-rpath,{build}"]
        source = [TIMERS / "timer.cpp", "-lgraphkeel", "-o", command[0]]
        subprocess.run([os.environ.get("CXX", "c++"), *flags, *map(str, source)], check=True)
    environment = os.environ | {"PYTHONPATH": str(checkout / "python")}
    times: Times = defaultdict(list)
    for line in subprocess.check_output(
        list(map(str, command)), env=environment, text=True
    ).splitlines():
        times[line.split()[0]].append(float(line.split()[1]))
    return times


def print_times(graph: str, build: str, door: str, times: Times) -> None:
    def spread(seconds: list[float]) -> str:
        median, slowest = 1000 * np.quantile(seconds, [0.5, 0.99])
        return f"{median:.2f} ({slowest:.2f})"

    first = ", ".join(f"{1000 * times[kind][0]:.1f}" for kind in KINDS if times[kind])
    cells = [spread(times[kind]) if times[kind] else "" for kind in KINDS]
    loading = [f"{seconds:.2f}" for seconds in times["load"]] or [""]
    threads = f"{np.median(times['threads']):.2f}" if times["threads"] else ""
    growth = [f"{megabytes:.1f}" for megabytes in times["growth"]] or [""]
    print_row(graph, build, door, *cells, *loading, first, threads, *growth)


def als_times(folder: Path, requests: Path) -> Times:
    import scipy.sparse as sp
    from implicit.als import AlternatingLeastSquares
    from threadpoolctl import threadpool_limits

    links = pd.read_csv(folder / "train.csv.gz", dtype=str)
    (rows, users), (columns, items) = pd.factorize(links.source), pd.factorize(links.target)
    x = sp.csr_matrix((np.ones(len(rows), np.float32), (rows, columns)))
    times: Times = defaultdict(list)
    with threadpool_limits(1):
        model = AlternatingLeastSquares(128, alpha=20, iterations=3, random_state=0, num_threads=1)
        model.fit(x, show_progress=False)
        for kind, *ids in map(str.split, requests.read_text().splitlines()):
            start = time.perf_counter()
            if kind == "node":
                model.recommend(user := users.get_loc(ids[0]), x[user])
            elif kind == "basket":
                bought = [items.get_loc(item) for item in ids]
                basket = sp.csr_matrix(([1.0] * 3, bought, [0, 3]), (1, len(items)), np.float32)
                model.recommend(0, basket, recalculate_user=True)
            else:
                continue
            times[kind].append(time.perf_counter() - start)
    return times


def fitted(checkout: Path, model: Path, *inputs: object) -> Path:
    if not model.exists():
        graphkeel("fit", *inputs, "-o", model, command=checkout / "build" / "graphkeel")
    return model


def time_gowalla(args: argparse.Namespace) -> None:
    folder = args.data / "gowalla"
    links = pd.read_csv(folder / "train.csv.gz", dtype=str)
    builds = {"this": BENCH.parent} | ({"earlier": args.before.resolve()} if args.before else {})
    for build, checkout in builds.items():
        flags = [folder / "train.csv.gz", "--bipartite", "--directed"]
        model = fitted(checkout, args.folder / f"gowalla-{build}", *flags)
        counts = (
            dict.fromkeys(KINDS[:3], 2000)
            if build == "this"
            else {"node": 100, "basket": 10, "pair": 100}
        )
        requests = write_requests(links, counts, args.folder / f"gowalla-{build}.txt")
        for door in ("C++", "Python"):
            repeats = args.repeats if build == "this" else 0
            print_times("gowalla", build, door, timed(checkout, door, model, requests, repeats))
    if importlib.util.find_spec("implicit"):
        times = als_times(folder, args.folder / "gowalla-this.txt")
        print_times("gowalla", "implicit", "Python", times)


def time_planted(nodes: int, folder: Path) -> None:
    if not folder.exists():
        shape = ["--nodes", nodes, "--links", 10 * nodes, "--communities", nodes // 5000]
        graphkeel("dataset", "planted", *shape, "--attributes", 10000, "-o", folder)
    inputs = ["--attributes", folder / "features.csv", "--labels", write_labels(folder)]
    model = fitted(BENCH.parent, folder / "model", folder / "edges.csv", *inputs)
    links = pd.read_csv(folder / "edges.csv", dtype=str)
    requests = write_requests(links, dict.fromkeys(KINDS, 2000), folder / "requests.txt")
    for door in ("C++", "Python"):
        print_times(f"{nodes:,} nodes", "this", door, timed(BENCH.parent, door, model, requests))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--before", type=Path, help="a built checkout of an earlier release")
    parser.add_argument("--nodes", type=int, nargs="*", default=[70_000, 1_000_000])
    parser.add_argument("--repeats", type=int, default=100_000, help="to see if memory grows")
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    print("Milliseconds: the median, and in brackets the 99th percentile.\n")
    others = ["load, s", "the first of each kind", "two threads over one", "growth, MB"]
    print_header("graph", "build", "through", *KINDS, *others)
    time_gowalla(args)
    for nodes in args.nodes:
        time_planted(nodes, args.folder / f"planted-{nodes}")


if __name__ == "__main__":
    main()
