"""keel on large planted graphs: the fit, its quality and its answers.

    python bench/large_graph.py FOLDER [--nodes 100000 1000000] [--memory GB] [--no-attributes]

With --labels, a tenth of the nodes have one of eight classes, and `predict labels` is timed too.
With --typed, a graph with twelve relations is fitted too, and asked for its lists.
With two sizes, the last lines give how each command's time grows.

FOLDER keeps the graphs and models, about 3 GB for a million nodes. The ceiling is the AUC of an
oracle that knows the communities and the degrees that the links were drawn from. Needs pandas,
scikit-learn and the graphkeel package.
"""

import argparse
import io
import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
from index_recall import recall
from large_jobs import TESTED, hide_links, job_of, write_labels
from measuring import epoch_seconds, graphkeel
from sklearn.metrics import roc_auc_score

Times = dict[str, float]

SHORT_SECONDS = 20

QUESTIONS = [
    ("predict links", "--node 7"),
    ("predict links", "--per-node 10"),
    ("predict links", "--top 100"),
    ("predict attributes", "--per-node 10"),
    ("predict labels", ""),
    ("similar", "--node 7"),
    ("similar", "--per-node 10"),
    ("audit", "--top 100"),
    ("cluster", "--clusters 20"),
    ("embed", ""),
    ("report", ""),
    ("inspect", ""),
]


def fit(folder: Path, flags: list[object], cap: list[object]) -> Times:
    model = folder / "model"
    shutil.rmtree(model, ignore_errors=True)
    run = graphkeel("fit", folder / "train.csv", *flags, *cap, "-o", model)
    text = (model / "run.json").read_text()
    record = json.loads(text)
    pairs = ["--pairs", folder / "asked.csv"]
    asked = graphkeel("predict", "links", model, *pairs, *cap)
    scores = pd.read_csv(io.StringIO(asked.output)).score
    print(
        f"  fit: --dim {record['options']['dim']}, {record['options'].get('batches', 1)} batches, "
        f"{record['epochs']} epochs of {epoch_seconds(text):.2f} s; "
        f"{run.seconds:.0f} s in all, {run.peak_mb:.0f} MB, link AUC "
        f"{roc_auc_score(np.arange(2 * TESTED) < TESTED, scores):.4f}\n"
        f"  predict links --pairs: {asked.seconds:.2f} s, {asked.peak_mb:.0f} MB",
        flush=True,
    )
    return {"fit": run.seconds}


def timed(name: str, *words: object) -> Times:
    """A short command counts by the least of three runs, since fresh memory varies in its cost."""
    runs = [graphkeel(*words)]
    runs += [graphkeel(*words) for _ in range(2 if runs[0].seconds < SHORT_SECONDS else 0)]
    run = min(runs, key=lambda each: each.seconds)
    print(f"  {name}: {run.seconds:.2f} s, {run.peak_mb:.0f} MB", flush=True)
    return {name: run.seconds}


def ask(folder: Path, cap: list[object], labelled: bool) -> Times:
    model, answers = folder / "model", folder / "answers.csv"
    times: Times = {}
    for name, query in QUESTIONS:
        if name == "predict labels" and not labelled:
            continue
        output = {"report": ["-o", folder / "report.html"], "inspect": []}.get(
            name, ["-o", answers]
        )
        times |= timed(
            f"{name} {query}".strip(), *name.split(), model, *query.split(), *cap, *output
        )
        if query == "--per-node 10" and name != "predict attributes" and not cap:
            print(f"    recall {recall(model, name.split(), answers):.3f}", flush=True)
    return times


def typed(root: Path, nodes: int, cap: list[object]) -> Times:
    inputs = job_of("typed", root, nodes).inputs
    model = root / f"typed-{nodes}" / "model"
    lists = ["predict", "links", model, *cap, "-o", model.parent / "answers.csv"]
    return (
        timed("typed fit", "fit", *inputs, *cap, "--force", "-o", model)
        | timed("typed predict links --node 7", *lists, "--node", 7)
        | timed("typed predict links --per-node 10", *lists, "--per-node", 10)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--nodes", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--epochs", type=int, default=0)
    parser.add_argument("--memory", type=float)
    parser.add_argument("--no-attributes", action="store_true")
    parser.add_argument("--no-answers", action="store_true")
    parser.add_argument("--labels", action="store_true")
    parser.add_argument("--typed", action="store_true")
    parser.add_argument("--evaluate", action="store_true", help="time that too, on one seed")
    args = parser.parse_args()
    cap: list[object] = ["--memory", args.memory] if args.memory else []
    sizes: list[Times] = []
    for nodes in args.nodes:
        folder = args.folder / str(nodes)
        shape = ["--nodes", nodes, "--links", 10 * nodes, "--communities", nodes // 5000]
        if not (folder / "ceiling.txt").exists():
            graphkeel("dataset", "planted", *shape, "--attributes", 10000, "-o", folder)
            (folder / "ceiling.txt").write_text(str(hide_links(folder, nodes)))
        ceiling = float((folder / "ceiling.txt").read_text())
        flags: list[object] = ["--labels", write_labels(folder)] if args.labels else []
        if args.no_attributes:
            flags += ["--nodes", folder / "communities.csv"]  # a few have no link
        else:
            flags += ["--attributes", folder / "features.csv"]
        print(f"{nodes:,} nodes, ceiling {ceiling:.4f}", flush=True)
        times = fit(folder, [*flags, "--epochs", args.epochs], cap)
        files = [folder / "train.csv", *flags, *cap]
        if not args.no_answers:
            times |= timed("inspect FILES", "inspect", *files)
            times |= ask(folder, cap, args.labels)
        if args.evaluate:
            times |= timed("evaluate", "evaluate", *files, "--task", "links", "--seeds", 1)
        if args.typed:
            times |= typed(args.folder, nodes, cap)
        sizes.append(times)
    for name in sizes[0] if len(sizes) > 1 else []:
        print(f"{name}: {sizes[-1][name] / sizes[0][name]:.1f} times")


if __name__ == "__main__":
    main()
