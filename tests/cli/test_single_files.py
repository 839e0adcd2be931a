"""Single files and queries that are easy to misread, each saved in several ways."""

import random

import pytest
from saving import SAVINGS, day, save

each_saving = pytest.mark.parametrize("saving", SAVINGS)
RING = [(f"n{k}", f"n{(k + 1) % 12}") for k in range(12)]
LOANS = [(k % 5 + 1, k % 7 + 1) for k in range(20)]
QUICK = ["--dim", 8, "--epochs", 3]


@pytest.fixture
def read(inspect, tmp_path):
    def run(header, rows, *flags, saving="plain"):
        return inspect(*save(tmp_path, {"links.csv": (header, rows)}, saving), *flags, cwd=tmp_path)

    return run


@pytest.fixture
def with_ring(graphkeel, tmp_path):
    """Runs `inspect` on a ring with a further file, which the flag takes."""

    def run(flag, header, rows, *flags, saving="plain", status=0):
        save(tmp_path, {"ring.csv": ("source,target", RING), "more.csv": (header, rows)}, saving)
        return graphkeel(
            "inspect", "ring.csv", flag, "more.csv", *flags, cwd=tmp_path, status=status
        )

    return run


@each_saving
def test_two_kinds_that_nothing_names_are_asked_about(graphkeel, read, tmp_path, saving):
    draw = random.Random(1)
    rows = [(u, i, draw.randint(1, 5)) for u in range(1, 31) for i in draw.sample(range(1, 61), 20)]
    save(tmp_path, {"ratings.csv": (None, rows)}, saving)
    assert "--prefix-sides" in graphkeel("inspect", tmp_path / "ratings.csv", status=1).stderr
    assert read(None, rows, "--prefix-sides", saving=saving)["nodes"] == 90
    assert read(None, rows, "--same-ids", saving=saving)["nodes"] == 60
    for one_kind in ([r for r in rows if r[0] != r[1]], [r for r in rows if r[1] <= 30]):
        assert read(None, one_kind, saving=saving)["warnings"] == []


@each_saving
def test_a_flag_or_the_rows_own_number_is_no_end(read, saving):
    rows = [(day(k), ("true", "false")[k % 3 > 0], 10 + k % 4, 500 + k % 5) for k in range(20)]
    assert read("on,public,Cook.id,Dish.id", rows, saving=saving)["nodes"] == 9
    rows = [(k + 1, k % 11 + 1, k % 3 + 1) for k in range(25)]
    assert read("loan_id,tool_id,smith_id", rows, saving=saving)["nodes"] == 14


@each_saving
@pytest.mark.parametrize("marks", ["01", "NY", "ft"])
def test_a_flag_of_one_letter_is_no_end(read, marks, saving):
    rows = [(marks[k % 3 > 0], f"c{k % 4}", f"s{k % 5}") for k in range(20)]
    assert read("chip,card,shop_id", rows, saving=saving)["nodes"] == 9


def test_two_hubs_are_no_flag(read):
    assert read(None, [(k % 2, 2 + k, k % 5 + 1) for k in range(30)])["links"] == 30


def test_a_number_for_each_row_is_no_end_or_is_doubted(read):
    rows = [(700 + k, 101 + k % 6, k % 5 + 1) for k in range(24)]
    assert read("order_no,customer_no,part_no", rows)["nodes"] == 11
    rows = [(k, f"g{k % 6}", f"d{k % 5}") for k in range(24)]
    assert "'sample_id' may only number" in read("sample_id,gene,drug", rows)["warnings"][0]


@each_saving
def test_types_in_a_header_hide_no_name(read, saving):
    rows = [(*pair, 1650000000 + 999 * k) for k, pair in enumerate(LOANS)]
    found = read(
        "user_id:token,item_id:token,timestamp:float", rows, "--time", "timestamp", saving=saving
    )
    assert (found["nodes"], found["events"]) == (12, 20)


@each_saving
def test_the_last_name_may_stand_for_all_further_columns(read, saving):
    rows = [(f"u{u}", f"i{i}", 7 * k, 0.5, 0.25, 1.5) for k, (u, i) in enumerate(LOANS)]
    assert read("user,item,time,vector", rows, "--time", "time", saving=saving)["events"] == 20


