"""Nightly warm starts on a shop's purchases, beside a fit from the beginning on each night.

    python bench/nightly.py DATA/online_retail [--nights 30] [--horizon 30d] [--every 1]

Each night adds a day, and starts from the model of the night before. The last night is 30 days
before the data ends. NDCG@20 is of each customer's new items in the 30 days that follow. `--every`
compares fewer nights. Times are CPU seconds on one thread. Needs pandas.
"""

import argparse
import io
import tempfile
from pathlib import Path

import pandas as pd
from measuring import cpu_seconds, graphkeel, print_header, print_row
from standard_protocol import list_ndcg

AHEAD = pd.Timedelta(days=30)
DAY = pd.Timedelta(days=1)
ENDS = ["source", "target"]


def read_purchases(folder: Path) -> pd.DataFrame:
    invoices, lines = (
        pd.read_csv(folder / f"{name}.csv.gz", dtype=str) for name in ("invoices", "lines")
    )
    rows = lines.merge(invoices[invoices.kind == "sale"])
    ends = {"source": "customer " + rows.customer, "target": "product " + rows["product"]}
    return pd.DataFrame(ends | {"time": pd.to_datetime(rows.time)})


def fit(links: Path, model: Path, *flags: object) -> float:
    start = cpu_seconds()
    words = ["--bipartite", "--directed", "--time", "time", "--force", *flags]
    graphkeel("fit", links, *words, "-o", model, threads=1)
    return cpu_seconds() - start


def judged(model: Path, test: pd.DataFrame) -> tuple[float, float]:
    """NDCG@20, and the mean probability of all lists."""
    printed = graphkeel("predict", "links", model, "--per-node", 20, "--probability").output
    answers = pd.read_csv(io.StringIO(printed))
    return list_ndcg(test, answers, 20), float(answers.probability.mean())


def new_purchases(rows: pd.DataFrame, night: pd.Timestamp) -> pd.DataFrame:
    past, later = rows[rows.time < night], rows[rows.time.between(night, night + AHEAD)]
    later = later[later.source.isin(past.source) & later.target.isin(past.target)]
    both = (
        later[ENDS]
        .drop_duplicates()
        .merge(past[ENDS].drop_duplicates(), how="left", indicator="found")
    )
    return both[both.found == "left_only"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--nights", type=int, default=30)
    parser.add_argument("--horizon", help="of the first fit, and of those from the beginning")
    parser.add_argument("--every", type=int, default=1)
    args = parser.parse_args()
    rows = read_purchases(args.folder)
    first = rows.time.max().normalize() - AHEAD - args.nights * DAY
    flags = ["--horizon", args.horizon] if args.horizon else []
    results = []
    print_header("night", "NDCG, warm", "cold", "probability, warm over cold", "time, likewise")
    with tempfile.TemporaryDirectory() as work:
        links, warm, cold = (Path(work) / name for name in ("links.csv", "warm", "cold"))
        rows[rows.time < first].to_csv(links, index=False)
        fit(links, warm, *flags)
        for number in range(1, args.nights + 1):
            night = first + number * DAY
            rows[rows.time < night].to_csv(links, index=False)
            seconds = fit(links, warm, "--from", warm)
            if number % args.every > 0:
                continue
            share = seconds / fit(links, cold, *flags)
            test = new_purchases(rows, night)
            (ndcg, chance), (cold_ndcg, cold_chance) = judged(warm, test), judged(cold, test)
            results.append((ndcg - cold_ndcg, chance / cold_chance, share))
            print_row(
                number,
                f"{ndcg:.4f}",
                f"{cold_ndcg:.4f}",
                f"{chance / cold_chance:.2f}",
                f"{share:.2f}",
            )
    table = pd.DataFrame(results, columns=["NDCG, warm less cold", "probability", "time"])
    print("", table.agg(["min", "mean", "max"]).round(4), sep="\n")


if __name__ == "__main__":
    main()
