"""The labels' network beside one in PyTorch, and what its pilot costs where it is skipped.

    python bench/network_speed.py DATA [--seeds 3]

Needs pandas, scikit-learn and PyTorch. The peer has 8 layers of 64 units and takes 200 steps.
"""

import argparse
import io
import json
import tempfile
from pathlib import Path

import pandas as pd
from measuring import graphkeel, peer, print_header, print_row
from node_jobs import kind_flags
from node_protocol import load, scores

SKIPPED = ["tolokers", "reddit_fraud", "wiki_traffic", "facebook_names"]


def fitted(data: Path, name: str, seed: int) -> tuple[dict[str, float], float]:
    """The seconds of a fit's phases and, of two classes, its test AUC."""
    job = load(data, name, 0)
    with tempfile.TemporaryDirectory() as work:
        model = f"{work}/model"
        graphkeel("fit", *job.arguments(Path(work)), *kind_flags(job), "--seed", seed, "-o", model)
        seconds = json.loads(Path(model, "run.json").read_text())["seconds"]
        if job.metric != "AUC":
            return seconds, float("nan")
        printed = graphkeel("predict", "labels", model, "--top", 2).output
    answers = pd.read_csv(io.StringIO(printed), dtype={"node": str, "label": str}, index_col="node")
    return seconds, scores(job, answers.pivot(columns="label", values="probability"))["AUC"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    args = parser.parse_args()
    theirs, _ = peer("message_passing.py", args.data / "minesweeper")
    print_header("minesweeper", "AUC", "seconds to train", "PyTorch's over those")
    print_row("PyTorch", f"{theirs['auc']:.4f}", f"{theirs['seconds']:.1f}", "")
    for seed in range(args.seeds):
        seconds, auc = fitted(args.data, "minesweeper", seed)
        own = seconds["labels/pilot"] + seconds.get("labels/network", 0)
        print_row(
            f"keel, seed {seed}", f"{auc:.4f}", f"{own:.1f}", f"{theirs['seconds'] / own:.1f}"
        )
    print()
    print_header("set", "the network is trained", "the pilot over the rest of the fit")
    for name in SKIPPED:
        seconds, _ = fitted(args.data, name, 0)
        pilot = seconds.get("labels/pilot", 0)
        print_row(name, "labels/network" in seconds, f"{pilot / (seconds['fit'] - pilot):.3f}")


if __name__ == "__main__":
    main()
