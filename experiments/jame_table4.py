"""Table 4 of the JAME paper: task weights and scores on Cora, epoch by epoch.

All scores are under the paper's protocol, on data seen in training.
"""

import json
import tempfile
from pathlib import Path

from common import graphkeel, in_parallel, inputs, parser, print_table, short
from jame_common import published

TASKS = ["links", "attributes", "labels"]
PAPER = {  # three weights, then link AUC, attribute AUC and macro-F1
    1: [0.920, 0.930, 0.916, 0.746, 0.811, 0.615],
    2: [0.837, 0.856, 0.831, 0.829, 0.895, 0.818],
    3: [0.755, 0.777, 0.763, 0.887, 0.929, 0.913],
    4: [0.671, 0.698, 0.733, 0.922, 0.938, 0.960],
    5: [0.587, 0.619, 0.714, 0.937, 0.946, 0.964],
    6: [0.503, 0.542, 0.704, 0.944, 0.948, 0.972],
    7: [0.418, 0.459, 0.689, 0.947, 0.954, 0.978],
    8: [0.333, 0.383, 0.678, 0.951, 0.956, 0.981],
}
# With the rate fixed, a run of k epochs is the start of the run of eight.
RATE = ["--weight-rate", 0.001]


def main() -> None:
    args = parser(__doc__).parse_args()
    cora = args.data / "cora"
    epochs = [1, 8] if args.quick else list(PAPER)
    with tempfile.TemporaryDirectory() as out:
        graphkeel("fit", *inputs(cora), "--method", "jame", *RATE, "--no-hold-back", "-o", out)
        weights = json.loads((Path(out) / "run.json").read_text())["curves"]["weights"]

    def score(job: tuple[int, str]) -> float:
        return published(
            cora, job[1], "jame", *RATE, "--epochs", job[0], "--label-share", 1, "--seeds", 1
        )[0]

    scores = in_parallel(score, [(epoch, task) for epoch in epochs for task in TASKS])
    rows = []
    for epoch in epochs:
        ours = [weights[task]["values"][epoch - 1] for task in TASKS] + [
            scores[epoch, task] for task in TASKS
        ]
        rows.append(
            [
                epoch,
                *(
                    f"{short(own)} ({short(theirs)})"
                    for own, theirs in zip(ours, PAPER[epoch], strict=True)
                ),
            ]
        )
    print_table(
        ["epoch", *(f"w {task}" for task in TASKS), "link AUC", "attribute AUC", "macro-F1"], rows
    )
    print("The paper's figures are in brackets. Scores are on data seen in training.")


if __name__ == "__main__":
    main()
