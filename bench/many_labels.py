"""The time and peak memory of a fit on a planted graph of a million nodes, a tenth labelled.

    python bench/many_labels.py FOLDER [--nodes 1000000] [--communities 8]

FOLDER keeps the graph and the model, about 3 GB. A fifth of the labels are shuffled, since no
second stage is tried where the first one is all but perfect. Needs pandas.
"""

import argparse
import json
from pathlib import Path

import numpy as np
import pandas as pd
from graphs import input_flags
from measuring import graphkeel


def spoil_labels(path: Path) -> None:
    random = np.random.default_rng(0)
    labels = pd.read_csv(path)
    wrong = random.random(len(labels)) < 0.2
    labels.loc[wrong, "label"] = random.permutation(labels["label"][wrong].to_numpy())
    labels.to_csv(path, index=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--nodes", type=int, default=1_000_000)
    parser.add_argument("--communities", type=int, default=8)
    args = parser.parse_args()
    shape = ["--nodes", args.nodes, "--links", 10 * args.nodes, "--attributes", 10000]
    shape += ["--communities", args.communities, "--label-share", 0.1]
    graphkeel("dataset", "planted", *shape, "-o", args.folder)
    spoil_labels(args.folder / "labels.csv")

    model = args.folder / "model"
    fit = graphkeel("fit", *input_flags(args.folder), "--force", "-o", model)
    run = json.loads((model / "run.json").read_text())
    print(
        f"fit: {fit.seconds:.0f} s, {run['seconds']['labels']:.0f} s of them in the second stage, "
        f"and {fit.peak_mb:.0f} MB. Held-back accuracy {run['validation']['labels']['score']:.3f}, "
        f"from {run.get('label_blend')}.",
        flush=True,
    )
    asked = graphkeel("predict", "labels", model, "-o", args.folder / "answers.csv")
    print(f"predict labels: {asked.seconds:.0f} s and {asked.peak_mb:.0f} MB.")


if __name__ == "__main__":
    main()
