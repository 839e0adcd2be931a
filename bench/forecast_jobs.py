"""The forecasts of docs/benchmarks.md: their scores, and their CPU time beside peers.

    python bench/forecast_jobs.py DATA [--jobs f1_dnf,...] [--part val] [--seeds N]
    python bench/forecast_jobs.py DATA --jobs f1_dnf,... --frozen [--ahead DAYS]
    python bench/forecast_jobs.py DATA --peers SCRIPT

DATA has a folder for each database. Needs pandas and scikit-learn. Times are CPU seconds on one
thread. Those of graphkeel run from the CSV files to the written answers.

--frozen hides every event from the start of the part on, as RelBench does. --ahead then dates
each label up to that many days earlier, so that the model learns to forecast so far ahead.

--peers sets the jobs beside a script that takes `JOB recipe` or `JOB dfs`, and prints its score and
then its time.
"""

import argparse
import io
import re
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from forecast_protocol import JOBS, Job
from measuring import cpu_seconds, graphkeel, measure, print_header, print_row

PEERS = {"recipe": "prototype", "dfs": "Featuretools"}
UNFINISHED = ("flight_late", "dfs")
CHURN = "no invoice where kind=sale"


def asked_earlier(job: Job, labels: pd.DataFrame, days: int) -> tuple[Job, pd.DataFrame]:
    """Each label twice, at random earlier times, and the job with a horizon that covers those."""
    rows = pd.concat([labels, labels])
    leads = np.random.default_rng(0).integers(days + 1, size=len(rows))
    rows["time"] -= pd.to_timedelta(leads, "D")
    longer = replace(job, horizon=f"{days + int(job.horizon.removesuffix('d'))}d")
    return longer, rows.drop_duplicates(["node", "time"])


def keel(job: Job, args: argparse.Namespace, rule: str | None = None) -> tuple[float, float]:
    """The mean score and time. With `rule`, the fit makes its labels from the earlier events."""
    labels, asked = job.rows(args.data, args.part)
    if args.ahead:
        job, labels = asked_earlier(job, labels, args.ahead)
    start, scores = asked["time"].min(), []
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        schema = job.schema(args.data, work, start if args.frozen or rule else None)
        labels.to_csv(work / "labels.csv", index=False)
        asked[["node"] if args.frozen else ["node", "time"]].to_csv(work / "asked.csv", index=False)
        given = ["--predict", rule] if rule else ["--labels", work / "labels.csv"]
        query = ["--nodes", work / "asked.csv", *(["--at", start] if args.frozen else [])]
        query += [] if job.metric == "MAE" else ["--label", 1]
        seconds = 0.0
        for seed in range(args.seeds):
            began, model = cpu_seconds(), work / f"model{seed}"
            graphkeel("fit", schema, *job.flags(), *given, "--seed", seed, "-o", model, threads=1)
            printed = graphkeel("predict", "labels", model, *query, threads=1).output
            seconds += cpu_seconds() - began
            scores.append(job.score(asked, pd.read_csv(io.StringIO(printed))))
    return float(np.mean(scores)), seconds / args.seeds


def peer(job: Job, method: str, args: argparse.Namespace) -> tuple[float, float]:
    if (job.name, method) == UNFINISHED:
        return np.nan, np.nan
    flags = ["--root", args.data, "--part", args.part, *(["--frozen"] if args.frozen else [])]
    printed = measure([sys.executable, args.peers, job.name, method, *flags], threads=1).output
    numbers = re.findall(r"-?\d+\.\d+", printed)
    return float(numbers[0]), float(numbers[-1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--jobs", default=",".join(JOBS))
    parser.add_argument("--part", choices=["val", "test"], default="test")
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--frozen", action="store_true")
    parser.add_argument("--ahead", type=int, default=0)
    parser.add_argument("--peers", type=Path)
    args = parser.parse_args()
    peers = PEERS if args.peers else {}
    print_header("job", "graphkeel", *peers.values())
    times = []
    for job in map(JOBS.__getitem__, args.jobs.split(",")):
        results = [keel(job, args), *(peer(job, method, args) for method in peers)]
        print_row(f"{job.name}, {job.metric}", *(f"{a:.4g} ({b:.1f} s)" for a, b in results))
        times.append([seconds for _, seconds in results])
        if job.name == "retail_churn":
            for rule in (CHURN, CHURN.partition(" where")[0]):
                print_row(
                    f"the same from '{rule}'", "{:.4g} ({:.1f} s)".format(*keel(job, args, rule))
                )
    own, *others = np.array(times).T
    for name, theirs in zip(peers.values(), others, strict=True):
        share = own[~np.isnan(theirs)].sum() / np.nansum(theirs)
        print(f"Together, graphkeel takes {share:.3f} of the time of {name}.")


if __name__ == "__main__":
    main()
