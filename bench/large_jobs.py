"""Planted jobs of any size, for the benchmarks of scale."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from many_events import planted_events
from many_forecasts import plant
from measuring import graphkeel
from sklearn.metrics import roc_auc_score

KINDS = ["plain", "timed", "typed", "dated"]
RELATIONS = 12
TESTED = 50_000  # links


@dataclass
class Job:
    inputs: list[object]
    """The arguments of `fit`."""
    questions: list[str]
    """Commands about all nodes, in which MODEL stands for the model's folder."""


def hide_links(folder: Path, nodes: int) -> float:
    """Writes train.csv and asked.csv, whose first half are links. Returns the ceiling."""
    random = np.random.default_rng(0)
    links = pd.read_csv(folder / "edges.csv")
    hidden = random.choice(len(links), TESTED, replace=False)
    links.drop(hidden).to_csv(folder / "train.csv", index=False)
    asked = np.r_[links.to_numpy()[hidden], random.integers(nodes, size=(TESTED, 2))]
    pd.DataFrame(asked, columns=links.columns).to_csv(folder / "asked.csv", index=False)
    community = pd.factorize(pd.read_csv(folder / "communities.csv").label)[0]
    degree = 1 + np.bincount(links.drop(hidden).to_numpy().ravel(), minlength=nodes)
    odds = np.where(community[asked[:, 0]] == community[asked[:, 1]], 9.0 * community.max(), 1.0)
    return float(roc_auc_score(np.arange(2 * TESTED) < TESTED, odds * degree[asked].prod(1)))


def write_labels(folder: Path) -> Path:
    """A fifth are random, since no second stage is tried where the first is all but perfect."""
    random = np.random.default_rng(0)
    some = pd.read_csv(folder / "communities.csv").sample(frac=0.1, random_state=0)
    classes = pd.factorize(some.label)[0] % 8
    noisy = np.where(random.random(len(some)) < 0.2, random.permutation(classes), classes)
    some.assign(label=noisy).to_csv(folder / "classes.csv", index=False)
    return folder / "classes.csv"


def planted_graph(folder: Path, nodes: int) -> None:
    shape = ["--nodes", nodes, "--links", 10 * nodes, "--communities", max(nodes // 5000, 8)]
    graphkeel("dataset", "planted", *shape, "--attributes", 10000, "-o", folder)
    write_labels(folder)


def planted_triples(folder: Path, nodes: int) -> None:
    """A link's relation follows from its source's community, in one of two ways."""
    shape = ["--nodes", nodes, "--communities", max(nodes // 500, 8)]
    graphkeel("dataset", "planted", *shape, "-o", folder)
    links = pd.read_csv(folder / "edges.csv")
    community = pd.factorize(pd.read_csv(folder / "communities.csv").label)[0]
    kinds = community[links.source] + np.random.default_rng(0).integers(2, size=len(links))
    links.insert(1, "relation", np.char.add("r", (kinds % RELATIONS).astype(str)))
    links.to_csv(folder / "triples.csv", index=False)


def job_of(kind: str, root: Path, nodes: int) -> Job:
    """Writes its files below `root`, unless they are there."""
    folder = root / f"{kind}-{nodes}"
    if not (folder / "written").exists():
        folder.mkdir(parents=True, exist_ok=True)
        if kind == "timed":
            planted_events(nodes, 10 * nodes).to_csv(folder / "events.csv", index=False)
        elif kind == "dated":
            plant(folder, 30 * nodes, 2 * nodes)
        else:
            (planted_graph if kind == "plain" else planted_triples)(folder, nodes)
        (folder / "written").touch()
    lists = "predict links MODEL --per-node 10"
    labels = "predict labels MODEL"
    if kind == "plain":
        files = ["--attributes", folder / "features.csv", "--labels", folder / "classes.csv"]
        others = ["similar MODEL --per-node 10", "audit MODEL"]
        return Job([folder / "edges.csv", *files], [lists, labels, *others])
    if kind == "timed":
        return Job([folder / "events.csv", "--time", "time", "--directed"], [lists])
    if kind == "typed":
        return Job([folder / "triples.csv", "--relation", "relation", "--directed"], [lists])
    rule = ["--predict", "no order", "--label-type", "customer", "--horizon", "30d"]
    return Job([folder / "graph.toml", *rule], [labels])
