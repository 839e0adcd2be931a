"""The jobs of docs/benchmarks.md that start from several tables, each with a drafted schema.

    python bench/table_jobs.py DATA [--jobs dblp_hetero,lastfm] [--seeds 3] [--validation]

Needs pandas. dblp_hetero labels authors; lastfm recommends artists, with and without friends.
"""

import argparse
import io
import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from graphs import COMMAND
from link_protocol import LISTED, cut, ndcg, read_links
from measuring import graphkeel, print_header, print_row


def drafted(tables: list[Path], work: Path) -> Path:
    schema = work / "graph.toml"
    words = ["inspect", *tables, "--write-schema", schema, "--force", "--quiet"]
    subprocess.run([COMMAND, *map(str, words)], check=True, stdout=subprocess.DEVNULL)
    return schema


def authors(data: Path, work: Path, seeds: int) -> None:
    schema = drafted(sorted((data / "dblp_hetero").glob("*.csv.gz")), work)
    run = graphkeel("evaluate", schema, "--task", "labels", "--seeds", seeds, "--json")
    own = json.loads(run.output)["scores"][0]
    print_row("dblp_hetero", "accuracy", f"{own['mean']:.4f}", f"{run.seconds / seeds:.0f}")


def artists(data: Path, work: Path, seeds: int, validation: bool) -> None:
    job = cut(read_links(data / "lastfm", "recommend"), "recommend")
    job = cut(job.shown, "recommend", seed=1) if validation else job
    job.shown.set_axis(["user", "artist", "plays"], axis=1).to_csv(work / "plays.csv", index=False)
    friends = pd.read_csv(data / "lastfm" / "friends.csv.gz", dtype=str)
    ("u" + friends).to_csv(work / "friends.csv", index=False)
    for name, tables in (("lastfm", ["plays"]), ("lastfm with friends", ["plays", "friends"])):
        schema = drafted([work / f"{table}.csv" for table in tables], work)
        scores, seconds = [], 0.0
        for seed in range(seeds):
            fit = graphkeel("fit", schema, "--seed", seed, "--force", "-o", work / "model")
            question = ("--relation", "plays", "--per-node", LISTED)
            asked = graphkeel("predict", "links", work / "model", *question)
            answers = pd.read_csv(io.StringIO(asked.output))
            for end in ("source", "target"):
                answers[end] = answers[end].str.partition(":")[2]
            scores.append(ndcg(job, answers))
            seconds += (fit.seconds + asked.seconds) / seeds
        print_row(name, "NDCG@20", f"{np.mean(scores):.4f}", f"{seconds:.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--jobs", default="dblp_hetero,lastfm")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--validation", action="store_true", help="score lastfm on a second cut")
    args = parser.parse_args()
    print_header("job", "metric", "score", "seconds")
    with tempfile.TemporaryDirectory() as folder:
        if "dblp_hetero" in args.jobs:
            authors(args.data, Path(folder), args.seeds)
        if "lastfm" in args.jobs:
            artists(args.data, Path(folder), args.seeds, args.validation)


if __name__ == "__main__":
    main()
