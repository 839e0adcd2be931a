"""One graph in every format that pandas, NetworkX and Arrow write; and those files when damaged."""

import bz2
import datetime
import gzip
import io
import json
import lzma
import random
import zipfile

import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet
import pytest


def zipped(data, *others):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in ("data/table.csv", *others):
            archive.writestr(name, data)
    return file.getvalue()


PACKERS = {
    "gz": gzip.compress,
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "zst": lambda data: pa.compress(data, "zstd", asbytes=True),
    "zip": zipped,
}


@pytest.fixture(scope="module")
def tables():
    """Links, and nodes with attributes and a label."""
    draw = random.Random(0)
    ids = [f"n{i}" for i in range(37)] + ["Zoë", "Lima, Peru", "007"]
    pairs = draw.sample([(a, b) for a in ids for b in ids if a < b], 150)
    links = pd.DataFrame(pairs, columns=["source", "target"])
    links["weight"] = [draw.choice([0.5, 1.0, 2.25]) for _ in pairs]
    nodes = pd.DataFrame({"node": ids, "age": [draw.randint(18, 80) for _ in ids]})
    nodes["height"] = [draw.randint(150, 200) / 100 for _ in ids]
    nodes["team"] = [draw.choice(["red", "blue", "dark green"]) for _ in ids]
    nodes["status"] = [draw.choice(["ok", "fraud"]) for _ in ids]
    return links, nodes


@pytest.fixture(scope="module")
def embeddings(graphkeel, tmp_path_factory):
    def fit(*args):
        folder = tmp_path_factory.mktemp("fit")
        graphkeel("fit", *args, "--strict", "--dim", 8, "--epochs", 3, "-o", folder)
        return (folder / "embeddings.csv").read_bytes()

    return fit


@pytest.fixture(scope="module")
def expected(tables, embeddings, tmp_path_factory):
    """From CSV: with the nodes' table, and from the links alone."""
    folder = tmp_path_factory.mktemp("csv")
    links, nodes = folder / "links.csv", folder / "nodes.csv"
    tables[0].to_csv(links, index=False)
    tables[1].to_csv(nodes, index=False)
    return embeddings(links, "--attributes", nodes, "--label-column", "status"), embeddings(links)


def in_arrow(frame):
    return pa.Table.from_pandas(frame, preserve_index=False)


def write_stream(frame, path):
    with pa.ipc.new_stream(str(path), in_arrow(frame).schema) as writer:
        writer.write_table(in_arrow(frame), max_chunksize=16)


def as_categories(frame):
    return frame.astype({key: "category" for key in ("source", "target", "team") if key in frame})


TABLE_WRITERS = {
    "pandas.parquet": lambda frame, path: frame.to_parquet(path),
    "shuffled.parquet": lambda frame, path: frame.sample(frac=1, random_state=0).to_parquet(path),
    "indexed.parquet": lambda frame, path: frame.set_index(frame.columns[0]).to_parquet(path),
    "dictionaries.parquet": lambda frame, path: as_categories(frame).to_parquet(path),
    "groups.parquet": lambda frame, path: pyarrow.parquet.write_table(
        in_arrow(frame), path, row_group_size=16, compression="zstd"
    ),
    "polars.parquet": lambda frame, path: pl.from_pandas(frame).write_parquet(path),
    "pandas.feather": lambda frame, path: frame.to_feather(path),
    "polars.arrow": lambda frame, path: pl.from_pandas(frame).write_ipc(path),
    "stream.arrows": write_stream,
    "indexed.xlsx": lambda frame, path: frame.to_excel(path),
    "offset.xlsx": lambda frame, path: frame.to_excel(path, index=False, startrow=2, startcol=1),
    "lines.jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    **{
        f"{orient}.json": lambda frame, path, orient=orient: frame.to_json(path, orient=orient)
        for orient in ("columns", "records", "index", "split", "table")
    },
    **{
        f"csv.{name}": lambda frame, path, pack=pack: path.write_bytes(
            pack(frame.to_csv(index=False).encode())
        )
        for name, pack in PACKERS.items()
    },
}


