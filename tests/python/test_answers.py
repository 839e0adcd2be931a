"""Answers: the same as the command's, and in the forms that other libraries take."""

import gc
import io
import pickle

import numpy as np
import pandas as pd
import pytest
import safetensors.numpy
from gensim.models import KeyedVectors

import graphkeel as gk

QUESTIONS = {
    "embed": lambda m: m.embed(),
    "embed --map": lambda m: m.map(),
    "predict links": lambda m: m.predict_links(),
    "predict links --node 7 --top 3 --popularity 0 --explain": lambda m: m.predict_links(
        node=7, top=3, popularity=0, explain=True
    ),
    "predict links --per-node 2 --probability --missing-share 0.2": lambda m: m.predict_links(
        per_node=2, probability=True, missing_share=0.2
    ),
    "predict attributes --per-node 2": lambda m: m.predict_attributes(per_node=2),
    "predict labels --top 2": lambda m: m.predict_labels(top=2),
    "audit --top 30": lambda m: m.audit(top=30),
    "audit --nodes": lambda m: m.audit("nodes"),
    "audit --labels": lambda m: m.audit("labels"),
    "similar --node 7": lambda m: m.similar(7),
    "similar --per-node 2": lambda m: m.similar(top=2),
    "cluster --clusters 5 --seed 3": lambda m: m.cluster(5, seed=3),
}


@pytest.fixture(scope="module")
def from_files(planted):
    return gk.Graph(planted / "edges.csv", planted / "features.csv", planted / "labels.csv")


@pytest.fixture(scope="module")
def twin(from_files):
    """What the command made in `fitted`."""
    return gk.fit(from_files, dim=16)


@pytest.mark.parametrize("question", QUESTIONS)
def test_the_command_gives_the_same_answers(graphkeel, fitted, twin, question):
    answer = QUESTIONS[question](twin)
    printed = io.StringIO(graphkeel(*question.split(), fitted).stdout)
    expected = pd.read_csv(printed, dtype=answer.dtypes.to_dict(), keep_default_na=False)
    pd.testing.assert_frame_equal(answer, expected, rtol=1e-5)


def test_the_command_gives_the_same_scores(graphkeel, inputs, from_files):
    line = ["--task", "links,labels", "--seeds", 2, "--dim", "8,16", "--epochs", 3]
    result = gk.evaluate(from_files, tasks=["links", "labels"], seeds=2, dim=[8, 16], epochs=3)
    assert repr(result).strip() == graphkeel("evaluate", *inputs, *line).stdout.strip()
    assert set(result.table.task) == {"links", "labels"}
    assert result.info()
    assert all(metric in result.report().text for metric in result.table.metric)


def test_test_links_may_be_an_array(arrays, tmp_path):
    graph, held = gk.Graph(arrays.links[30:], arrays.x), arrays.links[:30]
    np.savetxt(tmp_path / "held.csv", held, "%d", ",")
    tables = [
        gk.evaluate(graph, tasks="links", test_links=links, seeds=1, dim=8, epochs=3).table
        for links in (held, tmp_path / "held.csv")
    ]
    pd.testing.assert_frame_equal(*tables)


def test_folders_pass_between_python_and_the_command(graphkeel, fitted, twin, tmp_path):
    np.testing.assert_array_equal(gk.load(fitted).embeddings, twin.embeddings)
    twin.save(tmp_path)
    assert graphkeel("audit", tmp_path).stdout == graphkeel("audit", fitted).stdout


def test_embeddings_are_shared_read_only_and_outlive_the_model(graph):
    model = gk.fit(graph, dim=8, epochs=2)
    vectors, expected = model.embeddings, model.embeddings.copy()
    assert (vectors.dtype, vectors.shape) == (np.float32, (120, 8))
    assert np.shares_memory(vectors, model.embeddings)
    assert not vectors.flags.writeable
    del model
    gc.collect()
    gk.fit(graph, dim=8, epochs=2, seed=1)
    np.testing.assert_array_equal(vectors, expected)


