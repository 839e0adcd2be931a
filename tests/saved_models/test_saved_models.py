"""A model that any release saved must open and answer the same in every later one.

Each folder here holds a model of one method and format version, with the answers that the release
which saved it gave. Add folders; never change one.
"""

import csv
from pathlib import Path

import pytest

FOLDERS = sorted(path.parent for path in Path(__file__).parent.glob("*/model.safetensors"))
FIRST_VERSIONS = {"fastrp": 2}  # of the methods that came later
QUESTIONS = {
    "embed": ["embed", "."],
    "links": ["predict", "links", ".", "--per-node", "1"],
    "attributes": ["predict", "attributes", ".", "--per-node", "1"],
    "labels": ["predict", "labels", "."],
    "audit": ["audit", ".", "--top", "10"],
    "new": ["embed", ".", "--new-links", "new-links.csv"],
    "new-attributes": ["embed", ".", "--new-attributes", "../new-attributes.csv"],
    "pairs": ["predict", "links", ".", "--pairs", "../pairs.csv"],
    "incoming": ["predict", "links", ".", "--per-node", "1", "--incoming", "--include-known"],
    "new-events": ["predict", "links", ".", "--top", "10", "--new-links", "new-links.csv"],
    "probability": ["predict", "links", ".", "--top", "10", "--probability"],
    "new-probability": [
        *("predict", "links", ".", "--top", "5", "--probability"),
        *("--new-attributes", "../new-attributes.csv"),
    ],
    "names": [
        *("predict", "links", ".", "--node", "c0", "--names", "--explain"),
        *("--candidates", "asked.csv", "--unknown", "popular"),
    ],
    "explain": ["predict", "labels", ".", "--explain"],
    "asked-labels": ["predict", "labels", ".", "--nodes", "asked.csv"],
    "link-labels": ["predict", "labels", ".", "--pairs", "asked.csv", "--top", "2"],
    "triples": ["predict", "links", ".", "--pairs", "asked.csv", "--top", "3", "--probability"],
    "new-labels": ["predict", "labels", ".", "--new-attributes", "new-nodes.csv"],
    "new-linked-labels": [
        *("predict", "labels", ".", "--new-attributes", "new-nodes.csv"),
        *("--new-links", "new-links.csv"),
    ],
}
# A folder has the answers to the questions that its method can answer.
ASKED = [
    (f, question) for f in FOLDERS for question in QUESTIONS if (f / f"{question}.csv").exists()
]


def as_values(rows, number=float):
    def value(text):
        try:
            return number(float(text))
        except ValueError:
            return text

    return [value(text) for row in rows for text in row.values()]


@pytest.mark.parametrize("version", [1, 2, 3])
def test_every_method_has_a_saved_model(graphkeel, version):
    refusal = graphkeel("fit", "links.csv", "--method", "none", "-o", "out", status=2).stderr
    for method in refusal.partition("Choose from: ")[2].strip(".\n").split(", "):
        if version < FIRST_VERSIONS.get(method, 1):
            continue
        assert {"embed", "links", "attributes", "labels"} <= {
            q for f, q in ASKED if f.name == f"{method}-v{version}"
        }


@pytest.mark.parametrize(("folder", "question"), ASKED, ids=lambda each: Path(each).name)
def test_a_saved_model_answers_as_it_did(graphkeel, folder, question):
    with open(folder / f"{question}.csv", newline="") as file:
        expected = as_values(csv.DictReader(file), lambda x: pytest.approx(x, rel=1e-3, abs=1e-4))
    answer = as_values(graphkeel(*QUESTIONS[question], cwd=folder).rows)
    assert expected
    assert answer == expected


def test_a_version_1_model_warns_that_its_probabilities_are_rough(graphkeel):
    result = graphkeel(*QUESTIONS["probability"], cwd=Path(__file__).parent / "keel-v1")
    assert "not measured" in result.stderr
    assert all(0 < float(row["probability"]) < 1 for row in result.rows)
