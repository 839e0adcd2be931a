"""The scores that `fit` prints, beside those of `evaluate`.

    python bench/printed_scores.py DATA [--sets cora,...] [--seeds 3]

The lead is in standard errors of the difference. That of `fit` is the larger of what its seeds
show and of a share of its cases, since the val labels of a split are the same for every seed.
"""

import argparse
import json
import math
import statistics
import tempfile
from pathlib import Path
from typing import Any

from fit_cases import LINK_KINDS, TYPED, arguments
from measuring import fit, graphkeel, print_header, print_row

SETS = [
    *("cora", "citeseer", "webkb", "facebook_pages", "blogcatalog"),
    *LINK_KINDS,
    *TYPED,
    *("dblp_hetero", "tolokers", "reddit_fraud", "minesweeper", "chameleon_filtered"),
    *("airports_usa", "airports_brazil", "wiki_traffic"),
]
# For each printed score, the task and the metric of `evaluate`.
SAME = {
    ("links", "AUC"): ("links", "auc"),
    ("lists", "NDCG@20"): ("links", "ndcg@20"),
    ("typed_links", "MRR"): ("links", "mrr"),
    ("attributes", "AUC"): ("attributes", "auc"),
    ("labels", "accuracy"): ("labels", "accuracy"),
    ("labels", "R²"): ("labels", "r2"),
}


def compare(name: str, words: list[object], seeds: int) -> None:
    runs = [json.loads(fit(*words, "--seed", seed).output)["validation"] for seed in range(seeds)]
    printed = {key: SAME[key] for key in SAME if runs[0].get(key[0], {}).get("metric") == key[1]}
    tasks = ",".join({task for task, _ in printed.values()})
    flags = ["--task", tasks, "--seeds", seeds, "--label-share", 0.8, "--json"]
    if "--time" in words:  # the window that `fit` tests on, since another is harder or easier
        flags += ["--test-share", 0.15]
    scores: list[Any] = json.loads(graphkeel("evaluate", *words, *flags).output)["scores"]
    true = {(s["task"], s["metric"]): s for s in scores if not s["baseline"]}
    for (task, metric), key in printed.items():
        values = [run[task]["score"] for run in runs]
        mean, other = statistics.mean(values), true[key]
        error = statistics.stdev(values) / math.sqrt(seeds)
        if task == "labels":
            error = max(error, math.sqrt(abs(mean * (1 - mean)) / runs[0][task]["cases"]))
        lead = (mean - other["mean"]) / math.hypot(error, other["standard_error"])
        print_row(name, f"{task}, {metric}", f"{mean:.3f}", f"{other['mean']:.3f}", f"{lead:+.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sets", default=",".join(SETS))
    parser.add_argument("--seeds", type=int, default=3)
    args = parser.parse_args()
    print_header("graph", "score", "printed", "evaluate", "lead")
    for name in args.sets.split(","):
        with tempfile.TemporaryDirectory() as work:
            compare(name, arguments(args.data, name, Path(work)), args.seeds)


if __name__ == "__main__":
    main()
