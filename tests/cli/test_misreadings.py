"""Kinds of table that are easily misread, clean and as spreadsheets and Windows save them."""

import csv
import io
import random

import openpyxl
import pytest


def rows_of(text):
    return list(csv.reader(text.split("/")))


def delimited(rows, separator=",", ending="\n", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=ending, **options).writerows(rows)
    return text.getvalue()


def padded(rows):
    width = max(map(len, rows))
    return [[*row, *[""] * (width - len(row))] for row in rows]


def as_number(cell):
    for kind in (int, float):
        try:
            return kind(cell)
        except ValueError:
            pass
    return cell or None


def workbook(rows):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append([as_number(cell) for cell in row])
    book.save(file)
    return file.getvalue()


def with_decimal_commas(rows):
    def cell(text):
        return text.replace(".", ",") if isinstance(as_number(text), float) else text

    return [[cell(text) for text in row] for row in rows]


SAVINGS = {
    "clean": lambda rows: delimited(rows).encode(),
    "tabs": lambda rows: delimited(rows, "\t", "\r\n").encode(),
    "Excel's CSV": lambda rows: delimited(padded([*rows, [], []]), ",", "\r\n").encode("utf-8-sig"),
    "in German": lambda rows: delimited(padded(with_decimal_commas(rows)), ";", "\r\n").encode(),
    "with a title": lambda rows: delimited(padded([["My network"], [], *rows])).encode(),
    "workbook": workbook,
}

# The rows; nodes and links; the first link; and what a warning must name, if there is to be one.
LINKS = {
    "triples": (
        "oslo,in,norway/bergen,in,norway/norway,borders,sweden/lund,in,sweden/oslo,near,bergen",
        (5, 5, "'oslo' -> 'norway', relation 'in'", None),
    ),
    "RDF's names": (
        "Subject,Predicate,Object/oslo,in,norway/bergen,in,norway/oslo,near,bergen",
        (3, 3, "'oslo' -- 'norway'", None),
    ),
    "SIF": (
        "p53,pp,mdm2/p53,pd,bax,p21/mdm2,pp,p21/atm,pp,p53/myc",
        (6, 5, "'p53' -- 'mdm2'", None),
    ),
    "date first": (
        "day,caller,called/2025-01-07,x1,x2/2025-01-07,x2,x3/2025-01-09,x3,x1/2025-01-10,x4,x1",
        (4, 4, "'x1' -- 'x2'", None),
    ),
    "time first": (
        "1700000020,5,6/1700000020,6,7/1700000040,5,6/1700000060,7,8/1700000080,8,5",
        (4, 4, "'5' -- '6'", None),
    ),
    "row id first": (
        "txn,debtor,creditor,amount/501,k,l,2.5/502,l,m,30/503,m,k,7.25/504,n,k,1",
        (4, 4, "'k' -- 'l'", None),
    ),
    "two spaces of ids": (
        "customer_id,product_id,rating/1,1,4.5/1,2,3/2,1,5/3,2,1/3,3,2",
        (6, 5, "'source:1' -- 'target:1', weight 4.5", "--prefix-sides"),
    ),
    "Neo4j's spaces": (
        ":START_ID(Shop),:END_ID(Town),:TYPE/1,1,IN/2,1,IN/3,2,IN",
        (5, 3, "'source:1' -- 'target:1'", None),
    ),
    "matrix": (
        ",k,l,m,n/k,0,2.5,0,0/l,2.5,0,1,0/m,0,1,0,0/n,0,0,0,0",
        (4, 2, "'k' -- 'l', weight 2.5", None),
    ),
    "adjacency list": ("k,l,m,n/l,m/m/n,o/o/p", (6, 5, "'k' -- 'l'", None)),
    "yes and no": (
        "source,target,knows/k,l,1/k,m,0/l,m,1",
        (3, 3, "'k' -- 'l'", "--columns source,target,knows"),
    ),
    "size line": ("4,5/0,1/1,2/2,3/3,0/0,2", (4, 5, "'0' -- '1'", None)),
    "R's names": ("V1,V2/k,l/l,m/m,n", (4, 3, "'k' -- 'l'", None)),
    "prefixed names": ("src_account,dst_account/a1,a2/a2,a3", (3, 2, "'a1' -- 'a2'", None)),
    "word pieces": ("source,target/run,##s/##s,jump/##er,jump", (4, 3, "'run' -- '##s'", None)),
    "missing end": (
        "child,parent/c1,NULL/c2,c1/c3,NULL/c4,NULL",
        (5, 4, "'c1' -- 'NULL'", "--drop-missing-ends"),
    ),
}

