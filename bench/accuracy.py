"""The tables of docs/benchmarks.md: keel with its defaults, beside the untrained baselines.

    python bench/accuracy.py DATA [--sets cora,citeseer] [--threads N]

DATA has a folder for each graph, with edges.csv and any of features.csv, labels.csv, split.csv.
"""

import argparse
import json
import subprocess
from pathlib import Path
from typing import Any

from graphs import COMMAND, input_flags

SMALL = ["cora", "citeseer", "webkb"]
LARGE = ["facebook", "facebook_pages", "dblp_can", "pcg", "bitcoin_otc", "blogcatalog"]
SHOWN = {"auc", "mrr", "precision@1000", "accuracy"}


def evaluate(folder: Path, tasks: str, noise: float, seeds: int, threads: int) -> Any:
    flags = ["--task", tasks, "--noise", noise, "--seeds", seeds, "--threads", threads]
    command = [COMMAND, "evaluate", *input_flags(folder), *flags, "--json", "--quiet"]
    return json.loads(subprocess.check_output([str(word) for word in command]))["scores"]


def print_rows(name: str, scores: Any) -> None:
    def case(score: Any) -> tuple[str, str]:
        return score["task"], score["metric"]

    for score in scores:
        if score["baseline"] or score["metric"] not in SHOWN:
            continue
        untrained = max(s["mean"] for s in scores if s["baseline"] and case(s) == case(score))
        print(
            f"| {name} | {score['task']} | {score['noise']} | {score['metric']} "
            f"| {score['mean']:.4f} ± {score['standard_error']:.4f} | {untrained:.4f} |",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sets", default=",".join(SMALL + LARGE))
    parser.add_argument("--threads", type=int, default=0)
    args = parser.parse_args()
    print("| graph | task | noise | metric | keel | best untrained |\n" + "| --- " * 6 + "|")
    for name in args.sets.split(","):
        runs = [("links", 0.0, 2)]
        if name in SMALL:
            runs = [("links,new-nodes,attributes,labels", 0.0, 5), ("links,audit,labels", 0.5, 5)]
        for tasks, noise, seeds in runs:
            print_rows(name, evaluate(args.data / name, tasks, noise, seeds, args.threads))


if __name__ == "__main__":
    main()
