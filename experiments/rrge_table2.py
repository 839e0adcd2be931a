"""Table 2 of the RRGE paper: the AUC of the links of unseen nodes, with the 2 x 2,000 network.

DATA holds webkb and dblp_can. WordNet is written by `graphkeel dataset`. The last two stand in for
the paper's graphs, which are not public in that form, so their figures cannot be compared with it.
"""

import tempfile
from pathlib import Path

from common import graphkeel, in_parallel, inputs, parser, print_table, runs_of, short, shown

METHODS = {"LR": ["--method", "sips"]}
METHODS |= {
    f"γ={gamma}": ["--method", "rrge", "--gamma", gamma] for gamma in ("0.1", "0.3", "0.5", "1")
}
PAPER = {
    10: [0.806, 0.832, 0.828, 0.827, 0.816],
    50: [0.792, 0.815, 0.805, 0.800, 0.793],
    100: [0.822, 0.842, 0.838, 0.836, 0.828],
}
PROTOCOL = ["--task", "new-nodes", "--protocol", "published", "--no-scale-attributes"]


def webkb(folder: Path, dims: list[int], seeds: int, options: list[object]) -> None:
    def cell(job: tuple[str, int, int]) -> float:
        method, dim, seed = job
        flags = [*METHODS[method], "--dim", dim, "--slow-after", 100, "--seed", seed, "--seeds", 1]
        return runs_of("auc", *inputs(folder), *PROTOCOL, *flags, *options)[0]

    results = in_parallel(
        cell, [(m, dim, seed) for m in METHODS for dim in dims for seed in range(seeds)]
    )
    rows = []
    for dim in dims:
        rows.append(
            [dim, *(shown([results[m, dim, seed] for seed in range(seeds)]) for m in METHODS)]
        )
        rows.append(["paper", *map(short, PAPER[dim])])
    print(f"WebKB, {seeds} runs a cell.\n")
    print_table(["K", *METHODS], rows)


def stand_ins(folders: dict[str, Path], steps: int) -> None:
    def cell(job: tuple[str, str]) -> list[float]:
        name, method = job
        epochs = max(steps // 500, 1)
        flags = [*METHODS[method], "--dim", 10, "--epochs", epochs, "--steps", steps // epochs]
        return runs_of("auc", *inputs(folders[name]), *PROTOCOL, *flags, "--seeds", 1)

    results = in_parallel(cell, [(name, method) for method in METHODS for name in folders])
    print(f"Stand-ins at K = 10: one run a cell, of {steps} steps.\n")
    print_table(
        ["graph", *METHODS],
        ([name, *(shown(results[name, m]) for m in METHODS)] for name in folders),
    )


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--runs", type=int, default=10, help="on WebKB")
    arguments.add_argument("--patience", type=int, default=20, help="20 runs all 2,000 steps")
    arguments.add_argument(
        "--epochs", type=int, default=0, help="of 100 steps, in place of patience"
    )
    arguments.add_argument("--stand-in-steps", type=int, default=10000, help="0 leaves them out")
    args = arguments.parse_args()
    if args.quick:
        webkb(args.data / "webkb", [10], 1, ["--epochs", 1])
        return
    if args.runs > 0:
        webkb(
            args.data / "webkb",
            list(PAPER),
            args.runs,
            ["--patience", args.patience, "--epochs", args.epochs],
        )
    if args.stand_in_steps > 0:
        with tempfile.TemporaryDirectory() as wordnet:
            graphkeel("dataset", "wordnet", "-o", wordnet)
            stand_ins(
                {"WordNet": Path(wordnet), "dblp_can": args.data / "dblp_can"}, args.stand_in_steps
            )


if __name__ == "__main__":
    main()
