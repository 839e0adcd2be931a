"""fit --distributed, under a real mpirun on loopback."""

import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

MPIRUN = "mpirun --allow-run-as-root --oversubscribe --bind-to none --mca oob_tcp_if_include lo"
MPIRUN += (
    " --mca btl_tcp_if_include lo --mca pml ob1 --mca btl self,tcp --mca mpi_yield_when_idle 1"
)
METHODS = {
    "keel": ["--weighting", "gradnorm"],
    "rrge": ["--width", 32, "--steps", 3, "--batch", 20],
    "jame": ["--hidden", 16, "--batch", 149],  # the last batch is too small for three ranks
    "dane": ["--hidden", 16, "--pretrain-epochs", 1, "--walk-length", 5, "--rate", 1e-4],
    "attri2vec": ["--walk-length", 8, "--window", 2, "--batch", 100],
    "node2vec": ["--walk-length", 8, "--window", 2, "--batch", 100],
}
DIM = 40  # which no share of is rounded to bfloat16

pytestmark = pytest.mark.skipif(not shutil.which("mpirun"), reason="needs Open MPI")


def start(graphkeel, ranks, *args):
    line = [
        *MPIRUN.split(),
        "-n",
        str(ranks),
        *graphkeel.line([*args, "--distributed", "--threads", 1]),
    ]
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(line, text=True, **pipes)


def finish(process, fails=False):
    stdout, stderr = process.communicate(timeout=120)
    assert (process.returncode != 0) == fails, stderr
    return stdout + stderr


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


def test_a_graph_of_links_alone_matches_too(graphkeel, planted, tmp_path):
    fit = ["fit", planted / "edges.csv", "--dim", DIM, "--epochs", 20]
    graphkeel(*fit, "-o", tmp_path / "1")
    finish(start(graphkeel, 3, *fit, "-o", tmp_path / "3"))
    assert_same_embeddings(tmp_path / "1", tmp_path / "3")


def test_rounded_rows_give_nearly_the_vectors_of_one_rank(graphkeel, inputs, tmp_path):
    fit = ["fit", *inputs, "--dim", 64, "--epochs", 20]
    graphkeel(*fit, "-o", tmp_path / "1")
    finish(start(graphkeel, 2, *fit, "-o", tmp_path / "2"))
    cosines = (embeddings_in(tmp_path / "1") * embeddings_in(tmp_path / "2")).sum(1)
    assert cosines.min() > 0.99


def test_a_fit_with_verdicts_matches_too(graphkeel, planted, tmp_path):
    links = [line.split(",")[:2] for line in (planted / "edges.csv").read_text().split()[1:61]]
    verdicts = tmp_path / "verdicts.csv"
    verdicts.write_text("".join(f"{a},{b},{k % 4 > 0}\n" for k, (a, b) in enumerate(links)))
    fit = ["fit", planted / "edges.csv", "--dim", DIM, "--epochs", 20, "--reviewed", verdicts]
    graphkeel(*fit, "-o", tmp_path / "1")
    assert finish(start(graphkeel, 2, *fit, "-o", tmp_path / "2")).count("Learned from 60") == 1
    assert_same_embeddings(tmp_path / "1", tmp_path / "2")


def test_a_killed_rank_ends_the_job_and_other_ranks_resume_it(graphkeel, inputs, tmp_path):
    fit = ["fit", *inputs, "--dim", DIM, "--epochs", 150, "--rate", 0.002]
    folder = tmp_path / "ranks"
    job = start(graphkeel, 3, *fit, "--checkpoint-seconds", 0, "-o", folder)
    while not (folder / "checkpoint.safetensors").exists():
        assert job.poll() is None, job.communicate()
        time.sleep(0.002)
    ranks = Path(f"/proc/{job.pid}/task/{job.pid}/children").read_text().split()
    os.kill(int(ranks[-1]), signal.SIGKILL)
    finish(job, fails=True)
    assert not (folder / "model.safetensors").exists()

    assert "no checkpoint" not in finish(start(graphkeel, 2, *fit, "--resume", "-o", folder))
    graphkeel(*fit, "-o", tmp_path / "alone")
    assert_same_embeddings(tmp_path / "alone", folder)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--method", "can"], "cannot be --distributed"),
        (["--dim", 12], "groups of 8"),
        ([], "--force"),
    ],
)
def test_an_error_ends_every_rank(graphkeel, inputs, fitted, tmp_path, flags, message):
    # The last is one that only the leader meets.
    folder = tmp_path if flags else shutil.copytree(fitted, tmp_path / "taken")
    assert message in finish(start(graphkeel, 2, "fit", *inputs, *flags, "-o", folder), fails=True)
