"""Table 3 of the JAME paper: the task weights after training, by the share of observed labels."""

import json
import random
import tempfile
from pathlib import Path

from common import graphkeel, in_parallel, inputs, parser, print_table, short
from jame_common import GRAPHS

SHARES = [0.5, 0.8, 1.0]
PAPER = {
    "cora": [".163 .206 .633", ".225 .316 .652", ".333 .383 .678"],
    "citeseer": [".120 .109 .528", ".166 .135 .556", ".251 .237 .588"],
    "facebook": [".153 .138 .346", ".182 .150 .368", ".281 .224 .398"],
}


def final_weights(folder: Path, share: float) -> str:
    header, *rows = (folder / "labels.csv").read_text().splitlines()
    nodes = sorted({row.partition(",")[0] for row in rows})
    observed = set(random.Random(0).sample(nodes, round(share * len(nodes))))
    with tempfile.TemporaryDirectory() as name:
        labels, model = Path(name) / "labels.csv", Path(name) / "model"
        labels.write_text(
            "\n".join([header, *(row for row in rows if row.partition(",")[0] in observed)])
        )
        options = [
            "--method",
            "jame",
            "--no-hold-back",
            "--weight-rate",
            0.001,
        ]  # the paper's rate
        graphkeel("fit", *inputs(folder, ["features"]), "--labels", labels, *options, "-o", model)
        weights = json.loads((model / "run.json").read_text())["curves"]["weights"]
    return " ".join(
        short(weights[task]["values"][-1]) for task in ("links", "attributes", "labels")
    )


def main() -> None:
    args = parser(__doc__).parse_args()
    graphs = GRAPHS[:1] if args.quick else GRAPHS
    results = in_parallel(
        lambda job: final_weights(args.data / job[0], job[1]),
        [(g, s) for g in graphs for s in SHARES],
    )
    rows = []
    for graph in graphs:
        rows += [
            [graph, *(results[graph, share] for share in SHARES)],
            ["the paper", *PAPER[graph]],
        ]
    print_table(["links, attributes, labels", *(f"{share:.0%}" for share in SHARES)], rows)


if __name__ == "__main__":
    main()
