"""keel on planted events: the time and memory of a fit and of every node's next links.

    python bench/many_events.py FOLDER [--nodes 500000] [--events 10000000] [--no-peers]

FOLDER keeps the events and the model, about 2 GB. A further 5% of events is drawn to score the
lists on. Needs pandas; the peers need SciPy and implicit.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import pandas as pd
from link_protocol import ENDS, LISTED, Cut, is_open, ndcg
from measuring import graphkeel, print_header, print_row

COMMUNITY = 250  # nodes
SCORED = 2000  # sources


def planted_events(nodes: int, count: int) -> pd.DataFrame:
    """Of the events, 25% repeat a recent one, 10% reply to one, 50% stay within a community and
    15% go anywhere. Activity follows a power law, and each twentieth of the time has its own."""
    random = np.random.default_rng(0)
    usual = np.minimum(random.pareto(1.7, nodes) + 1, np.sqrt(nodes))
    ends = np.empty((count, 2), np.int64)
    level = np.zeros(nodes)
    for rows in np.array_split(np.arange(count), 20):
        level = 0.8 * level + 0.4 * random.standard_normal(nodes)
        total = np.r_[0, np.cumsum(usual * np.exp(level))]
        source = np.searchsorted(total, total[-1] * random.random(len(rows)), "right") - 1
        first = source - source % COMMUNITY
        local = random.random(len(rows)) < 50 / 65
        low = np.where(local, total[first], 0)
        high = np.where(local, total[np.minimum(first + COMMUNITY, nodes)], total[-1])
        ends[rows] = np.c_[source, np.searchsorted(total, random.uniform(low, high), "right") - 1]
    kind = random.random(count)
    echoed = np.arange(count) - random.exponential(count / 30, count).astype(int) - 1
    for rows in np.array_split(np.flatnonzero((kind < 0.35) & (echoed >= 0)), 1000):
        earlier = ends[echoed[rows]]
        ends[rows] = np.where(kind[rows, None] < 0.25, earlier, earlier[:, ::-1])
    events = pd.DataFrame(random.permutation(nodes)[ends], columns=ENDS)
    return events.assign(time=1_700_000_000 + 3 * np.arange(count))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--nodes", type=int, default=500_000)
    parser.add_argument("--events", type=int, default=10_000_000)
    parser.add_argument("--no-peers", action="store_true")
    args = parser.parse_args()
    events = planted_events(args.nodes, args.events + args.events // 20)
    shown, later = events[: args.events], events[args.events :][ENDS].drop_duplicates()
    later = later[later.source.isin(later.source.drop_duplicates().sample(SCORED, random_state=0))]
    job = Cut("new", shown, later[is_open(later, shown, "new")])
    args.folder.mkdir(parents=True, exist_ok=True)
    file, model, lists = (args.folder / name for name in ("events.csv", "model", "lists.csv"))
    shown.to_csv(file, index=False)

    print_header("step", "seconds", "peak MB", "NDCG@20")
    fit = graphkeel("fit", file, *job.flags(), "--force", "-o", model)
    print_row("fit", f"{fit.seconds:.0f}", f"{fit.peak_mb:.0f}", "")
    asked = graphkeel("predict", "links", model, "--per-node", LISTED, "-o", lists)
    answers = pd.read_csv(lists)
    score = ndcg(job, answers[answers.source.isin(job.wanted.source)])
    print_row("every node's list", f"{asked.seconds:.0f}", f"{asked.peak_mb:.0f}", f"{score:.4f}")
    if args.no_peers:
        return
    from link_peers import Numbered, als, popularity, seen_before

    links = Numbered(job)
    x = links.view(half_life=1 / 16, back=1, summed=True)
    for name, peer in {
        "recent popularity": popularity,
        "seen before": seen_before,
        "implicit ALS": lambda x: als(x, factors=64, alpha=6, regularization=20),
    }.items():
        start = time.perf_counter()
        scorer = peer(x)
        seconds = time.perf_counter() - start
        print_row(f"{name}, fit", f"{seconds:.0f}", "", f"{ndcg(job, links.answers(scorer)):.4f}")


if __name__ == "__main__":
    main()
