"""The whole process of `graphkeel fit` against the training time of the same model in PyTorch.

    python bench/fit_speed.py DATA REFERENCE [--python PYTHON_WITH_TORCH] [--sets cora,citeseer]

REFERENCE is the PyTorch script, run as `keel.py FOLDER links`. It trains 200 epochs on 85% of the
links and no labels, and ends its output with the seconds that took. graphkeel gets all the links,
attributes and labels, and its time includes reading, validation, the pair scorer and writing.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from graphs import COMMAND, input_flags


@dataclass
class Run:
    output: str
    seconds: float
    peak_mb: float


def measure(command: list[str], threads: int) -> Run:
    environment = os.environ | {"OMP_NUM_THREADS": str(threads), "PYTHONDONTWRITEBYTECODE": "1"}
    start = time.perf_counter()
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout is not None
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"failed: {' '.join(command)}")
    return Run(output, time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("reference")
    parser.add_argument("--python", default=sys.executable)
    parser.add_argument("--sets", default="cora,citeseer,facebook_pages")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--repeats", type=int, default=3, help="of graphkeel; the median counts")
    args = parser.parse_args()
    print("| graph | graphkeel | PyTorch | ratio | graphkeel's peak | PyTorch's peak |")
    print("| --- " * 6 + "|")
    for name in args.sets.split(","):
        folder = (args.data / name).resolve()
        with tempfile.TemporaryDirectory() as out:
            fit = [str(COMMAND), "fit", *input_flags(folder), "-o", out, "--force", "--quiet"]
            fit += ["--epochs", "200", "--threads", str(args.threads)]
            runs = [measure(fit, args.threads) for _ in range(args.repeats)]
        ours = statistics.median(run.seconds for run in runs)
        peer = measure([args.python, args.reference, str(folder), "links"], args.threads)
        theirs = float(peer.output.split()[-2])
        print(
            f"| {name} | {ours:.2f} s | {theirs:.1f} s | {theirs / ours:.1f} "
            f"| {max(run.peak_mb for run in runs):.0f} MB | {peer.peak_mb:.0f} MB |",
            flush=True,
        )


if __name__ == "__main__":
    main()
