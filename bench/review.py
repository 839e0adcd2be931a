"""The tables of docs/benchmarks.md: what verdicts add to the audit, and the audit of labels.

    python bench/review.py DATA {links,labels,refit,time} [--graphs cora,...] [--seeds 0,1,...]
                           [--cases two-hop,...]

DATA has a folder for each graph. Needs pandas and scikit-learn, and python/ on the path.
"""

import argparse
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import scipy.sparse as sp
from graphs import input_flags
from measuring import graphkeel, print_header, print_row
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, roc_auc_score
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.preprocessing import normalize
from threadpoolctl import threadpool_limits

import graphkeel as gk

Scores = dict[str, float]
ENDS = ["source", "target"]


@dataclass
class Data:
    """Nodes are numbered from 0."""

    size: int
    links: np.ndarray
    is_false: np.ndarray
    attributes: sp.csr_matrix | None
    labels: np.ndarray | None

    def keys(self, pairs: np.ndarray) -> np.ndarray:
        return np.sort(pairs, axis=1) @ [self.size, 1]

    def adjacency(self) -> sp.csr_matrix:
        upper = sp.csr_matrix((np.ones(len(self.links)), tuple(self.links.T)), (self.size,) * 2)
        return upper + upper.T

    def judged(self, links: pd.DataFrame) -> pd.DataFrame:
        false = np.isin(self.keys(links[ENDS].to_numpy()), self.keys(self.links[self.is_false]))
        return links[ENDS].assign(verdict=~false)

    def fit(self, seed: int, labels: np.ndarray | None = None, **options: object) -> gk.Model:
        graph = gk.Graph(
            self.links, self.attributes, labels, nodes=np.arange(self.size), quiet=True
        )
        return gk.fit(graph, seed=seed, quiet=True, **options)


def load(folder: Path) -> Data:
    """A link of negative weight is false, and the weights are dropped."""
    tables = {path.name.split(".")[0]: pd.read_csv(path, dtype=str) for path in folder.iterdir()}
    edges, features, labels = map(tables.get, ("edges", "features", "labels"))
    assert edges is not None
    named = [table["node"] for table in (features, labels) if table is not None]
    ids = pd.Index(pd.concat([edges["source"], edges["target"], *named]).unique())
    links = np.column_stack([ids.get_indexer(edges[end]) for end in ENDS])
    is_false = np.zeros(len(links), bool)
    if "weight" in edges:
        is_false = edges["weight"].astype(float).to_numpy() < 0
    attributes = classes = None
    if features is not None:
        cells = ids.get_indexer(features["node"]), pd.factorize(features["feature"])[0]
        shape = len(ids), cells[1].max() + 1
        attributes = sp.csr_matrix((features["value"].astype(float), cells), shape)
    if labels is not None:
        classes = np.full(len(ids), -1)
        classes[ids.get_indexer(labels["node"])] = pd.factorize(labels["label"])[0]
    return Data(len(ids), links, is_false, attributes, classes)


def unlinked_pairs(data: Data, count: int, kind: str, random: np.random.Generator) -> np.ndarray:
    """Two nodes at random or, for two-hop, two neighbours of the end of a random link."""
    if kind == "uniform":
        pairs = random.integers(data.size, size=(5 * count, 2))
    else:
        around = data.adjacency()
        middles = random.choice(data.links.ravel(), 5 * count)[:, None]
        steps = random.integers(np.diff(around.indptr)[middles], size=(len(middles), 2))
        pairs = around.indices[around.indptr[middles] + steps]
    keys = np.setdiff1d(data.keys(pairs[pairs[:, 0] != pairs[:, 1]]), data.keys(data.links))
    return np.column_stack(np.divmod(random.permutation(keys)[:count], data.size))


def with_links(data: Data, true: np.ndarray, false: np.ndarray) -> Data:
    is_false = np.arange(len(true) + len(false)) >= len(true)
    return Data(data.size, np.r_[true, false], is_false, data.attributes, data.labels)


