"""Files as other programs write them, and files that expand to far more than their size."""

import gzip
import itertools
import json
import resource
import uuid
import zipfile
from datetime import datetime
from decimal import Decimal

import networkx as nx
import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from saving import save

QUICK = ["--dim", 4, "--epochs", 1]


@pytest.fixture
def links(graphkeel, tmp_path):
    """The links that a fit finds in a file, each as a set of two ids."""

    def run(file, *flags):
        graphkeel("fit", file, *flags, *QUICK, "-o", tmp_path / "out", "--force")
        rows = graphkeel("audit", tmp_path / "out").rows
        return {frozenset((row["source"], row["target"])) for row in rows}

    return run


def pairs(rows):
    return {frozenset(map(str, row[:2])) for row in rows}


def test_cytoscape_json_names_nodes_by_their_ids(links, tmp_path):
    graph = nx.Graph([(2, 0), (0, 1), (3, 1)])
    (tmp_path / "g.json").write_text(json.dumps(nx.cytoscape_data(graph)))
    assert links(tmp_path / "g.json") == pairs(graph.edges)


def test_json_with_infinity(inspect, tmp_path):
    rows = [
        {"source": "a", "target": name, "far": far}
        for name, far in (("b", np.inf), ("Infinity", -np.inf))
    ]
    (tmp_path / "g.json").write_text(json.dumps(rows))
    assert inspect(tmp_path / "g.json")["nodes"] == 3


IGRAPH = {
    "g.gml": "graph [ "
    + "".join(f'node [ id {k} name "{name}" ] ' for k, name in enumerate(["2", "0", "x"]))
    + "edge [ source 0 target 1 ] edge [ source 1 target 2 ] ]",
    "g.graphml": '<graphml><key id="v_name" for="node" attr.name="name" attr.type="string"/><graph>'
    + "".join(f'<node id="n{k}"><data key="v_name">{n}</data></node>' for k, n in enumerate("20x"))
    + '<edge source="n0" target="n1"/><edge source="n1" target="n2"/></graph></graphml>',
}


@pytest.mark.parametrize("name", IGRAPH)
def test_igraph_keeps_its_ids_under_name(links, inspect, tmp_path, name):
    (tmp_path / name).write_text(IGRAPH[name])
    assert links(tmp_path / name) == pairs(["20", "0x"])
    assert inspect(tmp_path / name)["attributes"] == 0


def test_the_label_of_gexf_is_data(inspect, tmp_path):
    graph = nx.path_graph(4)
    nx.write_gexf(graph, tmp_path / "g.gexf")
    assert inspect(tmp_path / "g.gexf")["attributes"] == 0
    nx.set_node_attributes(graph, dict(enumerate("aabb")), "label")
    nx.write_gexf(graph, tmp_path / "g.gexf")
    assert inspect(tmp_path / "g.gexf", "--label-column", "label")["labels"] == 2


def test_lgl_is_refused(graphkeel, tmp_path):
    (tmp_path / "g.lgl").write_text("# a\nb 1\nc 2\n")
    assert "LGL" in graphkeel("inspect", tmp_path / "g.lgl", status=1).stderr


@pytest.mark.parametrize("scale", [0, 9, 18])
def test_decimal_ids_are_exact(links, tmp_path, scale):
    rows = [(10**18 + k, 10**18 + k + 1) for k in range(4)] + [(100000, 0), (0, -20)]
    columns = [
        pa.array(map(Decimal, end), pa.decimal128(38, scale)) for end in zip(*rows, strict=True)
    ]
    pq.write_table(pa.table(columns, ["source", "target"]), tmp_path / "g.parquet")
    assert links(tmp_path / "g.parquet") == pairs(rows)


def test_uuids_keep_their_dashes(links, tmp_path):
    ids = [uuid.UUID(int=7**k) for k in range(40, 44)]
    ends = [pa.array([each.bytes for each in end], pa.uuid()) for end in (ids[:-1], ids[1:])]
    pq.write_table(pa.table(ends, ["source", "target"]), tmp_path / "g.parquet")
    assert links(tmp_path / "g.parquet") == pairs(zip(ids, ids[1:], strict=False))


def test_the_times_of_spark_may_be_far_off(inspect, tmp_path):
    table = pa.table(
        {
            "source": ["a", "b"],
            "target": ["b", "c"],
            "at": [datetime(2020, 1, 1), datetime(9999, 12, 31)],
        }
    )
    pq.write_table(table, tmp_path / "g.parquet", use_deprecated_int96_timestamps=True)
    assert inspect(tmp_path / "g.parquet", "--time", "at")["time"]["last_text"] == "9999-12-31"


