"""Table 2 of the JAME paper: macro-F1 by the share of labels that training observes.

The paper's protocol scores on nodes whose labels training saw; the held-out one does not.
"""

from common import in_parallel, inputs, parser, print_table, runs_of, short, shown
from jame_common import GRAPHS, published

SHARES = [0.1, 0.3, 0.5, 0.8, 1.0]
PAPER = {
    ("cora", "jame"): [0.621, 0.663, 0.729, 0.892, 0.981],
    ("cora", "lane"): [0.663, 0.684, 0.726, 0.769, 0.808],
    ("citeseer", "jame"): [0.616, 0.651, 0.731, 0.810, 0.936],
    ("citeseer", "lane"): [0.538, 0.607, 0.616, 0.635, 0.677],
    ("facebook", "jame"): [0.740, 0.769, 0.813, 0.902, 0.983],
    ("facebook", "lane"): [0.522, 0.534, 0.559, 0.578, 0.581],
}


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--runs", type=int, default=3)
    args = arguments.parse_args()
    graphs, runs = (GRAPHS[:1], 1) if args.quick else (GRAPHS, args.runs)

    def cell(job: tuple[str, str, str, float]) -> list[float]:
        graph, method, protocol, share = job
        options = ["--label-share", share, "--seeds", runs]
        if protocol == "published":
            return published(args.data / graph, "labels", method, *options)
        if share == 1:
            return []
        return runs_of(
            "macro-f1",
            *inputs(args.data / graph),
            "--task",
            "labels",
            "--method",
            method,
            *options,
        )

    kinds = [("jame", "published"), ("jame", "held-out"), ("lane", "published")]
    results = in_parallel(
        cell, [(g, *kind, share) for g in graphs for kind in kinds for share in SHARES]
    )
    rows = []
    for graph in graphs:
        for method, protocol in kinds:
            cells = [results[graph, method, protocol, share] for share in SHARES]
            rows.append([graph, method, protocol, *(shown(each) if each else "" for each in cells)])
            if protocol == "published":
                rows.append(["", "", "the paper", *map(short, PAPER[graph, method])])
    print_table(["graph", "method", "protocol", *(f"{share:.0%}" for share in SHARES)], rows)
    print(f"{runs} runs a cell. The published protocol is scored on data seen in training.")


if __name__ == "__main__":
    main()
