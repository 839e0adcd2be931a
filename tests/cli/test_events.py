"""`[[events]]`, `references`, `where` and shared text, in schemas that are written by hand."""

import numpy as np
import pytest
from safetensors.numpy import load_file
from saving import SHOP, SHOP_RELATIONS, day, relations, save

SCHEMA = """
[[nodes]]
type = "patron"
file = "patrons.csv"
id = "patron"

[[events]]
type = "slice"
file = "slices.csv"
references = { receipt = "receipt", cheese = "cheese" }

[[events]]
type = "receipt"
file = "receipts.csv"
id = "receipt"
time = "issued"
references = { patron = "patron" }
outcomes = ["total"]
"""
QUICK = ["--dim", 8, "--epochs", 3]


@pytest.fixture
def schema(tmp_path):
    """Writes the shop's tables with any others, and a schema."""

    def write(text=SCHEMA, **tables):
        save(tmp_path, {f"{name}.csv": table for name, table in (SHOP | tables).items()})
        (tmp_path / "graph.toml").write_text(text)
        return tmp_path / "graph.toml"

    return write


def names(tensors, name):
    text, ends = tensors[f"{name}.bytes"].tobytes(), tensors[f"{name}.offsets"]
    return [text[a:b].decode() for a, b in zip(ends, ends[1:], strict=False)]


def test_a_model_keeps_every_event_with_its_columns_and_its_time(
    graphkeel, inspect, schema, tmp_path
):
    read = inspect(schema())
    assert relations(read) == SHOP_RELATIONS
    assert [(each["type"], each["rows"], each["columns"]) for each in read["event_tables"]] == [
        ("receipt", 40, ["total"]),
        ("slice", 80, ["grams"]),
    ]
    graphkeel("fit", tmp_path / "graph.toml", *QUICK, "-o", tmp_path / "out")
    assert len(graphkeel("embed", tmp_path / "out").rows) == 12 + 7
    saved = load_file(tmp_path / "out" / "model.safetensors")
    receipts, cheeses, grams = zip(*SHOP["slices"][1], strict=True)
    assert saved["graph/events/1/attributes.values"].tolist() == list(grams)
    nodes = np.array(names(saved, "graph/nodes"))
    assert nodes[saved["graph/events/1/references/1/targets"]].tolist() == [
        f"cheese:{c}" for c in cheeses
    ]
    issued = np.array([f"{day(k)}T10:30" for k in receipts], "datetime64[s]").astype(float)
    assert (saved["graph/events/1/times"] == issued).all()
    assert (np.sort(saved["graph/times"]) == np.sort(issued)).all()
    assert names(saved, "graph/events/0/outcomes") == ["total"]


def test_rows_of_no_known_event_are_counted(inspect, schema):
    header, rows = SHOP["slices"]
    read = inspect(schema(slices=(header, [*rows, (999, "C1", 5), ("", "C2", 5)])))
    assert read["links"] == 80
    assert any(
        "left out 2 rows" in each and "'999' in line 82" in each for each in read["warnings"]
    )


def test_where_keeps_some_rows_and_a_node_may_have_a_time(inspect, schema):
    text = """
    [[nodes]]
    type = "receipt"
    file = "receipts.csv"
    id = "receipt"
    time = "issued"
    references = { patron = "patron" }
    [[links]]
    file = "slices.csv"
    source = { type = "receipt", column = "receipt" }
    target = { type = "cheese", column = "cheese" }
    where = { cheese = ["C0", "C1"], grams = 50 }
    """
    kept = sum(cheese in ("C0", "C1") and grams == 50 for _, cheese, grams in SHOP["slices"][1])
    assert relations(inspect(schema(text))) == {
        "receipt_patron": ("receipt", "patron", 40, True),
        "slices": ("receipt", "cheese", kept, False),
    }


def test_links_keep_their_other_columns_and_a_bad_one_stops_nothing(inspect, schema):
    text = '[[links]]\nfile = "hops.csv"\nsource = "a"\ntarget = "b"\n'
    rows = [(f"n{k}", f"n{k + 1}", k - 2.5, ("bus", "tram")[k % 2]) for k in range(12)]
    read = inspect(schema(text, hops=("a,b,fare,by", rows)))
    assert read["event_tables"][0]["columns"] == ["by", "fare"]
    read = inspect(
        schema(text, hops=("a,b,fare,by", [*rows, ("n0", "n5", "free", "bus")])), "--strict"
    )
    assert read["links"] == 13 and "event_tables" not in read


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('id = "receipt"\n', "", "need an `id`"),
        ('time = "issued"\n', "", "needs a `time`"),
        ('{ patron = "patron" }', '{ patron = "patron", total = "slice" }', "circle"),
        ('{ patron = "patron" }', '{ patron = "patrn" }', "Did you mean 'patron'"),
        ('{ patron = "patron" }', '{ guest = "patron" }', "no column 'guest'"),
        ('id = "receipt"', 'id = "patron"', "an earlier event has the id '103'"),
        ('id = "patron"', 'id = "patron"\nreferences = { town = "receipt" }', "a type of events"),
        ('outcomes = ["total"]', 'where = { total = ["none"] }', "keeps no row"),
        (', cheese = "cheese"', "", "leads to two nodes"),
    ],
)
def test_a_mistake_is_named(graphkeel, schema, old, new, words):
    assert words in graphkeel("inspect", schema(SCHEMA.replace(old, new)), status=1).stderr


def test_two_catalogues_share_their_words(graphkeel, schema, tmp_path):
    """Each model number is in each catalogue once, and is all that tells the products apart."""
    count, known = 120, 80
    code = [f"{chr(97 + k % 26)}{chr(97 + k * 7 % 23)}{1000 + 37 * k}" for k in range(count)]
    text = """
    [[nodes]]
    type = "ours"
    file = "ours.csv"
    id = "id"
    text = ["title"]
    [[nodes]]
    type = "theirs"
    file = "theirs.csv"
    id = "id"
    text = ["title"]
    [[links]]
    file = "same.csv"
    source = { type = "ours", column = "ours" }
    target = { type = "theirs", column = "theirs" }
    """
    path = schema(
        text,
        ours=("id,title", [(k, f"kettle {code[k]}") for k in range(count)]),
        theirs=("id,Title", [(k, f"{code[k]} water heater") for k in range(count)]),
        same=("ours,theirs", [(k, k) for k in range(known)]),
    )
    graphkeel("fit", path, "-o", tmp_path / "out")
    attributes = names(load_file(tmp_path / "out" / "model.safetensors"), "graph/attributes.names")
    assert f"ours+theirs.title:{code[-1]}" in attributes
    best = {
        r["source"]: r["target"]
        for r in graphkeel("predict", "links", tmp_path / "out", "--per-node", 1).rows
    }
    assert sum(best[f"ours:{k}"] == f"theirs:{k}" for k in range(known, count)) >= 30

    save(tmp_path, {"new.csv": ("id,Title", [("theirs:new", f"{code[100]} heater")])})
    asked = ["--new-attributes", tmp_path / "new.csv", "--per-node", 1, "--incoming"]
    assert graphkeel("predict", "links", tmp_path / "out", *asked).rows[0]["source"] == "ours:100"
