"""Labels and quantities that only trees can learn, on graphs whose truth is known."""

import importlib.util
import json
import os
import re
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from sklearn.metrics import r2_score, roc_auc_score

import graphkeel as gk

N = 1200
TESTED = np.arange(N) >= 800
QUICK = {"dim": 8, "epochs": 6}


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.fixture
def links(random):
    """They say nothing."""
    ends = np.c_[np.arange(4 * N) % N, random.integers(N, size=4 * N)]
    return ends[ends[:, 0] != ends[:, 1]]


@pytest.fixture
def table(random):
    columns = ["amount", "age", "noise", "more"]
    return pd.DataFrame(random.normal(size=(N, 4)), columns=columns).rename_axis("node")


def graph_of(links, table, truth, **reading):
    return gk.Graph(links, table, pd.Series(truth)[~TESTED], quiet=True, **reading)


def fitted(links, table, truth, **reading):
    return gk.fit(graph_of(links, table, truth, **reading), **QUICK)


def by_node(answers):
    return answers.set_index("node").sort_index()


def accuracy(model, truth):
    return (by_node(model.predict_labels())["label"] == truth)[TESTED].mean()


def mean_at(nodes, values):
    return np.bincount(nodes, values, N) / np.maximum(np.bincount(nodes, minlength=N), 1)


def test_one_column_that_separates_seven_classes(links, table):
    truth = pd.qcut(table["amount"], 7, labels=False).map(dict(enumerate("dgaecfb")))
    assert accuracy(fitted(links, table, truth), truth) > 0.97
    assert accuracy(gk.fit(graph_of(links, table, truth), trees=False, **QUICK), truth) < 0.5


def test_the_mean_of_the_neighbours_decides(links, table):
    ends = np.r_[links, links[:, ::-1]]
    truth = np.abs(mean_at(ends[:, 0], table["age"][ends[:, 1]])) > 0.25
    assert accuracy(fitted(links, table, truth), truth) > 0.93


@pytest.mark.parametrize("signal", ["direction", "weight", "time"])
def test_what_the_links_carry_decides(random, links, table, signal):
    truth = np.arange(N) % 2
    rows = pd.DataFrame(links, columns=["source", "target"])
    reading = {}
    if signal == "direction":
        turned = (truth[links[:, 0]] == 0) & (random.random(len(links)) < 0.9)
        rows[turned], reading = links[turned, ::-1], {"directed": True}
    else:
        rows[signal] = 1 + truth[links].sum(1) + random.random(len(links))
        reading = {"time": "time"} if signal == "time" else {}
    assert accuracy(fitted(rows, table, truth, **reading), truth) > 0.85
    assert accuracy(fitted(links, table, truth), truth) < 0.6


def test_random_labels_score_at_chance(random, links, table, tmp_path):
    truth = random.integers(2, size=N)
    model = gk.fit(graph_of(links, table, truth), output=tmp_path, **QUICK)
    chances = by_node(model.predict_labels(label=1, include_known=True))["probability"]
    held = json.loads((tmp_path / "run.json").read_text())["validation"]["labels"]
    assert [roc_auc_score(truth[TESTED], chances[TESTED]), held["score"], held["rare"]["auc"]] == (
        pytest.approx([0.5] * 3, abs=0.09)
    )
    assert chances[TESTED].std() < 0.05

    values = random.normal(size=N)
    gk.fit(graph_of(links, table, values, label_kind="number"), output=tmp_path / "n", **QUICK)
    held = json.loads((tmp_path / "n/run.json").read_text())["validation"]["labels"]
    assert held["score"] == pytest.approx(0, abs=0.03)


@pytest.mark.parametrize("kind", ["class", "number"])
def test_neither_a_test_label_nor_the_thread_count_changes_a_byte(links, table, tmp_path, kind):
    truth = pd.qcut(table["amount"].abs(), 3, labels=False)
    split = np.where(TESTED, "test", np.where(np.arange(N) < 600, "train", "val"))

    def answers(labels, threads):
        graph = gk.Graph(links, table, labels, split=split, label_kind=kind, quiet=True)
        return gk.fit(graph, threads=threads, **QUICK).predict_labels(explain=True)

    first = answers(truth, 1)
    assert first["columns"].str.startswith("amount=").mean() > 0.9
    pd.testing.assert_frame_equal(answers(truth.mask(TESTED, 7), 3), first, check_exact=True)


