"""Several tables, as data frames and dicts."""

import importlib.util
import os
import pickle
import sys

import numpy as np
import pandas as pd
import pytest
import tomllib

import graphkeel as gk

COUNTS = ("node_types", "links", "attributes", "attribute_entries", "labelled_nodes")


def counts(graph):
    return {key: graph.info()[key] for key in COUNTS}


@pytest.fixture
def frames(shop):
    return {path.stem: pd.read_csv(path) for path in sorted(shop.glob("*.csv"))}


def test_a_dict_of_frames_gets_a_draft(shop, frames):
    frames["users"] = frames["users"].set_index("userId")
    frames["films"]["genres"] = frames["films"].genres.str.split("|")
    graph = gk.Graph(frames, label_column="churned")
    assert counts(graph) == counts(gk.Graph(shop / "graph.toml"))
    assert 'file = "ratings"' in graph.schema


def test_a_schema_may_be_a_dict_with_frames_for_files(shop, frames):
    schema = tomllib.loads((shop / "graph.toml").read_text())
    for entry in schema["nodes"] + schema["links"]:
        entry["file"] = frames[entry["file"].removesuffix(".csv")]
    models = [gk.fit(gk.Graph(each), dim=8, epochs=5) for each in (schema, shop / "graph.toml")]
    np.testing.assert_array_equal(*(model.embeddings for model in models))
    schema["links"][0]["weight"] = "ratng"
    with pytest.raises(ValueError, match="Did you mean 'rating'"):
        gk.Graph(schema)


def test_a_schema_may_name_parquet_files(shop, frames, tmp_path):
    pytest.importorskip("pyarrow")
    for name, frame in frames.items():
        frame.to_parquet(tmp_path / f"{name}.parquet")
    schema = tmp_path / "graph.toml"
    schema.write_text((shop / "graph.toml").read_text().replace(".csv", ".parquet"))
    assert counts(gk.Graph(schema)) == counts(gk.Graph(shop / "graph.toml"))


def test_triples_are_rows_and_none_asks_for_the_best(shop_model):
    model = pickle.loads(pickle.dumps(gk.load(shop_model)))
    found = model.predict_links([("user:1", "rated", None), (None, "wished", "film:2")], top=3)
    assert list(found.columns) == ["source", "relation", "target", "score"]
    assert list(found.relation) == ["rated"] * 3 + ["wished"] * 3
    pd.testing.assert_frame_equal(
        found[:3], model.predict_links(node="user:1", relation="rated", top=3)
    )
    pd.testing.assert_frame_equal(found[:3], model.predict_links(found[:3]), rtol=1e-4)
    assert model.similar("user:1", type="film").node.str.startswith("film:").all()
    assert list(model.embed(new_links=[(900, "rated", 2)]).node) == ["user:900"]


@pytest.mark.parametrize("relation", [2, "kind"])
def test_rows_with_a_relation_keep_the_type_of_their_ids(relation):
    rows = [(k, "next" if k % 2 else "last", (k + 1) % 40) for k in range(40)]
    model = gk.fit(gk.Graph(rows, relation=relation), dim=4, epochs=3)
    found = model.predict_links([(0, "next", None)], top=2)
    assert (found.source.dtype, found.target.dtype) == (np.int64, np.int64)
    scores = gk.evaluate(gk.Graph(rows, relation=relation), test_links=rows[:5], seeds=1, dim=4)
    assert "links: next" in set(scores.table.task)


@pytest.fixture
def python():
    """One that has PyG."""
    python = os.environ.get("GRAPHKEEL_TORCH_PYTHON")
    if not python and not importlib.util.find_spec("torch_geometric"):
        pytest.skip("needs PyG: here, or in the Python that $GRAPHKEEL_TORCH_PYTHON names")
    return python or sys.executable


def test_pyg_with_relations_narrow_floats_and_labels_that_are_no_flags(run_python, python):
    code = """
import torch
from torch_geometric.data import Data, HeteroData
import graphkeel as gk
k = torch.arange(12)
ring = torch.stack([k, (k + 1) % 12])
data = Data(torch.rand(12, 3).bfloat16(), ring, edge_type=k % 3)
info = gk.Graph.from_pyg(data, relation="edge_type").info()
print(len(info["relations"]), info["attributes"])
data = HeteroData()
data["a"].y, data["a"].num_nodes, data["a", "to", "a"].edge_index = torch.rand(12, 2), 12, ring
try:
    gk.Graph.from_pyg(data)
except ValueError as error:
    print("0 and 1" in str(error))
"""
    assert run_python("-c", code, python=python).splitlines() == ["3 3", "True"]


def test_hetero_data_loses_its_mirrored_edge_types(run_python, python):
    code = """
import torch
from torch_geometric.data import HeteroData
from torch_geometric.transforms import ToUndirected
import graphkeel as gk
data, k = HeteroData(), torch.arange(90)
data["author"].x = torch.eye(3)[k % 3]
data["author"].y = torch.where(k < 80, k % 3, -1)
data["author"].train_mask, data["author"].test_mask = k < 50, k >= 50
data["paper"].num_nodes, data["venue"].num_nodes = 31, 3
data["author", "to", "paper"].edge_index = torch.stack([k, k % 30])
data["paper", "to", "venue"].edge_index = torch.stack([k[:30], k[:30] % 3])
data["paper", "cites", "paper"].edge_index = torch.stack([k[:27], k[3:30]])
for each in (data, ToUndirected()(data.clone())):
    info = gk.Graph.from_pyg(each, quiet=True).info()
    print([(r["name"], r["links"], r["directed"]) for r in info["relations"]])
print(info["nodes"], info["attributes"], info["labelled_nodes"], info["split"]["train"])
labels = gk.fit(gk.Graph.from_pyg(data), dim=8, quiet=True).predict_labels()
print(list(labels["label"]) == [str(i % 3) for i in range(90)])
"""
    relations = "[('author_to_paper', 90, True), ('cites', 27, {}), ('paper_to_venue', 30, True)]"
    assert run_python("-c", code, python=python).splitlines() == [
        relations.format(True),
        relations.format(False),
        "124 3 80 50",
        "True",
    ]
