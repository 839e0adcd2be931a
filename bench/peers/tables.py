"""Reading a folder of CSV files for the peers, and scoring them."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import scipy.sparse as sp


@dataclass
class Tables:
    nodes: pd.Index
    links: np.ndarray
    attributes: sp.csr_matrix
    labels: np.ndarray  # -1 for none; the last of several
    split: np.ndarray


def read(folder: Path) -> Tables:
    def table(stem: str, columns: list[str]) -> pd.DataFrame:
        found = sorted(folder.glob(f"{stem}.csv*"))
        if not found:
            return pd.DataFrame(columns=columns)
        return pd.read_csv(found[0], dtype=str, header=0, usecols=[0, 1], names=columns)

    links, cells = table("edges", ["a", "b"]), table("features", ["node", "attribute"])
    labels, parts = table("labels", ["node", "label"]), table("split", ["node", "part"])
    nodes = pd.Index(pd.concat([links.a, links.b, cells.node, labels.node]).unique())
    columns, names = pd.factorize(cells.attribute)
    ones = np.ones(len(cells), np.float32)
    attributes = sp.csr_matrix(
        (ones, (nodes.get_indexer(cells.node), columns)), (len(nodes), len(names))
    )
    classes = np.full(len(nodes), -1)
    classes[nodes.get_indexer(labels.node)] = pd.factorize(labels.label)[0]
    split = np.full(len(nodes), "", dtype=object)
    split[nodes.get_indexer(parts.node)] = parts.part
    return Tables(
        nodes,
        np.c_[nodes.get_indexer(links.a), nodes.get_indexer(links.b)],
        attributes,
        classes,
        split,
    )


def pairs(path: Path, nodes: pd.Index) -> tuple[np.ndarray, np.ndarray]:
    """From rows of source,target,linked."""
    rows = pd.read_csv(path, dtype={"source": str, "target": str})
    return np.c_[
        nodes.get_indexer(rows.source), nodes.get_indexer(rows.target)
    ], rows.linked.to_numpy()
