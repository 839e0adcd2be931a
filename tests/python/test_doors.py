"""The same graph through any door gives the same embeddings."""

import datetime
import uuid

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse

import graphkeel as gk


def embeddings(graph):
    return gk.fit(graph, dim=8, epochs=5).embeddings


def frames(arrays):
    node, attribute = np.nonzero(arrays.x)
    labelled = np.flatnonzero(arrays.y >= 0)
    return [
        pd.DataFrame(arrays.links, columns=["source", "target"]),
        pd.DataFrame({"node": node, "attribute": attribute, "value": 1.0}),
        pd.DataFrame({"node": labelled, "label": arrays.y[labelled]}),
    ]


def files(arrays, folder, extension, write):
    paths = [folder / f"{name}.{extension}" for name in ("links", "attributes", "labels")]
    for frame, path in zip(frames(arrays), paths, strict=True):
        write(frame, path)
    return gk.Graph(*paths)


def sparse(arrays, _):
    one_way = scipy.sparse.coo_array((np.ones(len(arrays.links)), arrays.links.T), (120, 120))
    return gk.Graph((one_way + one_way.T).tocsc(), scipy.sparse.csr_matrix(arrays.x), arrays.y)


def indexed_pandas(arrays, _):
    labels = pd.Series(arrays.y).where(arrays.y >= 0)  # floats, with NaN
    return gk.Graph(frames(arrays)[0], pd.DataFrame(arrays.x)[::-1], labels[::-1])


def networkx(arrays, _):
    graph = nx.Graph(arrays.links.tolist())
    graph.add_nodes_from((i, {"": row}) for i, row in enumerate(arrays.x))
    graph.add_nodes_from((i, {"topic": y}) for i, y in enumerate(arrays.y) if y >= 0)
    return gk.Graph.from_networkx(graph, attributes=[""], label="topic")


def odd_memory(arrays, _):
    links = np.asfortranarray(arrays.links.astype(">u2"))[::-1]
    x = np.repeat(arrays.x.astype(np.float16), 2, axis=1)[:, ::2]
    x.flags.writeable = False
    return gk.Graph(links, x, np.ma.masked_less(arrays.y, 0))


DOORS = {
    "csv": lambda a, folder: files(a, folder, "csv", lambda f, p: f.to_csv(p, index=False)),
    "parquet": lambda a, folder: files(a, folder, "parquet", pd.DataFrame.to_parquet),
    "pandas": lambda a, _: gk.Graph(*frames(a)),
    "shuffled": lambda a, _: gk.Graph(*(f.sample(frac=1, random_state=0) for f in frames(a))),
    "text": lambda a, _: gk.Graph(*(f.astype(str) for f in frames(a))),
    "nullable": lambda a, _: gk.Graph(*(f.convert_dtypes() for f in frames(a))),
    "categories": lambda a, _: gk.Graph(*(f.astype("category") for f in frames(a))),
    "indexed pandas": indexed_pandas,
    "arrow": lambda a, _: gk.Graph(*map(pa.Table.from_pandas, frames(a))),
    "polars": lambda a, _: gk.Graph(*map(pl.from_pandas, frames(a))),
    "dicts": lambda a, _: gk.Graph(*(f.to_dict("list") for f in frames(a))),
    "lists": lambda a, _: gk.Graph(a.links.tolist(), a.x.tolist(), a.y.tolist()),
    "sparse": sparse,
    "networkx": networkx,
    "odd memory": odd_memory,
}


@pytest.mark.parametrize("door", DOORS)
def test_every_door_gives_the_same_embeddings(arrays, graph, tmp_path, door):
    np.testing.assert_array_equal(embeddings(DOORS[door](arrays, tmp_path)), embeddings(graph))


def test_row_i_is_node_i(model):
    np.testing.assert_array_equal(model.nodes, np.arange(120))


def test_weights_count_through_every_door(arrays):
    weight = 1 + np.arange(len(arrays.links)) % 3
    rows = np.column_stack([arrays.links, weight])
    expected = embeddings(gk.Graph(rows))
    assert not np.array_equal(expected, embeddings(gk.Graph(arrays.links)))

    matrix = scipy.sparse.coo_array((weight, arrays.links.T), (120, 120))
    named = pd.DataFrame(rows, columns=["source", "target", "weight"]).iloc[:, ::-1]
    network = nx.Graph((a, b, {"calls": w}) for a, b, w in rows.tolist())
    for graph in (
        gk.Graph(matrix),
        gk.Graph(named),
        gk.Graph.from_networkx(network, weight="calls"),
    ):
        np.testing.assert_array_equal(embeddings(graph), expected)


