"""`jobs=` and `trace=`."""

import json
import pickle

import pytest

import graphkeel as gk


def test_a_model_keeps_its_jobs_and_names_the_keyword(planted, tmp_path):
    graph = gk.Graph(planted / "edges.csv", labels=planted / "labels.csv")
    model = gk.fit(graph, jobs=["labels"], dim=8, epochs=6, trace=tmp_path / "t.json", quiet=True)
    model = pickle.loads(pickle.dumps(model))
    assert len(model.predict_labels()) == 300
    with pytest.raises(ValueError, match=r"Fit it again with `jobs` links,labels\.$"):
        model.predict_links(top=3)
    events = json.loads((tmp_path / "t.json").read_text())["traceEvents"]
    assert {"read", "training", "labels"} <= {event["name"] for event in events}
