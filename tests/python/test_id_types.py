"""Ids and values keep their meaning on the way in, and their types on the way out."""

import uuid
import warnings
from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import graphkeel as gk

QUICK = {"dim": 4, "epochs": 1, "quiet": True}
RING = pd.DataFrame({"source": range(6), "target": [1, 2, 3, 4, 5, 0]})


@pytest.mark.parametrize(
    "ids",
    [
        [3, 1, 2, 2**62],
        ["3", "1", "b", "007"],
        [3, "a", 2.5, (1, "x")],
        [uuid.UUID(int=5), date(2020, 1, 2), b"raw", Decimal("7.00")],
    ],
)
@pytest.mark.parametrize("with_output", [False, True])
def test_a_loaded_model_gives_ids_back_as_they_came(ids, with_output, tmp_path):
    labels = dict(zip(ids, [True, False, True, False], strict=True))
    graph = gk.Graph(list(zip(ids, ids[1:], strict=False)), labels=labels)
    model = gk.fit(graph, output=tmp_path if with_output else None, **QUICK)
    if not with_output:
        model.save(tmp_path)
    loaded = gk.load(tmp_path)
    assert {(type(each), each) for each in loaded.nodes.tolist()} == {
        (type(each), each) for each in ids
    }
    pd.testing.assert_frame_equal(loaded.predict_labels(), model.predict_labels())


def test_quiet_keeps_the_warnings_and_they_point_at_the_caller(capfd):
    links = [("Ann", "bo"), ("ann", "bo")]
    with pytest.warns(gk.GraphkeelWarning, match="differ only in case") as caught:
        gk.Graph(links, quiet=True)
    assert caught[0].filename == __file__ and capfd.readouterr().err == ""
    with warnings.catch_warnings(), pytest.raises(gk.GraphkeelWarning):
        warnings.simplefilter("error")
        gk.Graph(links)


def test_decimals_and_wide_integers_join_integers():
    for kind in (pl.Decimal(20, 2), pl.Int128):
        labels = pl.DataFrame({"node": range(6), "label": list("aabbcc")}).cast({"node": kind})
        assert gk.Graph(RING, labels=labels).node_count == 6


@pytest.mark.parametrize("unit", ["s", "ns"])
def test_durations_are_seconds(unit):
    waits = pd.Series(pd.to_timedelta(np.arange(1, 7), "min")).astype(f"timedelta64[{unit}]")
    assert gk.Graph(RING.assign(after=waits), time="after").info()["time"]["last"] == 360
    read = gk.Graph(RING, pd.DataFrame({"node": range(6), "wait": waits})).info()
    assert read["numeric_attributes"] == 1


def test_an_arrow_dictionary_in_pandas_holds_categories():
    codes = pd.arrays.ArrowExtensionArray(pa.array([101, 205, 330] * 2).dictionary_encode())
    read = gk.Graph(RING, pd.DataFrame({"node": range(6), "code": codes})).info()
    assert (read["attributes"], read["numeric_attributes"]) == (3, 0)


def test_lists_of_labels_may_seldom_have_two():
    labels = {k: ["a", "b"] if k == 0 else ["ab"[k % 2]] for k in range(6)}
    assert gk.Graph(RING, labels=labels).info()["multi_label"]


def test_a_frame_of_pairs_is_read_by_its_names():
    plays = RING.set_axis(["listener", "track"], axis=1)
    model = gk.fit(gk.Graph(plays, prefix_sides=True), **QUICK)
    answer = model.predict_links(pd.DataFrame({"track": [2], "listener": [5]}))
    assert answer.loc[0, ["source", "target"]].tolist() == ["source:5", "target:2"]
