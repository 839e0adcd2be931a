"""keel on planted graphs of 100,000 and 1,000,000 nodes: the fit, its quality and its answers.

    python bench/large_graph.py FOLDER [--nodes 100000 1000000] [--epochs 200] [--before COMMAND]

FOLDER keeps the graphs and models, about 3 GB. The ceiling is the AUC of an oracle that knows the
communities and the degrees that the links were drawn from. Needs pandas, scikit-learn and the
graphkeel package.
"""

import argparse
import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
from graphs import COMMAND
from index_recall import recall
from measuring import epoch_seconds, graphkeel
from sklearn.metrics import roc_auc_score

TESTED = 50_000  # links


def hide_links(folder: Path, nodes: int) -> float:
    """Writes train.csv and asked.csv, whose first half are links. Returns the ceiling."""
    random = np.random.default_rng(0)
    links = pd.read_csv(folder / "edges.csv")
    hidden = random.choice(len(links), TESTED, replace=False)
    links.drop(hidden).to_csv(folder / "train.csv", index=False)
    asked = np.r_[links.to_numpy()[hidden], random.integers(nodes, size=(TESTED, 2))]
    pd.DataFrame(asked, columns=links.columns).to_csv(folder / "asked.csv", index=False)
    community = pd.factorize(pd.read_csv(folder / "communities.csv").label)[0]
    degree = 1 + np.bincount(links.drop(hidden).to_numpy().ravel(), minlength=nodes)
    odds = np.where(community[asked[:, 0]] == community[asked[:, 1]], 9.0 * community.max(), 1.0)
    return float(roc_auc_score(np.arange(2 * TESTED) < TESTED, odds * degree[asked].prod(1)))


def fit(command: Path, folder: Path, epochs: int) -> None:
    model = folder / "model"
    inputs = [folder / "train.csv", "--attributes", folder / "features.csv"]
    run = graphkeel("fit", *inputs, "--epochs", epochs, "--force", "-o", model, command=command)
    record = (model / "run.json").read_text()
    asked = graphkeel("predict", "links", model, "--pairs", folder / "asked.csv", command=command)
    scores = pd.read_csv(io.StringIO(asked.output)).score
    print(
        f"  fit: {json.loads(record)['epochs']} epochs of {epoch_seconds(record):.2f} s; "
        f"{run.seconds:.0f} s in all, {run.peak_mb:.0f} MB, link AUC "
        f"{roc_auc_score(np.arange(2 * TESTED) < TESTED, scores):.4f}",
        flush=True,
    )


def ask(command: Path, folder: Path) -> None:
    model = folder / "model"
    today = command == COMMAND
    for question in (["predict", "links"], ["similar"])[: 1 + today]:
        name = " ".join(question)
        runs = [graphkeel(*question, model, "--node", 7, command=command) for _ in range(5)]
        print(f"  {name} --node: {np.median([run.seconds for run in runs]):.2f} s", flush=True)
        answers = folder / "answers.csv"
        run = graphkeel(*question, model, "--per-node", 10, "-o", answers, command=command)
        share = f", recall {recall(model, question, answers):.3f}" if today else ""
        print(
            f"  {name} --per-node 10: {run.seconds:.0f} s, {run.peak_mb:.0f} MB{share}", flush=True
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--nodes", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--epochs", type=int, default=0)
    parser.add_argument("--no-answers", action="store_true")
    parser.add_argument("--before", type=Path, help="the command of an earlier build")
    args = parser.parse_args()
    for nodes in args.nodes:
        folder = args.folder / str(nodes)
        shape = ["--nodes", nodes, "--links", 10 * nodes, "--communities", nodes // 5000]
        graphkeel("dataset", "planted", *shape, "--attributes", 10000, "-o", folder)
        ceiling = hide_links(folder, nodes)
        for command in filter(None, (args.before, COMMAND)):
            print(f"{nodes:,} nodes, ceiling {ceiling:.4f}, {command}", flush=True)
            fit(command, folder, args.epochs)
            if not args.no_answers:
                ask(command, folder)


if __name__ == "__main__":
    main()