# The rows; attributes, and the numeric ones among them.
CELLS = {
    "list": ("id,tags/k,jazz|folk/l,folk/m,pop|jazz/n,pop|folk|jazz", (3, 0)),
    "vector": ('id,v/k,"[0.5, -1.5]"/l,"[0.0, 0.25]"/m,"[1.5, 2.5]"/n,"[-0.5, 1.0]"', (2, 2)),
    "date": ("id,since/k,2019-05-20/l,2021-01-02/m,2018-12-24/n,2024-02-29", (1, 1)),
    "titles": ('id,name/k,Red Desert/l,"10,000"/m,2046/n,Late Spring', (4, 0)),
    "count": ("id,children/k,0/l,1/m,1/n,3", (1, 1)),
}


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("kind", LINKS)
def test_links(graphkeel, inspect, kind, saving):
    text, (nodes, links, first, doubt) = LINKS[kind]
    data = SAVINGS[saving](rows_of(text))
    facts = inspect("-", input=data)
    assert (facts["nodes"], facts["links"]) == (nodes, links)
    assert facts["inputs"][0]["first_rows"][0] == first
    if doubt:
        assert doubt in graphkeel("inspect", "-", "--strict", input=data, status=1).stderr
    else:
        assert [text for text in facts["warnings"] if "--header" not in text] == []


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("kind", CELLS)
def test_cells(inspect, tmp_path, kind, saving):
    text, counts = CELLS[kind]
    (tmp_path / "nodes").write_bytes(SAVINGS[saving](rows_of(text)))
    facts = inspect("-", "--attributes", tmp_path / "nodes", "--strict", input=b"k,l\nl,m\nm,n\n")
    assert (facts["nodes"], facts["attributes"], facts["numeric_attributes"]) == (4, *counts)


@pytest.mark.parametrize(
    ("kind", "flags", "counts"),
    [
        ("missing end", ["--drop-missing-ends"], (2, 1)),
        ("yes and no", ["--columns", "source,target,knows"], (3, 2)),
        ("yes and no", ["--columns", "source,target"], (3, 3)),
        ("two spaces of ids", ["--prefix-sides"], (6, 5)),
        ("two spaces of ids", ["--same-ids"], (3, 2)),
        ("triples", ["--columns", "1,2"], (7, 5)),
        ("adjacency list", ["--link-format", "adjacency-list"], (6, 5)),
    ],
)
def test_the_flag_that_is_named_settles_the_doubt(inspect, kind, flags, counts):
    data = SAVINGS["clean"](rows_of(LINKS[kind][0]))
    facts = inspect("-", *flags, "--strict", input=data)
    assert (facts["nodes"], facts["links"]) == counts


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_two_colons_separate(inspect, ending):
    text = ending.join(["7::501::2::1000000001", "7::502::5::1000000002", "8::501::1::1000000003"])
    facts = inspect("-", "--strict", input=text.encode())
    assert (facts["nodes"], facts["links"], facts["weighted"]) == (4, 3, True)


def test_a_table_of_items_describes_their_side(inspect, tmp_path):
    (tmp_path / "products.csv").write_text("product_id,tags\n1,a|b\n2,b\n3,c|a\n")
    data = SAVINGS["clean"](rows_of(LINKS["two spaces of ids"][0]))
    facts = inspect("-", "--attributes", tmp_path / "products.csv", input=data)
    assert (facts["nodes"], facts["attributes"]) == (6, 3)
    assert facts["inputs"][1]["first_rows"][0].startswith("'target:1'")


def test_a_drawing_is_left_out_and_declared_text_is_a_category(graphkeel, inspect):
    types = {"postcode": "string", "x": "float", "y": "float", "size": "float", "age": "int"}
    types |= dict.fromkeys("rgb", "int")
    keys = [f'<key id="{k}" for="node" attr.name="{k}" attr.type="{t}"/>' for k, t in types.items()]
    nodes = [
        f'<node id="n{i}">'
        + "".join(f'<data key="{key}">{20 + i % 2 * 11}</data>' for key in types)
        + f'</node><edge source="n{i}" target="n{(i + 1) % 4}"/>'
        for i in range(4)
    ]
    data = f"<graphml>{''.join(keys)}<graph>{''.join(nodes)}</graph></graphml>".encode()
    facts = inspect("-", input=data)
    assert (facts["attributes"], facts["numeric_attributes"]) == (3, 1)
    assert "only draws the graph" in graphkeel("inspect", "-", input=data).stdout


