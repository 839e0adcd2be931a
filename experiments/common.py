"""What the experiments share: running the command, and printing our figures beside a paper's."""

import argparse
import json
import math
import os
import statistics
import subprocess
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

ROOT = Path(__file__).resolve().parent.parent
COMMAND = os.environ.get("GRAPHKEEL", str(ROOT / "build" / "graphkeel"))

Job = TypeVar("Job")
Result = TypeVar("Result")


def parser(description: str | None, with_data: bool = True) -> argparse.ArgumentParser:
    made = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    if with_data:
        made.add_argument("data", type=Path, help="a folder with a folder for each graph")
    made.add_argument("--quick", action="store_true", help="a rough run, in about a minute")
    return made


def graphkeel(*words: object) -> str:
    """Runs the command on one thread: the experiments run one for each core instead."""
    line = [COMMAND, *map(str, words), "--quiet"]
    if words[0] in ("fit", "evaluate") and "--threads" not in line:
        line += ["--threads", "1"]
    return subprocess.check_output(line, text=True)


def inputs(folder: Path, stems: Sequence[str] = ("features", "labels")) -> list[str]:
    flags = {"features": "--attributes", "labels": "--labels"}
    words = [str(folder / "edges.csv")]
    for stem in stems:
        for path in sorted(folder.glob(f"{stem}.csv*"))[:1]:
            words += [flags[stem], str(path)]
    return words


def runs_of(metric: str, *words: object) -> list[float]:
    """The value of `metric` for each seed of an evaluation of one method on one task."""
    scores = json.loads(graphkeel("evaluate", *words, "--json"))["scores"]
    return next(s["runs"] for s in scores if s["metric"] == metric and not s["baseline"])


def in_parallel(work: Callable[[Job], Result], jobs: Iterable[Job]) -> dict[Job, Result]:
    listed = list(jobs)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return dict(zip(listed, pool.map(work, listed), strict=True))


def mean_and_error(values: Sequence[float]) -> tuple[float, float]:
    error = statistics.stdev(values) / math.sqrt(len(values)) if len(values) > 1 else math.nan
    return statistics.fmean(values), error


def short(value: float) -> str:
    return f"{value:.3f}".replace("0.", ".", 1)


def shown(values: Sequence[float]) -> str:
    mean, error = mean_and_error(values)
    return short(mean) if math.isnan(error) else f"{short(mean)} ± {short(error)}"


def print_table(header: Sequence[Any], rows: Iterable[Sequence[Any]]) -> None:
    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(map(str, row)) + " |")
    print(flush=True)
