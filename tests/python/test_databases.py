"""`Graph.from_database`, on SQLite and on a PostgreSQL server that the tests start on loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
import uuid
from pathlib import Path

import pyarrow as pa
import pytest
from saving import SHOP, SHOP_RELATIONS, relations, types

import graphkeel as gk

SCRIPT = """
CREATE TABLE patrons (code INTEGER PRIMARY KEY, town TEXT);
CREATE TABLE cheeses (sku TEXT PRIMARY KEY, milk TEXT);
CREATE TABLE receipts (
  nr INTEGER PRIMARY KEY, who INTEGER REFERENCES patrons, issued TIMESTAMP, total NUMERIC);
CREATE TABLE slices (
  on_paper INTEGER REFERENCES receipts, what TEXT REFERENCES cheeses, grams INTEGER)
"""


@pytest.fixture(scope="module")
def server():
    """The address of a new server, without the name of a database."""
    programs = sorted(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"))
    if not programs:
        pytest.skip("needs the Debian package postgresql")
    # The server refuses to run as root.
    user = {"user": "postgres", "group": "postgres"} if os.geteuid() == 0 else {}
    with tempfile.TemporaryDirectory() as folder, socket.socket() as free:
        if user:
            shutil.chown(folder, **user)
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
        free.close()

        def control(*words):
            line = [programs[-1], *words, "--pgdata", f"{folder}/data", "--silent"]
            subprocess.run(line, check=True, cwd=folder, stdout=subprocess.DEVNULL, **user)

        control(
            "init", "-o", "--auth=trust --username=tester --no-sync --encoding=UTF8 --no-locale"
        )
        control("start", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -k {folder} -F")
        yield f"postgresql://tester@127.0.0.1:{port}/"
        control("stop", "--mode", "immediate")


@pytest.fixture
def postgresql(server):
    driver = pytest.importorskip("adbc_driver_postgresql.dbapi")
    name = f"test_{uuid.uuid4().hex}"
    with driver.connect(server + "postgres", autocommit=True) as first:
        run(first, f"CREATE DATABASE {name}")
    with driver.connect(server + name, autocommit=True) as connection:
        yield connection


@pytest.fixture
def sqlite():
    with pytest.importorskip("adbc_driver_sqlite.dbapi").connect() as connection:
        yield connection


def run(connection, script):
    with connection.cursor() as cursor:
        for statement in script.split(";"):
            cursor.execute(statement)


@pytest.mark.parametrize("kind", ["sqlite", "postgresql"])
def test_a_database_is_read_by_its_declared_keys(request, kind, tmp_path):
    connection = request.getfixturevalue(kind)
    run(connection, SCRIPT)
    for name, (_, rows) in SHOP.items():
        run(connection, f"INSERT INTO {name} VALUES {', '.join(map(repr, rows))}")
    graph = gk.Graph.from_database(connection)
    assert relations(graph.info()) == SHOP_RELATIONS
    assert graph.info()["event_tables"][0]["columns"] == ["total"]
    assert len(gk.fit(graph, dim=8, epochs=3).nodes) == 19

    (tmp_path / "graph.toml").write_text(graph.schema + "where = { grams = [50] }\n")
    assert gk.Graph.from_database(connection, schema=tmp_path / "graph.toml").link_count == 16
    some = gk.Graph.from_database(connection, ["patrons", "receipts"])
    assert types(some.info()) == {"patron": 12, "receipt": 40}
    with pytest.raises(ValueError, match="no table 'wines'"):
        gk.Graph.from_database(connection, ["wines"])


def test_the_ids_of_postgresql_are_spelled_as_it_shows_them(postgresql):
    ids = [uuid.UUID(int=7**k) for k in range(40, 43)]
    bowls = ", ".join(f"({10**19 + k}, '{ids[k]}')" for k in range(3))
    run(
        postgresql,
        f"""
        CREATE SCHEMA other; CREATE TABLE other.cats (id INTEGER PRIMARY KEY);
        CREATE TABLE cats (id UUID PRIMARY KEY);
        CREATE TABLE "Odd ""Bowls" (id NUMERIC(38, 9) PRIMARY KEY, cat UUID REFERENCES cats);
        INSERT INTO cats VALUES {", ".join(f"('{each}')" for each in ids)};
        INSERT INTO "Odd ""Bowls" VALUES {bowls}
        """,
    )
    nodes = gk.fit(gk.Graph.from_database(postgresql), dim=4, epochs=1).nodes
    assert set(nodes) == {
        *(f"cat:{each}" for each in ids),
        *(f"odd_bowl:{10**19 + k}" for k in range(3)),
    }


def test_a_real_database_gets_its_keys_and_times(postgresql, real_database):
    database = real_database("formula1")
    with postgresql.cursor() as cursor:
        for name, frame in database.frames():
            cursor.adbc_ingest(name, pa.Table.from_pandas(frame))
            if time := database.tables[name].time:
                run(
                    postgresql,
                    f"ALTER TABLE {name} ALTER {time} TYPE timestamp USING {time}::timestamp",
                )
            for constraint in database.constraints(name):
                run(postgresql, f"ALTER TABLE {name} ADD {constraint}")
    with pytest.warns(gk.GraphkeelWarning, match="no link"):
        graph = gk.Graph.from_database(postgresql)
    assert database.keys_in(graph.schema) == database.keys


def test_other_connections_are_refused():
    with pytest.raises(TypeError, match="ADBC"):
        gk.Graph.from_database("postgresql://")
