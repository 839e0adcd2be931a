"""keel under each rule for its task weights, on seeds that the reported figures do not use."""

import json
import statistics
import tempfile
from pathlib import Path

from common import graphkeel, in_parallel, inputs, parser, print_table, short

RULES = ["fixed", "jame", "uncertainty", "gradnorm"]
METRICS = {"links": "auc", "attributes": "auc", "labels": "accuracy"}


def with_split(folder: Path, work: Path) -> list[str]:
    """A published split trains on few labels, so only those of its nodes are given."""
    if not (split := folder / "split.csv").exists():
        return inputs(folder)
    placed = {row.partition(",")[0] for row in split.read_text().splitlines()}
    rows = (folder / "labels.csv").read_text().splitlines(keepends=True)
    (work / folder.name).write_text("".join(row for row in rows if row.partition(",")[0] in placed))
    return [
        *inputs(folder, ["features"]),
        "--labels",
        str(work / folder.name),
        "--split",
        str(split),
    ]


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
        found = json.loads(graphkeel("evaluate", *read[job[1]], *flags))
        return {
            s["task"]: s["mean"]
            for s in found["scores"]
            if not s["baseline"] and s["metric"] == METRICS[s["task"]]
        }

    with tempfile.TemporaryDirectory() as work:
        read = {graph: with_split(args.data / graph, Path(work)) for graph in graphs}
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
