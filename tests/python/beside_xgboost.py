"""beside_xgboost.py CASE MODULE: imports MODULE first, and prints our score and XGBoost's."""

import importlib
import sys

import numpy as np
import scipy.sparse as sp

N, KNOWN = 3000, 2000


def case_of(name):
    """Links that say nothing but for their number, a node's columns, and its label."""
    random = np.random.default_rng(0)
    links = np.c_[np.repeat(np.arange(N), random.integers(1, 9, N))]
    links = np.c_[links, (links[:, 0] + random.integers(1, N, len(links))) % N]
    x = random.normal(size=(N, 8))
    if name == "xor":
        return links, x, (x[:, 0] * x[:, 1] > 0).astype(int)
    if name == "number":
        return links, x, np.sin(2 * x[:, 0]) * x[:, 1] + 0.1 * random.normal(size=N)
    if name == "degree":
        degree = np.bincount(np.unique(np.sort(links), axis=0).ravel())
        return links, degree[:, None].astype(float), degree % 3
    flags = random.random((N, 1000)) < 0.02
    flags[:, :4] = random.random((N, 4)) < 0.08
    flags[:, 4] = random.random(N) < 0.5
    return links, sp.csr_matrix(flags, dtype=float), (flags[:, :4].any(1) ^ flags[:, 4]).astype(int)


def main(name, first):
    importlib.import_module(first)
    gk, xgboost = map(importlib.import_module, ["graphkeel", "xgboost"])
    links, x, y = case_of(name)
    number = name == "number"

    labels, kind = dict(enumerate(y[:KNOWN].tolist())), "number" if number else "class"
    graph = gk.Graph(links, None if name == "degree" else x, labels, label_kind=kind, quiet=True)
    answers = gk.fit(graph, dim=8, epochs=6).predict_labels()
    ours = np.asarray(answers["value" if number else "label"])[np.argsort(answers["node"])]
    peer = (xgboost.XGBRegressor if number else xgboost.XGBClassifier)(n_jobs=2)
    theirs = peer.fit(x[:KNOWN], y[:KNOWN]).predict(x)
    for guess in (ours, theirs):
        errors = (guess - y)[KNOWN:]
        print(1 - np.mean(errors**2) / y.var() if number else np.mean(errors == 0))


if __name__ == "__main__":
    main(*sys.argv[1:])
