"""graphkeel beside what a user would run instead: quality, the time to it, and peak memory.

    python bench/beside_peers.py DATA [--sets cora,citeseer]

Needs PyTorch Geometric, gensim, pandas and scikit-learn. graphkeel's time is its whole process;
a peer's is its training alone, up to its best validation epoch.
"""

import argparse
import io
import shutil
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from graphs import input_flags
from measuring import Run, graphkeel, peer, print_header, print_row
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import ShuffleSplit, cross_val_score
from sklearn.preprocessing import scale


def split_links(source: Path, folder: Path) -> None:
    """Writes the graph with 85% of its links, and pairs to validate (5%) and test (10%) on."""
    random = np.random.default_rng(0)
    links = pd.read_csv(source / "edges.csv", dtype=str).sample(frac=1, random_state=0)
    known = set(map(frozenset, links.to_numpy()[:, :2]))
    nodes = np.unique(links.to_numpy()[:, :2])
    val, test = len(links) // 20, len(links) * 3 // 20
    for part, ones in (("val", links[:val]), ("test", links[val:test])):
        drawn = random.choice(nodes, (len(ones), 2))
        zeros = [pair for pair in drawn if pair[0] != pair[1] and frozenset(pair) not in known]
        others = pd.DataFrame(zeros, columns=["source", "target"]).assign(linked=0)
        pd.concat([ones.assign(linked=1), others]).to_csv(folder / f"{part}_pairs.csv", index=False)
    links[test:].to_csv(folder / "edges.csv", index=False)
    shutil.copy(next(source.glob("features.csv*")), folder)


def show(case: str, name: str, quality: float, seconds: float, run: Run) -> None:
    print_row(case, name, f"{quality:.3f}", f"{seconds:.1f} s", f"{run.peak_mb:.0f} MB")


def table(*words: object) -> pd.DataFrame:
    return pd.read_csv(io.StringIO(graphkeel(*words).output), dtype={"node": str, "label": str})


def link_auc(model: Path, folder: Path) -> float:
    """On the test pairs that split_links wrote."""
    cases = pd.read_csv(folder / "test_pairs.csv", dtype={"source": str, "target": str})
    cases[["source", "target"]].to_csv(folder / "asked.csv", index=False)
    scores = table("predict", "links", model, "--pairs", folder / "asked.csv").score
    return float(roc_auc_score(cases.linked, scores))


def links(source: Path, scratch: Path) -> None:
    case = f"{source.name}, link AUC"
    split_links(source, scratch)
    run = graphkeel("fit", *input_flags(scratch), "-o", scratch / "links")
    show(case, "keel", link_auc(scratch / "links", scratch), run.seconds, run)
    result, run = peer("geometric.py", "gnae", scratch)
    show(case, "PyG GNAE", result["quality"], result["seconds"], run)


def labels(source: Path, scratch: Path, truth: pd.Series) -> None:
    case = f"{source.name}, label accuracy"
    run = graphkeel("fit", *input_flags(source), "-o", scratch / "labels")
    tested = pd.read_csv(source / "split.csv", dtype=str).query("split == 'test'").node
    guessed = table("predict", "labels", scratch / "labels").set_index("node").label
    show(case, "keel", (guessed[tested] == truth[tested]).mean(), run.seconds, run)
    result, run = peer("geometric.py", "gcn", source)
    show(case, "PyG GCN", result["quality"], result["seconds"], run)


def walks(source: Path, scratch: Path, truth: pd.Series) -> None:
    def accuracy(path: Path) -> float:
        vectors = pd.read_csv(path, dtype={"node": str}).set_index("node").sort_index()
        halves = ShuffleSplit(5, train_size=0.5, random_state=0)
        model = LogisticRegression(C=0.1, max_iter=300)
        return float(cross_val_score(model, scale(vectors), truth[vectors.index], cv=halves).mean())

    case = f"{source.name}, accuracy from walks"
    run = graphkeel(
        "fit",
        source / "edges.csv",
        "--method",
        "node2vec",
        "--no-hold-back",
        "-o",
        scratch / "walks",
    )
    show(case, "node2vec", accuracy(scratch / "walks" / "embeddings.csv"), run.seconds, run)
    result, run = peer("deepwalk.py", source, scratch / "gensim.csv")
    show(case, "gensim", accuracy(scratch / "gensim.csv"), result["seconds"], run)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sets", default="cora,citeseer")
    args = parser.parse_args()
    print_header("task", "method", "quality", "time", "peak")
    for name in args.sets.split(","):
        source = args.data / name
        truth = pd.read_csv(source / "labels.csv", dtype=str).groupby("node").label.last()
        with tempfile.TemporaryDirectory() as scratch:
            links(source, Path(scratch))
            if (source / "split.csv").exists():
                labels(source, Path(scratch), truth)
            walks(source, Path(scratch), truth)


if __name__ == "__main__":
    main()
