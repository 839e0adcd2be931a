"""Tables in SQLite files and in folders of parts."""

import gzip
import sqlite3
from contextlib import closing

import pandas as pd
import pytest
import tomllib
from saving import SAVINGS, SHOP, SHOP_RELATIONS, relations, save, types

RING = [(f"n{k}", f"n{(k + 1) % 9}") for k in range(9)]


def database(path, script, **tables):
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.executescript(script)
        for name, rows in tables.items():
            marks = ",".join("?" * len(rows[0]))
            connection.executemany(f"INSERT INTO {name} VALUES ({marks})", rows)
    return path


def test_declared_keys_need_no_telling_names(graphkeel, inspect, tmp_path):
    script = """
    CREATE TABLE a (k INTEGER PRIMARY KEY, n INTEGER);
    CREATE TABLE b (x INTEGER, y INTEGER, note TEXT, PRIMARY KEY (x, y));
    CREATE TABLE c (p INTEGER REFERENCES a, q INTEGER, r INTEGER, FOREIGN KEY (q, r) REFERENCES b);
    CREATE TABLE unused (id INTEGER PRIMARY KEY);
    """
    file = database(
        tmp_path / "my data.db",
        script,
        a=[(k, k % 3 + 1) for k in range(1, 6)],
        b=[(x, y, "NA") for x in (1, 2) for y in (1, 2, 3)],
        c=[(k % 5 + 1, k % 2 + 1, k % 3 + 1) for k in range(14)] + [(None, 1, 1)],
    )
    before = file.read_bytes()
    graphkeel("inspect", file, "--write-schema", tmp_path / "graph.toml")
    read = inspect(tmp_path / "graph.toml")
    assert (types(read), relations(read)) == ({"a": 5, "b": 6}, {"c": ("a", "b", 14, False)})
    assert tomllib.loads((tmp_path / "graph.toml").read_text())["links"][0]["table"] == "c"
    assert file.read_bytes() == before


def test_a_database_without_keys_is_drafted_as_its_files_are(graphkeel, inspect, tmp_path):
    script = "".join(f"CREATE TABLE {name} ({header});" for name, (header, _) in SHOP.items())
    file = database(tmp_path / "shop.sqlite", script, **{name: t[1] for name, t in SHOP.items()})
    graphkeel("inspect", file, "--write-schema", tmp_path / "graph.toml")
    assert relations(inspect(tmp_path / "graph.toml")) == SHOP_RELATIONS


def test_a_table_or_view_is_named_like_a_file_in_a_folder(graphkeel, inspect, tmp_path):
    script = """
    PRAGMA journal_mode = WAL;
    CREATE TABLE edges (source, target);
    CREATE TABLE [odd "name] (a);
    CREATE VIEW few AS SELECT * FROM edges LIMIT 4;
    CREATE VIEW endless AS WITH RECURSIVE n(k) AS (SELECT 1 UNION ALL SELECT k + 1 FROM n)
      SELECT k, k + 1 FROM n;
    """
    file = database(tmp_path / "ring.db", script, edges=[*RING, (2**62 + 1, 2**62 + 2)])
    assert inspect(file / "Edges")["nodes"] == 11 and inspect(file / "few")["links"] == 4
    (tmp_path / "ring.db.gz").write_bytes(gzip.compress(file.read_bytes()))
    assert inspect(tmp_path / "ring.db.gz" / "edges")["nodes"] == 11
    assert "--write-schema" in graphkeel("inspect", file, status=1).stderr
    assert "It has 'edges'" in graphkeel("inspect", file / "links", status=1).stderr
    assert "the limit" in graphkeel("inspect", file / "endless", status=1).stderr


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("headers", ["all", "first", "none"])
def test_parts_are_one_table(inspect, tmp_path, headers, saving):
    header = [
        "source,target" if headers == "all" or (headers, k) == ("first", 0) else None
        for k in range(3)
    ]
    save(
        tmp_path,
        {f"links/part-{k}.csv": (header[k], RING[3 * k : 3 * k + 3]) for k in range(3)},
        saving,
    )
    for name, text in {"_SUCCESS": "", ".part-0.csv.crc": "crc\1", "part-3.csv": ""}.items():
        (tmp_path / "links" / name).write_text(text)
    read = inspect(tmp_path / "links")
    assert (read["nodes"], read["links"]) == (9, 9)


def test_columns_are_matched_by_name_and_an_error_names_its_part(graphkeel, inspect, tmp_path):
    parts = {
        "l/a.csv": ("source,target,weight", [("a", "b", 1)]),
        "l/b.csv": ("Weight,target,source", [(2, "a", "c")]),
    }
    save(tmp_path, parts)
    assert (
        inspect(tmp_path / "l", "--directed")["inputs"][0]["first_rows"][1]
        == "'c' -> 'a', weight 2"
    )
    save(tmp_path, {"l/c.csv": ("source,target,weight", [("a", "d", 1), ("a", "e", "heavy")])})
    assert "c.csv, line 3" in graphkeel("inspect", tmp_path / "l", status=1).stderr


def test_a_partition_is_a_column(inspect, tmp_path):
    frame = pd.DataFrame(RING, columns=["source", "target"]).assign(kind=["a/b", "c d", "e"] * 3)
    frame.to_parquet(tmp_path / "links.parquet", partition_cols=["kind"])
    read = inspect(tmp_path / "links.parquet", "--relation", "kind")
    assert {name: each[2] for name, each in relations(read).items()} == {"a/b": 3, "c d": 3, "e": 3}


def test_a_folder_of_different_tables_is_drafted_and_not_joined(graphkeel, inspect, tmp_path):
    save(tmp_path, {f"shop/{name}.csv": table for name, table in SHOP.items()})
    assert "different columns" in graphkeel("inspect", tmp_path / "shop", status=1).stderr
    graphkeel("inspect", f"{tmp_path}/shop/", "--write-schema", tmp_path / "graph.toml")
    assert relations(inspect(tmp_path / "graph.toml")) == SHOP_RELATIONS


def test_a_table_with_a_log_of_deletions_is_refused(graphkeel, tmp_path):
    save(tmp_path, {"t/part-0.csv": ("source,target", RING), "t/_delta_log/0.json": ("a", [])})
    assert "Delta Lake" in graphkeel("inspect", tmp_path / "t", status=1).stderr