@pytest.mark.parametrize(
    ("written", "utc"),
    [
        ("2024-03-05T14:30+01:00[Europe/Paris]", "2024-03-05 13:30:00"),
        ("2024-07-05 14:30 BST", "2024-07-05 13:30:00"),
        ("1930-01-01 00:19:33+00:19:32", "1930-01-01 00:00:01"),
        ("2020-W53-5", "2021-01-01"),
        ("2025-W01-1T06:00Z", "2024-12-30 06:00:00"),
        ("2024-065", "2024-03-05"),
    ],
)
def test_more_ways_to_write_a_time(inspect, tmp_path, written, utc):
    save(tmp_path, {"g.csv": ("source,target,at", [("a", "b", written)])})
    assert inspect(tmp_path / "g.csv", "--time", "at")["time"]["first_text"] == utc


def test_a_formula_that_was_never_calculated_is_refused(graphkeel, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "g.xlsx") as book:
        sheet = book.add_worksheet()
        for k, row in enumerate(
            [("source", "target", "weight"), ("a", "b", 1), ("b", "c", "=1+2")]
        ):
            sheet.write_row(k, 0, row)
    assert "no saved value" in graphkeel("inspect", tmp_path / "g.xlsx", status=1).stderr


def test_errors_are_missing_values_and_a_hidden_sheet_is_no_table(inspect, tmp_path):
    book = openpyxl.Workbook()
    for row in [("source", "target"), ("a", "b"), ("b", "#REF!"), ("#DIV/0!", "c"), ("b", "c")]:
        book.active.append(row)
    book.create_sheet("lookup").append(["x", "y"])
    book["lookup"].sheet_state = "hidden"
    book.save(tmp_path / "g.xlsx")
    assert inspect(tmp_path / "g.xlsx", "--drop-missing-ends")["nodes"] == 3


def test_zstandard_with_a_long_window(graphkeel, inspect, tmp_path):
    def frame(window_log):
        text = b"source,target\na,b\n"
        block = (len(text) << 3 | 1).to_bytes(3, "little") + text
        (tmp_path / "g.csv.zst").write_bytes(
            b"\x28\xb5\x2f\xfd\0" + bytes([window_log - 10 << 3]) + block
        )
        return tmp_path / "g.csv.zst"

    assert inspect(frame(29))["links"] == 1
    assert "the limit of" in graphkeel("inspect", frame(35), status=1).stderr


def shared_string(path):
    with xlsxwriter.Workbook(path.with_suffix(".zip")) as book:
        sheet = book.add_worksheet()
        for k in range(20_000):
            sheet.write_row(k, 0, [k, "LONG"])
    with (
        zipfile.ZipFile(path.with_suffix(".zip")) as old,
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as new,
    ):
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"LONG", b"x" * 10**6))


def equal_rows(path):
    batch = pa.table({"source": np.zeros(10**7, np.int8), "target": np.ones(10**7, np.int8)})
    with pq.ParquetWriter(path, batch.schema) as writer:
        for _ in range(10):
            writer.write_table(batch)


LONG, MANY = "k" * 10**6, range(20_000)
EXPANDING = {
    "shared string.xlsx": shared_string,
    "equal rows.parquet": equal_rows,
    "long key.json": lambda path: path.write_text(
        json.dumps([{"source": "a", "target": "b", LONG: dict.fromkeys(map(str, MANY), 1)}])
    ),
    "long id.json": lambda path: path.write_text(json.dumps({LONG: list(MANY), "0": [1]})),
    "long default.graphml": lambda path: path.write_text(
        f'<graphml><key id="a" for="node"><default>{LONG}</default></key><graph>'
        + "".join(f'<node id="{k}"/>' for k in MANY)
        + '<edge source="0" target="1"/></graph></graphml>'
    ),
    "empty rows.csv.gz": lambda path: path.write_bytes(gzip.compress(b"\n" * 2 * 10**8, 9)),
}


@pytest.mark.parametrize("name", EXPANDING)
def test_a_file_that_expands_too_far_is_refused_by_its_limit(graphkeel, tmp_path, name):
    def limit():
        resource.setrlimit(resource.RLIMIT_DATA, (1500 << 20, 1500 << 20))

    EXPANDING[name](tmp_path / name)
    message = graphkeel("inspect", tmp_path / name, status=1, preexec_fn=limit, timeout=60).stderr
    assert "the limit" in message and "damaged" not in message


