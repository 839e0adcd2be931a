"""A checkpoint that an earlier release left must not be lost. Add files; never change one."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file

FOLDER = Path(__file__).parent / "checkpoints-v1"
INPUTS = ["edges.csv", "--attributes", "features.csv", "--labels", "labels.csv"]
OPTIONS = ["--dim", 4, "--epochs", 300]


def resume(graphkeel, name, out, *flags, **run):
    shutil.copy(FOLDER / f"{name}.safetensors", out / "checkpoint.safetensors")
    return graphkeel("fit", *INPUTS, *OPTIONS, *flags, "-o", out, "--resume", cwd=FOLDER, **run)


@pytest.mark.parametrize("stage", ["validating", "validated"])
def test_the_parameters_of_keel_start_the_fit(graphkeel, tmp_path, stage):
    result = resume(graphkeel, f"keel-{stage}", tmp_path)
    assert "earlier release" in result.stderr

    # Its first epochs are already far better than those from random parameters.
    graphkeel("fit", *INPUTS, *OPTIONS, "-o", tmp_path / "cold", cwd=FOLDER)
    warm, cold = (
        json.loads((out / "run.json").read_text())["curves"]["loss"]["links"]["values"]
        for out in (tmp_path, tmp_path / "cold")
    )
    assert np.mean(warm[:5]) < 0.9 * np.mean(cold[:5])

    # Once it has trained on the held-back links, they cannot validate again.
    run = json.loads((tmp_path / "run.json").read_text())
    assert ("links" in run["validation"]) == (stage == "validating")


def test_another_method_goes_on_where_it_was(graphkeel, tmp_path):
    saved = load_file(FOLDER / "can-validated.safetensors")
    result = resume(graphkeel, "can-validated", tmp_path, "--method", "can", "--hidden", 6)
    assert "earlier release" in result.stderr
    run = json.loads((tmp_path / "run.json").read_text())
    assert run["validation"]["links"]["score"] == saved["assessment/score/links"][0]
    assert load_file(tmp_path / "model.safetensors")["calibration"].tolist() == (
        saved["assessment/calibration"].tolist()
    )


def test_one_with_other_options_is_still_refused(graphkeel, tmp_path):
    result = resume(graphkeel, "keel-validating", tmp_path, "--seed", 1, status=1)
    assert "--seed 0, not 1" in result.stderr


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        ("keel", ["edges.csv"]),
        ("keel-events", ["events.csv", "--directed", "--time", "time"]),
        ("can", ["edges.csv", "--method", "can", "--hidden", 6]),
    ],
)
def test_a_version_2_checkpoint_goes_on_and_loses_nothing(graphkeel, tmp_path, name, flags):
    folder = FOLDER.with_name("checkpoints-v2")
    shutil.copy(folder / f"{name}.safetensors", tmp_path / "checkpoint.safetensors")
    options = [*INPUTS[1:], "--dim", 4, "--epochs", 30, "-o", tmp_path, "--resume"]
    assert "earlier release" in graphkeel("fit", *flags, *options, cwd=folder).stderr
    saved, model = (
        load_file(folder / f"{name}.safetensors"),
        load_file(tmp_path / "model.safetensors"),
    )
    run = json.loads((tmp_path / "run.json").read_text())
    for task, curve in run["curves"]["loss"].items():
        before = saved[f"losses/values/{task}"].tolist()
        assert curve["values"][: len(before)] == pytest.approx(before, abs=1e-5)
    assert run["validation"].keys() >= {"links", "labels"}
    assert ("reranker/mix" in model) == (name != "can")
    answer = graphkeel("predict", "links", tmp_path, "--probability")
    assert (len(answer.rows), "not measured" in answer.stderr) == (10, False)
