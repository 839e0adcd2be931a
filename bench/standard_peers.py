"""Simple peers for the standard benchmarks. Each has the settings that suit its set."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp
from numpy.typing import NDArray
from sklearn.utils.extmath import randomized_svd
from standard_protocol import BENCHMARKS, list_ndcg, pair_hits, read_part

Rows = NDArray[Any]


class Purchases:
    """The links that are known when the test begins, as a matrix of sources x targets."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        parts = [part for part in ("train", "valid") if (folder / f"{part}.csv.gz").exists()]
        self.rows = pd.concat([read_part(folder, part) for part in parts], ignore_index=True)
        self.rows["user"], self.users = pd.factorize(self.rows.source)
        self.rows["item"], self.items = pd.factorize(self.rows.target)
        self.k = BENCHMARKS[folder.name].k
        self.x = self.matrix(np.ones(len(self.rows)))

    def matrix(self, values: Any) -> Any:
        return sp.csr_matrix((values, (self.rows.user, self.rows.item)), dtype=np.float32)

    def ndcg_of(self, best: Rows) -> float:
        """From each user's best items, in order."""
        answers = {"source": self.users.repeat(self.k), "target": self.items[best.ravel()]}
        return list_ndcg(read_part(self.folder, "test"), pd.DataFrame(answers), self.k)

    def ndcg(self, scores_of: Callable[[Rows], Rows]) -> float:
        best = []
        for users in np.array_split(np.arange(len(self.users)), len(self.users) // 500):
            costs = -scores_of(users)
            costs[self.x[users].nonzero()] = np.inf
            head = np.argpartition(costs, self.k)[:, : self.k]
            best.append(np.take_along_axis(head, np.take_along_axis(costs, head, 1).argsort(), 1))
        return self.ndcg_of(np.concatenate(best))


def gf_cf(folder: Path) -> float:
    """GF-CF (Shen et al. 2021): the normalised walk, plus 0.3 of its projection on 256 vectors."""
    links = Purchases(folder)
    roots = [np.sqrt(links.x.sum(axis).A1) for axis in (1, 0)]
    walk = (sp.diags(1 / roots[0]) @ links.x @ sp.diags(1 / roots[1])).tocsr()
    basis = randomized_svd(walk, 256, n_iter=7, random_state=0)[2]
    down, up = (basis / roots[1]).T.copy(), basis * roots[1]
    back = walk.T.tocsr()
    return links.ndcg(
        lambda users: (links.x[users] @ back @ walk).toarray() + 0.3 * (links.x[users] @ down) @ up
    )


def als(folder: Path) -> float:
    from implicit.als import AlternatingLeastSquares
    from threadpoolctl import threadpool_limits

    links = Purchases(folder)
    with threadpool_limits(1, "blas"):  # it has threads of its own
        model = AlternatingLeastSquares(128, alpha=20, random_state=0)
        model.fit(links.x, show_progress=False)
    return links.ndcg_of(model.recommend(np.arange(len(links.users)), links.x, N=links.k)[0])


def transitions(folder: Path) -> float:
    """A user's fading history, times how often each item came within three of another."""
    links = Purchases(folder)
    rows = links.rows.sort_values(["user", "time"])
    counts = sp.csr_matrix((len(links.items),) * 2, dtype=np.float32)
    for gap in (1, 2, 3):
        later = rows.groupby("user").item.shift(-gap).dropna().astype(int)
        ends = rows.item[later.index], later
        counts += sp.csr_matrix((np.full(len(later), 0.6 ** (gap - 1)), ends), counts.shape)
    counts += 0.5 * counts.T
    counts = sp.diags((1 + counts.sum(1).A1) ** -0.5) @ counts
    ages = rows.groupby("user").cumcount(ascending=False).sort_index()
    history = links.matrix(0.6**ages)
    return links.ndcg(lambda users: (history[users] @ counts).toarray())


def ease(folder: Path, ridge: float = 1000) -> float:
    train, test = (read_part(folder, part) for part in ("train", "test"))
    ids = pd.Index(pd.concat([train.source, train.target]).unique())
    x = np.zeros((len(ids),) * 2, np.float32)
    x[ids.get_indexer(train.source), ids.get_indexer(train.target)] = 1
    x += x.T
    inverse = np.linalg.inv(x @ x + ridge * np.eye(len(ids), dtype=np.float32))
    scores = x - x @ inverse / np.diag(inverse)
    both = (scores + scores.T)[ids.get_indexer(test.source), ids.get_indexer(test.target)]
    return pair_hits(test, pd.Series(both), BENCHMARKS[folder.name].k)


PEERS: dict[str, dict[str, Callable[[Path], float]]] = {
    "gowalla": {"GF-CF": gf_cf, "implicit ALS": als},
    "amazon_beauty": {"transitions": transitions},
    "ogbl_ddi": {"EASE": ease},
}