def test_a_rare_label_is_ranked_calibrated_and_explained(random, links, table):
    risk = np.where((table["amount"] > 1) & (table["age"] < 0), 0.7, 0.02)
    truth = np.where(random.random(N) < risk, "fraud", "fine")
    model = fitted(links, table, truth)
    assert len(model.predict_labels(label="fraud", include_known=True)) == N
    listed = model.predict_labels(label="fraud")
    assert sorted(listed["node"]) == np.flatnonzero(TESTED).tolist()
    assert listed["probability"].is_monotonic_decreasing
    chances = by_node(listed)["probability"].reindex(range(N))
    assert chances[TESTED & (risk > 0.5)].mean() == pytest.approx(0.7, abs=0.15)
    assert chances[TESTED & (risk < 0.5)].mean() == pytest.approx(0.02, abs=0.02)

    top = model.predict_labels(label="fraud", top=20, explain=True)
    pd.testing.assert_frame_equal(top.iloc[:, :3], listed[:20])
    assert top["columns"].str.match(r"amount=[\d.]+ \(\+\); age=").mean() > 0.7
    with pytest.raises(ValueError, match="Did you mean 'fraud'"):
        model.predict_labels(label="frauds")


def test_explanations_name_the_neighbours_with_the_label(arrays, model):
    linked = {frozenset(link) for link in arrays.links.tolist()}
    answers = model.predict_labels(explain=True)
    named = answers["neighbours"].str.extract(r"^(\d+) \((\d)\)").dropna().astype(int)
    assert len(named) > 100
    for row, (other, label) in named.iterrows():
        assert frozenset([answers["node"][row], other]) in linked
        assert arrays.y[other] == label == answers["label"][row]


def test_new_nodes_with_links_and_without(random, links, table):
    truth = (table["amount"].abs() > 0.7).astype(int)
    model = fitted(links, table, truth)
    fresh = table.iloc[:100].rename(lambda node: node + N)
    fresh_links = np.c_[np.repeat(fresh.index, 8), random.integers(N, size=800)]
    for given in (None, fresh_links):
        answers = model.predict_labels(new_attributes=fresh, new_links=given)
        assert (by_node(answers)["label"].to_numpy() == truth[:100]).mean() > 0.95


def test_several_labels_a_node(links, table):
    truth = pd.DataFrame({"far": table["amount"].abs() > 0.7, "mid": table["age"].abs() < 0.7})
    truth["any"] = True
    labels = truth[~TESTED].apply(lambda row: list(truth.columns[row]), axis=1)
    model = gk.fit(gk.Graph(links, table, labels, quiet=True), **QUICK)
    chances = model.predict_labels(top=3).pivot(index="node", columns="label", values="probability")
    assert ((chances[truth.columns] > 0.5) == truth)[TESTED].mean().min() > 0.97


def test_a_warm_start_and_a_loaded_model_keep_the_trees(links, table, tmp_path):
    truth = (table["amount"].abs() > 0.7).astype(int)
    graph = graph_of(links, table, truth)
    old = gk.fit(graph, output=tmp_path, **QUICK)
    chances = gk.load(tmp_path).predict_labels()["probability"]
    assert chances.tolist() == old.predict_labels()["probability"].tolist()
    warm = gk.fit(graph, from_=tmp_path, output=tmp_path / "warm", dim=8, epochs=2)
    assert accuracy(warm, truth) > 0.97


@pytest.mark.parametrize("tail", ["light", "heavy"])
def test_intervals_cover_nine_in_ten(links, table, tail):
    covered = []
    for seed in range(8):  # one seed's share has a standard deviation of 0.02
        noise = np.random.default_rng(seed + 1).normal(size=N) * (0.2 + 0.4 * (table["age"] > 0))
        level = 2 * np.abs(table["amount"])
        truth = level + noise if tail == "light" else 100 * np.exp(level + noise)
        answers = by_node(fitted(links, table, truth, label_kind="number").predict_labels())
        assert list(answers.columns) == ["value", "low", "high"]
        assert answers["value"].between(answers["low"], answers["high"]).all()
        covered.append(truth.between(answers["low"], answers["high"])[TESTED].mean())
        value = answers["value"] if tail == "light" else np.log(answers["value"] / 100)
        assert r2_score(level[TESTED], value[TESTED]) > 0.9
    assert 0.87 <= np.mean(covered) <= 0.93


