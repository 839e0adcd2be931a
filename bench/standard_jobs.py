"""The standard benchmarks in their published splits, beside GF-CF, ALS, transitions and EASE.

    python bench/standard_jobs.py DATA [--jobs gowalla,...] [--no-peers] [--before COMMAND]

graphkeel's time is that of its processes, from the files to all answers. A peer's is from the files
to its score. `--before` also runs an earlier build. Needs pandas, scikit-learn and implicit.
"""

import argparse
import io
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from graphs import COMMAND
from measuring import graphkeel, print_header, print_row
from standard_protocol import BENCHMARKS, score


def keel(folder: Path, flags: list[object], command: Path = COMMAND) -> tuple[float, float]:
    """The score and the seconds."""
    nodes = ["--nodes", file] if (file := folder / "nodes.csv.gz").exists() else []
    with tempfile.TemporaryDirectory() as work:
        inputs = [folder / "train.csv.gz", *BENCHMARKS[folder.name].flags, *nodes]
        runs = [graphkeel("fit", *inputs, *flags, "-o", f"{work}/model", command=command)]

        def ask(*words: object) -> pd.DataFrame:
            line = list(words)
            for k, word in enumerate(words):
                if isinstance(word, pd.DataFrame):
                    line[k] = f"{work}/{k}.csv"
                    word.to_csv(f"{work}/{k}.csv", index=False)
            runs.append(graphkeel("predict", "links", f"{work}/model", *line, command=command))
            printed = io.StringIO(runs[-1].output)
            return pd.read_csv(printed, dtype=str, keep_default_na=False).astype({"score": float})

        return score(folder, ask), sum(run.seconds for run in runs)


def results(folder: Path, args: argparse.Namespace) -> Iterator[tuple[str, float, float]]:
    """A method, its score and its seconds."""
    is_typed = BENCHMARKS[folder.name].kind == "triples"
    tuning = ["--val-links", folder / "valid.csv.gz"] if is_typed else []
    yield "keel", *keel(folder, [*tuning, *args.fit.split()])
    if folder.name == "gowalla":
        yield "keel, quick", *keel(folder, ["--effort", "quick"])
    if args.before:
        yield "the earlier build", *keel(folder, [], args.before)
    if args.no_peers:
        return
    from standard_peers import PEERS

    for name, peer in PEERS.get(folder.name, {}).items():
        start = time.perf_counter()
        yield name, peer(folder), time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--jobs", default=",".join(BENCHMARKS))
    parser.add_argument("--no-peers", action="store_true")
    parser.add_argument("--before", type=Path, help="the command of an earlier build")
    parser.add_argument("--fit", default="", help="more flags for fit")
    args = parser.parse_args()
    print_header("set", "metric", "method", "score", "seconds", "over keel's")
    for name in args.jobs.split(","):
        own = 0.0
        for method, value, seconds in results(args.data / name, args):
            own = own or seconds
            metric = BENCHMARKS[name].metric
            print_row(
                name, metric, method, f"{value:.4f}", f"{seconds:.1f}", f"{seconds / own:.2f}"
            )


if __name__ == "__main__":
    main()
