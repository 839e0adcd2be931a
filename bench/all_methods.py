"""All methods with their defaults, on one graph's held-out tasks, with time and memory.

    python bench/all_methods.py FOLDER [--seeds N]

Each runs on one thread, beside one other. The time and the peak are those of the labels task.
"""

import argparse
import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from graphs import input_flags
from measuring import graphkeel, print_header, print_row

METHODS = [
    "sips",
    "rrge",
    "beta-ge",
    "ml-ge",
    "keel",
    "jame",
    "lane",
    "can",
    "dane",
    "attri2vec",
    "node2vec",
    "fastrp",
]
METRICS = {"labels": "accuracy", "links": "auc", "attributes": "auc", "new-nodes": "auc"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--methods", default=",".join(METHODS))
    parser.add_argument("--width", type=int, default=2000, help="of the network of the RRGE family")
    args = parser.parse_args()

    def row(method: str) -> list[str]:
        cells, cost = [], []
        for task, metric in METRICS.items():
            if task == "new-nodes" and method in ("node2vec", "fastrp"):
                cells.append("")
                continue
            flags = ["--method", method, "--task", task, "--seeds", args.seeds, "--json"]
            flags += ["--width", args.width] if method in METHODS[:4] else []
            run = graphkeel("evaluate", *input_flags(args.folder), *flags, threads=1)
            scores = json.loads(run.output)["scores"]
            cells += [
                f"{s['mean']:.3f}" for s in scores if s["metric"] == metric and not s["baseline"]
            ]
            cost = cost or [f"{run.seconds / args.seeds:.0f} s", f"{run.peak_mb:.0f} MB"]
        return [method, *cells, *cost]

    print_header("method", *METRICS, "time", "peak")
    with ThreadPoolExecutor(2) as pool:
        for cells in pool.map(row, args.methods.split(",")):
            print_row(*cells)


if __name__ == "__main__":
    main()
