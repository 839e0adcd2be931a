"""The message-passing network among the members of the labels' stack."""

import csv
import json
import random

import pytest

NODES = 4000


def write(path, header, rows):
    with open(path, "w", newline="") as file:
        csv.writer(file).writerows([header.split(","), *rows])
    return path


@pytest.fixture(scope="module")
def sentence(tmp_path_factory):
    """A directed chain of words that are 0 or 1. A word's role is told by the two before it, and
    by the one before those. Every fourth role is unknown."""
    folder, draw = tmp_path_factory.mktemp("sentence"), random.Random(0)
    words = [draw.randrange(2) for _ in range(NODES + 1)]
    roles = [words[k - 3] + words[k - 2] + words[k - 1] for k in range(NODES + 1)]
    write(folder / "links.csv", "source,target", [(k - 1, k) for k in range(1, NODES)])
    write(folder / "words.csv", "node,word", list(enumerate(words[:NODES])))
    write(folder / "roles.csv", "node,label", [(k, roles[k]) for k in range(3, NODES) if k % 4])
    write(folder / "new-words.csv", "node,word", [(NODES, words[NODES])])
    write(folder / "new-links.csv", "source,target", [(NODES - 1, NODES)])
    return folder, roles


def fit(graphkeel, folder, name, *flags):
    inputs = ["links.csv", "--directed", "--attributes", "words.csv", "--labels", "roles.csv"]
    graphkeel("fit", *inputs, "--for", "labels", "--dim", 16, *flags, "-o", name, cwd=folder)
    return json.loads((folder / name / "run.json").read_text())


def test_the_network_answers_old_and_new_nodes_and_gives_its_reason(graphkeel, sentence):
    folder, roles = sentence
    assert fit(graphkeel, folder, "with")["label_blend"]["network"] > 0.3
    assert "network" not in fit(graphkeel, folder, "without", "--no-network")["label_blend"]

    def accuracy(model):
        rows = graphkeel("predict", "labels", model, cwd=folder).rows[4::4]
        return sum(int(row["label"]) == roles[int(row["node"])] for row in rows) / len(rows)

    assert accuracy("with") > max(0.98, accuracy("without") + 0.02)
    new = ["--new-attributes", "new-words.csv", "--new-links", "new-links.csv", "--explain"]
    (answer,) = graphkeel("predict", "labels", "with", *new, cwd=folder).rows
    assert int(answer["label"]) == roles[NODES]
    assert "pattern several links away" in " ".join(answer.values())


def test_the_network_predicts_a_quantity(graphkeel, sentence):
    run = fit(graphkeel, sentence[0], "number", "--label-kind", "number")
    assert run["label_blend"]["network"] > 0.3
    assert run["validation"]["labels"]["score"] > 0.95


def test_the_pilot_skips_it_where_it_adds_nothing(graphkeel, tmp_path):
    graphkeel("dataset", "planted", "--nodes", 3000, "--links", 12000, "-o", tmp_path)
    draw = random.Random(0)
    write(tmp_path / "coins.csv", "node,label", [(k, draw.choice("ab")) for k in range(3000)])
    line = ["fit", "edges.csv", "--labels", "coins.csv", "--for", "labels", "--dim", 16, "-o", "m"]
    graphkeel(*line, cwd=tmp_path)
    seconds = json.loads((tmp_path / "m" / "run.json").read_text())["seconds"]
    assert "labels/pilot" in seconds
    assert "labels/network" not in seconds
