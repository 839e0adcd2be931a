"""Scores, lists and probabilities of labels that must be true, on graphs whose truth is known."""

import csv
import json
import random
from statistics import mean

import pytest

QUICK = ["--dim", 8, "--epochs", 6]


def write(path, header, rows):
    with open(path, "w", newline="") as file:
        csv.writer(file).writerows([header.split(), *rows])
    return path


def random_links(folder, count, draw):
    rows = [(i % count, (i + draw.randrange(1, count)) % count) for i in range(3 * count)]
    return write(folder / "links.csv", "source target", rows)


def reading(folder, draw, header, rows):
    """The words of a fit on links that say nothing. The last column is the label."""
    table = write(folder / "nodes.csv", f"id {header}", [(i, *row) for i, row in enumerate(rows)])
    label = header.split()[-1]
    return [random_links(folder, len(rows), draw), "--attributes", table, "--label-column", label]


def printed_scores(model):
    return json.loads((model / "run.json").read_text())["validation"]["labels"]


def accuracy(answers, truth, first):
    """Of the nodes from `first` on."""
    rows = [row for row in answers.rows if int(row["node"]) >= first]
    return mean(row["label"] == str(truth[int(row["node"])]) for row in rows)


@pytest.mark.parametrize("kind", ["class", "val", "quick", "number"])
def test_noise_scores_at_chance(graphkeel, tmp_path, kind):
    count = 30 if kind == "number" else 100
    split = [(i, "val" if i % 4 == 0 else "train") for i in range(count)]
    flags = {
        "class": [],
        "val": ["--split", write(tmp_path / "split.csv", "node split", split)],
        "quick": ["--effort", "quick"],
        "number": ["--label-kind", "number"],
    }[kind]
    scores = []
    for seed in range(24):
        draw = random.Random(seed)
        rows = [[draw.gauss(0, 1) for _ in range(4)] for _ in range(count)]
        rows = [[*row[1:], row[0] if kind == "number" else int(row[0] > 0)] for row in rows]
        line = [*reading(tmp_path, draw, "a b c y", rows), *flags, *QUICK, "--threads", 1]
        graphkeel("fit", *line, "-o", tmp_path / "model", "--force")
        scores.append(printed_scores(tmp_path / "model"))
    if kind == "number":
        assert -0.1 < mean(each["score"] for each in scores) < 0.02
    else:
        assert mean(each["score"] for each in scores) == pytest.approx(0.5, abs=0.05)
        assert mean(each["rare"]["auc"] for each in scores) == pytest.approx(0.5, abs=0.06)


def test_a_list_leaves_out_the_labelled_nodes(graphkeel, tmp_path):
    draw = random.Random(0)
    rows = [(draw.random(), i % 2 if i < 60 else "") for i in range(100)]
    parts = [(i, "train" if i < 40 else "val") for i in range(65)]
    split = write(tmp_path / "split.csv", "node split", parts)
    model = tmp_path / "model"
    graphkeel("fit", *reading(tmp_path, draw, "a y", rows), "--split", split, *QUICK, "-o", model)
    listed = graphkeel("predict", "labels", model, "--label", 1).rows
    assert sorted(int(row["node"]) for row in listed) == [*range(60, 100)]
    assert len(graphkeel("predict", "labels", model, "--label", 1, "--include-known").rows) == 100


def test_only_the_labelled_side_is_answered(graphkeel, tmp_path):
    draw = random.Random(0)
    links = [(f"a{i % 100}", f"p{draw.randrange(30)}") for i in range(400)]
    labels = [(f"a{i}", "fraud" if i % 5 == 0 else "fine") for i in range(70)]
    line = [write(tmp_path / "links.csv", "account product", links), "--bipartite", *QUICK]
    labelled = write(tmp_path / "labels.csv", "node label", labels)
    graphkeel("fit", *line, "--labels", labelled, "-o", tmp_path / "model")
    for flags, count in [([], 100), (["--label", "fraud"], 30)]:
        rows = graphkeel("predict", "labels", tmp_path / "model", *flags).rows
        assert [row["node"][0] for row in rows] == ["a"] * count