def test_pairs_and_candidates_from_memory(model):
    answer = model.predict_links([(9, 2), (1, 5)])
    assert answer[["source", "target"]].to_numpy().tolist() == [[9, 2], [1, 5]]
    pd.testing.assert_frame_equal(model.predict_links(answer[["source", "target"]]), answer)
    assert model.predict_attributes(np.array([[4, 29]])).attribute.tolist() == [29]
    assert set(model.similar(0, candidates={3, 4}).node) == {3, 4}


def test_new_nodes(arrays, model):
    fresh = model.embed(new_attributes=arrays.x[:3], new_links=[(120, 0), (121, 1)])
    assert fresh.node.tolist() == [120, 121, 122]
    grown = model.with_new_nodes(arrays.x[:3], [("a", 0), ("b", 1)], nodes=["a", "b", "c"])
    assert grown.nodes[-4:].tolist() == [119, "a", "b", "c"]
    np.testing.assert_array_equal(grown.embeddings[:120], model.embeddings)
    np.testing.assert_array_equal(grown.embeddings[120:], fresh.iloc[:, 1:])
    assert grown.predict_labels().label.tolist() == [0, 1, 2]
    with pytest.raises(ValueError, match="29 columns"):
        model.embed(new_attributes=arrays.x[:3, 1:])


def test_models_and_graphs_pickle(graph, model):
    copy = pickle.loads(pickle.dumps(model))
    pd.testing.assert_frame_equal(copy.predict_links(per_node=2), model.predict_links(per_node=2))
    again = gk.fit(pickle.loads(pickle.dumps(graph)), dim=16, epochs=40)
    pd.testing.assert_frame_equal(again.embed(), model.embed())


def test_gensim_loads_word2vec_text(model, tmp_path):
    gk.write_table(model.embed(), tmp_path / "vectors.vec")
    vectors = KeyedVectors.load_word2vec_format(tmp_path / "vectors.vec")
    np.testing.assert_allclose(vectors[[str(n) for n in model.nodes]], model.embeddings, rtol=1e-5)


def test_parquet_and_csv_keep_an_answer(model, tmp_path):
    for answer in (model.embed(), model.predict_links(explain=False)):
        gk.write_table(answer, tmp_path / "answer.parquet")
        pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "answer.parquet"), answer)
        gk.write_table(answer, tmp_path / "answer.csv")
        pd.testing.assert_frame_equal(
            pd.read_csv(tmp_path / "answer.csv"), answer, check_dtype=False
        )


def test_safetensors_opens_a_model(model, tmp_path):
    model.save(tmp_path)
    tensors = safetensors.numpy.load_file(tmp_path / "model.safetensors")
    np.testing.assert_array_equal(tensors["embeddings"], model.embeddings)


def test_a_notebook_gets_the_report_in_a_frame(model, tmp_path):
    report = model.report()
    shown = report._repr_html_()
    assert shown.startswith("<iframe")
    assert shown.count("<") == 2, "the page is escaped"
    report.save(tmp_path / "report.html")
    assert (tmp_path / "report.html").read_text() == report.text
    assert "<svg" in model.map_figure().text


def test_numpy_is_the_only_requirement(run_python):
    code = """
import sys
sys.modules.update(pandas=None, scipy=None, pyarrow=None, sklearn=None)
import graphkeel as gk
answer = gk.fit([(i, (i + 1) % 30) for i in range(30)], dim=4, epochs=2).predict_links(top=3)
print(type(answer).__name__, *answer, answer["source"].dtype)
"""
    assert run_python("-c", code) == "dict source target score int64\n"


def test_importing_loads_no_other_large_library(run_python):
    loaded = run_python("-c", "import sys, graphkeel; print(*sys.modules)").split()
    assert not {"pandas", "scipy", "pyarrow", "sklearn", "networkx"} & set(loaded)


def test_similar_takes_per_node(model):
    answer = model.similar(per_node=3)
    assert len(answer) == 3 * len(model.nodes)
    assert answer.equals(model.similar(top=3))
