"""A fit that is stopped after its epochs keeps what it has finished, and ends in the same bytes."""

import json
import os
import resource
import select
import shutil
import signal
import subprocess
import time

import pytest
from forecasts import CHURN, SCHEMA, shop_tables
from purchases import NAMED, TIMED
from safetensors import safe_open

MODEL, CHECKPOINT = "model.safetensors", "checkpoint.safetensors"


def finished_in(checkpoint):
    """The stage after training that it has reached, or 0, and the steps that it holds."""
    with safe_open(checkpoint, "numpy") as file:
        names = file.keys()
        stage = int(file.get_tensor("progress/stage")[0]) if "progress/stage" in names else 0
    steps = {"/".join(name.split("/")[1:3]) for name in names if name.startswith("steps/")}
    return stage, frozenset(steps)


def keep_checkpoints(graphkeel, fit, folder, kept):
    """Runs the fit in short turns, and keeps what a kill in each new phase would have left."""
    process = graphkeel.start(*fit, "--checkpoint-seconds", 0, "--force", "--quiet", "-o", folder)
    seen = None
    ended = os.pidfd_open(process.pid)
    while not select.select([ended], [], [], 0.001)[0]:
        process.send_signal(signal.SIGSTOP)
        copy = folder.parent / f"{len(kept)}.kept"
        try:
            if (now := (folder / CHECKPOINT).stat().st_mtime_ns) != seen:
                seen = now
                shutil.copy(folder / CHECKPOINT, copy)
                kept.setdefault(finished_in(copy), copy)
        except FileNotFoundError:
            pass
        process.send_signal(signal.SIGCONT)
    os.close(ended)
    told = process.communicate()
    assert process.returncode == 0, told


@pytest.fixture(scope="module")
def jobs(graphkeel, inputs, shop, store, tmp_path_factory):
    folder = tmp_path_factory.mktemp("jobs")
    graphkeel("dataset", "planted", "--nodes", 1500, "--links", 12000, "-o", folder)
    links = [row.split(",")[:2] for row in inputs[0].read_text().split()[1:61]]
    verdicts = "".join(f"{a},{b},{k % 4 > 0}\n" for k, (a, b) in enumerate(links))
    (folder / "verdicts.csv").write_text(verdicts)
    named = [store / word if word.endswith(".csv") else word for word in NAMED]
    for name, table in shop_tables().items():
        table.to_csv(folder / f"{name}.csv", index=False)
    (folder / "graph.toml").write_text(SCHEMA)
    return {
        "plain": inputs,
        "directed": [folder / "edges.csv", "--directed", "--effort", "quick"],
        "typed": [shop / "graph.toml"],
        "reviewed": [inputs[0], "--reviewed", folder / "verdicts.csv"],
        "warm": [store / "purchases.csv", *TIMED, *named, "--from", store / "model"],
        "dated": [folder / "graph.toml", *CHURN, "--for", "labels,vectors"],
    }


STEPS = {
    "plain": {"links/scorer"},
    "directed": {"links/network", "links/vectors"},
    "typed": {"links/complex", "links/networks"},
    "reviewed": {"review/trust"},
    "warm": {"links/window"},
    "dated": {"forecast/plain"},
}


@pytest.mark.parametrize("job", STEPS)
def test_every_phase_resumes_to_the_same_bytes(graphkeel, jobs, tmp_path, job):
    fit = ["fit", *jobs[job], "--dim", 16, "--epochs", 6]
    kept = {}
    for _ in range(10):  # on a busy machine, a short phase can pass between two looks
        keep_checkpoints(graphkeel, fit, tmp_path / "unbroken", kept)
        steps = {step for _, finished in kept for step in finished}
        if is_whole := STEPS[job] <= steps and 3 in {stage for stage, _ in kept}:
            break
    assert is_whole, list(kept)
    for phase, checkpoint in kept.items():
        folder = tmp_path / checkpoint.stem
        folder.mkdir()
        checkpoint.rename(folder / CHECKPOINT)
        graphkeel(*fit, "--resume", "-o", folder)
        assert (folder / MODEL).read_bytes() == (tmp_path / "unbroken" / MODEL).read_bytes(), phase
        timed = json.loads((folder / "run.json").read_text())["seconds"]
        assert ("training" in timed) == (phase[0] == 0)
        assert phase[0] < 2 or "links" not in timed


def test_ctrl_c_in_a_head_keeps_the_epochs(graphkeel, jobs, tmp_path):
    fit = ["fit", *jobs["directed"][:2], "--epochs", 2, "-o", tmp_path]
    for wait in (0.3, 0.6, 1.2, 2.4):  # until the signal comes after the epochs
        process = graphkeel.start(*fit, "--force")
        time.sleep(wait)
        process.send_signal(signal.SIGINT)
        told = process.communicate()[1]
        if (tmp_path / CHECKPOINT).exists() and finished_in(tmp_path / CHECKPOINT)[0] > 0:
            break
    assert "--resume" in told
    assert finished_in(tmp_path / CHECKPOINT)[0] > 0


def test_a_checkpoint_that_finds_no_room_does_not_stop_the_fit(graphkeel, inputs, tmp_path):
    fit = ["fit", inputs[0], "--epochs", 4, "--checkpoint-seconds", 0]
    graphkeel(*fit, "-o", tmp_path / "free")
    room = max(path.stat().st_size for path in (tmp_path / "free").iterdir())

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    result = graphkeel(*fit, "-o", tmp_path / "full", preexec_fn=limit)
    assert result.stderr.count("goes on without this checkpoint") == 1
    assert (tmp_path / "full" / MODEL).read_bytes() == (tmp_path / "free" / MODEL).read_bytes()


@pytest.fixture
def small_disk(tmp_path):
    """A folder, and a function that sets the size of the disk that it is."""
    folder = tmp_path / "disk"
    folder.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "none", folder], check=False).returncode != 0:
        pytest.skip("needs the right to mount a tmpfs")
    yield (
        folder,
        lambda size: subprocess.check_call(["mount", "-o", f"remount,size={size}", folder]),
    )
    subprocess.check_call(["umount", folder])


def test_a_checkpoint_gives_way_to_the_model_and_returns_if_that_fails(
    graphkeel, inputs, tmp_path, small_disk
):
    fit = ["fit", inputs[0], "--epochs", 4, "--checkpoint-seconds", 0, "--resume"]
    graphkeel(*fit, "-o", tmp_path / "free")
    needed = sum(path.stat().st_size for path in (tmp_path / "free").iterdir())
    disk, resize = small_disk

    resize(needed * 9 // 10)
    assert "No space left" in graphkeel(*fit, "-o", disk / "out", status=1).stderr
    assert finished_in(disk / "out" / CHECKPOINT)[0] == 3

    resize(needed + 20_000)
    assert (disk / "out" / CHECKPOINT).stat().st_size > 100_000
    graphkeel(*fit, "-o", disk / "out")
    assert (disk / "out" / MODEL).read_bytes() == (tmp_path / "free" / MODEL).read_bytes()
