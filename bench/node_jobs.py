"""The tables of docs/benchmarks.md: classes, rare classes and quantities, beside XGBoost.

    python bench/node_jobs.py DATA [--jobs cora,...] [--no-peers] [--splits N] [--fit FLAGS]
    python bench/node_jobs.py DATA --times --before COMMAND [--recipe SCRIPT]

DATA has a folder for each set. Needs pandas and scikit-learn, and for the peers XGBoost. Times are
CPU seconds a split, on one thread, from the files to a fitted model.

--times sets the fit on each first split beside that of an earlier build, and beside a script that
takes `JOB recipe --graphkeel COMMAND` and prints `cpu_seconds=`.
"""

import argparse
import io
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd
from graphs import COMMAND
from measuring import cpu_seconds, graphkeel, measure, print_header, print_row
from node_protocol import JOBS, Job, load, scores


def fit(job: Job, work: Path, flags: list[str], command: object = COMMAND) -> float:
    words = [command, "fit", *job.arguments(work), *flags, "-o", work / "model", "--force"]
    start = cpu_seconds()
    measure([*words, "--threads", 1, "--quiet"], 1)
    return cpu_seconds() - start


def kind_flags(job: Job) -> list[str]:
    return ["--label-kind", "number"] if job.metric == "R²" else []


def keel(job: Job, flags: list[str]) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as work:
        seconds = fit(job, Path(work), kind_flags(job) + flags)
        every = [] if job.metric == "R²" else ["--top", job.labels.nunique()]
        printed = graphkeel("predict", "labels", f"{work}/model", *every).output
    answers = pd.read_csv(io.StringIO(printed), dtype={"node": str, "label": str}, index_col="node")
    if every:
        answers = answers.pivot(columns="label", values="probability")
    return scores(job, answers) | {"seconds": seconds}


def xgboost(job: Job, with_means: bool) -> dict[str, float]:
    from node_peers import boosted

    start = cpu_seconds()
    return scores(job, boosted(job, with_means)) | {"seconds": cpu_seconds() - start}


def print_scores(args: argparse.Namespace) -> None:
    methods: dict[str, Callable[[Job], dict[str, float]]] = {
        "keel": partial(keel, flags=args.fit.split())
    }
    if not args.no_peers:
        methods["XGBoost"] = partial(xgboost, with_means=False)
        methods["XGBoost with means"] = partial(xgboost, with_means=True)
    print_header("job", "method", "scores")
    for name in args.jobs.split(","):
        jobs = [load(args.data, name, seed) for seed in range(args.splits or JOBS[name][1])]
        for method, run in methods.items():
            means = pd.DataFrame([run(job) for job in jobs]).mean()
            print_row(name, method, ", ".join(f"{key} {mean:.4f}" for key, mean in means.items()))


def print_times(args: argparse.Namespace) -> None:
    print_header("job", "seconds", "in the second stage", "over the earlier", "over the script")
    for name in args.jobs.split(","):
        job = load(args.data, name, 0)
        with tempfile.TemporaryDirectory() as folder:
            work = Path(folder)
            own = fit(job, work, kind_flags(job) + args.fit.split())
            stage = json.loads((work / "model/run.json").read_text())["seconds"]["labels"]
            if job.metric == "R²":  # which the earlier build could not read
                job.labels[:] = ""
            before = fit(job, work, [], args.before)
        of_script = ""
        if args.recipe:
            words = [sys.executable, "-B", args.recipe, name, "recipe", "--graphkeel", args.before]
            printed = subprocess.check_output(words, env=os.environ | {"OMP_NUM_THREADS": "1"})
            of_script = f"{own / float(printed.split(b'cpu_seconds=')[1]):.2f}"
        print_row(name, f"{own:.2f}", f"{stage:.2f}", f"{own / before:.2f}", of_script)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--jobs", default=",".join(JOBS))
    parser.add_argument("--no-peers", action="store_true")
    parser.add_argument("--splits", type=int, default=0, help="in place of each job's own number")
    parser.add_argument("--fit", default="", help="more flags for fit")
    parser.add_argument("--times", action="store_true")
    parser.add_argument("--before", help="the command of an earlier build")
    parser.add_argument("--recipe", help="a script that blends that build with its own trees")
    args = parser.parse_args()
    if args.times and not args.before:
        parser.error("--times needs --before")
    (print_times if args.times else print_scores)(args)


if __name__ == "__main__":
    main()
