"""From 50,000 nodes on, a model holds what its questions would otherwise have to set up."""

import json
import struct

import pandas as pd
import pytest

import graphkeel as gk

NODES = 50_000


def prepared(folder):
    with open(folder / "model.safetensors", "rb") as file:
        header = json.loads(file.read(struct.unpack("<Q", file.read(8))[0]))
    return {name.split("/")[1] for name in header if name.startswith("prepared/")}


@pytest.fixture(scope="module", params=["plain", "directed"])
def large(request, graphkeel, tmp_path_factory):
    folder = tmp_path_factory.mktemp("large")
    shape = ["--nodes", NODES + 500, "--links", 4 * NODES, "--communities", 400]
    graphkeel("dataset", "planted", *shape, "-o", folder)
    flags = ["--directed"] if request.param == "directed" else []
    flags += ["--attributes", folder / "features.csv", "--dim", 32, "--epochs", 12]
    graphkeel("fit", folder / "edges.csv", *flags, "-o", folder)
    return folder, request.param


def test_what_is_prepared_gives_the_answers_of_a_fresh_set_up(graphkeel, large, tmp_path):
    folder, kind = large
    assert prepared(folder) >= {"signals", "index_cells", "node_order"}
    assert "history" in prepared(folder) or kind == "plain"
    (tmp_path / "pairs.csv").write_text("a,b\n" + "".join(f"{k},{k + 400}\n" for k in range(50)))
    question = ["predict", "links", folder, "--pairs", tmp_path / "pairs.csv"]
    saved = [float(row["score"]) for row in graphkeel(*question).rows]
    # A new node makes the model set itself up again. With no link, it changes no old pair.
    header, first = (folder / "features.csv").read_text().split("\n", 2)[:2]
    (tmp_path / "new.csv").write_text(f"{header}\nnew,{first.partition(',')[2]}\n")
    fresh = graphkeel(*question, "--new-attributes", tmp_path / "new.csv").rows
    assert [float(row["score"]) for row in fresh] == pytest.approx(saved, abs=0.01)


@pytest.mark.parametrize("large", ["plain"], indirect=True)  # a reranker has its own shortlist
def test_the_saved_index_finds_the_exact_answers(graphkeel, large):
    folder, _ = large
    listed = graphkeel("predict", "links", folder, "--per-node", 10).rows
    found = {(row["source"], row["target"]) for row in listed}
    exact = [
        (row["source"], row["target"]) in found
        for node in range(7, NODES, 2500)
        for row in graphkeel("predict", "links", folder, "--node", node, "--top", 10).rows
    ]
    assert len(exact) == 200
    assert sum(exact) >= 180


@pytest.mark.parametrize("large", ["plain"], indirect=True)
def test_an_audit_in_the_saved_order_finds_what_one_in_the_order_of_the_ids_does(large):
    model = gk.load(large[0], prepare=False)
    # A model with a later node is not renumbered. With no link, that node changes no old one.
    features = pd.read_csv(large[0] / "features.csv", nrows=1)
    grown = model.with_new_nodes(attributes=features.assign(**{features.columns[0]: "new"}))
    both = model.audit().merge(grown.audit(), on=["source", "target"])
    assert len(both) > 3 * NODES
    assert (both.trust_x - both.trust_y).abs().mean() < 0.02
    assert both.trust_x.corr(both.trust_y) > 0.98


def test_typed_lists_come_in_the_order_of_the_nodes_with_their_own_answers(graphkeel, tmp_path):
    shape = ["--nodes", 21_000, "--links", 42_000, "--communities", 400]
    graphkeel("dataset", "planted", *shape, "-o", tmp_path)
    links = pd.read_csv(tmp_path / "edges.csv")
    links.insert(1, "relation", ["a", "b"] * (len(links) // 2) + ["a"] * (len(links) % 2))
    links.to_csv(tmp_path / "triples.csv", index=False)
    nodes = ["--nodes", tmp_path / "communities.csv"]
    flags = ["--relation", "relation", "--effort", "quick", "--dim", 16, "--for", "links"]
    graphkeel("fit", tmp_path / "triples.csv", *nodes, *flags, "-o", tmp_path)
    listed = pd.DataFrame(graphkeel("predict", "links", tmp_path, "--per-node", 3).rows)
    assert list(listed.source[::3]) == [str(node) for node in range(21_000)]
    for node in ["7", "12345", "20999"]:
        alone = graphkeel("predict", "links", tmp_path, "--node", node, "--top", 3).rows
        assert list(listed.target[listed.source == node]) == [row["target"] for row in alone]
