"""A pickle that an earlier release made must open whole. Add folders; never change one."""

import pickle
from pathlib import Path

import pandas as pd
import pytest

FOLDERS = sorted(Path(__file__).parent.glob("pickles-v*"))


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_a_pickled_model_answers_as_it_did(folder):
    model = pickle.loads((folder / "model.pickle").read_bytes())
    answers = {
        "links": model.predict_links(top=10, probability=True),
        "labels": model.predict_labels(),
    }
    for name, answer in answers.items():
        expected = pd.read_csv(folder / f"{name}.csv")
        pd.testing.assert_frame_equal(answer, expected, check_dtype=False, rtol=1e-3, atol=1e-4)


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_a_pickled_graph_is_whole(folder):
    graph, model = (pickle.loads((folder / f"{n}.pickle").read_bytes()) for n in ("graph", "model"))
    assert model.info()["input"].items() <= graph.info().items()
