"""--memory: fits and answers that keep within it by batches and scratch files."""

import json
import resource
import shutil
import subprocess
import time

import pytest

CAP = 0.15  # GB


@pytest.fixture(scope="module")
def data(graphkeel, tmp_path_factory):
    folder = tmp_path_factory.mktemp("large")
    graphkeel("dataset", "planted", "--nodes", 60000, "--communities", 30, "-o", folder)
    return folder


@pytest.fixture(scope="module")
def fit(data):
    return ["fit", data / "edges.csv", "--epochs", 4, "--memory", CAP]


@pytest.fixture(scope="module")
def measured(graphkeel, tmp_path_factory):
    """Runs the command, and gives its peak in GB and its standard error."""
    if not shutil.which("time"):
        pytest.skip("needs GNU time")
    peak = tmp_path_factory.mktemp("peak") / "kb"

    def run(*args):
        line = ["time", "-f", "%M", "-o", peak, *graphkeel.line([*args, "--threads", 2])]
        done = subprocess.run(line, capture_output=True, text=True, check=True)
        return int(peak.read_text()) * 1024 / 1e9, done.stderr

    return run


@pytest.fixture(scope="module")
def capped(measured, fit, tmp_path_factory):
    folder = tmp_path_factory.mktemp("capped")
    return folder, *measured(*fit, "-o", folder)


def model_in(folder):
    return (folder / "model.safetensors").read_bytes()


def test_a_capped_fit_keeps_its_width_and_says_where_its_scratch_goes(capped):
    folder, peak, notes = capped
    record = json.loads((folder / "run.json").read_text())
    assert peak < 1.3 * CAP  # it would take 0.4 GB. A busy machine unmaps pages late.
    assert record["options"]["dim"] == 128
    assert record["options"]["batches"] > 1
    assert record["validation"]["links"]["score"] > 0.9
    assert f"of scratch files in {folder}" in notes
    assert len(list(folder.iterdir())) == 3


def test_the_cap_and_the_threads_change_nothing_but_the_batches(graphkeel, data, capped, tmp_path):
    batches = json.loads((capped[0] / "run.json").read_text())["options"]["batches"]
    flags = ["--epochs", 4, "--batches", batches, "--threads", 3]
    graphkeel("fit", data / "edges.csv", *flags, "-o", tmp_path)
    assert model_in(tmp_path) == model_in(capped[0])


@pytest.mark.parametrize("question", [["audit"], ["similar", "--per-node", 3]])
def test_answers_keep_within_it_and_are_the_same(measured, capped, tmp_path, question):
    ask = [question[0], capped[0], *question[1:], "-o"]
    free, _ = measured(*ask, tmp_path / "free.csv")
    cap = round(0.6 * free, 3)
    within, _ = measured(*ask, tmp_path / "within.csv", "--memory", cap, "--scratch", tmp_path)
    assert within < 0.85 * free
    assert (tmp_path / "within.csv").read_bytes() == (tmp_path / "free.csv").read_bytes()


def test_a_killed_fit_and_a_full_disk_leave_a_checkpoint_that_resumes_exactly(
    graphkeel, fit, capped, tmp_path
):
    line = [*fit, "--checkpoint-seconds", 0, "--resume", "-o", tmp_path]
    checkpoint = tmp_path / "checkpoint.safetensors"
    job = graphkeel.start(*line)
    while not checkpoint.exists():
        assert job.poll() is None, job.communicate()
        time.sleep(0.002)
    job.kill()
    job.communicate()
    assert not list(tmp_path.glob("*scratch*"))
    saved = checkpoint.read_bytes()

    # The first is too little for a scratch file, and the second for a checkpoint.
    for room, message in ((10**7, "Cannot keep a scratch file"), (10**8, "Cannot write")):

        def fill_the_disk(room=room):
            resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

        assert message in graphkeel(*line, status=1, preexec_fn=fill_the_disk).stderr
        assert list(tmp_path.iterdir()) == [checkpoint]
        assert checkpoint.read_bytes() == saved

    line[line.index(CAP)] = 1  # the batches stay as they were
    graphkeel(*line)
    assert model_in(tmp_path) == model_in(capped[0])


def test_room_for_scratch_files_is_checked_before_training(graphkeel, fit, tmp_path):
    # /proc reports no free room, and the graph is too small to need any while it is read.
    result = graphkeel(*fit, "--scratch", "/proc", "-o", tmp_path / "out", status=1)
    assert "of scratch files, and /proc has 0" in result.stderr
    assert not (tmp_path / "out").exists()


def test_the_model_is_narrowed_only_when_no_batches_would_do(graphkeel, data, tmp_path):
    files = [data / "edges.csv", "--attributes", data / "features.csv", "--free-vectors", "none"]
    result = graphkeel("fit", *files, "--epochs", 1, "--memory", 0.089, "-o", tmp_path)
    assert "To stay within --memory, --dim is 64." in result.stderr


def test_batches_come_near_the_whole_graph_on_real_data(graphkeel, shared, tmp_path):
    links = shared / "data" / "facebook_pages" / "edges.csv"

    def score(batches):
        out = tmp_path / str(batches)
        graphkeel("fit", links, "--batches", batches, "-o", out)
        return json.loads((out / "run.json").read_text())["validation"]["links"]["score"]

    assert score(8) > score(1) - 0.005
