"""Labels on links, beside LightGBM and a tuned matrix factorisation.

    python bench/link_labels.py DATA [--splits N] [--no-peers]

DATA has bitcoin_otc and filmtrust. A tenth of the signs and a fifth of the ratings are hidden, with
their links. Needs pandas and scikit-learn, and for the peers LightGBM. Times are CPU seconds.
"""

import argparse
import io
import itertools
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from measuring import cpu_seconds, graphkeel, print_header, print_row
from numpy.typing import NDArray
from scipy import sparse
from sklearn.metrics import roc_auc_score, root_mean_squared_error

Array = NDArray[np.float64]
ENDS = ["source", "target"]


def load(data: Path, name: str) -> pd.DataFrame:
    if name == "filmtrust":
        return pd.read_csv(data / name / "ratings.csv.gz").set_axis([*ENDS, "label"], axis=1)
    links = pd.read_csv(data / name / "edges.csv")
    return links[ENDS].assign(label=(links["weight"] > 0).astype(int))


def keel(known: pd.DataFrame, asked: pd.DataFrame, rated: bool) -> Array:
    with tempfile.TemporaryDirectory() as work:
        known.to_csv(f"{work}/links.csv", index=False)
        asked[ENDS].to_csv(f"{work}/pairs.csv", index=False)
        kind = ["--prefix-sides", "--label-kind", "number"] if rated else []
        graphkeel("fit", f"{work}/links.csv", "--link-label", "label", *kind, "-o", work, threads=1)
        query = ["--pairs", f"{work}/pairs.csv", *([] if rated else ["--label", 1])]
        printed = graphkeel("predict", "labels", work, *query, threads=1).output
    return pd.read_csv(io.StringIO(printed))["value" if rated else "probability"].to_numpy()


def end_columns(known: pd.DataFrame, asked: pd.DataFrame, rated: bool) -> Array:
    """Each end's count and mean. Where both ends are of one kind, also those over all its links."""
    groups = [(end, known.groupby(end)["label"]) for end in ENDS]
    if not rated:
        either = known.melt("label", ENDS, value_name="node").groupby("node")["label"]
        groups += [(end, either) for end in ENDS]
    return np.hstack([each.agg(["count", "mean"]).reindex(asked[end]) for end, each in groups])


def lightgbm(known: pd.DataFrame, asked: pd.DataFrame, rated: bool) -> Array:
    import lightgbm as lgb

    fold = np.arange(len(known)) % 10
    parts = [end_columns(known[fold != k], known[fold == k], rated) for k in range(10)]
    labels = np.concatenate([known["label"][fold == k] for k in range(10)])
    rows = lgb.Dataset(np.vstack(parts), labels)
    settings = {"objective": "l2" if rated else "binary", "learning_rate": 0.05, "num_leaves": 15}
    settings |= {"verbose": -1, "num_threads": 1}
    stop = [lgb.early_stopping(30, verbose=False)]
    rounds = len(next(iter(lgb.cv(settings, rows, 600, stratified=False, callbacks=stop).values())))
    return np.asarray(lgb.train(settings, rows, rounds).predict(end_columns(known, asked, rated)))


def factorised(known: pd.DataFrame, asked: pd.DataFrame, rank: int, l2: Array) -> Array:
    """Biases and vectors by alternating least squares. `l2` has the penalty of each."""
    size = 1 + max(known[ENDS].to_numpy().max(), asked[ENDS].to_numpy().max())
    ends, mean = known[ENDS].to_numpy().T, known["label"].mean()
    sides = np.random.default_rng(0).normal(0, 0.1, (2, size, rank + 1))
    for side in [0, 1] * 10:
        inputs = sides[1 - side][ends[1 - side]]
        rest = known["label"].to_numpy() - mean - inputs[:, 0]
        inputs[:, 0] = 1
        owners = sparse.csr_array(
            (np.ones(len(rest)), (ends[side], range(len(rest)))), (size, len(rest))
        )
        grams = owners @ (inputs[:, :, None] * inputs[:, None]).reshape(len(rest), -1)
        grams = grams.reshape(size, rank + 1, rank + 1) + np.diag(np.repeat(l2, [1, rank]))
        sides[side] = np.linalg.solve(grams, (owners @ (inputs * rest[:, None]))[..., None])[..., 0]
    first, second = sides[0][asked["source"]], sides[1][asked["target"]]
    guess = mean + first[:, 0] + second[:, 0] + (first[:, 1:] * second[:, 1:]).sum(axis=1)
    return np.clip(guess, known["label"].min(), known["label"].max())


def tuned_factorisation(known: pd.DataFrame, asked: pd.DataFrame, _rated: bool) -> Array:
    held, rest = known[: len(known) // 10], known[len(known) // 10 :]
    grid = itertools.product([5, 20], [2, 5, 10], [7, 10, 13, 17])
    rank, *l2 = min(
        grid,
        key=lambda way: root_mean_squared_error(
            held["label"], factorised(rest, held, way[0], np.array(way[1:]))
        ),
    )
    return factorised(known, asked, rank, np.array(l2))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--splits", type=int, default=5)
    parser.add_argument("--no-peers", action="store_true")
    args = parser.parse_args()
    print_header("set", "method", "score", "seconds")
    for name, share, rated in [("bitcoin_otc", 0.1, False), ("filmtrust", 0.2, True)]:
        links = load(args.data, name)
        metric = root_mean_squared_error if rated else roc_auc_score
        peers = [] if args.no_peers else [lightgbm] + [tuned_factorisation] * rated
        for method in [keel, *peers]:
            scores, start = [], cpu_seconds()
            for seed in range(args.splits):
                rows, count = links.sample(frac=1, random_state=seed), int(share * len(links))
                asked = rows[:count]
                scores.append(metric(asked["label"], method(rows[count:], asked, rated)))
            seconds = (cpu_seconds() - start) / args.splits
            title = f"{name}, {'RMSE' if rated else 'AUC'}"
            print_row(title, method.__name__, f"{np.mean(scores):.4f}", f"{seconds:.2f}")


if __name__ == "__main__":
    main()
