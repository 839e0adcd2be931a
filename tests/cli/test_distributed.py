"""fit --distributed, under a real mpirun on loopback."""

import json
import os
import resource
import shutil
import signal
import time
from pathlib import Path

import numpy as np
import pytest
from ranks import LAUNCHERS, finish, needs_mpi, start

METHODS = {
    "keel": ["--weighting", "gradnorm"],
    "rrge": ["--width", 32, "--steps", 3, "--batch", 20],
    "jame": ["--hidden", 16, "--batch", 149],  # the last batch is too small for three ranks
    "dane": ["--hidden", 16, "--pretrain-epochs", 1, "--walk-length", 5, "--rate", 1e-4],
    "attri2vec": ["--walk-length", 8, "--window", 2, "--batch", 100],
    "node2vec": ["--walk-length", 8, "--window", 2, "--batch", 100],
}
DIM = 40

pytestmark = needs_mpi


def embeddings_in(folder):
    return np.loadtxt(folder / "embeddings.csv", delimiter=",", skiprows=1)[:, 1:]


def assert_same_embeddings(one, other):
    expected, actual = embeddings_in(one), embeddings_in(other)
    assert np.abs(actual - expected).max() < 2e-3 * np.abs(expected).max()


@pytest.mark.parametrize("method", METHODS)
def test_two_and_three_ranks_match_one(graphkeel, inputs, tmp_path, method):
    fit = ["fit", *inputs, "--method", method, *METHODS[method], "--dim", DIM, "--epochs", 20]
    graphkeel(*fit, "-o", tmp_path / "1")
    for ranks in (2, 3):
        printed = finish(start(graphkeel, ranks, *fit, "-o", tmp_path / str(ranks)))
        assert printed.count(f"Fitted {method}") == 1
        assert_same_embeddings(tmp_path / "1", tmp_path / str(ranks))


def scores_in(folder):
    validation = json.loads((folder / "run.json").read_text())["validation"]
    return {task: entry["score"] for task, entry in validation.items()}


def model_in(folder):
    return (folder / "model.safetensors").read_bytes()


@pytest.fixture(scope="module")
def in_batches(graphkeel, tmp_path_factory):
    """The start of a fit in six batches, with free vectors beside attributes and labels."""
    folder = tmp_path_factory.mktemp("batches")
    graphkeel("dataset", "planted", "--nodes", 3000, "--links", 24000, "-o", folder)
    files = ["--attributes", folder / "features.csv", "--labels", folder / "labels.csv"]
    flags = ["--batches", 6, "--dim", 32, "--free-vectors", "all", "--no-trees"]
    return ["fit", folder / "edges.csv", *files, *flags]


def test_ranks_share_the_batches_alike_under_either_mpi(graphkeel, in_batches, tmp_path):
    fit = [*in_batches, "--epochs", 9]
    graphkeel(*fit, "-o", tmp_path / "alone")
    for mpi in LAUNCHERS:
        finish(start(graphkeel, 2, *fit, "-o", tmp_path / mpi, mpi=mpi))
    assert model_in(tmp_path / "openmpi") == model_in(tmp_path / "mpich")  # a sum of two is exact
    finish(start(graphkeel, 4, *fit, "-o", tmp_path / "four"))  # two are idle in the last round
    for name in ("mpich", "four"):
        assert model_in(tmp_path / name) != model_in(tmp_path / "alone")
        assert scores_in(tmp_path / name) == pytest.approx(scores_in(tmp_path / "alone"), abs=0.03)
        assert scores_in(tmp_path / name)["links"] > 0.83


def wait_for_checkpoint(job, folder):
    while not (folder / "checkpoint.safetensors").exists():
        assert job.poll() is None, job.communicate()
        time.sleep(0.002)


def last_descendant(pid):
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return last_descendant(children[-1]) if children else int(pid)


@pytest.mark.parametrize("mpi", LAUNCHERS)
def test_a_killed_rank_ends_the_job_and_any_ranks_resume_it(graphkeel, in_batches, tmp_path, mpi):
    fit = [*in_batches, "--epochs", 18, "--memory", 0.085]
    folder = tmp_path / "killed"
    job = start(graphkeel, 2, *fit, "--checkpoint-seconds", 0, "-o", folder, mpi=mpi)
    wait_for_checkpoint(job, folder)
    os.kill(last_descendant(job.pid), signal.SIGKILL)
    finish(job, fails=True)
    assert not (folder / "model.safetensors").exists()

    finish(start(graphkeel, 2, *fit, "-o", tmp_path / "unbroken"))
    for ranks in (1, 2, 3):
        copy = shutil.copytree(folder, tmp_path / str(ranks))
        assert "no checkpoint" not in finish(start(graphkeel, ranks, *fit, "--resume", "-o", copy))
        assert scores_in(copy) == pytest.approx(scores_in(tmp_path / "unbroken"), abs=0.03)
        assert len(list(copy.iterdir())) == 3
    assert model_in(tmp_path / "2") == model_in(tmp_path / "unbroken")


def test_a_terminated_job_has_a_checkpoint_though_it_gets_no_time_to_write_one(
    graphkeel, in_batches, tmp_path
):
    fit = [*in_batches, "--epochs", 60, "--checkpoint-seconds", 1e6, "-o", tmp_path]
    job = start(graphkeel, 2, *fit)
    wait_for_checkpoint(job, tmp_path)
    job.terminate()
    finish(job, fails=True)
    assert "no checkpoint" not in graphkeel(*fit, "--resume").stderr


def test_a_full_disk_ends_every_rank_and_loses_no_checkpoint(graphkeel, in_batches, tmp_path):
    fit = [*in_batches, "--epochs", 30, "--checkpoint-seconds", 0, "--resume", "-o", tmp_path]
    job = start(graphkeel, 2, *fit)
    wait_for_checkpoint(job, tmp_path)
    for rank in Path(f"/proc/{job.pid}/task/{job.pid}/children").read_text().split():
        resource.prlimit(int(rank), resource.RLIMIT_FSIZE, (100_000, 100_000))
    assert "File too large" in finish(job, fails=True)
    assert "no checkpoint" not in finish(start(graphkeel, 3, *fit))


def test_a_fit_with_verdicts_matches_too(graphkeel, planted, tmp_path):
    links = [line.split(",")[:2] for line in (planted / "edges.csv").read_text().split()[1:61]]
    verdicts = tmp_path / "verdicts.csv"
    verdicts.write_text("".join(f"{a},{b},{k % 4 > 0}\n" for k, (a, b) in enumerate(links)))
    fit = ["fit", planted / "edges.csv", "--dim", DIM, "--epochs", 20, "--reviewed", verdicts]
    graphkeel(*fit, "-o", tmp_path / "1")
    assert finish(start(graphkeel, 2, *fit, "-o", tmp_path / "2")).count("Learned from 60") == 1
    assert_same_embeddings(tmp_path / "1", tmp_path / "2")


def test_a_small_graph_is_one_batch_and_says_so(graphkeel, inputs, tmp_path):
    printed = finish(start(graphkeel, 2, "fit", *inputs, "--dim", 12, "-o", tmp_path))
    assert printed.count("no work to share") == 1


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--method", "can"], "cannot be --distributed"),
        ([], "--force"),
    ],
)
def test_an_error_ends_every_rank(graphkeel, inputs, fitted, tmp_path, flags, message):
    # The last is one that only the leader meets.
    folder = tmp_path if flags else shutil.copytree(fitted, tmp_path / "taken")
    assert message in finish(start(graphkeel, 2, "fit", *inputs, *flags, "-o", folder), fails=True)
