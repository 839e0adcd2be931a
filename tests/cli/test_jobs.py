"""`fit --for` and `--trace`."""

import json
import shlex

import pytest

QUERIES = {
    "links": ["predict", "links", "--top", 5, "--probability"],
    "labels": ["predict", "labels"],
    "attributes": ["predict", "attributes", "--top", 5],
    "audit": ["audit", "--top", 5],
}


def record(folder):
    return json.loads((folder / "run.json").read_text())


@pytest.mark.parametrize("job", ["vectors", *QUERIES])
def test_a_job_answers_as_a_whole_fit_does_and_no_other(graphkeel, inputs, fitted, tmp_path, job):
    graphkeel("fit", *inputs, "--dim", 16, "--for", job, "-o", tmp_path)
    assert graphkeel("embed", tmp_path).stdout == graphkeel("embed", fitted).stdout
    for name, query in QUERIES.items():
        if name == job:
            assert graphkeel(*query, tmp_path).stdout == graphkeel(*query, fitted).stdout
        else:
            assert "Fit it again with --for" in graphkeel(*query, tmp_path, status=2).stderr
    whole = record(fitted)["validation"]
    assert record(tmp_path)["validation"] == {task: whole[task] for task in whole if task == job}
    assert ("links" in record(tmp_path)["seconds"]) == (job in ("links", "audit"))
    graphkeel("report", tmp_path)


def test_the_error_gives_a_command_that_fits_the_missing_job(graphkeel, inputs, tmp_path):
    graphkeel("fit", *inputs, "--dim", 16, "--for", "labels", "-o", "first", cwd=tmp_path)
    refusal = graphkeel("predict", "links", "first", cwd=tmp_path, status=2).stderr
    graphkeel(*shlex.split(refusal.splitlines()[1])[1:], cwd=tmp_path)
    options = record(tmp_path / "again")["options"]
    assert (options["for"], options["dim"]) == ("links,labels", 16)
    assert len(graphkeel("predict", "links", "again", cwd=tmp_path).rows) == 10


def test_a_typed_graph_is_fitted_for_labels_without_its_link_head(
    graphkeel, shop, shop_model, tmp_path
):
    graphkeel("fit", shop / "graph.toml", "--dim", 16, "--for", "labels", "-o", tmp_path)
    query = QUERIES["labels"]
    assert graphkeel(*query, tmp_path).stdout == graphkeel(*query, shop_model).stdout
    assert "links" not in record(tmp_path)["seconds"]
    graphkeel("report", tmp_path)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--for", "lables"], "labels"),
        (["--for", "labels"], "--labels"),
        (["--for", "attributes"], "--attributes"),
        (["--for", "audit", "--method", "fastrp"], "--method keel"),
    ],
)
def test_a_job_that_cannot_be_done_is_refused(graphkeel, planted, tmp_path, flags, message):
    assert (
        message in graphkeel("fit", planted / "edges.csv", *flags, "-o", tmp_path, status=2).stderr
    )


def test_the_trace_and_the_record_name_every_phase(graphkeel, inputs, fitted, tmp_path):
    graphkeel("fit", *inputs, "--dim", 16, "--trace", tmp_path / "trace.json", "-o", tmp_path / "m")
    seconds = record(tmp_path / "m")["seconds"]
    parts = ["pilot", "split", "preparation", "training", "links", "prepared answers", "labels"]
    assert {"read", "fit", "epochs", "links/network", "write", *parts} <= seconds.keys()

    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    assert {event["ph"] for event in events} == {"X"}
    spans = {event["name"]: (event["ts"], event["ts"] + event["dur"]) for event in events}
    assert spans.keys() == seconds.keys() - {"epochs"}
    assert spans["read"][1] <= spans["fit"][0] <= spans["fit"][1] <= spans["write"][0]
    assert spans["training"][1] <= spans["links"][0] <= spans["links/network"][0]
    # The model does not depend on it.
    model = "model.safetensors"
    assert (tmp_path / "m" / model).read_bytes() == (fitted / model).read_bytes()


def test_a_trace_that_cannot_be_written_is_refused_before_training(graphkeel, inputs, tmp_path):
    graphkeel("fit", *inputs, "--trace", tmp_path / "no" / "t.json", "-o", tmp_path / "m", status=1)
    assert not (tmp_path / "m" / "model.safetensors").exists()
