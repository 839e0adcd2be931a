"""--memory: fits and answers that keep within it by batches and scratch files."""

import json
import resource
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


def limit_to(gigabytes):
    """Has the system refuse the command more private memory. Scratch files do not count."""
    size = round(gigabytes * 1e9)
    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_DATA, (size, size))}


@pytest.fixture(scope="module")
def capped(graphkeel, fit, tmp_path_factory):
    folder = tmp_path_factory.mktemp("capped")
    return folder, graphkeel(*fit, "--threads", 2, "-o", folder, **limit_to(CAP)).stderr


def model_in(folder):
    return (folder / "model.safetensors").read_bytes()


def test_a_capped_fit_keeps_its_width_and_says_where_its_scratch_goes(capped):
    folder, notes = capped
    record = json.loads((folder / "run.json").read_text())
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
def test_answers_keep_within_it_and_are_the_same(graphkeel, capped, tmp_path, question):
    ask = [question[0], capped[0], *question[1:], "--threads", 2]
    told = graphkeel(*ask, status=1, **limit_to(0.08)).stderr
    assert "Out of memory" in told or "pthread_create" in told  # if a stack is what finds no room
    within = graphkeel(*ask, "--memory", 0.08, "--scratch", tmp_path, **limit_to(0.08))
    assert within.stdout == graphkeel(*ask).stdout
    assert within.stdout.count(within.header) == 1


def test_the_heads_of_a_typed_fit_keep_within_it(graphkeel, data, tmp_path):
    rows = [row.split(",") for row in (data / "edges.csv").read_text().split()[1:80001]]
    triples = "".join(f"{a},r{int(a) % 3},{b}\n" for a, b, *_ in rows)
    (tmp_path / "triples.csv").write_text("source,relation,target\n" + triples)
    fit = ["fit", tmp_path / "triples.csv", "--relation", "relation", "--effort", "quick"]
    fit += ["--batches", 4, "--threads", 2]
    assert (
        "Out of memory" in graphkeel(*fit, "-o", tmp_path / "out", status=1, **limit_to(CAP)).stderr
    )
    graphkeel(*fit, "--memory", CAP, "-o", tmp_path / "within", **limit_to(CAP))
    graphkeel(*fit, "-o", tmp_path / "free")
    assert model_in(tmp_path / "within") == model_in(tmp_path / "free")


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

    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10**7, 10**7))

    told = graphkeel(*line, status=1, preexec_fn=fill_the_disk).stderr
    assert "Cannot keep a scratch file" in told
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
