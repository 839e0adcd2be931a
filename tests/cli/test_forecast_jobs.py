"""Forecasts on the real databases beside the checkout, by the protocol of bench/."""

import io
import json
import runpy
from pathlib import Path

import pandas as pd
import pytest

PROTOCOL = runpy.run_path(str(Path(__file__).parents[2] / "bench" / "forecast_protocol.py"))
BARS = {
    "f1_dnf": 0.82,
    "f1_top3": 0.92,
    "f1_position": 2.65,
    "retail_churn": 0.745,
    "retail_spend": 375,
    "retail_demand": 102,
    "flight_late": 0.79,
    "otc_flagged": 0.745,
    "otc_distrust": 0.94,
}


@pytest.mark.parametrize("name", BARS)
def test_a_job_reaches_its_bar(graphkeel, shared, tmp_path, name):
    job = PROTOCOL["JOBS"][name]
    labels, asked = job.rows(shared / "data", "test")
    labels.to_csv(tmp_path / "labels.csv", index=False)
    asked[["node", "time"]].to_csv(tmp_path / "asked.csv", index=False)
    schema = job.schema(shared / "data", tmp_path)
    graphkeel("fit", schema, *job.flags(), "--labels", "labels.csv", "-o", "out", cwd=tmp_path)
    query = ["--nodes", "asked.csv", *([] if job.metric == "MAE" else ["--label", 1])]
    printed = graphkeel("predict", "labels", "out", *query, cwd=tmp_path).stdout
    score = job.score(asked, pd.read_csv(io.StringIO(printed)))
    assert score <= BARS[name] if job.metric == "MAE" else score >= BARS[name]
    if name == "retail_spend":
        held = json.loads((tmp_path / "out" / "run.json").read_text())["forecast"]["overall"]
        assert held["forecast_mean"] == pytest.approx(held["true_mean"], rel=0.15)
