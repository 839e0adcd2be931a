"""The node jobs: their files, splits and scores. See docs/benchmarks.md."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score, r2_score, roc_auc_score

# The metric, and the number of splits that are averaged.
JOBS = {
    "minesweeper": ("AUC", 1),
    "tolokers": ("AUC", 1),
    "reddit_fraud": ("AUC", 5),
    "chameleon_filtered": ("accuracy", 5),
    "airports_usa": ("accuracy", 5),
    "airports_brazil": ("accuracy", 5),
    "wiki_traffic": ("R²", 1),
    "facebook_names": ("accuracy", 1),
    "cora": ("accuracy", 1),
    "citeseer": ("accuracy", 1),
}


@dataclass
class Job:
    metric: str
    links: Path
    attributes: Path | None
    text: str | None  # the column of attributes that holds it
    labels: pd.Series  # text, by node
    split: pd.Series

    def labels_of(self, *parts: str) -> pd.Series:
        return self.labels.loc[self.split.index[self.split.isin(parts)]]

    def arguments(self, work: Path) -> list[object]:
        """Those of `fit`, with the labels of train and val, and the split, written into `work`."""
        self.labels_of("train", "val").to_csv(work / "labels.csv")
        self.split.to_csv(work / "split.csv")
        words: list[object] = [self.links]
        words += ["--labels", work / "labels.csv", "--split", work / "split.csv"]
        words += ["--attributes", self.attributes] if self.attributes else []
        return words + (["--text", self.text] if self.text else [])


def read_table(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def load(data: Path, name: str, seed: int) -> Job:
    """Seed 0 has the set's own split; any other deals its parts out again."""
    folder = data / name
    named = name == "facebook_names"
    graph = data / "facebook_pages" if named else folder
    split = read_table(folder / "split.csv").set_index("node")["split"]
    if seed:
        split[:] = np.random.RandomState(seed).permutation(split.to_numpy())
    return Job(
        JOBS[name][0],
        next(graph.glob("edges.csv*")),
        next(folder.glob("texts.csv*" if named else "features.csv*"), None),
        "page_name" if named else None,
        read_table(graph / "labels.csv").set_index("node")["label"],
        split,
    )


def scores(job: Job, answers: pd.DataFrame) -> dict[str, float]:
    """`answers` has a row a node, and a column a label, or `value` and perhaps `low` and `high`."""
    truth = job.labels_of("test")
    answers = answers.loc[truth.index]
    if job.metric == "R²":
        values = truth.astype(float)
        found = {"R²": float(r2_score(values, answers["value"]))}
        if "low" in answers:
            found["coverage"] = float(values.between(answers["low"], answers["high"]).mean())
        return found
    if job.metric == "accuracy":
        return {"accuracy": float((answers.idxmax(axis=1) == truth).mean())}
    rare = job.labels.value_counts().idxmin()
    return {
        "AUC": float(roc_auc_score(truth == rare, answers[rare])),
        "AP": float(average_precision_score(truth == rare, answers[rare])),
        "predicted share": float(answers[rare].mean()),
        "true share": float((truth == rare).mean()),
    }
