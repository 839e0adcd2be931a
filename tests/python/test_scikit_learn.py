"""The estimator, and our metrics beside scikit-learn's."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.base import clone
from sklearn.cluster import KMeans
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

import graphkeel as gk
from graphkeel import _core


def test_a_clone_has_the_parameters_but_not_the_fit(graph, model):
    embedder = gk.Embedder(dim=16, epochs=40).fit(graph)
    np.testing.assert_array_equal(embedder.transform([5, 2]), model.embeddings[[5, 2]])
    copy = clone(embedder).set_params(seed=1)
    assert copy.get_params() == {"graph": None, "dim": 16, "epochs": 40, "seed": 1}
    assert "seed" not in embedder.get_params()
    with pytest.raises(NotFittedError):
        copy.transform([5])
    with pytest.raises(ValueError, match="no node '500'"):
        embedder.transform([500])


def test_a_pickled_embedder_knows_its_graph(graph, model):
    embedder = pickle.loads(pickle.dumps(gk.Embedder(dim=16, epochs=40).fit(graph)))
    np.testing.assert_array_equal(embedder.transform(graph), model.embeddings)
    with pytest.raises(ValueError, match="not the fitted graph"):
        embedder.transform(gk.Graph([(0, 1)]))


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_set_output_gives_frames(graph, model, library):
    steps = clone(
        make_pipeline(gk.Embedder(graph, dim=16, epochs=40)).set_output(transform=library)
    )
    frame = steps.fit_transform(pd.Series([5, 2], index=["p", "q"]))
    assert type(frame).__module__.startswith(library)
    assert list(frame.columns) == [f"e{j}" for j in range(16)]
    np.testing.assert_array_equal(frame.to_numpy(), model.embeddings[[5, 2]])
    assert library == "polars" or list(frame.index) == ["p", "q"]


def test_a_pipeline_takes_a_graph(arrays, graph):
    steps = make_pipeline(gk.Embedder(dim=16, epochs=40), KMeans(3, n_init=5, random_state=0))
    assert metrics.adjusted_rand_score(arrays.community, steps.fit_predict(graph)) > 0.9


def test_a_grid_search_splits_the_ids_and_pickles(arrays):
    embedder = gk.Embedder(gk.Graph(arrays.links, arrays.x), epochs=40)
    steps = make_pipeline(embedder, LogisticRegression())
    search = GridSearchCV(steps, {"embedder__dim": [8, 16]}, cv=2, error_score="raise")
    search.fit(np.arange(120), arrays.community)
    assert search.best_score_ > 0.9
    copy = pickle.loads(pickle.dumps(search))
    np.testing.assert_array_equal(copy.predict_proba([0, 1]), search.predict_proba([0, 1]))


def test_a_column_of_ids_among_others(graph, model):
    step = (gk.Embedder(graph, dim=16, epochs=40), ["user"])
    columns = make_column_transformer(step, remainder="passthrough")
    table = columns.fit_transform(pd.DataFrame({"user": [7, 7, 3], "hour": [1, 2, 3]}))
    np.testing.assert_array_equal(table[:, :16], model.embeddings[[7, 7, 3]])


@pytest.mark.parametrize("levels", [1, 2, 7, 10**6])
def test_auc_and_average_precision_with_ties(levels):
    random = np.random.default_rng(levels)
    truth = random.random(500) < 0.3
    score = np.floor((random.random(500) + 0.5 * truth) / 1.5 * levels).astype(np.float32)
    ones, zeros = score[truth].tolist(), score[~truth].tolist()
    assert _core._auc(ones, zeros) == pytest.approx(metrics.roc_auc_score(truth, score), abs=1e-12)
    expected = metrics.average_precision_score(truth, score)
    assert _core._average_precision(ones, zeros) == pytest.approx(expected, abs=1e-12)


def test_macro_f1_with_labels_that_one_side_lacks():
    random = np.random.default_rng(0)
    truth = random.integers(0, 5, 200)
    guess = np.where(random.random(200) < 0.5, np.maximum(truth, 1), random.integers(1, 7, 200))
    ours = _core._macro_f1(truth[:, None].tolist(), guess[:, None].tolist(), 9)
    assert ours == pytest.approx(metrics.f1_score(truth, guess, average="macro"), abs=1e-12)


def test_macro_f1_with_several_labels_a_node():
    marks = np.random.default_rng(0).random((2, 200, 6)) < 0.3
    truth, guess = ([np.flatnonzero(row).tolist() for row in side] for side in marks)
    expected = metrics.f1_score(*marks, average="macro")
    assert _core._macro_f1(truth, guess, 6) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("groups", [(1, 1), (1, 4), (3, 3), (5, 40), (300, 300)])
def test_ari_and_nmi(groups):
    random = np.random.default_rng(0)
    a = random.permutation(300) % groups[0]
    b = np.where(random.random(300) < 0.6, a, random.integers(0, 300, 300)) % groups[1]
    for first, second in ((a.tolist(), b.tolist()), (a.tolist(), a.tolist())):
        expected = metrics.adjusted_rand_score(first, second)
        assert _core._ari(first, second) == pytest.approx(expected, abs=1e-12)
        expected = metrics.normalized_mutual_info_score(first, second)
        assert _core._nmi(first, second) == pytest.approx(expected, abs=1e-12)