ID_TYPES = {
    "int": lambda i: i * 10 - 50,
    "huge int": lambda i: 2**63 + i,
    "float": lambda i: i + 0.5,
    "text": lambda i: ["007", "7", "NA", 'é,"x'][i] if i < 4 else f"n{i}",
    "mixed": lambda i: i if i % 2 else f"n{i}",
    "tuple": lambda i: (i // 10, f"c{i % 10}"),
    "uuid": lambda i: uuid.UUID(int=i),
    "time": lambda i: datetime.datetime(2020, 1, 1) + datetime.timedelta(hours=i),
}


@pytest.mark.parametrize("kind", ID_TYPES)
def test_ids_are_joined_and_come_back_in_their_type(arrays, kind):
    ids = pd.Series([ID_TYPES[kind](i) for i in range(120)])
    links = pd.DataFrame({"source": ids[arrays.links[:, 0]].array})
    links["target"] = ids[arrays.links[:, 1]].array
    labels = pd.Series(arrays.community, index=pd.Index(ids, tupleize_cols=False))[::-1]
    model = gk.fit(gk.Graph(links, labels=labels), dim=16, epochs=40)

    assert set(model.nodes.tolist()) == set(ids)
    answer = model.predict_labels().merge(pd.DataFrame({"node": ids, "truth": arrays.community}))
    assert len(answer) == 120
    assert (answer.label == answer.truth).mean() > 0.9
    assert set(model.similar(ids[3]).node) < set(ids)


def test_nodes_names_the_rows_of_a_matrix(arrays):
    names = np.array([f"n{i:03}" for i in range(120)])
    links = names[arrays.links]
    np.testing.assert_array_equal(
        embeddings(gk.Graph(links, arrays.x[::-1], arrays.y[::-1], nodes=names[::-1])),
        embeddings(gk.Graph(arrays.links, arrays.x, arrays.y)),
    )
    with pytest.raises(ValueError, match="`nodes`"):
        gk.Graph(links, arrays.x)


def test_several_labels_a_node(arrays):
    marks = np.column_stack([np.eye(3)[arrays.community], arrays.community > 0]).astype(int)
    lists = {node: np.flatnonzero(row).tolist() for node, row in enumerate(marks)}
    expected = embeddings(
        gk.Graph(arrays.links, labels={"node": np.nonzero(marks)[0], "label": np.nonzero(marks)[1]})
    )
    for labels in (marks, scipy.sparse.csr_array(marks), lists, pd.Series(lists)):
        np.testing.assert_array_equal(embeddings(gk.Graph(arrays.links, labels=labels)), expected)


def test_minus_one_is_a_class_beside_plus_one(arrays):
    signs = np.where(arrays.community == 0, -1, 1)
    model = gk.fit(gk.Graph(arrays.links, labels=signs), dim=8, epochs=40)
    assert set(model.predict_labels().label) == {-1, 1}


def test_a_wide_table_reads_like_its_file(arrays, tmp_path):
    people = pd.DataFrame({"person": range(120), "age": 20.5 + 9 * arrays.community})
    people["city"] = np.array(["Oslo", "Rome", None])[arrays.community]
    people.loc[3, "age"] = np.nan
    people.to_csv(tmp_path / "people.csv", index=False)
    people.set_index("person")[::-1].to_parquet(tmp_path / "people.parquet")
    expected = embeddings(gk.Graph(arrays.links, tmp_path / "people.csv"))
    for table in (people.set_index("person"), pl.from_pandas(people), tmp_path / "people.parquet"):
        np.testing.assert_array_equal(embeddings(gk.Graph(arrays.links, table)), expected)
    with pytest.raises(ValueError, match=r"set_index\('person'\)"):
        gk.Graph(arrays.links, people)


def test_networkx_keeps_isolated_nodes_and_refuses_ids_that_read_the_same():
    network = nx.karate_club_graph()
    network.add_node("alone")
    graph = gk.Graph.from_networkx(network, label="club")
    assert (graph.node_count, graph.link_count) == (35, 78)
    assert set(gk.fit(graph, dim=8).predict_labels().label) == {"Mr. Hi", "Officer"}
    network.add_node("1")
    with pytest.raises(ValueError, match="read the same"):
        gk.Graph.from_networkx(network)