OUTCOMES = {
    "number": lambda fraud, draw: round(draw.gauss(20 + 40 * fraud, 3), 1),
    "category": lambda fraud, draw: "blocked" if fraud else "cleared",
    "date": lambda fraud, draw: f"2024-{3 + 6 * fraud:02}-{draw.randrange(10, 28)}",
    "list": lambda fraud, draw: f"[{'police' if fraud else 'phone'}, {draw.choice('abc')}]",
    "text": lambda fraud, draw: f"we {'shut' if fraud else 'kept'} the case {draw.random()}",
    "one class": lambda fraud, draw: draw.randrange(1, 9) if fraud else "",
}


def cases(kind, when_open=""):
    """600 nodes, of which 400 are labelled. The two columns after the outcome are honest."""
    draw = random.Random(0)
    for i in range(600):
        fraud = draw.random() < 0.12
        honest = [draw.gauss(0, 1), draw.choice("xy") if draw.random() < 0.03 else ""]
        status = "fraud" if fraud else "fine"
        yield (
            [OUTCOMES[kind](fraud, draw), *honest, status] if i < 400 else [when_open, *honest, ""]
        )


@pytest.mark.parametrize(
    ("kind", "when_open"), [*((kind, "") for kind in OUTCOMES), ("category", "open"), ("number", 0)]
)
def test_a_column_that_only_labelled_nodes_have_is_left_out(graphkeel, tmp_path, kind, when_open):
    rows, model = [*cases(kind, when_open)], tmp_path / "model"
    line = reading(tmp_path, random.Random(0), "outcome age rare status", rows)
    line += ["--text", "outcome"] * (kind == "text")
    notes = graphkeel("fit", *line, *QUICK, "-o", model).stderr
    assert "Column 'outcome' is left out" in notes
    assert notes.count("is left out") == 1
    assert printed_scores(model)["rare"]["auc"] < 0.8
    listed = graphkeel("predict", "labels", model, "--label", "fraud").rows
    assert 0.08 < mean(float(row["probability"]) for row in listed) < 0.16
    closed = next(row for row in rows if row[-1] == "fraud")
    new = write(tmp_path / "new.csv", "id outcome age rare", [("new", *closed[:3])])
    assert len(graphkeel("predict", "labels", model, "--new-attributes", new).rows) == 1


@pytest.mark.parametrize("unlabelled", [0, 1, 5, 30, 300])
def test_honest_columns_stay(graphkeel, tmp_path, unlabelled):
    draw = random.Random(0)
    rows = []
    for i in range(400):
        fraud = i % 8 == 0
        sparse = [draw.random() if draw.random() < 0.05 else "" for _ in range(20)]
        sign = "chargeback" if fraud else ""
        rows.append([draw.random(), sign, *sparse, int(fraud) if i >= unlabelled else ""])
    header = " ".join(["age", "sign", *(f"rare_{chr(97 + k)}" for k in range(20)), "y"])
    result = graphkeel("inspect", *reading(tmp_path, draw, header, rows))
    assert "is left out" not in result.stdout + result.stderr


def test_in_a_schema_only_the_labelled_type_is_compared(graphkeel, tmp_path):
    rows = [(i, *row) for i, row in enumerate(cases("category"))]
    write(tmp_path / "users.csv", "id outcome age rare status", rows)
    write(tmp_path / "items.csv", "id price", [(i, i / 7) for i in range(20000)])
    write(tmp_path / "buys.csv", "user item", [(i % 600, i) for i in range(20000)])
    (tmp_path / "graph.toml").write_text(
        '[[nodes]]\ntype = "user"\nfile = "users.csv"\nid = "id"\nlabel = "status"\n'
        '[[nodes]]\ntype = "item"\nfile = "items.csv"\nid = "id"\n'
        '[[links]]\nfile = "buys.csv"\nsource = { column = "user", type = "user" }\n'
        'target = { column = "item", type = "item" }\n'
    )
    result = graphkeel("inspect", tmp_path / "graph.toml")
    left_out = {
        line for line in (result.stdout + result.stderr).split("\n") if "is left out" in line
    }
    assert left_out
    assert all("'user.outcome'" in line for line in left_out)


