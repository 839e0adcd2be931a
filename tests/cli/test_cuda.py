"""--device cuda, with a GPU and without."""

import json
import os
import signal
import time

import pytest


@pytest.fixture(scope="module")
def gpu(graphkeel, planted, tmp_path_factory):
    folder = tmp_path_factory.mktemp("gpu")
    result = graphkeel(
        "fit", planted / "edges.csv", "--device", "cuda", "--epochs", 1, "-o", folder, status=None
    )
    if result.status != 0 and "--device cuda" in result.stderr:
        pytest.skip("needs a GPU")
    assert result.status == 0, result.stderr


def test_without_a_gpu_it_says_so_before_any_work(graphkeel, inputs, tmp_path):
    hidden = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    result = graphkeel(
        "fit", *inputs, "--device", "cuda", "-o", tmp_path / "out", status=1, env=hidden
    )
    assert "--device cpu" in result.stderr
    assert "training" not in result.stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("method", ["keel", "rrge", "jame"])
def test_scores_match_the_cpu_over_five_seeds(graphkeel, gpu, tmp_path, method):
    graphkeel("dataset", "planted", "-o", tmp_path)

    def auc(device):
        flags = [
            "--attributes",
            tmp_path / "features.csv",
            "--method",
            method,
            "--device",
            device,
            "--json",
        ]
        return json.loads(graphkeel("evaluate", tmp_path / "edges.csv", *flags).stdout)["scores"][
            0
        ]["mean"]

    assert auc("cuda") == pytest.approx(auc("cpu"), abs=0.005)


@pytest.mark.parametrize("devices", [("cuda", "cpu"), ("cpu", "cuda")])
def test_a_checkpoint_goes_on_on_the_other_device(graphkeel, gpu, inputs, tmp_path, devices):
    fit = ["fit", *inputs, "--epochs", 3000, "--checkpoint-seconds", 0, "--quiet", "-o", tmp_path]
    with graphkeel.start(*fit, "--device", devices[0]) as process:
        while process.poll() is None and not (tmp_path / "checkpoint.safetensors").exists():
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
    assert not (tmp_path / "model.safetensors").exists()
    graphkeel(*fit[:-5], "--resume", "--device", devices[1], "-o", tmp_path)
    assert json.loads((tmp_path / "run.json").read_text())["validation"]["links"]["score"] > 0.7
