"""Each command, from the outside."""

import csv
import json
import shutil

import pytest

QUESTIONS = {
    "embed": "node," + ",".join(f"e{j}" for j in range(16)),
    "embed --map": "node,x,y",
    "predict links": "source,target,score",
    "predict links --per-node 2": "source,target,score",
    "predict attributes --node 7": "node,attribute,score",
    "predict labels": "node,label,probability",
    "similar --node 7": "node,similarity",
    "similar --per-node 2": "source,node,similarity",
    "cluster --clusters 4": "node,cluster",
}


def read_rows(path):
    with open(path, newline="") as file:
        return list(csv.reader(file))[1:]


def linked_pairs(planted):
    return {frozenset(row[:2]) for row in read_rows(planted / "edges.csv")}


@pytest.mark.parametrize("question", QUESTIONS)
def test_answers_have_their_header(graphkeel, fitted, question):
    answer = graphkeel(*question.split(), fitted)
    assert answer.header == QUESTIONS[question]
    assert answer.rows


@pytest.mark.parametrize(
    ("flags", "start"),
    [([], "source,target,trust"), (["--nodes"], "node,trust"), (["--labels"], "node,label")],
)
def test_audit_has_its_header(graphkeel, fitted, flags, start):
    assert graphkeel("audit", fitted, *flags).header.startswith(start)


def test_audit_lists_every_link_most_suspect_first(graphkeel, planted, fitted):
    rows = graphkeel("audit", fitted).rows
    assert {frozenset((row["source"], row["target"])) for row in rows} == linked_pairs(planted)
    trust = [float(row["trust"]) for row in rows]
    assert trust == sorted(trust)
    assert graphkeel("audit", fitted, "--top", 3).rows == rows[:3]


def test_predicted_links_are_new_and_sorted(graphkeel, planted, fitted):
    rows = graphkeel("predict", "links", fitted, "--top", 50).rows
    pairs = {frozenset((row["source"], row["target"])) for row in rows}
    scores = [float(row["score"]) for row in rows]
    assert len(pairs) == 50
    assert not pairs & linked_pairs(planted)
    assert scores == sorted(scores, reverse=True)
    assert 0 <= scores[-1] <= scores[0] <= 1


@pytest.mark.parametrize("question", ["predict links", "predict attributes", "similar --node 7"])
def test_ten_answers_without_a_query(graphkeel, fitted, question):
    assert len(graphkeel(*question.split(), fitted).rows) == 10


def test_pairs_are_answered_in_their_order(graphkeel, fitted):
    rows = graphkeel("predict", "links", fitted, "--pairs", "-", input=b"9,2\n1,5\n9,2\n").rows
    assert [(row["source"], row["target"]) for row in rows] == [("9", "2"), ("1", "5"), ("9", "2")]


def test_candidates_limit_the_answers(graphkeel, fitted, tmp_path):
    (tmp_path / "ids.csv").write_text("node\n11\n12\n13\n")
    rows = graphkeel("similar", fitted, "--node", 7, "--candidates", tmp_path / "ids.csv").rows
    assert {row["node"] for row in rows} == {"11", "12", "13"}


def test_probability_adds_one_column(graphkeel, fitted):
    plain = graphkeel("predict", "links", fitted).rows
    rows = graphkeel("predict", "links", fitted, "--probability").rows
    assert all(0 < float(row.pop("probability")) < 1 for row in rows)
    assert rows == plain
    refusal = graphkeel("predict", "links", fitted, "--missing-share", 0.2, status=2)
    assert "needs --probability" in refusal.stderr


def test_popularity_and_explain_reach_the_model(graphkeel, fitted):
    plain = graphkeel("predict", "links", fitted)
    assert graphkeel("predict", "links", fitted, "--popularity", 0).rows != plain.rows
    assert graphkeel("predict", "links", fitted, "--explain").header.startswith(plain.header + ",")


def test_new_nodes_alone_are_embedded(graphkeel, fitted, tmp_path):
    (tmp_path / "new.csv").write_text("source,target\nnewcomer,7\nnewcomer,8\n")
    new = ["--new-links", tmp_path / "new.csv"]
    assert [row["node"] for row in graphkeel("embed", fitted, *new).rows] == ["newcomer"]
    assert [row["node"] for row in graphkeel("predict", "labels", fitted, *new).rows] == [
        "newcomer"
    ]


def test_output_file_holds_what_would_be_printed(graphkeel, fitted, tmp_path):
    assert graphkeel("audit", fitted, "-o", tmp_path / "audit.csv").stdout == ""
    assert (tmp_path / "audit.csv").read_text() == graphkeel("audit", fitted).stdout
    assert (fitted / "embeddings.csv").read_text() == graphkeel("embed", fitted).stdout


def test_a_model_answers_the_same_with_the_training_files_gone(graphkeel, planted, tmp_path):
    data = shutil.copytree(planted, tmp_path / "data")
    files = ["edges.csv", "--attributes", "features.csv", "--labels", "labels.csv"]
    summary = graphkeel("fit", *files, "--dim", 16, "--epochs", 10, "-o", "out", cwd=data).stdout
    assert "graphkeel predict links out" in summary
    assert {file.name for file in (data / "out").iterdir() if file.name[0] != "."} == {
        "model.safetensors",
        "embeddings.csv",
        "run.json",
    }
    questions = [question.split() for question in [*QUESTIONS, "audit", "audit --nodes"]]
    before = [graphkeel(*question, data / "out").stdout for question in questions]

    (tmp_path / "moved").mkdir()
    shutil.move(data / "out" / "model.safetensors", tmp_path / "moved")
    shutil.rmtree(data)
    assert [graphkeel(*question, tmp_path / "moved").stdout for question in questions] == before


def test_inspect_takes_files_or_a_model(graphkeel, inputs, fitted):
    for subject in (inputs, [fitted], [fitted / "model.safetensors"]):
        assert "300" in graphkeel("inspect", *subject).stdout
        assert json.loads(graphkeel("inspect", *subject, "--json").stdout)


def test_evaluate_takes_lists_and_writes_each_format(graphkeel, inputs, tmp_path):
    quick = ["evaluate", *inputs, "--task", "links", "--seeds", 1, "--epochs", 3]
    graphkeel(*quick, "--dim", "8,16", "--noise", "0,0.2", "-o", tmp_path / "scores.csv")
    with open(tmp_path / "scores.csv") as file:
        rows = list(csv.DictReader(file))
    runs = {(int(row["dim"]), float(row["noise"])) for row in rows if row["method"] == "keel"}
    assert runs == {(8, 0), (8, 0.2), (16, 0), (16, 0.2)}
    assert len({row["method"] for row in rows}) > 1, "baselines stand beside it"

    printed = graphkeel(*quick, "--json", "-o", tmp_path / "scores.json").stdout
    assert json.loads(printed) == json.loads((tmp_path / "scores.json").read_text())
    graphkeel(*quick, "-o", tmp_path / "scores.html")
    page = (tmp_path / "scores.html").read_text()
    assert page.startswith("<!doctype html>")
    assert all(row["method"] in page for row in rows)


def test_report_writes_a_page_or_a_figure(graphkeel, fitted, tmp_path):
    folder = shutil.copytree(fitted, tmp_path / "out")
    assert "report.html" in graphkeel("report", folder).stderr
    assert (folder / "report.html").read_text().lower().startswith("<!doctype html>")
    graphkeel("report", folder, "-o", tmp_path / "map.svg")
    assert (tmp_path / "map.svg").read_text().rstrip().endswith("</svg>")
