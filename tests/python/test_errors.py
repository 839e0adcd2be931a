"""Mistakes give the exceptions that Python users expect, and never a crash."""

import contextlib

import numpy as np
import pandas as pd
import pytest
import scipy.sparse

import graphkeel as gk

ODD_VALUES = [
    *[None, 3, 2.5, "", "a\0b", b"bytes", object(), [], [[]], {}, {"node": []}, {1: None}],
    *[[1, 2, 3], [(1,)], [(1, 2), (3,)], [(1, None)], [("\ud800", 1)], [(1, 2, "x")], [[[1]]]],
    *[{"source": [1, 2], "target": [1]}, {"node": [1], "x": [[1, 2], [3]]}, {"node": 1}],
    *[np.array(1), np.empty((0, 2)), np.empty((120, 0)), np.zeros((2, 2, 2)), np.zeros((2, 9))],
    *[np.full((120, 2), value) for value in (np.nan, np.inf, 1e300, -1, 1j, "text", None)],
    *[np.zeros(120, "i4,f4"), np.zeros((120, 2), "m8[s]"), np.broadcast_to(1.0, (120, 30))],
    *[np.frombuffer(bytes(1921), np.int64, offset=1).reshape(120, 2), np.full((2, 2), 2**64 - 1)],
    *[scipy.sparse.csr_array((0, 0)), scipy.sparse.eye_array(120, 7), scipy.sparse.coo_array([1])],
    *[pd.DataFrame(), pd.DataFrame({"node": []}), pd.Series([], dtype=float), pd.Series([pd.NA])],
    pd.DataFrame([[1, 2]], columns=["source", "source"]),
    {"source": np.zeros((2, 2)), "target": np.zeros((2, 2)), "weight": np.zeros((2, 2))},
    {"source": [1, 2], "target": [3, 4], "weight": np.zeros((2, 0))},
]


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("value", ODD_VALUES, ids=map(str, range(len(ODD_VALUES))))
def test_any_value_anywhere_gives_a_result_or_an_exception(arrays, model, value):
    def train(*inputs, **keywords):
        vectors = gk.fit(gk.Graph(*inputs, **keywords), dim=4, epochs=1).embeddings
        assert np.isfinite(vectors).all()

    calls = [
        lambda: train(value),
        lambda: train(arrays.links, attributes=value),
        lambda: train(arrays.links, labels=value),
        lambda: train(arrays.links, labels=arrays.y, split=value),
        lambda: train(arrays.links, nodes=value),
        lambda: model.predict_links(value),
        lambda: model.predict_links(top=value),
        lambda: model.predict_attributes(value),
        lambda: model.similar(value),
        lambda: model.similar(0, candidates=value),
        lambda: model.embed(new_attributes=value),
        lambda: model.embed(new_links=value),
        lambda: model.cluster(value),
    ]
    for call in calls:
        with contextlib.suppress(ValueError, TypeError, FileNotFoundError):
            call()


def test_files_raise_os_errors(model, tmp_path):
    for name in ("absent.csv", "absent.parquet"):
        with pytest.raises(FileNotFoundError, match=name):
            gk.Graph(tmp_path / name)
    with pytest.raises(FileNotFoundError):
        gk.load(tmp_path / "absent")
    (tmp_path / "file").touch()
    with pytest.raises(NotADirectoryError):
        model.save(tmp_path / "file" / "out")


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda a, m: gk.Graph(a.links.T), r"links\.T"),
        (lambda a, m: gk.Graph(np.eye(5)), "csr_array"),
        (lambda a, m: gk.Graph(a.links, a.x[:100]), "attributes has 100 rows"),
        (lambda a, m: gk.Graph(a.links, a.x, a.y[1:]), "labels has 119 rows, but attributes has"),
        (lambda a, m: gk.Graph({"source": [1, 2], "target": [3]}), "'target' has 1 rows"),
        (lambda a, m: gk.fit(a.links, dim=0), "`dim` must be at least"),
        (lambda a, m: gk.fit(a.links, epoch=5), "Did you mean 'epochs'"),
        (lambda a, m: gk.fit([(0, 1, -1), (1, 2, 1)]), "`drop_negative`"),
        (lambda a, m: m.similar("11x"), "Did you mean '11"),
        (lambda a, m: m.predict_links(top=0), "at least 1"),
        (lambda a, m: m.audit("edges"), "links, nodes, labels"),
    ],
)
def test_mistakes_are_value_errors_with_a_remedy(arrays, model, mistake, message):
    with pytest.raises(ValueError, match=message):
        mistake(arrays, model)


def test_docstrings_list_the_options():
    assert "dim=128" in gk.fit.__doc__
    assert "from_=" in gk.fit.__doc__
    assert "bipartite=False" in gk.Graph.__doc__
