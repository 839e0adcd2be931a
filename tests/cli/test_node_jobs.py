"""Rare classes, quantities and reasons, as a user asks for them."""

import csv
import random
import subprocess
import sys
from pathlib import Path

import pytest

QUICK = ["--dim", 8, "--epochs", 6]


@pytest.fixture(scope="module")
def bank(tmp_path_factory):
    """One account in ten is fraud, where its balance is extreme. Its spending grows with it."""
    folder, draw = tmp_path_factory.mktemp("bank"), random.Random(0)
    accounts = [["id", "balance", "age", "status", "spend"]]
    for i in range(800):
        balance = draw.gauss(0, 1)
        status = "fraud" if abs(balance) > 1.65 else "fine"
        spend = f"{50 * 2 ** (2 * balance + draw.gauss(0, 0.3)):.2f}"
        known = [status, spend] if i < 700 else ["", ""]
        accounts.append([f"a{i}", f"{balance:.3f}", draw.randrange(18, 80), *known])
    links = [[f"a{i}", f"a{(i + draw.randrange(1, 800)) % 800}"] for i in [*range(800)] * 3]
    for name, rows in {"accounts": accounts, "links": [["source", "target"], *links]}.items():
        with open(folder / f"{name}.csv", "w", newline="") as file:
            csv.writer(file).writerows(rows)
    return folder


def reading(bank, label):
    other = "spend" if label == "status" else "status"
    words = [bank / "links.csv", "--attributes", bank / "accounts.csv", "--ignore", other]
    return [*words, "--label-column", label, *(["--label-kind", "number"] * (label == "spend"))]


def scores_in(path):
    with open(path, newline="") as file:
        return {(row["method"], row["metric"]): float(row["mean"]) for row in csv.DictReader(file)}


def test_a_rare_class_is_scored_beside_the_majority_and_listed(graphkeel, bank, tmp_path):
    printed = graphkeel("fit", *reading(bank, "status"), *QUICK, "-o", tmp_path).stdout
    for words in ["of them 'fraud'", "average precision", "precision of top", "0.500 (majority)"]:
        assert words in printed
    listed = graphkeel("predict", "labels", tmp_path, "--label", "fraud", "--top", 30, "--explain")
    assert listed.header == "node,label,probability,columns,neighbours"
    assert len(listed.rows) == 30
    assert {(row["label"], row["columns"][:8]) for row in listed.rows} == {("fraud", "balance=")}


def test_evaluate_ranks_a_rare_class(graphkeel, bank, tmp_path):
    flags = ["--task", "labels", "--seeds", 1, "--label-share", 0.6, "-o", tmp_path / "scores.csv"]
    graphkeel("evaluate", *reading(bank, "status"), *QUICK, *flags)
    scores = scores_in(tmp_path / "scores.csv")
    assert min(scores["keel", metric] for metric in ["auc", "ap", "precision@top"]) > 0.85
    assert scores["majority", "auc"] == 0.5
    for metric in ["ap", "precision@top"]:
        assert scores["majority", metric] == pytest.approx(1 - scores["majority", "accuracy"])


@pytest.mark.parametrize("method", ["keel", "node2vec"])
def test_a_quantity_is_evaluated(graphkeel, bank, tmp_path, method):
    flags = ["--task", "labels", "--seeds", 1, "--label-share", 0.6, "-o", tmp_path / "scores.csv"]
    graphkeel("evaluate", *reading(bank, "spend"), "--method", method, *QUICK[:3], 1, *flags)
    scores = scores_in(tmp_path / "scores.csv")
    assert scores[method, "mae"] < scores["mean", "mae"] / 3
    assert 0.8 < scores[method, "coverage"] < 0.97


def test_a_quantity_has_an_interval_and_no_list(graphkeel, bank, tmp_path):
    assert "R²" in graphkeel("fit", *reading(bank, "spend"), *QUICK, "-o", tmp_path).stdout
    answers = graphkeel("predict", "labels", tmp_path)
    assert answers.header == "node,value,low,high"
    assert all(0 <= float(r["low"]) <= float(r["value"]) <= float(r["high"]) for r in answers.rows)
    assert "number" in graphkeel("predict", "labels", tmp_path, "--label", "x", status=2).stderr
    assert "number" in graphkeel("audit", tmp_path, "--labels", status=None).stderr


@pytest.mark.parametrize(
    ("labels", "flags", "status", "words"),
    [
        ([f"a{i},fraud" for i in range(30)], [], 0, "has the one label 'fraud'"),
        ([f"a{i},{i}.5" for i in range(300)], [], None, "--label-kind number"),
        (["a1,12", "a2,lots"], ["--label-kind", "number"], 1, "line 3: 'lots' is not a number"),
        (["a1,12", "a2,13"], ["--label-kind", "number"], 1, "20"),
    ],
)
def test_odd_labels_are_named(graphkeel, bank, tmp_path, labels, flags, status, words):
    (tmp_path / "labels.csv").write_text("\n".join(["node,label", *labels]))
    line = ["fit", bank / "links.csv", "--labels", tmp_path / "labels.csv", *flags, *QUICK]
    assert words in graphkeel(*line, "-o", tmp_path / "out", status=status).stderr


def test_numbers_with_a_decimal_comma_read_the_same(graphkeel, bank, tmp_path):
    def answers(name, header, row):
        rows = [row.format(i, i % 37, i % 7) for i in range(100)]
        (tmp_path / f"{name}.csv").write_text("\n".join([header, *rows]))
        line = [bank / "links.csv", "--labels", tmp_path / f"{name}.csv", "--label-kind", "number"]
        graphkeel("fit", *line, *QUICK, "-o", tmp_path / name)
        return graphkeel("predict", "labels", tmp_path / name).stdout

    assert answers("de", "Node;Spend\n", "a{};{},{}") == answers("en", "node,spend", "a{},{}.{}")


BARS = {
    "minesweeper": 0.925,
    "chameleon_filtered": 0.440,
    "airports_usa": 0.680,
    "airports_brazil": 0.725,
    "wiki_traffic": 0.720,
    "cora": 0.840,
    "citeseer": 0.730,
}


@pytest.mark.parametrize("job", BARS)
def test_real_jobs(shared, job):
    script = Path(__file__).parents[2] / "bench" / "node_jobs.py"
    command = [sys.executable, "-B", script, shared / "data", "--jobs", job, "--no-peers"]
    row = subprocess.check_output(command, text=True).splitlines()[-1]
    assert float(row.split("|")[3].split()[1].rstrip(",")) >= BARS[job]
