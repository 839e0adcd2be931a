"""The usual recommenders and link heuristics, and the search for their settings."""

import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
import scipy.linalg
import scipy.sparse as sp
from implicit.als import AlternatingLeastSquares
from link_protocol import ENDS, LISTED, Cut, cut, ndcg
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

Rows = NDArray[Any]
Scorer = Callable[[Rows], Rows]  # some sources -> their scores for every node
Grid = dict[str, list[Any]]


class Numbered:
    """The links that a job shows, as n x n matrices."""

    def __init__(self, job: Cut) -> None:
        self.job = job
        numbers, self.ids = pd.factorize(job.shown[ENDS].to_numpy().ravel())
        self.ends = numbers[0::2], numbers[1::2]
        self.counts = self.summed(np.ones(len(job.shown)))

    def summed(self, values: Any) -> Any:
        values = values * (self.ends[0] != self.ends[1])
        matrix = sp.csr_matrix((values, self.ends), (len(self.ids),) * 2, np.float32)
        matrix.eliminate_zeros()
        return matrix

    def view(self, half_life: float = 0, back: float = 0, summed: bool = False) -> Any:
        """A link counts its rows' mean decay or, if `summed`, the log of their weighted sum.

        The half-life is a share of the events. A link's reverse counts `back` times as much.
        """
        shown = self.job.shown
        values = np.ones(len(shown))
        if half_life:
            values = 1e-6 + np.exp2((shown.time.rank(pct=True).to_numpy() - 1) / half_life)
        if summed and "weight" in shown:
            values *= shown.weight.clip(lower=0).to_numpy() / shown.weight.median()
        x = self.summed(values)
        x = x.log1p() if summed else x.multiply(self.counts.power(-1))
        return x.maximum(back * x.T).tocsr()

    def answers(self, scorer: Scorer) -> pd.DataFrame:
        closed = {"any": 0 * self.counts, "directed": self.counts + self.counts.T}
        known = closed.get(self.job.kind, self.counts) + sp.eye(len(self.ids), format="csr")
        sources = np.flatnonzero(pd.Index(self.ids).isin(self.job.wanted.source))
        best = []
        for rows in np.array_split(sources, len(sources) // 500 + 1):
            costs = -np.array(scorer(rows))
            costs[known[rows].nonzero()] = np.inf
            head = np.argpartition(costs, LISTED)[:, :LISTED]
            best.append(np.take_along_axis(head, np.take_along_axis(costs, head, 1).argsort(), 1))
        targets = np.concatenate(best).ravel()
        return pd.DataFrame(
            {"source": self.ids[sources.repeat(LISTED)], "target": self.ids[targets]}
        )


def inverse_sums(x: Any, axis: int, power: float) -> Any:
    return sp.diags(np.maximum(x.sum(axis).A1, 1e-6) ** -power)


def popularity(x: Any) -> Scorer:
    return lambda rows: x.sum(0).A.repeat(len(rows), 0)


def seen_before(x: Any) -> Scorer:
    return lambda rows: x[rows].toarray() + 1e-7 * x.sum(0).A


def pagerank(x: Any, damping: float) -> Scorer:
    """Personalised, by seven steps. Users and items are walked both ways."""
    targets = x.getnnz(0) > 0
    x = x if (targets & (x.getnnz(1) > 0)).any() else x + x.T
    step = damping * (inverse_sums(x, 1, 1) @ x).T.tocsr()

    def scores(rows: Rows) -> Rows:
        start = sp.eye(x.shape[0], dtype=np.float32, format="csc")[:, rows].toarray()
        mass = 0 * start
        for _ in range(7):
            mass = step @ (mass + start)
        return np.asarray(mass.T * targets)

    return scores


def rp3beta(x: Any, alpha: float, beta: float) -> Scorer:
    back = (inverse_sums(x, 0, alpha) @ x.T).tocsr()
    forth = (inverse_sums(x, 1, alpha) @ x @ inverse_sums(x, 0, beta)).tocsr()
    return lambda rows: (x[rows] @ back).toarray() @ forth


def ease(x: Any, ridge: float) -> Scorer:
    """In the dual form, which inverts a matrix with a row for each source."""
    sources = np.flatnonzero(x.getnnz(1))
    y = x[sources]
    gram = (y @ y.T).toarray()
    gram[np.diag_indices_from(gram)] += ridge
    solved = y.T @ scipy.linalg.inv(gram, overwrite_a=True)  # nodes x sources
    kept = 1 - y.T.multiply(solved).sum(1).A1
    place = np.zeros(x.shape[0], int)
    place[sources] = np.arange(len(sources))
    return lambda rows: x[rows].toarray() - ridge * solved[:, place[rows]].T / kept


def als(x: Any, **settings: Any) -> Scorer:
    with threadpool_limits(1, "blas"):  # it has threads of its own
        model = AlternatingLeastSquares(random_state=0, **settings)
        model.fit(x, show_progress=False)
    return lambda rows: model.user_factors[rows] @ model.item_factors.T


def peers_for(job: Cut) -> Iterator[tuple[str, Callable[..., Scorer], Grid, Grid]]:
    """Each peer's name, its function, the views that it may take, and its own settings."""
    views: Grid = {}
    if "time" in job.shown:
        views["half_life"] = [1 / 4, 1 / 16, 1 / 64, 0]
    if len(job.shown.columns) > 2:
        views["summed"] = [False, True]
    if job.kind != "recommend":
        views["back"] = [1, 0.3, 0]
    yield "popularity", popularity, {}, {}
    if "time" in job.shown:
        yield "recent popularity", popularity, views, {}
        yield "seen before", seen_before, views | {"summed": [True]}, {}
    yield "PageRank", pagerank, views, {"damping": [0.5, 0.2, 0.85]}
    yield "RP3beta", rp3beta, views, {"alpha": [0.7, 0.4, 1], "beta": [0.3, 0.1, 0.5]}
    yield "EASE", ease, views, {"ridge": [100, 20, 400]}
    grid: Grid = {"factors": [64, 16, 192], "alpha": [6, 2, 20], "regularization": [20, 5, 60]}
    yield "implicit ALS", als, views, grid


def tried(job: Cut, peer: Callable[..., Scorer], views: Grid, chosen: dict[str, Any]) -> Any:
    """The NDCG@20, and the seconds from the table to the lists."""
    start = time.perf_counter()
    links = Numbered(job)
    x = links.view(**{name: chosen[name] for name in views})
    answers = links.answers(peer(x, **{k: v for k, v in chosen.items() if k not in views}))
    return time.perf_counter() - start, ndcg(job, answers)


def tuned_peers(job: Cut) -> Iterator[tuple[str, float, float, float]]:
    """Name, NDCG@20, the seconds of that run, and those of choosing its settings.

    One setting is changed at a time, on a second cut of the links that are shown.
    """
    validation = cut(job.shown, job.kind, seed=1)
    for name, peer, views, own in peers_for(job):
        grid = views | own
        chosen = {setting: values[0] for setting, values in grid.items()}
        tuning, best = tried(validation, peer, views, chosen)
        for setting, values in grid.items():
            for value in values[1:]:
                seconds, score = tried(validation, peer, views, chosen | {setting: value})
                tuning += seconds
                if score > best:
                    best, chosen[setting] = score, value
        seconds, score = tried(job, peer, views, chosen)
        yield name, score, seconds, tuning
