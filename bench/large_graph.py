"""keel on planted graphs of 100,000 and 1,000,000 nodes: the fit, its quality and its answers.

    python bench/large_graph.py FOLDER [--nodes 100000 1000000] [--epochs 200]

FOLDER keeps the graphs and models, about 3 GB. The ceiling is the AUC of an oracle that knows the
communities and the degrees that the links were drawn from. Needs pandas, scikit-learn
and the graphkeel package.
"""

import argparse
import io
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from measuring import epoch_seconds, graphkeel
from sklearn.metrics import roc_auc_score

import graphkeel as gk

TESTED, SAMPLED = 50_000, 100  # links, and nodes


def answers(*words: object) -> pd.DataFrame:
    return pd.read_csv(io.StringIO(graphkeel(*words).output))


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


def recall(ask: Callable[..., Any], found: pd.DataFrame, nodes: int) -> float:
    """On a sample of nodes, each of which is asked about alone and so gets the exact answer."""
    sample = np.random.default_rng(1).choice(nodes, SAMPLED, replace=False)
    column = found.columns[1]
    listed = found[found.source.isin(sample)].groupby("source")[column].apply(set)
    exact = {node: set(map(int, ask(node=str(node), top=10)[column])) for node in sample}
    return float(np.mean([len(exact[node] & listed[node]) / 10 for node in sample]))


def run(folder: Path, nodes: int, epochs: int, with_answers: bool) -> None:
    shape = [
        "--nodes",
        nodes,
        "--links",
        10 * nodes,
        "--communities",
        nodes // 5000,
        "--attributes",
        10000,
    ]
    graphkeel("dataset", "planted", *shape, "-o", folder)
    ceiling = hide_links(folder, nodes)
    model = folder / "model"
    fit = graphkeel(
        "fit",
        folder / "train.csv",
        "--attributes",
        folder / "features.csv",
        "--epochs",
        epochs,
        "--force",
        "-o",
        model,
    )
    record = (model / "run.json").read_text()
    scores = answers("predict", "links", model, "--pairs", folder / "asked.csv").score
    print(
        f"{nodes:,} nodes: {json.loads(record)['epochs']} epochs of {epoch_seconds(record):.2f} s; "
        f"{fit.seconds:.0f} s in all, and {fit.peak_mb:.0f} MB. Link AUC "
        f"{roc_auc_score(np.arange(2 * TESTED) < TESTED, scores):.4f}, ceiling {ceiling:.4f}.",
        flush=True,
    )
    if not with_answers:
        return
    print(f"  similar --node: {graphkeel('similar', model, '--node', 7).seconds:.2f} s", flush=True)
    loaded = gk.load(model, quiet=True)
    for question, ask in (
        (["predict", "links"], loaded.predict_links),
        (["similar"], loaded.similar),
    ):
        asked = graphkeel(*question, model, "--per-node", 10, "-o", folder / "answers.csv")
        share = recall(ask, pd.read_csv(folder / "answers.csv"), nodes)
        print(
            f"  {' '.join(question)} --per-node 10: {asked.seconds:.0f} s, "
            f"{asked.peak_mb:.0f} MB, recall {share:.3f}",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--nodes", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--epochs", type=int, default=0)
    parser.add_argument("--no-answers", action="store_true")
    args = parser.parse_args()
    for nodes in args.nodes:
        run(args.folder / str(nodes), nodes, args.epochs, not args.no_answers)


if __name__ == "__main__":
    main()
