"""Dated labels and labels on links, from tables in memory."""

import pickle
from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
from forecasts import at, churn, cut, shop_tables, write

import graphkeel as gk

pytestmark = pytest.mark.filterwarnings("ignore::graphkeel.GraphkeelWarning")
CHURN = {"label_type": "customer", "predict": "no invoice", "horizon": timedelta(days=30)}


@pytest.fixture(scope="module")
def tables():
    return shop_tables(150)


def schema_of(tables):
    events = {"type": "invoice", "file": tables["invoices"], "id": "invoice", "time": "time"}
    return {"events": [events | {"references": {"customer": "customer"}}]}


def test_a_schema_file_answers_as_the_command_does(graphkeel, tables, tmp_path):
    schema = write(tmp_path, tables)
    model = gk.fit(schema, **CHURN, output=tmp_path / "out", quiet=True)
    answers = model.predict_labels(label=1, top=5, explain=True)
    printed = graphkeel("predict", "labels", tmp_path / "out", "--label", 1, "--top", 5).rows
    assert list(answers["node"]) == [row["node"] for row in printed]
    assert (answers["time"] == tables["invoices"]["time"].max() + pd.Timedelta("1s")).all()
    assert "no invoice" in repr(model) and "Does the forecast work?" in model.report().text
    with pytest.raises(ValueError, match="vectors,labels"):
        _ = model.embeddings


def test_labels_questions_and_todays_tables_may_be_frames(tables):
    labels, early = churn(tables, range(30, 181, 30)), cut(tables, at(220))
    graph = gk.Graph(schema_of(early), labels=labels, horizon="30d", quiet=True)
    model = gk.fit(pickle.loads(pickle.dumps(graph)), quiet=True)
    section = {"labels": {"file": labels, "type": "customer", "horizon": pd.Timedelta(days=30)}}
    same = gk.fit(gk.Graph(schema_of(tables) | section, quiet=True), quiet=True)

    asked = churn(tables, [300])[["node", "time"]]
    answers = model.predict_labels(nodes=asked, label=1, graph=schema_of(tables))
    assert answers.equals(same.predict_labels(nodes=list(asked["node"]), at=at(300), label=1))
    today = pickle.loads(pickle.dumps(model.with_graph(schema_of(tables))))
    assert answers.equals(today.predict_labels(nodes=asked, label=1))


def test_tables_by_name_are_drafted(tables):
    graph = gk.Graph(tables, **CHURN, quiet=True)
    scores = gk.evaluate(graph, seeds=2, effort="quick", quiet=True).table
    assert (
        scores.query("task == 'labels' and method == 'model' and metric == 'AUC'")["mean"].item()
        > 0.7
    )


def test_ids_and_labels_of_links_keep_their_types():
    ends = np.random.default_rng(0).integers(60, size=(800, 2))
    links = pd.DataFrame({"a": ends[:, 0], "b": ends[:, 1], "good": (ends[:, 1] < 30).astype(int)})
    model = gk.fit(gk.Graph(links, directed=True, link_label="good", quiet=True), quiet=True)
    answers = model.predict_labels(pairs=[(1, 2), (1, 50)])
    assert answers[["source", "target", "label"]].to_numpy().tolist() == [[1, 2, 1], [1, 50, 0]]
    assert answers.equals(model.predict_labels(pairs=[(1, 2), (1, 50)], graph=links))


@pytest.mark.parametrize("columns", [["time", "customer"], ["total", "time", "customer"]], ids=str)
def test_one_frame_of_orders_is_enough(tables, columns):
    orders = tables["invoices"][columns]
    model = gk.fit(orders, time="time", predict="no event", horizon="30d", quiet=True)
    assert set(model.predict_labels()["node"]) == set(orders["customer"])
    assert model.predict_labels(graph=orders).equals(model.predict_labels())
