"""keel beside the same model in PyTorch: an epoch, the whole of `fit`, and two threads against one.

    python bench/fit_speed.py DATA REFERENCE [--sets cora,citeseer]

REFERENCE is the PyTorch script, run as `keel.py FOLDER links`. It trains 200 epochs on 85% of the
links and no labels, and ends its output with the seconds that took. graphkeel gets all the links,
attributes and labels; its whole fit includes reading, validation, the pair scorer and writing.
"""

import argparse
import statistics
import sys
from pathlib import Path

from graphs import input_flags
from measuring import epoch_seconds, fit, measure, print_header, print_row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("reference")
    parser.add_argument("--sets", default="cora,citeseer,facebook,facebook_pages")
    parser.add_argument("--repeats", type=int, default=3, help="the median counts")
    args = parser.parse_args()
    print_header(
        "graph",
        "epoch",
        "PyTorch's",
        "ratio",
        "whole fit",
        "ratio",
        "peak",
        "PyTorch's",
        "2 threads",
    )
    for name in args.sets.split(","):
        folder = (args.data / name).resolve()
        runs, peers, singles = [], [], []
        for _ in range(args.repeats):  # in turns, as the machine's speed drifts
            runs.append(fit(*input_flags(folder), "--epochs", 200))
            singles.append(fit(*input_flags(folder), "--epochs", 60, threads=1))
            peers.append(measure([sys.executable, args.reference, folder, "links"], 2))
        epoch = statistics.median(epoch_seconds(run.output) for run in runs)
        whole = statistics.median(run.seconds for run in runs)
        alone = statistics.median(epoch_seconds(run.output) for run in singles)
        theirs = statistics.median(float(run.output.split()[-2]) for run in peers)
        print_row(
            name,
            f"{1e3 * epoch:.1f} ms",
            f"{5 * theirs:.0f} ms",
            f"{theirs / 200 / epoch:.1f}",
            f"{whole:.2f} s",
            f"{theirs / whole:.1f}",
            f"{max(run.peak_mb for run in runs):.0f} MB",
            f"{max(run.peak_mb for run in peers):.0f} MB",
            f"{alone / epoch:.2f}",
        )


if __name__ == "__main__":
    main()
