"""Running a program for its time and peak memory, and timing graphkeel's epochs."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from graphs import COMMAND


@dataclass
class Run:
    output: str
    seconds: float
    peak_mb: float


def cpu_seconds() -> float:
    """Of this process and of its children that have ended."""
    return sum(os.times()[:4])


def measure(command: Sequence[object], threads: int) -> Run:
    words = [str(word) for word in command]
    environment = os.environ | {"OMP_NUM_THREADS": str(threads), "PYTHONDONTWRITEBYTECODE": "1"}
    # Through GNU time, since a child of this process would inherit its peak.
    with tempfile.NamedTemporaryFile("r") as peak:
        start = time.perf_counter()
        output = subprocess.check_output(
            ["time", "-f", "%M", "-o", peak.name, *words], env=environment, text=True
        )
        return Run(output, time.perf_counter() - start, int(peak.read()) * 1024 / 1e6)


def graphkeel(*words: object, threads: int = 2, command: Path = COMMAND) -> Run:
    flags = [] if words[0] in ("dataset", "inspect") else ["--threads", threads]
    return measure([command, *words, *flags, "--quiet"], threads)


def fit(*words: object, threads: int = 2) -> Run:
    """Its output is the model's run.json."""
    with tempfile.TemporaryDirectory() as out:
        run = graphkeel("fit", *words, "-o", out, threads=threads)
        with open(f"{out}/run.json") as record:
            return Run(record.read(), run.seconds, run.peak_mb)


def epoch_seconds(record: str) -> float:
    """The mean time of an epoch in a run.json, without set-up, validation and checkpoints."""
    run = json.loads(record)
    return float(run["seconds"]["epochs"] / run["epochs"])


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*cells: object) -> None:
    print_row(*cells)
    print_row(*["---"] * len(cells))


def peer(script: str, *words: object, threads: int = 2) -> tuple[dict[str, float], Run]:
    """Runs one of bench/peers with this Python, and gives what it printed."""
    run = measure([sys.executable, Path(__file__).parent / "peers" / script, *words], threads)
    return json.loads(run.output), run