def test_a_new_column_is_used_after_a_warm_start(graphkeel, tmp_path):
    draw = random.Random(0)
    values = [(draw.gauss(0, 1), draw.gauss(0, 1)) for _ in range(900)]
    truth = [int(abs(b) > 0.67) for _, b in values]
    rows = [(a, b, truth[i] if i < 600 else "") for i, (a, b) in enumerate(values)]
    line = [*reading(tmp_path, draw, "a b y", rows), *QUICK]
    graphkeel("fit", *line, "--ignore", "b", "-o", tmp_path / "old")
    graphkeel("fit", *line, "--from", tmp_path / "old", "-o", tmp_path / "new")
    assert accuracy(graphkeel("predict", "labels", tmp_path / "new"), truth, 600) > 0.97


@pytest.mark.parametrize("kind", ["numbers", "categories"])
def test_two_columns_decide_among_900_classes(graphkeel, tmp_path, kind):
    draw = random.Random(0)
    cells = [(draw.randrange(30), draw.randrange(30)) for _ in range(5000)]
    truth = [f"c{a}_{b}" for a, b in cells]
    spell = (lambda k: k + draw.random() / 2) if kind == "numbers" else (lambda k: f"v{k}")
    rows = [(*map(spell, cell), truth[i] if i < 4500 else "") for i, cell in enumerate(cells)]
    line = reading(tmp_path, draw, "a b y", rows)
    graphkeel("fit", *line, "--dim", 8, "--epochs", 1, "-o", tmp_path / "model")
    answers = graphkeel("predict", "labels", tmp_path / "model", "--explain")
    assert accuracy(answers, truth, 4500) > 0.8
    assert (
        mean(
            row["columns"].split(";")[0].removeprefix("no ")[:2] in {"a=", "b="}
            for row in answers.rows
        )
        > 0.9
    )


@pytest.mark.parametrize("flags", [["--effort", "quick"], ["--method", "attri2vec", "--epochs", 1]])
def test_probabilities_are_calibrated_for_old_nodes_and_new_ones(graphkeel, tmp_path, flags):
    draw = random.Random(0)
    truth = [draw.randrange(12) for _ in range(2400)]
    members = [[i for i in range(2000) if truth[i] == label] for label in range(12)]
    links = [(i, draw.choice(members[truth[i]])) for i in [*range(2000)] * 2]
    words = [
        (i, " ".join(f"w{8 * label + draw.randrange(14)}x" for _ in range(2)))
        for i, label in enumerate(truth)
    ]
    line = [
        write(tmp_path / "links.csv", "source target", links),
        *("--attributes", write(tmp_path / "old.csv", "id words", words[:2000]), "--text", "words"),
        *("--labels", write(tmp_path / "labels.csv", "node label", enumerate(truth[:600]))),
    ]
    parts = [(i, "val" if i % 3 == 0 else "train") for i in range(600)]
    line += ["--split", write(tmp_path / "split.csv", "node split", parts)]
    graphkeel("fit", *line, *flags, "--dim", 16, "-o", tmp_path / "model")
    new = write(tmp_path / "new.csv", "id words", words[2000:])
    for asked in [[], ["--new-attributes", new]]:
        answers = graphkeel("predict", "labels", tmp_path / "model", *asked)
        claimed = mean(float(row["probability"]) for row in answers.rows if int(row["node"]) >= 600)
        assert 1 / 1.25 < claimed / accuracy(answers, truth, 600) < 1.25
