"""What a frame, a matrix or a NetworkX graph says about itself is kept."""

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse

import graphkeel as gk

RING = [(i, (i + 1) % 6) for i in range(6)]
WARDS = {"node": list(range(6)), "ward": [12, 7, 12, 30, 7, 30]}


def kinds(graph):
    info = graph.info()
    return info["attributes"], info["numeric_attributes"]


@pytest.mark.parametrize(
    "table",
    [
        pd.DataFrame(WARDS).astype({"ward": "category"}),
        pd.Series(WARDS["ward"], name="ward", dtype="category"),
        pa.table(WARDS | {"ward": pa.array(WARDS["ward"]).dictionary_encode()}),
        pl.DataFrame(WARDS).with_columns(pl.col("ward").cast(str).cast(pl.Categorical)),
    ],
    ids=["pandas", "series", "arrow", "polars"],
)
def test_categoricals_of_numbers_are_categories(table):
    assert kinds(gk.Graph(RING, WARDS)) == (1, 1)
    assert kinds(gk.Graph(RING, table)) == (3, 0)


def test_a_categorical_stays_one_in_parquet(tmp_path):
    pd.DataFrame(WARDS).astype({"ward": "category"}).to_parquet(tmp_path / "x.parquet")
    assert kinds(gk.Graph(RING, tmp_path / "x.parquet")) == (3, 0)


def test_vectors_called_feature_are_vectors():
    vectors = np.random.default_rng(0).normal(size=(6, 4))
    assert kinds(gk.Graph(RING, pd.DataFrame({"node": range(6), "feature": list(vectors)}))) == (
        4,
        4,
    )
    network = nx.Graph(RING)
    nx.set_node_attributes(network, dict(enumerate(vectors)), "feature")
    assert kinds(gk.Graph.from_networkx(network, attributes=["feature"])) == (4, 4)


def test_lists_and_dates_in_a_frame():
    tags = [["x", 'a "b", c'], [], ["x"], None, ["y"], ["x", "y"]]
    frame = pd.DataFrame({"node": range(6), "tags": tags})
    assert kinds(gk.Graph(RING, frame, strict=True)) == (3, 0)
    frame["since"] = pd.to_datetime(["2020-01-05", None, *["2021-03-04"] * 4])
    assert kinds(gk.Graph(RING, frame, strict=True)) == (4, 1)


def test_the_ends_of_a_frame_keep_their_type_wherever_they_are():
    rows = [(f"2024-01-{1 + i:02}", a, b) for i, (a, b) in enumerate(RING)]
    graph = gk.Graph(pd.DataFrame(rows, columns=["day", "wer", "wen"]), quiet=True)
    assert gk.fit(graph, dim=4, epochs=1, quiet=True).nodes.tolist() == list(range(6))


@pytest.mark.parametrize("name", ["links.parquet", "links.feather"])
def test_arrow_files_keep_the_type_of_their_ids(tmp_path, name):
    gk.write_table(pd.DataFrame(RING, columns=["source", "target"]), tmp_path / name)
    model = gk.fit(gk.Graph(tmp_path / name), dim=4, epochs=1, quiet=True)
    assert model.nodes.tolist() == list(range(6))


def test_a_matrix_of_users_and_items():
    ratings = scipy.sparse.csr_matrix([[5, 0, 0, 0], [1, 2, 0, 0], [0, 3, 4, 0]])
    graph = gk.Graph(ratings, attributes=np.eye(4), quiet=True)
    assert (graph.info()["nodes"], graph.info()["links"], graph.info()["bipartite"]) == (7, 5, True)
    answer = gk.fit(graph, dim=4, epochs=2, quiet=True).predict_links(node="source:0", top=9)
    assert sorted(answer["target"]) == ["target:1", "target:2", "target:3"]
    assert gk.Graph(ratings[:, :3], prefix_sides=True, quiet=True).info()["nodes"] == 6
    with pytest.raises(ValueError, match="3 by 4"):
        gk.Graph(ratings, attributes=np.eye(5))


def test_frames_that_are_matrices():
    network = nx.les_miserables_graph()
    info = gk.Graph(nx.to_pandas_adjacency(network), quiet=True).info()
    assert (info["nodes"], info["links"]) == (77, 254)
    counts = pd.crosstab(pd.Series(list("aabc"), name="who"), pd.Series(list("xyyz"), name="what"))
    assert gk.Graph(counts, bipartite=True, quiet=True).info()["links"] == 4


@pytest.mark.parametrize("marked", [True, False])
def test_a_bipartite_graph_of_networkx(marked):
    network = nx.Graph([("ann", "tea"), ("tea", "bo"), ("bo", "rum"), ("rum", "cy")])
    if marked:
        nx.set_node_attributes(network, {n: int(n in ("tea", "rum")) for n in network}, "bipartite")
    graph = gk.Graph.from_networkx(network, bipartite=True)
    answer = gk.fit(graph, dim=4, epochs=2, quiet=True).predict_links(top=9)
    assert sorted(zip(answer["source"], answer["target"], strict=True)) == [
        ("ann", "rum"),
        ("cy", "tea"),
    ]
    with pytest.raises(ValueError, match="not bipartite"):
        gk.Graph.from_networkx(nx.cycle_graph(3), bipartite=True)