@pytest.mark.parametrize("name", TABLE_WRITERS)
def test_tables(tables, embeddings, expected, tmp_path, name):
    links, nodes = tmp_path / f"links.{name}", tmp_path / f"nodes.{name}"
    for frame, path in zip(tables, (links, nodes), strict=True):
        TABLE_WRITERS[name](frame, path)
    assert embeddings(links, "--attributes", nodes, "--label-column", "status") == expected[0]


def as_json(convert):
    return lambda graph, path: path.write_text(json.dumps(convert(graph)))


GRAPH_WRITERS = {
    "graphml": nx.write_graphml,
    "gexf": nx.write_gexf,
    "gml": nx.write_gml,
    "gml.bz2": nx.write_gml,
    "node-link.json": as_json(nx.node_link_data),
    "adjacency.json": as_json(nx.adjacency_data),
}
LINK_WRITERS = {
    "net": nx.write_pajek,
    "edgelist": lambda graph, path: nx.write_edgelist(graph, path, delimiter="\t"),
    "matrix.csv": lambda graph, path: nx.to_pandas_adjacency(graph).to_csv(path),
    "matrix.parquet": lambda graph, path: nx.to_pandas_adjacency(graph).to_parquet(path),
    "matrix.xlsx": lambda graph, path: nx.to_pandas_adjacency(graph).to_excel(path),
    "dicts.json": as_json(nx.to_dict_of_dicts),
    "cyjs": as_json(nx.cytoscape_data),
}


@pytest.mark.parametrize("name", GRAPH_WRITERS)
def test_graphs_with_node_data(tables, embeddings, expected, tmp_path, name):
    graph = nx.from_pandas_edgelist(tables[0], edge_attr=True)
    nx.set_node_attributes(graph, tables[1].set_index("node").to_dict("index"))
    GRAPH_WRITERS[name](graph, tmp_path / f"graph.{name}")
    assert embeddings(tmp_path / f"graph.{name}", "--label-column", "status") == expected[0]


@pytest.mark.parametrize("name", LINK_WRITERS)
def test_graphs_of_links_alone(tables, embeddings, expected, tmp_path, name):
    LINK_WRITERS[name](nx.from_pandas_edgelist(tables[0], edge_attr=True), tmp_path / f"g.{name}")
    assert embeddings(tmp_path / f"g.{name}") == expected[1]


def test_an_adjacency_list_of_networkx(embeddings, tmp_path):
    graph = nx.gnm_random_graph(30, 60, seed=0)
    nx.write_adjlist(graph, tmp_path / "graph.txt")
    nx.write_graphml(graph, tmp_path / "graph.xml")
    assert embeddings(tmp_path / "graph.txt") == embeddings(tmp_path / "graph.xml")


@pytest.mark.parametrize(
    ("kind", "step"),
    [("int64", 1), ("int32", -1), ("uint32", 7), ("uint8", 1), ("float64", 1), ("int64", 2**55)],
)
def test_numbers_as_ids(embeddings, tmp_path, kind, step):
    ends = np.random.default_rng(0).integers(0, 40, (200, 2)) * step
    frame = pd.DataFrame(ends, columns=["source", "target"])
    frame.to_csv(tmp_path / "links.csv", index=False)
    frame.astype(kind).to_parquet(tmp_path / "links.parquet", row_group_size=64)
    for flags in ([], ["--prefix-sides"]):
        found = {embeddings(tmp_path / name, *flags) for name in ("links.csv", "links.parquet")}
        assert len(found) == 1


@pytest.mark.parametrize("writer", ["to_parquet", "to_excel"])
def test_declared_times(inspect, tmp_path, writer):
    start = datetime.datetime(2024, 3, 5, 14, 30)
    rows = [(i, i + 1, start + datetime.timedelta(days=i)) for i in range(3)]
    path = tmp_path / ("events.parquet" if writer == "to_parquet" else "events.xlsx")
    getattr(pd.DataFrame(rows, columns=["source", "target", "at"]), writer)(path)
    times = inspect(path, "--time", "at", "--strict")["time"]
    assert times["first_text"] == "2024-03-05 14:30:00"
    assert times["last"] - times["first"] == 2 * 86400


