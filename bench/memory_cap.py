"""Each kind of job and its answers under --memory, at a third of the uncapped peak.

    python bench/memory_cap.py FOLDER [--nodes 200000] [--kinds plain,...] [--limits cgroup,rlimit]

The system holds each run to the same size as the cap. A cgroup counts the cache of files too, so
the scratch files then go at the pace of the disk. If the cap makes a fit train on batches, its
model is compared with that of an uncapped fit on as many. FOLDER keeps the inputs and the models.
"""

import argparse
import filecmp
import json
from pathlib import Path

from graphs import COMMAND
from large_jobs import KINDS, job_of
from measuring import print_header, print_row
from memory_limits import LIMITS, limited, watched

LEAST_MB = 100
PATIENCE = 4  # times the uncapped time, after which a run is stopped


def batches_of(model: Path) -> int:
    return int(json.loads((model / "run.json").read_text())["options"]["batches"])


def compare(name: str, words: list[object], outputs: tuple[Path, Path], limits: list[str]) -> None:
    free, capped = outputs
    line = [COMMAND, *words, "--quiet", "-o"]
    alone = watched([*line, free])
    cap = max(round(alone.resident_mb / 3), LEAST_MB)
    for limit in limits:
        flags = ["--memory", cap / 1000, "--scratch", free.parent]
        run = limited([*line, capped, *flags], limit, cap, PATIENCE * max(alone.seconds, 2))
        result = "killed" if run.status < 0 else "failed"
        if run.status == 0:
            files = [free, capped]
            if free.is_dir():
                if (batches := batches_of(capped)) != batches_of(free):
                    watched([*line, free, "--batches", batches])
                files = [folder / "model.safetensors" for folder in files]
            result = "same" if filecmp.cmp(*files, shallow=False) else "different"
            result += f" (batches: {batches})" if free.is_dir() else ""
        sizes = (f"{size:.0f}" for size in (alone.resident_mb, cap, run.anonymous_mb))
        times = f"{alone.seconds:.1f}", f"{run.seconds / alone.seconds:.1f}"
        print_row(name, limit, *sizes, *times, result)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--nodes", type=int, default=200_000)
    parser.add_argument("--kinds", default=",".join(KINDS))
    parser.add_argument("--limits", default=",".join(LIMITS))
    args = parser.parse_args()
    limits = args.limits.split(",")
    sizes = ["uncapped MB", "cap", "anonymous"]
    print_header("command", "limit", *sizes, "uncapped s", "times as long", "bytes")
    for kind in args.kinds.split(","):
        job = job_of(kind, args.folder, args.nodes)
        model = args.folder / f"{kind}-model"
        models = model, args.folder / "capped-model"
        compare(f"{kind}: fit", ["fit", *job.inputs, "--force"], models, limits)
        for question in job.questions:
            words: list[object] = [model if word == "MODEL" else word for word in question.split()]
            answers = args.folder / "free.csv", args.folder / "capped.csv"
            compare(f"{kind}: {question.split(' MODEL')[0]}", words, answers, limits)


if __name__ == "__main__":
    main()
