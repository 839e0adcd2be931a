"""What batches cost in accuracy on real graphs, and whether accuracy jumps at some size.

    python bench/batches.py real DATA [--batches 8] [--seeds 2]
    python bench/batches.py sizes [--nodes 49000 51000] [--seeds 3]

The graphs of `sizes` have five links a node and degrees that follow a power law. So do the sizes of
the communities of the first, which a quarter of the links ignore. The second grows by preferential
attachment, and half of its links close a triangle (Holme and Kim).
"""

import argparse
import json
import tempfile
from pathlib import Path

import numpy as np
from graphs import input_flags
from measuring import graphkeel, print_header, print_row
from numpy.typing import NDArray

LINKS = 5  # for each node


def with_communities(nodes: int, random: np.random.Generator) -> NDArray[np.int64]:
    sizes = np.minimum(20 / random.random(nodes // 20), 2000).astype(int)
    bounds = np.r_[0, np.minimum(np.cumsum(sizes), nodes)]
    mass = np.r_[0, np.cumsum(np.minimum(random.random(nodes) ** (-1 / 1.5), 300))]

    def drawn(low: NDArray[np.float64], high: NDArray[np.float64]) -> NDArray[np.int64]:
        return np.searchsorted(mass, random.uniform(low, high), side="right") - 1

    first = drawn(np.zeros(LINKS * nodes), mass[-1:])
    community = np.searchsorted(bounds, first, side="right") - 1
    far = random.random(len(first)) < 0.25
    low, high = mass[bounds[community]], mass[bounds[community + 1]]
    return np.stack([first, drawn(np.where(far, 0, low), np.where(far, mass[-1], high))], 1)


def with_triangles(nodes: int, random: np.random.Generator) -> NDArray[np.int64]:
    neighbours: list[list[int]] = [[] for _ in range(nodes)]
    ends = list(range(LINKS))  # each node as often as it has links
    for node in range(LINKS, nodes):
        chosen: list[int] = []
        while len(chosen) < LINKS:
            closes = chosen and neighbours[chosen[-1]] and random.random() < 0.5
            pool = neighbours[chosen[-1]] if closes else ends
            if (other := pool[random.integers(len(pool))]) not in chosen:
                chosen.append(other)
        for other in chosen:
            neighbours[other].append(node)
            neighbours[node].append(other)
            ends += [other, node]
    return np.array(ends[LINKS:]).reshape(-1, 2)


def real(data: Path, batches: int, seeds: int) -> None:
    print_header("graph", "task", "whole", f"{batches} batches")
    for name, task, metric in (
        ("facebook_pages", "links", "auc"),
        ("facebook_pages", "labels", "accuracy"),
        ("blogcatalog", "links", "auc"),
    ):
        means = []
        for count in (1, batches):
            flags = ["--task", task, "--seeds", seeds, "--batches", count, "--json"]
            scores = json.loads(graphkeel("evaluate", *input_flags(data / name), *flags).output)
            means += [
                f"{score['mean']:.4f}"
                for score in scores["scores"]
                if score["metric"] == metric and not score["baseline"]
            ]
        print_row(name, f"{task}, {metric}", *means)


def link_auc(links: NDArray[np.int64], random: np.random.Generator) -> float:
    """Of a tenth of the links, against as many random pairs of the nodes that keep one."""
    links = random.permutation(np.unique(np.sort(links[links[:, 0] != links[:, 1]]), axis=0))
    hidden, kept = np.split(links, [len(links) // 10])
    nodes = np.unique(kept)
    hidden = hidden[np.isin(hidden, nodes).all(1)]
    others = random.choice(nodes, hidden.shape)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for file, pairs in (
            ("kept", kept),
            ("asked", np.r_[hidden, others[np.ptp(others, 1) > 0]]),
        ):
            np.savetxt(folder / file, pairs, "%d", ",", header="source,target", comments="")
        graphkeel("fit", folder / "kept", "-o", folder / "model")
        rows = graphkeel("predict", "links", folder / "model", "--pairs", folder / "asked").output
    scores = np.loadtxt(rows.splitlines(), delimiter=",", skiprows=1, usecols=2)
    of_links, of_others = scores[: len(hidden)], np.sort(scores[len(hidden) :])
    below = sum(np.searchsorted(of_others, of_links, side).mean() for side in ("left", "right"))
    return float(below / 2 / len(of_others))


def sizes(counts: list[int], seeds: int) -> None:
    print_header("link AUC", *(f"{count:,} nodes" for count in counts))
    for make in (with_communities, with_triangles):
        cells = []
        for count in counts:
            streams = map(np.random.default_rng, range(seeds))
            aucs = [link_auc(make(count, random), random) for random in streams]
            cells.append(f"{np.mean(aucs):.4f} ± {np.std(aucs, ddof=1) / seeds**0.5:.4f}")
        print_row(make.__name__.replace("_", " "), *cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parts = parser.add_subparsers(dest="part", required=True)
    on_real = parts.add_parser("real")
    on_real.add_argument("data", type=Path)
    on_real.add_argument("--batches", type=int, default=8)
    on_real.add_argument("--seeds", type=int, default=2)
    by_size = parts.add_parser("sizes")
    by_size.add_argument("--nodes", type=int, nargs="+", default=[49_000, 51_000])
    by_size.add_argument("--seeds", type=int, default=3)
    args = parser.parse_args()
    if args.part == "real":
        real(args.data, args.batches, args.seeds)
    else:
        sizes(args.nodes, args.seeds)


if __name__ == "__main__":
    main()
