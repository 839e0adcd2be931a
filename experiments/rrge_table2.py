"""Table 2 of the RRGE paper: the AUC of the links of unseen nodes, with the 2 x 2,000 network.

DATA holds webkb; wordnet_words.py makes the other graph. Every run goes to the paper's last step,
and keeps its best validated model. A finished run is saved in --runs-folder and not repeated, so
the script may be stopped and started again. A row is printed only when all its runs are there.
"""

from concurrent.futures import ThreadPoolExecutor
from os import cpu_count
from pathlib import Path
from typing import NamedTuple

from common import ROOT, inputs, parser, print_table, runs_of, short, shown
from wordnet_words import write_graph

METHODS = {"LR": ["--method", "sips"]}
METHODS |= {
    f"γ={gamma}": ["--method", "rrge", "--gamma", gamma] for gamma in ("0.1", "0.3", "0.5", "1")
}
PAPER = {
    ("WebKB", 10): [0.806, 0.832, 0.828, 0.827, 0.816],
    ("WebKB", 50): [0.792, 0.815, 0.805, 0.800, 0.793],
    ("WebKB", 100): [0.822, 0.842, 0.838, 0.836, 0.828],
    ("WordNet", 100): [0.901, 0.901, 0.902, 0.904, 0.900],
}
PROTOCOL = ["--task", "new-nodes", "--protocol", "published", "--no-scale-attributes", "--seeds", 1]
VALIDATIONS = 20
SCHEDULE = {
    "WebKB": ["--steps", 100, "--slow-after", 100],
    "WordNet": ["--steps", 500, "--slow-after", 500 * VALIDATIONS],
}


class Run(NamedTuple):
    graph: str
    dim: int
    method: str
    seed: int

    def path(self, folder: Path) -> Path:
        return folder / ("-".join(map(str, self)) + ".txt")

    def auc(self, graph: Path, validations: int) -> float:
        flags = [*METHODS[self.method], *SCHEDULE[self.graph], "--dim", self.dim]
        flags += ["--epochs", validations, "--seed", self.seed]
        return runs_of("auc", *inputs(graph, ["features"]), *PROTOCOL, *flags)[0]


def print_rows(folder: Path, seeds: int) -> None:
    rows: list[list[str]] = []
    for (graph, dim), figures in PAPER.items():
        cells = [[Run(graph, dim, m, seed).path(folder) for seed in range(seeds)] for m in METHODS]
        if all(path.exists() for cell in cells for path in cell):
            means = (shown([float(path.read_text()) for path in cell]) for cell in cells)
            rows += [[f"{graph}, K = {dim}", *means], ["paper", *map(short, figures)]]
    print_table(["AUC", *METHODS], rows)


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--runs", type=int, default=3, help="of each cell")
    arguments.add_argument("--graphs", nargs="*", choices=SCHEDULE, default=list(SCHEDULE))
    arguments.add_argument("--runs-folder", type=Path, default=ROOT / "out" / "rrge_table2")
    arguments.add_argument("--jobs", type=int, default=cpu_count(), help="runs at a time")
    args = arguments.parse_args()
    folder: Path = args.runs_folder
    graphs = {"WebKB": args.data / "webkb", "WordNet": folder / "wordnet"}
    if args.quick:
        aucs = [Run("WebKB", 10, method, 0).auc(graphs["WebKB"], 1) for method in METHODS]
        print_table(["AUC", *METHODS], [["WebKB, K = 10, 100 steps", *map(short, aucs)]])
        return
    folder.mkdir(parents=True, exist_ok=True)
    if "WordNet" in args.graphs and not (graphs["WordNet"] / "edges.csv").exists():
        write_graph(graphs["WordNet"])

    def finish(run: Run) -> None:
        if not run.path(folder).exists():
            unfinished = run.path(folder).with_suffix(".part")
            unfinished.write_text(str(run.auc(graphs[run.graph], VALIDATIONS)))
            unfinished.rename(run.path(folder))

    rows = [row for row in PAPER if row[0] in args.graphs]
    runs = [Run(*row, m, seed) for row in rows for seed in range(args.runs) for m in METHODS]
    with ThreadPoolExecutor(args.jobs) as pool:
        list(pool.map(finish, runs))
    print_rows(folder, args.runs)


if __name__ == "__main__":
    main()