@each_saving
def test_a_day_and_an_hour_are_one_time(read, saving):
    rows = [(*pair, day(k // 6), f"{20 - k}:05") for k, pair in enumerate(RING)]
    found = read("caller,callee,day,hour", rows, "--time", "day,hour", saving=saving)
    assert found["time"]["first_text"] == "2021-01-01 15:05:00" and not found["warnings"]
    assert (
        "--time day,hour"
        in read("caller,callee,day,hour", rows, "--time", "day", saving=saving)["warnings"][0]
    )


@pytest.mark.parametrize(
    ("columns", "cells", "first"),
    [
        ("date,hour", ("2021-03-04", 7), "2021-03-04 07:00:00"),
        ("date,hour,minute", ("2021-03-04", 7, 5), "2021-03-04 07:05:00"),
        ("year,month,day", (2021, 3, 4), "2021-03-04"),
        ("year,month,day,hour", (2021, 3, 4, 17), "2021-03-04 17:00:00"),
    ],
)
def test_a_time_may_be_in_several_columns_of_numbers(read, columns, cells, first):
    header, rows = f"source,target,{columns}", [(*pair, *cells) for pair in RING]
    assert read(header, rows, "--time", columns)["time"]["first_text"] == first
    assert f"--time {columns}" in read(header, rows, "--time", 3)["warnings"][0]


def test_a_clock_may_lack_its_colon(read):
    rows = [(*pair, "2021-03-04", 815) for pair in RING]
    found = read("source,target,date,leaves", rows, "--time", "date,leaves")
    assert found["time"]["first_text"] == "2021-03-04 08:15:00"


@each_saving
@pytest.mark.parametrize("header", ["source,target", None])
def test_a_row_with_every_column_is_no_comment(read, header, saving):
    marked = [("# of keys", "n1"), ("% change", "n2")]
    assert read(header, [marked[0], *RING, marked[1]], saving=saving)["links"] == 14


def test_comments_stay_comments(graphkeel, inspect, tmp_path):
    (tmp_path / "links.csv").write_text(
        '# made today, by "hand\nsource,target\n1,2\n# 2,3\n# a note\n3,4\n'
    )
    assert inspect(tmp_path / "links.csv")["links"] == 2
    assert "skipped 1 comment like line 4" in graphkeel("inspect", tmp_path / "links.csv").stderr


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_n_triples_leave_out_their_literals(graphkeel, inspect, tmp_path, end):
    lines = [
        "# towns",
        "<urn:a> <urn:near> <urn:b> .",
        '<urn:a> <urn:name> "Alt \\" <stadt> ."@de .',
        '<urn:b> <urn:size> "12"^^<urn:int> .',
        "_:x <urn:in> <urn:b> <urn:graph> .",
        "<urn:b> <urn:in> _:y.",
    ]
    (tmp_path / "towns.nt").write_bytes(end.join(lines).encode())
    found = inspect(tmp_path / "towns.nt")
    assert (found["nodes"], found["links"], len(found["relations"])) == (4, 3, 2)
    assert "left out 2 triples" in graphkeel("inspect", tmp_path / "towns.nt").stderr


@each_saving
def test_a_message_names_a_column_as_the_flags_take_it(with_ring, saving):
    rows = [(f"n{k}", "flat", f"old lane {chr(97 + k)}x", k + 0.5) for k in range(12)]
    assert "left out column 3," in with_ring("--attributes", None, rows, saving=saving).stderr
    assert "Warning" not in with_ring("--attributes", None, rows, "--text", 3, saving=saving).stderr


@each_saving
def test_labels_for_several_dates_are_not_several_labels(with_ring, saving):
    rows = [(f"n{k}", day(90 * when), "ab"[when * (k % 2)]) for when in (0, 1) for k in range(12)]
    assert (
        "'seen'" in with_ring("--labels", "node,seen,label", rows, saving=saving, status=1).stderr
    )
    rows = [(node, k // 12, label) for k, (node, _, label) in enumerate(rows)]
    assert (
        "'week'" in with_ring("--labels", "node,week,label", rows, saving=saving, status=1).stderr
    )


@each_saving
def test_a_rare_second_label_is_a_mistake(with_ring, saving):
    rows = [*((f"n{k}", "ab"[k % 2]) for k in range(12)), ("n2", "a"), ("n3", "a")]
    gap = 2 if "empty" in saving else 1
    message = with_ring("--labels", "node,label", rows, saving=saving, status=1).stderr
    assert f"line {14 * gap + 1}: 'n3' is 'a' here, but 'b' in line {4 * gap + 1}" in message
    assert "multi-label" in with_ring("--labels", "node,label", rows, "--multi-label").stdout
    assert "multi-label" in with_ring("--labels", "node,label", [*rows, ("n4", "b")]).stdout


def test_labelled_nodes_that_a_split_lacks_are_for_training(with_ring, tmp_path):
    save(
        tmp_path,
        {"split.csv": ("node,split", [("n0", "test"), ("n1", "val"), ("n2", "none"), ("n3", "")])},
    )
    rows = [(f"n{k}", "ab"[k % 2]) for k in range(10)]
    assert (
        "7 train, 1 val, 1 test"
        in with_ring("--labels", "node,label", rows, "--split", "split.csv").stdout
    )


@pytest.fixture(scope="module", params=["sides", "schema", "relations"])
def lending(request, graphkeel, tmp_path_factory):
    """A model of readers and books, and the prefixes of their ids."""
    folder = tmp_path_factory.mktemp("lending")
    tables = {"loans.csv": ("reader_id,book_id", LOANS)}
    if request.param == "relations":
        tables["shelving.csv"] = ("book_id,shelf_id", [(k + 1, k % 3 + 1) for k in range(7)] * 2)
    files = save(folder, tables)
    if request.param == "sides":
        graphkeel("fit", *files, "--prefix-sides", *QUICK, "-o", "model", cwd=folder)
        return folder / "model", "source:", "target:"
    graphkeel("inspect", *files, "--write-schema", "graph.toml", cwd=folder)
    graphkeel("fit", "graph.toml", *QUICK, "-o", "model", cwd=folder)
    return folder / "model", "reader:", "book:"


@each_saving
@pytest.mark.parametrize("header", ["row,Book_ID,reader_id", "row,book,reader"])
def test_a_query_is_read_by_the_names_of_the_training_file(
    graphkeel, lending, tmp_path, header, saving
):
    model, reader, book = lending
    save(tmp_path, {"asked.csv": (header, [(1, 2, 1), (2, 7, 4)])}, saving)
    rows = graphkeel("predict", "links", model, "--pairs", tmp_path / "asked.csv").rows
    assert [(r["source"], r["target"]) for r in rows] == [
        (f"{reader}1", f"{book}2"),
        (f"{reader}4", f"{book}7"),
    ]


@each_saving
@pytest.mark.parametrize("header", ["book_id", None])
def test_candidates_need_no_prefix(graphkeel, lending, tmp_path, header, saving):
    model, reader, book = lending
    save(tmp_path, {"free.csv": (header, [(3,), (5,), (7,)])}, saving)
    asked = ["--node", f"{reader}1", "--candidates", tmp_path / "free.csv", "--top", 9]
    rows = graphkeel("predict", "links", model, *asked).rows
    assert {row["target"] for row in rows} == {f"{book}{k}" for k in (3, 5, 7)}


def test_source_and_target_mean_the_same_in_every_query(graphkeel, tmp_path):
    save(
        tmp_path,
        {"links.csv": ("source,target", RING), "asked.csv": ("source,target", [("n0", "n5")])},
    )
    flags = ["--columns", "target,source", "--directed", *QUICK]
    graphkeel("fit", "links.csv", *flags, "-o", "out", cwd=tmp_path)
    assert (
        graphkeel("predict", "links", "out", "--pairs", "asked.csv", cwd=tmp_path).rows[0]["source"]
        == "n0"
    )


def test_new_events_join_their_day_and_hour_too(graphkeel, tmp_path):
    rows = [(*pair, day(k // 6), f"{20 - k}:05") for k, pair in enumerate(RING)]
    save(
        tmp_path,
        {
            "links.csv": ("a,b,day,hour", rows),
            "new.csv": ("a,b,day,hour", [*rows[:2], ("n0", "x", day(9), "1:00")]),
        },
    )
    graphkeel("fit", "links.csv", "--time", "day,hour", *QUICK, "-o", "out", cwd=tmp_path)
    assert (
        "has 2 already" in graphkeel("embed", "out", "--new-links", "new.csv", cwd=tmp_path).stderr
    )


def test_a_large_file_is_read_alike_wherever_its_pieces_end(graphkeel, inspect, tmp_path):
    """Most line breaks lie within quotes, so most pieces of the file begin there."""
    note = "a,b\n" * 40
    text = "".join(f'n{k},n{k + 1},"{note}"\n' for k in range(80_000))
    (tmp_path / "links.csv").write_text(f"source,target,note\n{text}")
    found = inspect(tmp_path / "links.csv")
    assert (found["nodes"], found["links"]) == (80_001, 80_000)
    (tmp_path / "links.csv").write_text(f"source,target,note\n{text}a,b,c,d\n")
    assert (
        f"line {2 + 41 * 80_000}:" in graphkeel("inspect", tmp_path / "links.csv", status=1).stderr
    )


def test_ids_that_look_like_numbers_come_back_as_typed(graphkeel, tmp_path):
    ids = [
        "7",
        "7.0",
        "7.50",
        "-0",
        "-0.0",
        "-3",
        "007",
        "0.10",
        "1e3",
        "+7",
        "5.",
        "9007199254740993",
        "0.1234567890123456789",
    ]
    save(tmp_path, {"links.csv": ("source,target", list(zip(ids, ids[1:], strict=False)))})
    graphkeel("fit", tmp_path / "links.csv", *QUICK, "-o", tmp_path / "out")
    assert {row["node"] for row in graphkeel("embed", tmp_path / "out").rows} == set(ids)