FORMULAS = ["=SUM(1+1)", "+cmd|x", "-2(3)", "@a!b", "'=kept"]
HARMLESS = ["@name", "+4420", "-5", "'tis", "007"]


def fit_chain(graphkeel, folder, ids):
    pq.write_table(pa.table({"source": ids[:-1], "target": ids[1:]}), folder / "links.parquet")
    graphkeel("fit", folder / "links.parquet", "--dim", 32, "--epochs", 1, "-o", folder / "out")
    return folder / "out"


@pytest.fixture(scope="module")
def formulas(graphkeel, tmp_path_factory):
    return fit_chain(graphkeel, tmp_path_factory.mktemp("formulas"), FORMULAS + HARMLESS)


@pytest.mark.parametrize("name", ["a.csv", "a.tsv"])
def test_no_spreadsheet_runs_an_id_and_the_readers_undo_that(graphkeel, formulas, tmp_path, name):
    printed = graphkeel("embed", formulas)
    assert {row["node"] for row in printed.rows} == {*(f"'{each}" for each in FORMULAS), *HARMLESS}
    assert "before 5 cells" in printed.stderr
    graphkeel("predict", "links", formulas, "--per-node", 3, "-o", tmp_path / name)
    again = graphkeel("predict", "links", formulas, "--pairs", tmp_path / name, "--exact")
    assert {row["source"] for row in again.rows} == {*FORMULAS, *HARMLESS} and not again.stderr


def test_text_stays_text_in_a_workbook(graphkeel, formulas, tmp_path):
    graphkeel("embed", formulas, "-o", tmp_path / "a.xlsx")
    header, *rows = openpyxl.load_workbook(tmp_path / "a.xlsx").active.rows
    assert [cell.value for cell in header[:2]] == ["node", "e0"]
    assert {(row[0].value, row[0].data_type) for row in rows} == {
        (each, "s") for each in FORMULAS + HARMLESS
    }
    first = graphkeel("embed", formulas).rows[0]["e0"]
    assert rows[0][1].value == pytest.approx(float(first))


AWKWARD = ["R&D <x>", "a]]>b", "tile_x0012_y0034", "_x000D_", "two\r\nlines", "Łódź 東京", "1e5"]


def test_a_workbook_keeps_awkward_ids_and_many_columns(graphkeel, tmp_path):
    model, book = fit_chain(graphkeel, tmp_path, AWKWARD), tmp_path / "a.xlsx"
    graphkeel("embed", model, "-o", book)
    sheet = openpyxl.load_workbook(book).active
    assert {cell.value for cell in sheet["A"][1:]} == set(AWKWARD)
    assert (sheet["AG1"].value, sheet.max_column, sheet.freeze_panes) == ("e31", 33, "A2")
    graphkeel("predict", "links", model, "--per-node", 2, "-o", book)
    graphkeel("predict", "links", model, "--pairs", book, "-o", tmp_path / "again.parquet")
    assert set(pq.read_table(tmp_path / "again.parquet")["source"].to_pylist()) == set(AWKWARD)


@pytest.mark.parametrize("text", ["bell\a", "x" * 32768], ids=["control", "long"])
def test_text_that_no_cell_holds_is_refused(graphkeel, tmp_path, text):
    model = fit_chain(graphkeel, tmp_path, ["a", "b", "c", text])
    assert "Write .csv" in graphkeel("embed", model, "-o", tmp_path / "a.xlsx", status=1).stderr
    assert not list(tmp_path.glob("*a.xlsx*"))


def test_excels_codes_for_letters_are_read(graphkeel, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "g.xlsx") as book:
        sheet = book.add_worksheet()
        for row, ends in enumerate([("source", "target"), *itertools.pairwise(AWKWARD)]):
            sheet.write_row(row, 0, ends)
    graphkeel("fit", tmp_path / "g.xlsx", *QUICK, "-o", tmp_path / "out")
    graphkeel("embed", tmp_path / "out", "-o", tmp_path / "a.parquet")
    assert set(pq.read_table(tmp_path / "a.parquet")["node"].to_pylist()) == set(AWKWARD)


def test_quiet_keeps_the_warnings(graphkeel, tmp_path):
    save(tmp_path, {"g.csv": ("source,target", [("Ann", "bo"), ("ann", "bo"), ("bo", "bo")])})
    lines = graphkeel("inspect", tmp_path / "g.csv", "--quiet").stderr.splitlines()
    assert len(lines) == 1 and lines[0].startswith("Warning: The ids")
