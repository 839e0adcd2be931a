"""keel under each rule for its task weights, on seeds that the reported figures do not use."""

import json
import statistics

from common import graphkeel, in_parallel, inputs, parser, print_table, short

RULES = ["fixed", "jame", "uncertainty", "gradnorm"]
METRICS = {"links": "auc", "attributes": "auc", "labels": "accuracy"}


def main() -> None:
    args = parser(__doc__).parse_args()
    graphs, seeds = (["webkb"], 1) if args.quick else (["cora", "citeseer", "webkb"], 3)

    def scores(job: tuple[str, str]) -> dict[str, float]:
        flags = [
            "--task",
            ",".join(METRICS),
            "--weighting",
            job[0],
            "--seed",
            100,
            "--seeds",
            seeds,
            "--json",
        ]
        found = json.loads(
            graphkeel(
                "evaluate", *inputs(args.data / job[1], ["features", "labels", "split"]), *flags
            )
        )
        return {
            s["task"]: s["mean"]
            for s in found["scores"]
            if not s["baseline"] and s["metric"] == METRICS[s["task"]]
        }

    results = in_parallel(scores, [(rule, graph) for rule in RULES for graph in graphs])
    rows = []
    for rule in RULES:
        means = [
            statistics.fmean(results[rule, graph][task] for graph in graphs) for task in METRICS
        ]
        rows.append([rule, *map(short, means), f"{statistics.fmean(means):.4f}"])
    print_table(
        ["--weighting", *(f"{task}, {metric}" for task, metric in METRICS.items()), "mean"], rows
    )
    print(f"Means over {', '.join(graphs)}, with {seeds} seeds each.")


if __name__ == "__main__":
    main()
