"""Warm starts on events, a day at a time."""

import json
import random
import statistics

import pytest
from purchases import PRODUCTS, TIMED, purchases
from safetensors.numpy import load_file


@pytest.fixture
def fit(graphkeel, tmp_path):
    def fitted(rows, name, *flags):
        lines = [",".join(row) + "\n" for row in [("customer", "product", "bought"), *rows]]
        (tmp_path / "events.csv").write_text("".join(lines))
        words = *TIMED, "--dim", 16, *flags, "--force", "-o", name
        return graphkeel("fit", "events.csv", *words, cwd=tmp_path).stdout

    return fitted


def validation(model):
    return json.loads((model / "run.json").read_text())["validation"]


def mean_probability(graphkeel, model):
    rows = graphkeel("predict", "links", model, "--per-node", 10, "--probability").rows
    return statistics.mean(float(row["probability"]) for row in rows)


@pytest.mark.parametrize("flags", [[], ["--horizon", "10d"]])
def test_nights_keep_the_horizon_and_agree_with_a_cold_fit(graphkeel, fit, tmp_path, flags):
    warm, cold = tmp_path / "warm", tmp_path / "cold"
    fit(purchases(60), warm, *flags)
    for days in (61, 62, 63):
        earlier = validation(warm)["lists"]["score"]
        printed = fit(purchases(days), warm, "--from", warm)
    fit(purchases(63), cold, *flags)
    span = load_file(warm / "model.safetensors")["graph/horizon"].item() / 86400
    assert span == (10 if flags else pytest.approx(9, rel=0.02))  # 15% of sixty days
    assert 0.8 < mean_probability(graphkeel, warm) / mean_probability(graphkeel, cold) < 1.25
    now, usual = validation(warm)["lists"], validation(cold)["lists"]
    assert now["cases"] == pytest.approx(usual["cases"], rel=0.05)
    assert now["score"] == pytest.approx(usual["score"], rel=0.1)
    assert now["earlier"] == earlier
    assert f"{now['score']:.3f}  {earlier:.3f}" in printed.partition("started from")[2]


def test_a_new_horizon_replaces_the_kept_one(graphkeel, fit, tmp_path):
    fit(purchases(60), "old", "--horizon", "10d")
    fit(purchases(61), "new", "--from", "old", "--horizon", "2d")
    old, new = (mean_probability(graphkeel, tmp_path / name) for name in ("old", "new"))
    assert 3 < old / new < 8


def test_the_window_is_not_scored_by_vectors_that_trained_on_it(fit, tmp_path):
    """Purchases at random can only be foreseen by a leak."""
    draw = random.Random(0)
    rows = [(c, f"p{draw.randrange(PRODUCTS)}", time) for c, _, time in purchases(41)]
    fit(rows[:4000], "old", "--epochs", 100)
    fit(rows, "new", "--from", "old")
    scores = validation(tmp_path / "new")["links"]
    assert scores["cases"] > 400 and scores["score"] < 0.56


def test_a_fall_in_the_scores_is_pointed_out(fit):
    draw = random.Random(0)
    rows = purchases(50)
    fit(rows[:4400], "old")
    broken = [(c, f"p{draw.randrange(PRODUCTS)}", time) for c, _, time in rows[4400:]]
    assert "over a tenth lower" in fit(rows[:4400] + broken, "new", "--from", "old")