def test_numbers_as_labels_name_their_flag(inspect, tmp_path):
    rows = [("node", "label"), *((i, 50 + 1.25 * i) for i in range(40))]
    (tmp_path / "y.csv").write_text(delimited(rows))
    ring = delimited((i, (i + 1) % 40) for i in range(40)).encode()
    facts = inspect("-", "--labels", tmp_path / "y.csv", input=ring)
    assert "--label-kind number" in "".join(facts["warnings"])


def other_columns(draw):
    """What stands beside the ends in real tables, by row number."""
    return {
        "row number": lambda row: row + 1,
        "serial": lambda row: 70_000 + 3 * row,
        "reference": lambda row: f"T{draw.getrandbits(40):x}",
        "unix time": lambda row: 1_600_000_000 + 20 * (row // 3),
        "date": lambda row: f"2023-{1 + row % 12:02}-{1 + row % 28:02}",
        "amount": lambda row: f"{draw.lognormvariate(3, 1):.2f}",
        "kind": lambda row: draw.choice(["wire", "card", "cash"]),
        "year": lambda row: draw.randint(2015, 2024),
    }


@pytest.mark.parametrize("seed", range(60))
def test_the_ends_are_found_among_any_other_columns(inspect, seed):
    draw = random.Random(seed)
    count, prefix = draw.choice([200, 3000, 12_000]), draw.choice(["", "acc"])
    ends = [[f"{prefix}{i}" for i in draw.sample(range(count // 4), 2)] for _ in range(count)]
    others = draw.sample(list(other_columns(draw).values()), draw.randint(1, 3))
    places = sorted(draw.sample(range(len(others) + 2), 2))
    rows = [[cell(row) for cell in others] for row in range(count)]
    for row, (source, target) in zip(rows, ends, strict=True):
        row.insert(places[0], source)
        row.insert(places[1], target)
    header = [["eins", "zwei", "drei", "vier", "fuenf"][: len(rows[0])]] * (seed % 2)
    facts = inspect("-", input=delimited(header + rows).encode())
    assert facts["nodes"] == len({node for pair in ends for node in pair}), rows[0]
    assert facts["inputs"][0]["first_rows"][0].split("'")[1:4:2] == ends[0]


@pytest.mark.parametrize("header", [[], [["who", "what", "stars", "plays"]]])
def test_users_and_items_stay_the_ends_though_other_columns_overlap(inspect, header):
    draw = random.Random(0)
    pairs = draw.sample([(f"u{i}", f"i{j}") for i in range(80) for j in range(60)], 1500)
    rows = [(*pair, draw.randint(1, 5), draw.randint(1, 9)) for pair in pairs]
    facts = inspect("-", input=delimited(header + rows).encode())
    assert (facts["nodes"], facts["links"]) == (140, 1500)


# Nodes, links and attributes, and what a warning must name.
PUBLISHED = {
    "triples/links.txt": (8, 10, 0, ""),
    "subject-predicate-object/links.csv": (4, 4, 0, ""),
    "interaction-in-middle/links.sif": (6, 5, 0, ""),
    "date-first/links.csv": (4, 4, 0, ""),
    "time-first/links.txt": (4, 5, 0, ""),
    "row-id-first/links.csv": (4, 4, 0, ""),
    "two-id-spaces/links.csv": (6, 6, 0, "--prefix-sides"),
    "neo4j-id-spaces/links.csv": (4, 3, 0, ""),
    "double-colon/links.dat": (4, 3, 0, ""),
    "adjacency-matrix/links.csv": (4, 4, 0, ""),
    "adjacency-list/links.adjlist": (5, 5, 0, ""),
    "yes-no-pairs/links.csv": (4, 6, 0, "'linked'"),
    "size-line/links.txt": (5, 6, 0, ""),
    "r-default-names/links.csv": (3, 3, 0, ""),
    "prefixed-names/links.csv": (3, 3, 0, ""),
    "hash-rows/links.csv": (4, 4, 0, ""),
    "missing-end/links.csv": (7, 6, 0, "--drop-missing-ends"),
    "cells/links.csv --attributes cells/list.csv": (4, 4, 3, ""),
    "cells/links.csv --attributes cells/vector.csv": (4, 4, 3, ""),
    "cells/links.csv --attributes cells/date.csv": (4, 4, 1, ""),
}


@pytest.mark.parametrize("line", PUBLISHED)
def test_collected_cases(inspect, shared, line):
    facts = inspect(*line.split(), cwd=shared / "cases")
    *counts, doubt = PUBLISHED[line]
    assert [facts["nodes"], facts["links"], facts["attributes"]] == counts
    assert doubt in "".join(facts["warnings"])