def link_scores(data: Data, kind: str, seed: int) -> Scores:
    random = np.random.default_rng(seed)
    if kind != "distrust":
        data = with_links(
            data, data.links, unlinked_pairs(data, len(data.links) // 5, kind, random)
        )
    model = data.fit(seed)
    plain = model.audit()

    def auc(listed: pd.DataFrame) -> float:
        return float(roc_auc_score(data.judged(listed)["verdict"], np.arange(len(listed))))

    def after(reviewed: pd.DataFrame) -> float:
        return auc(model.audit(reviewed=data.judged(reviewed)))

    asked = model.audit(ask=50)
    for _ in range(5):
        asked = pd.concat([asked, model.audit(ask=50, reviewed=data.judged(asked))])
    draws = [plain.sample(frac=1, random_state=random) for _ in range(5)]
    scores = {"no verdicts": auc(plain)}
    for count in (30, 100, 300, 1000):
        scores[f"{count:,}"] = float(np.mean([after(draw[:count]) for draw in draws]))
    return scores | {
        "6 rounds of `--ask 50`": after(asked),
        "the top 300": after(plain[:300]),
        "plain, below those": auc(plain[300:]),
    }


def label_scores(data: Data, kind: str, seed: int) -> Scores:
    """A tenth of the given labels are changed to another class."""
    assert data.labels is not None and data.attributes is not None
    random = np.random.default_rng(seed)
    known = random.permutation(np.flatnonzero(data.labels >= 0))
    known = known[: len(known) // 5 if kind == "a fifth" else None]
    classes, wrong = data.labels.max() + 1, known[: len(known) // 10]
    given = np.full(data.size, -1)
    given[known] = data.labels[known]
    given[wrong] = (given[wrong] + random.integers(1, classes, len(wrong))) % classes
    audit = data.fit(seed, given, epochs=1, dim=8, trees=False, hold_back=False).audit("labels")
    scores = {"graphkeel": average_precision_score(audit["node"].isin(wrong), -audit["trust"])}

    looped = data.adjacency() + sp.identity(data.size)
    scale = sp.diags(np.asarray(looped.sum(axis=1)).ravel() ** -0.5)
    spread = scale @ looped @ scale
    features = (spread @ (spread @ normalize(data.attributes)))[known]
    for strength in (1, 10, 100):
        peer = LogisticRegression(C=strength, max_iter=1000)
        folds = KFold(10, shuffle=True, random_state=seed)
        with threadpool_limits(1):  # far quicker on problems so small
            chances = cross_val_predict(
                peer, features, given[known], cv=folds, method="predict_proba"
            )
        doubt = -chances[np.arange(len(known)), given[known]]
        scores[f"logistic, C = {strength}"] = average_precision_score(np.isin(known, wrong), doubt)
    return scores


def refit_scores(data: Data, kind: str, seed: int) -> Scores:
    """AUC of a hidden tenth of the true links, against further pairs like the false ones."""
    random = np.random.default_rng(seed)
    hidden, shown = np.split(random.permutation(data.links), [len(data.links) // 10])
    pairs = unlinked_pairs(data, len(hidden) + len(shown) // 5, kind, random)
    rivals, false = np.split(pairs, [len(hidden)])
    noisy = with_links(data, shown, false)
    chosen = random.permutation(len(noisy.links))[:300]
    verdicts = noisy.judged(pd.DataFrame(noisy.links[chosen], columns=ENDS))
    kept = np.setdiff1d(np.arange(len(shown), len(noisy.links)), chosen)
    models = {
        "no verdicts": noisy.fit(seed),
        "without those judged false": with_links(data, shown, noisy.links[kept]).fit(seed),
        "`--reviewed`": noisy.fit(seed, reviewed=verdicts),
    }
    truth = np.arange(len(hidden) + len(rivals)) < len(hidden)
    return {
        name: float(roc_auc_score(truth, model.predict_links(np.r_[hidden, rivals])["score"]))
        for name, model in models.items()
    }


def print_times(folder: Path) -> None:
    """The verdicts are made up, which takes no less time."""
    print_header("inputs", "fit", "a round", "share")
    flags = input_flags(folder)
    for name, words in (("all", flags), ("no labels", flags[:4]), ("links", flags[:2])):
        with tempfile.TemporaryDirectory() as work:
            fit = graphkeel("fit", *words, "-o", work).seconds
            graphkeel("audit", work, "--ask", 300, "-o", file := f"{work}/verdicts.csv")
            asked = pd.read_csv(file, dtype=str)
            asked.assign(verdict=np.arange(300) % 5 > 0).to_csv(file, index=False)
            ask = ["audit", work, "--reviewed", file, "--ask", 50]
            seconds = min(graphkeel(*ask).seconds for _ in range(3))
        print_row(name, f"{fit:.1f} s", f"{seconds:.2f} s", f"{seconds / fit:.3f}")


TABLES: dict[str, tuple[Callable[[Data, str, int], Scores], tuple[str, ...], str]] = {
    "links": (link_scores, ("two-hop", "uniform"), "cora,citeseer,webkb,bitcoin_otc"),
    "labels": (label_scores, ("a fifth", "all"), "cora,citeseer"),
    "refit": (refit_scores, ("two-hop", "uniform"), "cora,citeseer,webkb"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("table", choices=[*TABLES, "time"])
    parser.add_argument("--graphs")
    parser.add_argument("--cases")
    parser.add_argument("--seeds", default="0,1,2,3,4")
    args = parser.parse_args()
    if args.table == "time":
        return print_times(args.data / (args.graphs or "facebook_pages"))
    measure, kinds, graphs = TABLES[args.table]
    kinds = tuple(args.cases.split(",")) if args.cases else kinds
    has_header = False
    for name in (args.graphs or graphs).split(","):
        data = load(args.data / name)
        for kind in ("distrust",) if data.is_false.any() else kinds:
            runs = [measure(data, kind, int(seed)) for seed in args.seeds.split(",")]
            means = pd.DataFrame(runs).mean()
            if not has_header:
                print_header("graph", "case", *means.index)
                has_header = True
            print_row(name, kind, *(f"{value:.3f}" for value in means))


if __name__ == "__main__":
    main()
