"""Directed links and events from Python objects."""

import datetime
import importlib.util
import os
import pickle
import sys

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

import graphkeel as gk

ENDS = {"source": [2, 1, 1, 2], "target": [1, 2, 2, 3]}
TEXTS = ["2024-03-09 10:00", "2024-03-05 14:30", "2024-03-06 00:00", "2024-03-06 00:00"]
NAIVE = pd.Series(pd.to_datetime(TEXTS))
ZONED = NAIVE.dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo")
SECONDS = NAIVE.to_numpy().astype("datetime64[s]").astype(np.int64)


def facts_of(graph):
    info = graph.info()
    return info["events"], info["distinct_pairs"], info["time"]["first"], info["time"]["last"]


FACTS = (4, 3, SECONDS.min(), SECONDS.max())


@pytest.mark.parametrize(
    "times",
    [
        TEXTS,
        NAIVE,
        ZONED,
        NAIVE.astype("datetime64[ns]"),
        NAIVE.astype("category"),
        ZONED.astype(pd.ArrowDtype(pa.timestamp("ms", "Asia/Tokyo"))),
        [time.to_pydatetime() for time in ZONED],
        SECONDS,
        SECONDS * 1000.0,
    ],
    ids=["text", "naive", "zoned", "ns", "category", "arrow", "objects", "seconds", "ms"],
)
def test_every_type_of_column_gives_the_same_times(times):
    frame = pd.DataFrame({"at": times} | ENDS)
    assert facts_of(gk.Graph(frame, directed=True, time="at")) == FACTS


def test_every_kind_of_table_gives_the_same_events(tmp_path):
    frame = pd.DataFrame(ENDS | {"at": ZONED})
    frame.to_parquet(tmp_path / "events.parquet")
    rows = list(frame.itertuples(index=False, name=None))
    for links in (
        frame.set_index("at"),
        pa.table(frame),
        pl.from_pandas(frame),
        tmp_path / "events.parquet",
        ENDS | {"at": NAIVE.to_numpy()},
        rows,
        [(a, b, 2.5, time) for a, b, time in rows],
    ):
        assert facts_of(gk.Graph(links, directed=True, time="at")) == FACTS
    array = np.c_[SECONDS, ENDS["source"], ENDS["target"]]
    assert facts_of(gk.Graph(array, directed=True, time=1)) == FACTS


def test_old_dates_are_dates_and_missing_ones_are_errors():
    days = [datetime.date(1905, 6, 30), datetime.date(1975, 1, 1)]
    for times in (days, pd.to_datetime(days), pa.array(days)):
        graph = gk.Graph({"source": [1, 2], "target": [2, 3], "at": times}, time="at")
        assert graph.info()["time"]["first_text"] == "1905-06-30"
    for times in (NAIVE, ZONED):
        with pytest.raises(ValueError, match="row 2: the time is missing"):
            gk.Graph(pd.DataFrame(ENDS | {"at": times.where(times.index != 1)}), time="at")


def test_networkx_edge_data():
    graph = nx.MultiDiGraph()
    for a, b, time in zip(*ENDS.values(), ZONED, strict=True):
        graph.add_edge(a, b, sent=time, weight=2)
    assert facts_of(gk.Graph.from_networkx(graph, directed=True, time="sent")) == FACTS
    assert gk.Graph.from_networkx(nx.DiGraph(graph), directed=True).link_count == 3
    assert gk.Graph.from_networkx(graph).link_count == 2
    assert gk.Graph.from_networkx(nx.path_graph(3), directed=True).info()["returned_share"] == 1
    with pytest.raises(ValueError, match="No link has data named 'when'"):
        gk.Graph.from_networkx(graph, time="when")


def test_a_sparse_matrix_goes_from_rows_to_columns():
    matrix = sparse.csr_array([[0, 1, 1], [1, 0, 0], [0, 0, 0]])
    assert gk.Graph(matrix, directed=True).info()["returned_share"] == pytest.approx(2 / 3)


def test_a_pickle_keeps_direction_and_times():
    graph = gk.Graph(pd.DataFrame(ENDS | {"at": NAIVE}), directed=True, time="at")
    assert facts_of(pickle.loads(pickle.dumps(graph))) == FACTS
    assert repr(graph) == "<graphkeel.Graph: 3 nodes, 4 links>"


def test_pyg_times(run_python):
    python = os.environ.get("GRAPHKEEL_TORCH_PYTHON")
    if not python and not importlib.util.find_spec("torch_geometric"):
        pytest.skip("needs PyG: here, or in the Python that $GRAPHKEEL_TORCH_PYTHON names")
    code = f"""
import torch
from torch_geometric.data import Data
import graphkeel as gk
edges = torch.tensor({list(ENDS.values())})
data = Data(edge_index=edges, time=torch.tensor({SECONDS.tolist()}), num_nodes=4)
info = gk.Graph.from_pyg(data, directed=True, time="time").info()
print(info["events"], info["distinct_pairs"], info["time"]["first_text"])
"""
    assert run_python("-c", code, python=python or sys.executable) == "4 3 2024-03-05 14:30:00\n"


@pytest.fixture(scope="module")
def calls():
    """Rows of (source, target, time). Every second call returns the one before."""
    ends = np.random.default_rng(0).integers(0, 60, (400, 2))
    rows = np.stack([ends, ends[:, ::-1]], 1).reshape(-1, 2).tolist()
    return [(a, b, 2000 + k) for k, (a, b) in enumerate(rows)]


def test_questions_about_known_and_incoming_links(calls):
    model = gk.fit(gk.Graph(calls, directed=True, time=3), dim=8, quiet=True)
    callers = {a for a, b, _ in calls if b == 5} - {5}
    new = model.predict_links(node=5, top=99, incoming=True)
    assert set(new.target) == {5}
    assert set(new.source) == set(range(60)) - callers - {5}
    every = model.predict_links(node=5, top=99, incoming=True, include_known=True, explain=True)
    assert set(every.source[every.events > 0]) == callers
    later = model.predict_links([(5, 99)], new_links=[(99, 5, 3000)], explain=True)
    assert later.last_reverse_event.tolist() == ["3000"]


def test_later_events_as_test_links(calls):
    graph = gk.Graph(calls[:700], directed=True, time=3)
    result = gk.evaluate(graph, test_links=calls[600:], include_known=True, seeds=1, dim=8)
    assert "sees the 5" in result.info()["notes"][0]  # those before the 600th, less self loops
    assert {"ndcg@20", "recall@20"} <= set(result.table.metric)
    assert {"popularity", "recent popularity", "seen before"} <= set(result.table.method)


def test_val_links_may_be_rows_and_a_horizon_needs_no_labels():
    rows = [(f"n{k % 40}", f"n{(k % 40 + 1 + k % 3) % 40}", k) for k in range(900)]
    events = pd.DataFrame(rows, columns=["source", "target", "time"])
    graph = gk.Graph(events[:700], directed=True, time="time", horizon=50)
    model = gk.fit(graph, val_links=events[700:], dim=8, quiet=True)
    assert model.info()["validation"]["links"]["cases"] == 120
    with pytest.raises(ValueError, match="must come after"):
        gk.fit(graph, val_links=events[600:], dim=8, quiet=True)