def test_arrow_keeps_its_declared_types(inspect, tmp_path):
    columns = {
        "node": ["a", "b", "c"],
        "ward": pa.array([12, 7, 12]).dictionary_encode(),
        "tags": [["x", "y, z"], [], ["x"]],
        "v": [[0.5, -1.0], None, [2.0, 1.5]],
        "since": [datetime.date(2020, 1, day) for day in (1, 2, 3)],
        "paid": [True, False, None],
    }
    pyarrow.feather.write_feather(pa.table(columns), tmp_path / "x.feather")
    facts = inspect("-", "--attributes", tmp_path / "x.feather", "--strict", input=b"a,b\nb,c\n")
    assert (facts["attributes"], facts["numeric_attributes"]) == (2 + 2 + 2 + 1 + 1, 3)


def test_a_sheet_or_a_member_is_named_like_a_file_in_a_folder(graphkeel, inspect, tables, tmp_path):
    book, archive = tmp_path / "book.xlsx", tmp_path / "data.zip"
    with pd.ExcelWriter(book) as writer:
        tables[0].to_excel(writer, sheet_name="May", index=False)
        tables[0][:9].to_excel(writer, sheet_name="June", index=False)
    assert f"{book}/May" in graphkeel("inspect", book, status=1).stderr
    assert inspect(book / "june")["links"] == 9
    archive.write_bytes(zipped(b"a,b\nb,c\n", "other.csv"))
    assert f"{archive}/data/table.csv" in graphkeel("inspect", archive, status=1).stderr
    assert inspect(archive / "other.csv")["links"] == 2


def test_a_formula_without_its_value_is_refused(graphkeel, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["source", "target", "weight"])
    book.active.append(["a", "b", "=1+1"])
    book.save(tmp_path / "links.xlsx")
    assert "'C2' has no saved" in graphkeel("inspect", tmp_path / "links.xlsx", status=1).stderr


@pytest.mark.parametrize(
    "name", ["pandas.parquet", "pandas.feather", "indexed.xlsx", *(f"csv.{k}" for k in PACKERS)]
)
def test_a_file_that_is_cut_short_is_refused_by_name(graphkeel, tables, tmp_path, name):
    path = tmp_path / name
    TABLE_WRITERS[name](tables[0], path)
    whole = path.read_bytes()
    for size in (len(whole) // 2, len(whole) - 12):
        path.write_bytes(whole[:size])
        error = graphkeel("inspect", path, status=1).stderr
        assert f"{path} is" in error
        assert "damaged" in error


@pytest.mark.parametrize("name", PACKERS)
def test_a_pipe_that_unpacks_without_end_is_refused(graphkeel, name):
    data = zipped(b"0" * 2**27) if name == "zip" else PACKERS[name](b"0" * 2**22) * 1000
    assert "unpacks to over" in graphkeel("inspect", "-", input=data, status=1).stderr


@pytest.mark.parametrize(
    ("name", "read"), [("parquet", pd.read_parquet), ("feather", pd.read_feather)]
)
def test_answers_are_written_for_arrow(graphkeel, fitted, tmp_path, name, read):
    for question in (["embed"], ["predict", "links"], ["cluster", "--clusters", 3]):
        line = (
            [*question[:2], fitted]
            if question[0] == "predict"
            else [question[0], fitted, *question[1:]]
        )
        text = graphkeel(*line).stdout
        graphkeel(*line, "-o", tmp_path / f"answer.{name}")
        table = read(tmp_path / f"answer.{name}")
        assert not pd.api.types.is_numeric_dtype(table.iloc[:, 0])
        assert pd.api.types.is_numeric_dtype(table.iloc[:, -1])
        pd.testing.assert_frame_equal(
            table, pd.read_csv(io.StringIO(text), dtype=dict(table.dtypes))
        )
