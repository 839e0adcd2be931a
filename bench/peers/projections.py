"""FastRP in SciPy, and pycleora. Prints the seconds and the link AUC of each setting.

    python projections.py LINKS PAIRS

The first half of PAIRS are links. Reading and numbering the nodes are not timed.
"""

import json
import sys
import time
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
import pycleora
import scipy.sparse as sp
from sklearn.metrics import roc_auc_score

DIM, HOP_WEIGHTS, DEGREE_POWER = 128, (0, 1, 1, 1, 1), -0.75  # graphkeel's defaults


def unit_rows(rows: np.ndarray) -> np.ndarray:
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))
    rows /= np.maximum(lengths, 1e-12)[:, None]
    return rows


def fastrp(ends: np.ndarray, nodes: int) -> np.ndarray:
    both = np.r_[ends, ends[:, ::-1]]
    links = sp.csr_array((np.ones(len(both), np.float32), tuple(both.T)), shape=(nodes, nodes))
    signs = np.array([1, -1, 0, 0, 0, 0], np.float32)
    hop = signs[np.random.default_rng(0).integers(6, size=(nodes, DIM), dtype=np.uint8)]
    hop *= links.sum(1)[:, None] ** DEGREE_POWER
    total = np.zeros_like(hop)
    for weight in HOP_WEIGHTS:
        hop = unit_rows(links @ hop)
        if weight:
            total += weight * hop
    return unit_rows(total)


def main() -> None:
    links, pairs = (pd.read_csv(path, dtype=str).iloc[:, :2] for path in sys.argv[1:3])
    results = {}

    def run(name: str, embed: Callable[[], np.ndarray], nodes: pd.Index) -> None:
        times = []
        for _ in range(3):
            start = time.perf_counter()
            vectors = embed()
            times.append(time.perf_counter() - start)
        a, b = (unit_rows(vectors[nodes.get_indexer(pairs[end])]) for end in pairs)
        auc = roc_auc_score(np.arange(len(a)) < len(a) / 2, (a * b).sum(1))
        results[name] = [float(np.median(times)), auc]

    numbers, nodes = pd.factorize(links.to_numpy().ravel())
    run("FastRP in SciPy", partial(fastrp, numbers.reshape(-1, 2), len(nodes)), pd.Index(nodes))
    lines = (f"{a} {b}" for a, b in links.to_numpy())
    graph = pycleora.SparseMatrix.from_iterator(lines, "complex::reflexive::node")
    for whiten in (False, True):
        for rounds in (4, 8, 12, 16, 24, 32, 40):
            embed = partial(pycleora.embed, graph, DIM, num_iterations=rounds, whiten=whiten)
            name = f"pycleora, {rounds} rounds{', whitened' if whiten else ''}"
            run(name, embed, pd.Index(graph.entity_ids))
    print(json.dumps(results))


if __name__ == "__main__":
    main()
