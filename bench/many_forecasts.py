"""Time and memory of a forecast on a large planted shop.

    python bench/many_forecasts.py [--events 20000000] [--labels 1000000] [--keep FOLDER]

Customers buy at their own rates until each leaves. A label says whether a customer buys nothing in
the next 30 days. The labels are given in a file, and then made by --predict. Needs pandas.
"""

import argparse
import json
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from measuring import graphkeel, print_header, print_row

DAY, DAYS, HORIZON, CUT_OFFS, START = 86_400, 720, 30, 5, 1_600_000_000
SCHEMA = """\
[[nodes]]
type = "customer"
file = "customers.csv"
id = "customer"

[[events]]
type = "order"
file = "orders.csv"
time = "time"
references = { customer = "customer", product = "product" }
"""


def plant(folder: Path, events: int, labels: int) -> None:
    random = np.random.default_rng(0)
    customers = labels // CUT_OFFS
    leaves = np.minimum(random.exponential(2 * DAYS, customers), DAYS) * DAY
    shares = random.lognormal(0, 1, customers) * leaves
    customer = random.choice(customers, events, p=shares / shares.sum())
    time = (random.random(events) * leaves[customer]).astype(np.int64)
    orders = {
        "customer": customer,
        "product": (50_000 * random.random(events) ** 3).astype(np.int64),
        "time": START + time,
        "amount": random.lognormal(3, 1, events).round(2),
        "channel": pd.Categorical.from_codes(
            random.integers(3, size=events), ["app", "shop", "web"]
        ),
    }
    pd.DataFrame(orders).sort_values("time").to_csv(folder / "orders.csv", index=False)
    ages = {"customer": range(customers), "age": random.integers(18, 80, customers)}
    pd.DataFrame(ages).to_csv(folder / "customers.csv", index=False)
    rows = []
    for cut in DAY * (DAYS - HORIZON * np.arange(1, CUT_OFFS + 1)):
        buyers = customer[(time >= cut) & (time < cut + HORIZON * DAY)]
        silent = (np.bincount(buyers, minlength=customers) == 0).astype(int)
        rows.append(pd.DataFrame({"node": range(customers), "time": START + cut, "label": silent}))
    pd.concat(rows).to_csv(folder / "labels.csv", index=False)
    (folder / "graph.toml").write_text(SCHEMA)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=20_000_000)
    parser.add_argument("--labels", type=int, default=1_000_000)
    parser.add_argument("--keep", type=Path, help="a folder for the tables, to use them again")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        folder, model = args.keep or Path(work), Path(work) / "model"
        folder.mkdir(exist_ok=True)
        if not (folder / "graph.toml").exists():
            plant(folder, args.events, args.labels)
        print_header("labels", "rows", "fit, s", "peak, MB", "AUC", "baseline", "predict, s")
        for flag, value in [("--labels", folder / "labels.csv"), ("--predict", "no order")]:
            asked = [flag, value, "--label-type", "customer", "--horizon", f"{HORIZON}d"]
            fit = graphkeel("fit", folder / "graph.toml", *asked, "-o", model, "--force")
            run = json.loads((model / "run.json").read_text())
            scores = [f"{run['validation']['labels'][key]:.4f}" for key in ("score", "baseline")]
            answer = graphkeel("predict", "labels", model)
            costs = f"{fit.seconds:.0f}", f"{fit.peak_mb:.0f}"
            print_row(flag, run["forecast"]["labels"], *costs, *scores, f"{answer.seconds:.1f}")


if __name__ == "__main__":
    main()
