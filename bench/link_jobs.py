"""Next links, recommendations and directed links, beside tuned peers.

    python bench/link_jobs.py DATA [--jobs lastfm/recommend,...] [--no-peers] [--validation]

DATA has a folder for each set, with events.csv.gz, ratings.csv.gz or links.csv.gz. Needs pandas;
the peers need SciPy and implicit. graphkeel's time is that of two processes, from the file to
every node's list. A peer's is from a table in memory to the lists that are scored.
"""

import argparse
import io
import tempfile
from pathlib import Path

import pandas as pd
from link_protocol import LISTED, Cut, cut, ndcg, read_links
from measuring import graphkeel, print_header, print_row

JOBS = [
    "college_msg/new",
    "email_eu_temporal/new",
    "bitcoin_otc_temporal/new",
    "college_msg/any",
    "email_eu_temporal/any",
    "filmtrust/recommend",
    "lastfm/recommend",
    "citeulike/recommend",
    "wiki_vote/directed",
    "polblogs/directed",
]


def keel(job: Cut, flags: list[str]) -> tuple[float, float]:
    """The NDCG@20 and the seconds."""
    with tempfile.TemporaryDirectory() as work:
        job.shown.to_csv(f"{work}/links.csv", index=False)
        fit = graphkeel("fit", f"{work}/links.csv", *job.flags(), *flags, "-o", f"{work}/model")
        # A directed job passes over replies, so its lists need spare rows.
        count = 3 * LISTED if job.kind == "directed" else LISTED
        question = ["--per-node", count, *(["--include-known"] if job.kind == "any" else [])]
        asked = graphkeel("predict", "links", f"{work}/model", *question)
    answers = pd.read_csv(io.StringIO(asked.output), dtype={"source": str, "target": str})
    return ndcg(job, answers), fit.seconds + asked.seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--jobs", default=",".join(JOBS))
    parser.add_argument("--no-peers", action="store_true")
    parser.add_argument("--validation", action="store_true", help="score on a second cut")
    parser.add_argument("--fit", default="", help="more flags for fit")
    args = parser.parse_args()
    print_header("job", "method", "NDCG@20", "keel's over it", "seconds", "seconds to tune")
    for name in args.jobs.split(","):
        folder, kind = name.split("/")
        job = cut(read_links(args.data / folder, kind), kind)
        if args.validation:
            job = cut(job.shown, kind, seed=1)
        own, seconds = keel(job, args.fit.split())
        print_row(name, "keel", f"{own:.4f}", "", f"{seconds:.1f}", "")
        if args.no_peers:
            continue
        from link_peers import tuned_peers

        for peer, score, seconds, tuning in tuned_peers(job):
            print_row(
                name, peer, f"{score:.4f}", f"{own / score:.3f}", f"{seconds:.1f}", f"{tuning:.0f}"
            )


if __name__ == "__main__":
    main()
