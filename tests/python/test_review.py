"""Verdicts from Python's own containers, and the audit of labels."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from pandas.testing import assert_frame_equal
from sklearn.metrics import roc_auc_score

import graphkeel as gk

QUICK = {"dim": 16, "epochs": 20, "quiet": True}


@pytest.fixture(scope="module")
def links(planted):
    frame = pd.read_csv(planted / "edges.csv")[["source", "target"]]
    return np.unique(frame.to_numpy(), return_inverse=True)[1].reshape(-1, 2)


@pytest.fixture(scope="module")
def model(links):
    return gk.fit(links, **QUICK)


@pytest.fixture(scope="module")
def verdicts(model):
    asked = model.audit(ask=60)
    assert list(asked) == ["source", "target", "verdict"]
    assert asked["verdict"].isna().all() and asked["source"].dtype == np.int64
    for row in asked.index[:50]:
        asked.loc[row, "verdict"] = row % 4 > 0
    return asked


def test_every_container_gives_the_same_list(model, verdicts, tmp_path):
    expected = model.audit(reviewed=verdicts)
    assert len(expected) == len(model.audit()) - 50
    filled = verdicts.dropna().astype({"verdict": bool})
    gk.write_table(verdicts, tmp_path / "v.csv")
    filled.to_parquet(tmp_path / "v.parquet")
    for given in (
        list(filled.itertuples(index=False)),
        filled.to_numpy(dtype=int),
        filled.to_dict("list"),
        pl.from_pandas(filled),
        verdicts.astype({"verdict": "boolean"}),
        verdicts.astype({"verdict": float}),
        tmp_path / "v.csv",
        tmp_path / "v.parquet",
    ):
        assert_frame_equal(model.audit(reviewed=given), expected)
    assert_frame_equal(model.audit(reviewed=[]), model.audit())


def test_errors_name_the_row(model, verdicts):
    a, b = verdicts.loc[0, ["source", "target"]]
    with pytest.raises(ValueError, match="verdicts table, row 2: .* but true in row 1"):
        model.audit(reviewed=[(a, b, True), (b, a, False)])
    with pytest.raises(ValueError, match=r"\(source, target, verdict\)"):
        model.audit(reviewed=[(a, b)])


def test_a_fit_takes_a_table_as_it_takes_a_file(links, verdicts, tmp_path):
    gk.write_table(verdicts, tmp_path / "v.csv")
    from_table = gk.fit(links, reviewed=verdicts, **QUICK)
    from_file = gk.fit(links, reviewed=tmp_path / "v.csv", output=tmp_path / "out", **QUICK)
    assert np.array_equal(from_table.embeddings, from_file.embeddings)
    assert len(from_table.audit()) == len(links) - 13


def test_a_label_does_not_vouch_for_itself():
    """Each node has attributes of its own, by which a model can learn any label by heart."""
    random = np.random.default_rng(0)
    labels = random.integers(4, size=400)
    attributes = (random.random((400, 2000)) < 0.01).astype(float)
    graph = gk.Graph(random.integers(400, size=(1200, 2)), attributes, labels, quiet=True)
    audit = gk.fit(graph, trees=False, **QUICK).audit("labels")
    assert audit["trust"].mean() == pytest.approx(0.25, abs=0.03)
    assert (audit["label"] == audit["predicted"]).mean() < 0.35


@pytest.mark.parametrize(("classes", "several"), [(2, False), (40, False), (5, True)])
def test_wrong_labels_are_found_from_links_alone(classes, several):
    random = np.random.default_rng(0)
    truth = np.arange(1200) % classes
    sources = random.integers(1200, size=4000)
    targets = (sources + classes * random.integers(1, 30, size=4000)) % 1200
    given = np.where(np.arange(1200) < 100, (truth + 1) % classes, truth)
    labels = pd.DataFrame({"node": np.arange(1200), "label": given})
    if several:
        labels = pd.concat([labels, labels.assign(label=truth + classes)])
    graph = gk.Graph(np.c_[sources, targets], labels=labels, quiet=True)
    audit = gk.fit(graph, trees=False, **QUICK).audit("labels")
    assert len(audit) == len(labels)
    wrong = (audit["node"] < 100) & (audit["label"] < classes)
    assert roc_auc_score(wrong, -audit["trust"]) > 0.93


@pytest.mark.parametrize("labels", [{0: "a"}, {0: "a", 1: "a"}, {0: "a", 1: "b", 2: "a"}])
def test_a_handful_of_labels_can_be_audited(labels):
    graph = gk.Graph([(0, 1), (1, 2), (2, 3)], labels=labels, quiet=True)
    audit = gk.fit(graph, **QUICK).audit("labels")
    assert sorted(audit["node"]) == sorted(labels)
    assert audit["trust"].between(0, 1).all()
