"""Filtered ranks of the answers to queries about typed links."""

from pathlib import Path

import pandas as pd

TRIPLE = ["source", "relation", "target"]
LISTED = 200


def read_triples(folder: Path, part: str) -> pd.DataFrame:
    table = pd.read_csv(folder / f"{part}.csv.gz", dtype=str, keep_default_na=False)
    return table.set_axis(TRIPLE, axis=1)


def queries(test: pd.DataFrame, known: pd.DataFrame, asked: str) -> pd.DataFrame:
    """The test's rows with an empty end, as far as the known links have the other."""
    given = "source" if asked == "target" else "target"
    rows = test.assign(**{asked: ""}).drop_duplicates()
    nodes = pd.concat([known.source, known.target])
    return rows[rows[given].isin(nodes) & rows.relation.isin(known.relation)]


def ranks(answers: pd.DataFrame, test: pd.DataFrame, true: pd.DataFrame, asked: str) -> list[float]:
    """Of each test link's end, among the nodes that make no true link.

    Ties share their mean rank, and all that is not listed ties for last.
    """
    given = [key for key in TRIPLE if key != asked]
    nodes = pd.concat([true.source, true.target]).nunique()
    marked = answers.merge(true[TRIPLE].drop_duplicates(), how="left", indicator=True)
    wrong = {
        key: group.to_numpy()
        for key, group in marked[marked["_merge"] == "left_only"].groupby(given).score
    }
    scored = test.merge(answers, how="left")
    found = []
    for key, score in zip(map(tuple, scored[given].to_numpy()), scored.score, strict=True):
        rivals = wrong.get(key, pd.Series([], dtype=float).to_numpy())
        if pd.isna(score):
            found.append(1 + (len(rivals) + nodes) / 2)
        else:
            found.append(1 + (rivals > score).sum() + (rivals == score).sum() / 2)
    return found
