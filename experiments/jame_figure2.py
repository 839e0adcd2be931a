"""Figure 2 of the JAME paper: t-SNE of the embeddings, with every label observed.

The paper shows compact, separate classes. Needs matplotlib.
"""

import csv
import tempfile
from pathlib import Path

import matplotlib.pyplot as plt
from common import graphkeel, in_parallel, inputs, parser
from jame_common import GRAPHS, IMAGES


def places(folder: Path) -> dict[str, tuple[float, float]]:
    with tempfile.TemporaryDirectory() as out:
        graphkeel("fit", *inputs(folder), "--method", "jame", "--no-hold-back", "-o", out)
        graphkeel("embed", out, "--map", "-o", Path(out) / "map.csv")
        with open(Path(out) / "map.csv") as file:
            return {row["node"]: (float(row["x"]), float(row["y"])) for row in csv.DictReader(file)}


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--output", type=Path, default=IMAGES / "jame-figure2.png")
    args = arguments.parse_args()
    maps = in_parallel(
        lambda graph: places(args.data / graph), GRAPHS[:1] if args.quick else GRAPHS
    )
    figure, axes = plt.subplots(
        1, len(maps), figsize=(4 * len(maps), 4), squeeze=False, layout="constrained"
    )
    for axis, (graph, where) in zip(axes[0], maps.items(), strict=True):
        with open(args.data / graph / "labels.csv") as file:
            label = {row["node"]: row["label"] for row in csv.DictReader(file)}
        for name in sorted(set(label.values())):
            points = [where[node] for node in where if label.get(node) == name]
            axis.scatter([x for x, _ in points], [y for _, y in points], s=3)
        axis.set(title=graph, xticks=[], yticks=[])
    figure.supxlabel("A colour for each label. Training saw all of them.", fontsize=10)
    figure.savefig(args.output, dpi=80)
    print(f"Wrote {args.output}")


if __name__ == "__main__":
    main()
