"""Figure 5 of the JAME paper: run time by the number of nodes, on parts of the Facebook graph.

The paper finds JAME the fastest, by a margin that grows, with each baseline at its authors'
settings. Here each runs with graphkeel's defaults. Needs matplotlib.
"""

import json
import tempfile
from pathlib import Path

import matplotlib.pyplot as plt
from common import graphkeel, in_parallel, inputs, parser, print_table
from jame_common import COLOURS, IMAGES


def seconds(folder: Path, method: str, nodes: int) -> float:
    """Of a fit on the first nodes, which are whole ego networks but for the last."""
    with tempfile.TemporaryDirectory() as name:
        part = Path(name)
        for file, id_columns in (("edges.csv", 2), ("features.csv", 1), ("labels.csv", 1)):
            header, *rows = (folder / file).read_text().splitlines()
            kept = (row for row in rows if max(map(int, row.split(",")[:id_columns])) < nodes)
            (part / file).write_text("\n".join([header, *kept]))
        graphkeel("fit", *inputs(part), "--method", method, "--no-hold-back", "-o", part / "model")
        return float(json.loads((part / "model" / "run.json").read_text())["seconds"]["fit"])


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--output", type=Path, default=IMAGES / "jame-figure5.png")
    args = arguments.parse_args()
    sizes = [500, 1000] if args.quick else [1000, 2000, 3000, 4039]
    times = in_parallel(
        lambda job: seconds(args.data / "facebook", *job),
        [(m, size) for m in COLOURS for size in sizes],
    )
    figure, axis = plt.subplots(figsize=(5, 3.4), layout="constrained")
    for method, colour in COLOURS.items():
        axis.plot(sizes, [times[method, size] for size in sizes], "o-", color=colour, label=method)
    axis.set(xlabel="nodes", ylabel="seconds on one thread", ylim=(0, None))
    axis.legend()
    figure.savefig(args.output, dpi=80)
    print_table(
        ["method", *sizes], ([m, *(f"{times[m, size]:.1f} s" for size in sizes)] for m in COLOURS)
    )


if __name__ == "__main__":
    main()
