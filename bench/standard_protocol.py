"""The standard benchmarks in their published splits: what is asked, and how answers are scored.

A set is a folder with train.csv.gz, test.csv.gz and perhaps valid.csv.gz and nodes.csv.gz.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score

ENDS = ["source", "target"]
TWO_SIDES = ("--bipartite", "--directed")
TIMED = ("--time", "time")


@dataclass(frozen=True)
class Benchmark:
    kind: Literal["lists", "pairs", "triples", "stream"]
    metric: str
    k: int  # the length of a list, the place of the bar, or the events in a batch
    flags: tuple[str, ...] = ()


BENCHMARKS = {
    "gowalla": Benchmark("lists", "NDCG@20", 20, TWO_SIDES),
    "amazon_beauty": Benchmark("lists", "NDCG@10", 10, TWO_SIDES + TIMED),
    "ogbl_ddi": Benchmark("pairs", "Hits@20", 20),
    "fb15k_237": Benchmark("triples", "MRR", 0, ("--relation", "relation")),
    "uci_stream": Benchmark("stream", "AP", 200, ("--directed", *TIMED)),
}

# Takes the flags of `predict links`, with tables in place of files, and gives its answers.
Ask = Callable[..., pd.DataFrame]


def read_part(folder: Path, part: str) -> pd.DataFrame:
    table = pd.read_csv(folder / f"{part}.csv.gz", dtype=str, keep_default_na=False)
    return table.astype({name: float for name in ("time", "linked") if name in table})


def list_ndcg(test: pd.DataFrame, answers: pd.DataFrame, k: int) -> float:
    """Each source's answers are best first."""
    places = answers.groupby("source").cumcount()
    hits = answers.assign(gain=1 / np.log2(places + 2))[places < k].merge(test[ENDS])
    wanted = test.source.value_counts()
    ideal = np.cumsum(1 / np.log2(np.arange(k) + 2))[wanted.clip(upper=k) - 1]
    return float(np.mean(hits.groupby("source").gain.sum().reindex(wanted.index).fillna(0) / ideal))


def pair_hits(test: pd.DataFrame, scores: pd.Series, k: int) -> float:
    """The share of the linked pairs that beat the k-th best unlinked one."""
    linked = test.linked.to_numpy() == 1
    return float(np.mean(scores[linked] > scores[~linked].nlargest(k).min()))


def open_triples(
    test: pd.DataFrame, others: pd.DataFrame, end: str
) -> Iterator[tuple[pd.DataFrame, int]]:
    """The test rows without that end, in groups that need lists of about the same length."""
    given = [name for name in test if name != end]
    rivals = others.groupby(given).size().rename("rivals")
    rows = test.assign(**{end: ""}).drop_duplicates().join(rivals, on=given)
    fourfolds = np.ceil(np.log((rows.rivals + 100) / 120) / np.log(4)).clip(0)
    for length, group in rows.groupby(120 * 4**fourfolds):
        yield group[test.columns], int(length)


def filtered_mrr(folder: Path, ask: Ask) -> float:
    """Of both ends of each test triple. An end that is not among the first 100 or so counts 0."""
    train, valid, test = (read_part(folder, part) for part in ("train", "valid", "test"))
    hidden = pd.concat([valid, test]).drop_duplicates()
    nodes = set(train.source) | set(train.target)
    total = 0.0
    for end, other in (ENDS, ENDS[::-1]):
        for rows, length in open_triples(test[test[other].isin(nodes)], hidden, end):
            answers = ask("--pairs", rows, "--top", length)
            answers = answers.merge(hidden, how="left", indicator="found")
            is_false = answers.found == "left_only"
            answers["rank"] = 1 + is_false.groupby([answers[other], answers.relation]).cumsum()
            total += (1 / answers.merge(test)["rank"]).sum()
    return total / (2 * len(test))


def stream_ap(folder: Path, ask: Ask, k: int) -> float:
    """The mean over batches, each of which is told all events before it."""
    test = read_part(folder, "test")
    later = pd.concat([read_part(folder, "valid"), test.drop(columns="false_target")])
    precisions = []
    for first in range(0, len(test), k):
        batch = test[first : first + k]
        pairs = pd.concat([batch, batch.assign(target=batch.false_target)])[ENDS]
        told = later[later.time < batch.time.iloc[0]]
        scores = ask("--pairs", pairs, "--new-links", told).score
        precisions.append(average_precision_score(np.arange(len(pairs)) < len(batch), scores))
    return float(np.mean(precisions))


def score(folder: Path, ask: Ask) -> float:
    benchmark = BENCHMARKS[folder.name]
    if benchmark.kind == "triples":
        return filtered_mrr(folder, ask)
    if benchmark.kind == "stream":
        return stream_ap(folder, ask, benchmark.k)
    test = read_part(folder, "test")
    if benchmark.kind == "pairs":
        return pair_hits(test, ask("--pairs", test[ENDS]).score, benchmark.k)
    told = ["--new-links", read_part(folder, "valid")] if "time" in test else []
    return list_ndcg(test, ask("--per-node", benchmark.k, *told), benchmark.k)
