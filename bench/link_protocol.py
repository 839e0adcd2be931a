"""How a link job hides links, and how lists of answers are scored. See docs/benchmarks.md."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

LISTED = 20
ENDS = ["source", "target"]
FILES = {"new": "events", "any": "events", "recommend": "ratings", "directed": "links"}


@dataclass
class Cut:
    kind: str
    shown: pd.DataFrame  # source, target and any of weight and time
    wanted: pd.DataFrame  # distinct pairs

    def flags(self) -> list[str]:
        """Those that describe the data."""
        timed = ["--time", "time"] if "time" in self.shown else []
        return ["--bipartite"] if self.kind == "recommend" else ["--directed", *timed]


def read_links(folder: Path, kind: str) -> pd.DataFrame:
    """The first two columns are the ends, and any but `time` after them is a weight."""
    table = pd.read_csv(folder / f"{FILES[kind]}.csv.gz")
    table.columns = [*ENDS, *("time" if name == "time" else "weight" for name in table.columns[2:])]
    marks = ("u", "i") if kind == "recommend" else ("", "")
    for end, mark in zip(ENDS, marks, strict=True):
        table[end] = mark + table[end].astype(str)
    return table


def pairs_of(table: pd.DataFrame, turned: bool = False) -> pd.MultiIndex:
    return pd.MultiIndex.from_frame(table[ENDS[:: -1 if turned else 1]])


def is_open(pairs: pd.DataFrame, shown: pd.DataFrame, kind: str) -> NDArray[np.bool_]:
    """Whether each pair could be a right answer."""
    closed = (pairs.source == pairs.target).to_numpy()
    for turned in {"any": [], "directed": [False, True]}.get(kind, [False]):
        closed = closed | pairs_of(pairs).isin(pairs_of(shown, turned))
    return np.asarray(~closed)


def hidden_rows(links: pd.DataFrame, kind: str, seed: int) -> Any:
    if "time" in links:
        return links.time > np.sort(links.time)[round(0.85 * len(links)) - 1]
    ends = links[ENDS].to_numpy(str)
    pair, _ = pd.MultiIndex.from_arrays(
        (np.sort(ends) if kind == "directed" else ends).T
    ).factorize()
    draws = pd.Series(np.random.RandomState(seed).random_sample(len(links))[pair])
    if kind == "directed":
        return draws < 0.1
    own = draws.groupby(links.source)
    return own.rank(method="dense") <= np.round(0.2 * own.transform("nunique"))


def cut(links: pd.DataFrame, kind: str, seed: int = 0) -> Cut:
    hidden = hidden_rows(links, kind, seed)
    shown = links[~hidden].reset_index(drop=True)
    wanted = links[hidden][ENDS].drop_duplicates()
    known = pd.unique(shown[ENDS].to_numpy().ravel())
    wanted = wanted[wanted.source.isin(known) & wanted.target.isin(known)]
    return Cut(kind, shown, wanted[is_open(wanted, shown, kind)])


def ndcg(job: Cut, answers: pd.DataFrame) -> float:
    """The mean NDCG@20 of the sources with a wanted link. Each source's rows are best first."""
    answers = answers[is_open(answers, job.shown, job.kind)]
    place = answers.groupby("source").cumcount()
    hits = pairs_of(answers).isin(pairs_of(job.wanted)) & (place < LISTED)
    gained = (hits / np.log2(place + 2)).groupby(answers.source).sum()
    counts = job.wanted.source.value_counts()
    ideal = np.cumsum(1 / np.log2(np.arange(LISTED) + 2))[counts.clip(upper=LISTED) - 1]
    return float(np.mean(gained.reindex(counts.index, fill_value=0) / ideal))
