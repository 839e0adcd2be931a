"""The defaults on real graphs. bench/accuracy.py has the whole table; these are the quick parts."""

import csv
import json
import random
from pathlib import Path
from statistics import mean

import pytest


@pytest.mark.parametrize(
    ("name", "noise", "floors"),
    [
        ("cora", 0, {"links auc": 0.968, "links mrr": 0.285, "labels accuracy": 0.830}),
        ("webkb", 0, {"links auc": 0.968, "new-nodes auc": 0.900, "attributes auc": 0.855}),
        ("webkb", 0.5, {"links auc": 0.940, "audit auc": 0.900, "labels accuracy": 0.720}),
    ],
)
def test_held_out_scores(graphkeel, shared, tmp_path, name, noise, floors):
    folder = shared / "data" / name
    inputs = [folder / "edges.csv", "--attributes", *folder.glob("features.csv*")]
    inputs += ["--labels", folder / "labels.csv"]
    if (folder / "split.csv").exists():
        # The published split trains on few labels, and leaves the rest out.
        parts = dict(row.split(",") for row in (folder / "split.csv").read_text().split())
        nodes = (row.split(",")[0] for row in (folder / "labels.csv").read_text().split())
        (tmp_path / "split.csv").write_text("".join(f"{n},{parts.get(n, 'none')}\n" for n in nodes))
        inputs += ["--split", tmp_path / "split.csv"]
    tasks = ",".join(sorted({case.split()[0] for case in floors}))
    result = graphkeel("evaluate", *inputs, "--task", tasks, "--noise", noise, "--json")
    scores = json.loads(result.stdout)["scores"]
    means = {f"{s['task']} {s['metric']}": s["mean"] for s in scores if not s["baseline"]}
    assert {case: means[case] for case, floor in floors.items() if means[case] < floor} == {}


@pytest.mark.parametrize("name", ["cora", "citeseer"])
def test_link_probabilities_are_as_right_as_they_claim(graphkeel, shared, tmp_path, name):
    folder = shared / "data" / name
    with open(folder / "edges.csv", newline="") as file:
        header, *links = csv.reader(file)
    questions = [("--top", 1000), ("--per-node", 10)]
    claimed, right = dict.fromkeys(questions, 0), dict.fromkeys(questions, 0)
    for seed in range(3):  # one split has only about 100 hits among its best 1,000
        random.Random(seed).shuffle(links)
        hidden = {frozenset(link) for link in links[: len(links) // 10]}
        with open(tmp_path / "edges.csv", "w", newline="") as file:
            csv.writer(file).writerows([header, *links[len(hidden) :]])
        inputs = [tmp_path / "edges.csv", "--attributes", *folder.glob("features.csv*")]
        graphkeel("fit", *inputs, "-o", tmp_path / "model", "--force")
        for question in questions:
            answer = graphkeel("predict", "links", tmp_path / "model", *question, "--probability")
            for row in answer.rows:
                claimed[question] += float(row["probability"])
                right[question] += frozenset((row["source"], row["target"])) in hidden
    for question in questions:
        assert 1 / 1.25 < claimed[question] / right[question] < 1.25, question


@pytest.mark.skipif(not Path("/usr/share/wordnet").is_dir(), reason="needs wordnet-base")
def test_label_probabilities_on_wordnet_are_as_right_as_they_claim(graphkeel, tmp_path):
    graphkeel("dataset", "wordnet", "-o", tmp_path)
    with open(tmp_path / "labels.csv", newline="") as file:
        hidden = {row["node"]: row["label"] for row in csv.DictReader(file)}
    given = random.Random(0).sample(sorted(hidden), len(hidden) // 10)
    with open(tmp_path / "few.csv", "w", newline="") as file:
        csv.writer(file).writerows([("node", "label"), *((n, hidden.pop(n)) for n in given)])
    inputs = ["edges.csv", "--attributes", "features.csv", "--labels", "few.csv"]
    graphkeel("fit", *inputs, "-o", "model", cwd=tmp_path)

    rows = graphkeel("predict", "labels", tmp_path / "model").rows
    answers = sorted(
        (float(row["probability"]), row["label"] == hidden[row["node"]])
        for row in rows
        if row["node"] in hidden
    )
    quarter = len(answers) // 4
    gaps = []
    for first in range(0, 4 * quarter, quarter):
        part = answers[first : first + quarter]
        claimed, right = mean(p for p, _ in part), mean(hit for _, hit in part)
        print(f"claimed {claimed:.3f}, right {right:.3f}")
        gaps.append(abs(claimed - right))
    assert mean(gaps) < 0.05  # the expected calibration error
