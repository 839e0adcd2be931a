"""No kill, full disk or second process loses work or damages a model."""

import random
import resource
import shutil
import signal
import time

import numpy as np
import pytest

MODEL, CHECKPOINT = "model.safetensors", "checkpoint.safetensors"
FINISHED = {MODEL, "embeddings.csv", "run.json"}


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture(scope="module")
def fit(inputs):
    """The arguments of a short fit that writes a checkpoint after every epoch."""
    options = ["--dim", 8, "--epochs", 15, "--no-trees", "--threads", 1]
    return ["fit", *inputs, *options, "--checkpoint-seconds", 0]


@pytest.fixture(scope="module")
def unbroken(graphkeel, fit, tmp_path_factory):
    """The files of that fit when nothing stops it, and the seconds it takes."""
    folder = tmp_path_factory.mktemp("unbroken")
    start = time.monotonic()
    graphkeel(*fit, "-o", folder)
    return contents(folder), time.monotonic() - start


def assert_same_result(folder, unbroken):
    files = contents(folder)
    assert set(files) == FINISHED
    for name in (MODEL, "embeddings.csv"):
        assert files[name] == unbroken[0][name], name


def paused_in_training(graphkeel, fit, folder):
    """A fit that has been stopped with SIGSTOP while it has a checkpoint and epochs to go."""
    for _ in range(20):
        shutil.rmtree(folder, ignore_errors=True)
        process = graphkeel.start(*fit, "-o", folder)
        while process.poll() is None and not (folder / CHECKPOINT).exists():
            time.sleep(0.0005)
        process.send_signal(signal.SIGSTOP)
        if process.poll() is None and not (folder / "embeddings.csv").exists():
            return process
        process.kill()
        process.communicate()
    raise AssertionError("The fit always ended before it could be paused.")


def interrupt(process):
    process.send_signal(signal.SIGINT)
    process.send_signal(signal.SIGCONT)
    return process.communicate()[1]


def test_fifty_kills_each_resume_to_the_unbroken_result(graphkeel, fit, unbroken, tmp_path):
    moments, window = random.Random(0), unbroken[1]
    kills = resumed = 0
    folder = tmp_path / "out"
    while kills < 50:
        shutil.rmtree(folder, ignore_errors=True)
        process = graphkeel.start(*fit, "-o", folder)
        time.sleep(moments.uniform(0, window))
        process.kill()
        process.communicate()
        if process.returncode != -signal.SIGKILL:
            window *= 0.9
            continue
        kills += 1
        resumed += (folder / CHECKPOINT).exists()
        window *= 1 if (folder / CHECKPOINT).exists() else 1.1
        if (folder / CHECKPOINT).exists() or not (folder / MODEL).exists():
            graphkeel(*fit, "-o", folder, "--resume")
        assert_same_result(folder, unbroken)
    assert resumed >= 10


def test_ctrl_c_leaves_a_checkpoint(graphkeel, inputs, tmp_path):
    endless = ["fit", *inputs, "--dim", 8, "--epochs", 100_000, "-o", tmp_path]
    process = graphkeel.start(*endless)
    for line in process.stderr:
        if "training" in line.lower():
            break
    assert "--resume" in interrupt(process)
    assert process.returncode != 0
    assert set(contents(tmp_path)) == {CHECKPOINT}


def test_resume_needs_the_same_input_and_options(graphkeel, fit, unbroken, tmp_path):
    folder = tmp_path / "out"
    process = paused_in_training(graphkeel, fit, folder)
    process.kill()
    process.communicate()
    before = (folder / CHECKPOINT).read_bytes()
    header, *rows = fit[1].read_text().splitlines(keepends=True)
    fewer, reordered = tmp_path / "fewer.csv", tmp_path / "reordered.csv"
    fewer.write_text("".join([header, *rows[1:]]))
    reordered.write_text("".join([header, *reversed(rows)]))

    resume = ["-o", folder, "--resume"]
    assert "--resume" in graphkeel(*fit, "-o", folder, status=1).stderr
    assert "other input" in graphkeel("fit", fewer, *fit[2:], *resume, status=1).stderr
    assert "--seed" in graphkeel(*fit, "--seed", 1, *resume, status=1).stderr
    assert (folder / CHECKPOINT).read_bytes() == before
    graphkeel("fit", reordered, *fit[2:], *resume)
    assert contents(folder)["embeddings.csv"] == unbroken[0]["embeddings.csv"]