def test_rare_large_values_are_not_taken_for_outliers(random, links, table):
    truth = 100 * (table["amount"] > 1.5) + table["age"] + random.normal(size=N)
    answers = by_node(fitted(links, table, truth, label_kind="number").predict_labels())
    assert r2_score(truth[TESTED], answers["value"][TESTED]) > 0.9


@pytest.mark.parametrize(
    "endings", [("ovich", "sson", "elli"), ("-AX7", "-BQ2", "-ZZ9"), ("北京", "上海", "广州")]
)
def test_names_codes_and_chinese_of_which_no_word_repeats(random, links, endings):
    truth = np.arange(N) % 3
    letters = list("bcdfgmnprt" if endings[0].isascii() else "山水火木金土日月天地")
    names = ["".join(random.choice(letters, 6)) + endings[label] for label in truth]
    table = pd.DataFrame({"node": range(N), "name": names})
    assert accuracy(fitted(links, table, truth, text="name"), truth) > 0.97


def test_sentence_vectors_beside_a_table(random, links, table):
    topic = np.arange(N) % 3
    vectors = random.normal(size=(3, 128))[topic] + 2 * random.normal(size=(N, 128))
    table = table.join(pd.DataFrame(vectors / 20).add_prefix("e"))
    truth = np.where(table["amount"] > 1, 3, topic)
    model = fitted(links, table, truth)
    assert accuracy(model, truth) > 0.95
    assert model.predict_labels(explain=True)["columns"].str.contains("e0 to e127").mean() > 0.7
    answers = model.predict_labels(new_attributes=table[TESTED].rename(lambda node: node + N))
    assert (by_node(answers)["label"].to_numpy() == truth[TESTED]).mean() > 0.93


def test_trees_after_fork(run_python):
    code = """
import multiprocessing
import numpy as np
import graphkeel as gk
x = np.random.default_rng(0).normal(size=(600, 3))
graph = gk.Graph([(i, (i + 1) % 600) for i in range(600)], x, (abs(x[:, 0]) > 1).astype(int))
def train(_):
    model = gk.fit(graph, dim=8, epochs=4, threads=2)
    return "second stage" in model.describe(), model.predict_labels()["probability"].tolist()
expected = train(0)
with multiprocessing.get_context("fork").Pool(2) as pool:
    print(expected[0], pool.map_async(train, range(2)).get(120) == [expected] * 2)
"""
    assert run_python("-c", code) == "True True\n"


@pytest.fixture(scope="module")
def peer_python():
    python = os.environ.get("GRAPHKEEL_TORCH_PYTHON")
    if not python and not importlib.util.find_spec("xgboost"):
        pytest.skip("needs XGBoost: here, or in the Python that $GRAPHKEEL_TORCH_PYTHON names")
    return python or sys.executable


@pytest.mark.parametrize(
    ("case", "first"),
    [("xor", "graphkeel"), ("sparse", "xgboost"), ("degree", "xgboost"), ("number", "graphkeel")],
)
def test_plain_xgboost_does_no_better_whichever_is_imported_first(
    run_python, peer_python, case, first
):
    script = Path(__file__).with_name("beside_xgboost.py")
    ours, theirs = map(float, run_python(script, case, first, python=peer_python).split())
    assert theirs > 0.7
    assert ours >= theirs - 0.01


def test_the_least_cap_that_training_fits_under_still_tries_the_trees(random, capfd):
    n = 12000
    x = random.normal(size=(n, 90))
    x[:, 1:][random.random((n, 89)) < 0.97] = 0
    links = np.c_[np.arange(n), (np.arange(n) + 1) % n]
    graph = gk.Graph(links, sp.csr_matrix(x), np.abs(x[:, 0]) > 1, quiet=True)
    with pytest.raises(RuntimeError, match="needs about") as refusal:
        gk.fit(graph, memory=0.001, **QUICK)
    needed = float(re.search(r"about ([\d.]+) MB", str(refusal.value))[1])
    capped = gk.fit(graph, memory=(needed + 1) / 1000, **QUICK)
    assert "scratch files" in capfd.readouterr().err
    assert "Labels have a second stage" in capped.describe()
    assert len(capped.predict_labels()) == n
