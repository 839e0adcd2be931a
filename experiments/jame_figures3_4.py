"""Figures 3 and 4 of the JAME paper: link and attribute AUC by dimension, for five methods.

They are scored on data seen in training. The paper's text gives one value of each figure: JAME on
Cora at 128 dimensions, which is drawn as a star. Needs matplotlib.
"""

from pathlib import Path

import matplotlib.pyplot as plt
from common import in_parallel, parser, print_table, short
from jame_common import COLOURS, GRAPHS, IMAGES, published

FIGURES = {3: ("links", 0.951), 4: ("attributes", 0.956)}


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--figure", type=int, choices=list(FIGURES), required=True)
    arguments.add_argument("--dims", type=int, nargs="+", default=[16, 32, 64, 128])
    arguments.add_argument("--output", type=Path)
    args = arguments.parse_args()
    task, paper = FIGURES[args.figure]
    graphs, dims = (GRAPHS[:1], [16, 128]) if args.quick else (GRAPHS, args.dims)

    def score(job: tuple[str, str, int]) -> float:
        return published(args.data / job[0], task, job[1], "--dim", job[2], "--seeds", 1)[0]

    scores = in_parallel(
        score, [(graph, method, dim) for graph in graphs for method in COLOURS for dim in dims]
    )
    figure, axes = plt.subplots(
        1, len(graphs), figsize=(4 * len(graphs), 3.2), squeeze=False, layout="constrained"
    )
    for axis, graph in zip(axes[0], graphs, strict=True):
        for method, colour in COLOURS.items():
            axis.plot(
                dims, [scores[graph, method, dim] for dim in dims], "o-", color=colour, label=method
            )
        axis.set_xscale("log", base=2)
        axis.set_xticks(dims, map(str, dims))
        axis.set(title=graph, xlabel="dimensions")
    axes[0, 0].plot([128], [paper], "*", color="black", markersize=12, label="JAME, in the paper")
    axes[0, 0].set_ylabel(f"AUC of {task} seen in training")
    figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=6)
    figure.savefig(args.output or IMAGES / f"jame-figure{args.figure}.png", dpi=80)
    print_table(
        ["graph", "method", *dims],
        ([g, m, *(short(scores[g, m, dim]) for dim in dims)] for g in graphs for m in COLOURS),
    )


if __name__ == "__main__":
    main()
