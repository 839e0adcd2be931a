"""The time of a whole fit, and of one for a single job, beside a whole fit by an earlier build.

    python bench/job_speed.py DATA --before COMMAND [--sets cora,...] [--job labels]

Each time is that of the process, and the least of --repeats runs, which take turns.
"""

import argparse
import tempfile
from pathlib import Path

from fit_cases import arguments
from graphs import COMMAND
from measuring import graphkeel, print_header, print_row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--before", type=Path, required=True)
    parser.add_argument("--sets", default="cora,tolokers,dblp_hetero")
    parser.add_argument("--job", default="labels", help="empty times only the whole fits")
    parser.add_argument("--repeats", type=int, default=2)
    args = parser.parse_args()
    fits = [(args.before, []), (COMMAND, []), (COMMAND, ["--for", args.job])][: 2 + bool(args.job)]
    titles = ["a whole fit over those", f"--for {args.job} over those"][: len(fits) - 1]
    print_header("graph", "earlier seconds", *titles, "peak over the earlier")
    for name in args.sets.split(","):
        with tempfile.TemporaryDirectory() as work:
            words = ["fit", *arguments(args.data, name, Path(work)), "-o", f"{work}/m", "--force"]
            rounds = [
                [graphkeel(*words, *flags, command=command) for command, flags in fits]
                for _ in range(args.repeats)
            ]
        before, *others = (min(run.seconds for run in runs) for runs in zip(*rounds, strict=True))
        peak = rounds[0][1].peak_mb / rounds[0][0].peak_mb
        print_row(name, f"{before:.1f}", *(f"{s / before:.2f}" for s in others), f"{peak:.2f}")


if __name__ == "__main__":
    main()