def test_a_second_process_is_turned_away(graphkeel, fit, unbroken, tmp_path):
    folder = tmp_path / "out"
    first = paused_in_training(graphkeel, fit, folder)
    second = graphkeel(*fit, "-o", folder, "--force", status=None)
    first.send_signal(signal.SIGCONT)
    first.communicate()
    assert (first.returncode, second.status) == (0, 1)
    assert "Another process" in second.stderr
    assert_same_result(folder, unbroken)


def test_only_force_replaces_a_finished_model(graphkeel, fit, unbroken, fitted, tmp_path):
    folder = shutil.copytree(fitted, tmp_path / "out")
    for flags in ([], ["--resume"]):
        assert "--force" in graphkeel(*fit, "-o", folder, *flags, status=1).stderr
    assert contents(folder) == contents(fitted)
    graphkeel(*fit, "-o", folder, "--force")
    assert_same_result(folder, unbroken)


@pytest.mark.parametrize("failing", ["embeddings.csv", MODEL])
def test_a_full_disk_leaves_the_old_files(graphkeel, fit, unbroken, fitted, tmp_path, failing):
    folder = shutil.copytree(fitted, tmp_path / "out")
    room = len(unbroken[0][failing]) - 1

    def fill_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    without_checkpoints = fit[:-2]
    result = graphkeel(
        *without_checkpoints, "-o", folder, "--force", status=1, preexec_fn=fill_disk
    )
    assert f"Cannot write to {folder}" in result.stderr
    (folder / CHECKPOINT).unlink(missing_ok=True)  # which keeps the work, if it finds room
    assert contents(folder) == contents(fitted)


def test_a_kill_between_two_renames_is_told(graphkeel, fitted, tmp_path):
    folder = shutil.copytree(fitted, tmp_path / "out")
    assert "killed" not in graphkeel("embed", folder).stderr
    (folder / ".graphkeel-staging").mkdir()
    (folder / "embeddings.csv").rename(folder / ".graphkeel-staging" / "embeddings.csv")
    assert "A fit was killed while it saved" in graphkeel("embed", folder).stderr


def test_new_vectors_never_stand_beside_an_old_model(graphkeel, fit, unbroken, fitted, tmp_path):
    """A folder in the way of each file stops the saving at that file, as a kill would."""
    for blocked in FINISHED - {MODEL}:
        folder = shutil.copytree(fitted, tmp_path / blocked)
        (folder / blocked).unlink()
        (folder / blocked).mkdir()
        graphkeel(*fit, "-o", folder, "--force", status=1)
        assert (folder / MODEL).read_bytes() == (fitted / MODEL).read_bytes()
        for name in FINISHED:
            if (folder / name).is_file():
                assert (folder / name).read_bytes() == (fitted / name).read_bytes()


@pytest.mark.parametrize(
    ("output", "cause"), [("absent/links.csv", "No such file"), ("links.vec", "embeddings")]
)
def test_a_bad_output_is_refused_before_any_work(graphkeel, tmp_path, output, cause):
    for command in (["predict", "links"], ["audit"], ["evaluate"]):
        result = graphkeel(*command, "no-such-input", "-o", output, cwd=tmp_path, status=None)
        assert result.status != 0
        assert cause in result.stderr
        assert "no-such-input" not in result.stderr


def test_a_damaged_model_is_refused_by_name(graphkeel, fitted, tmp_path):
    sound = (fitted / MODEL).read_bytes()
    damaged = {
        "cut short": sound[:-1],
        "checksum": sound[:-1] + bytes([sound[-1] ^ 1]),
        "newer format version": sound.replace(b'"format_version":"3"', b'"format_version":"4"'),
    }
    for cause, data in damaged.items():
        (tmp_path / MODEL).write_bytes(data)
        error = graphkeel("embed", tmp_path, status=1).stderr
        assert cause in error
        assert str(tmp_path / MODEL) in error


def test_a_warm_start_matches_nodes_by_id(graphkeel, inputs, fitted, tmp_path):
    # "00" sorts second, so it moves every other node down a row.
    grown = tmp_path / "grown.csv"
    grown.write_text(inputs[0].read_text() + "00,5\n")

    def vectors(folder):
        rows = graphkeel("embed", folder).rows
        found = {row.pop("node"): np.array(list(row.values()), float) for row in rows}
        return {node: vector / np.linalg.norm(vector) for node, vector in found.items()}

    def likeness(name, *flags):
        options = ["--dim", 16, "--epochs", 3, "--seed", 1, "-o", tmp_path / name]
        graphkeel("fit", grown, *inputs[1:], *options, *flags)
        new = vectors(tmp_path / name)
        assert "00" in new
        return np.mean([vector @ new[node] for node, vector in vectors(fitted).items()])

    assert likeness("warm", "--from", fitted) > 0.9
    assert likeness("cold") < 0.5
