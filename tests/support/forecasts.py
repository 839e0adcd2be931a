"""A small shop with a year of orders, for forecasts."""

import numpy as np
import pandas as pd

START = pd.Timestamp("2023-01-01")
SCHEMA = """\
[[nodes]]
type = "customer"
file = "customers.csv"
id = "customer"

[[nodes]]
type = "product"
file = "products.csv"
id = "product"
text = ["title"]

[[events]]
type = "invoice"
file = "invoices.csv"
id = "invoice"
time = "time"
references = { customer = "customer" }
outcomes = ["returned"]

[[events]]
type = "line"
file = "lines.csv"
references = { invoice = "invoice", product = "product" }
"""
CHURN = ["--label-type", "customer", "--predict", "no invoice", "--horizon", "30d"]


def at(days):
    return START + pd.to_timedelta(days, "D")


def shop_tables(customers=300, seed=0):
    """Each customer orders at its own rate until it leaves, and returns at its own rate too.

    From day 300 on there is a new channel, and new customers who are in no other table.
    """
    random = np.random.default_rng(seed)
    rate, leaves = random.lognormal(-3, 0.9, customers), random.exponential(700, customers)
    owner = np.repeat(np.arange(customers), random.poisson(rate * np.minimum(leaves, 365)))
    days = random.random(len(owner)) * np.minimum(leaves, 365)[owner]
    size, fussy = random.lognormal(3, 0.8, customers), random.random(customers) < 0.25
    invoices = pd.DataFrame(
        {
            "customer": np.where(
                (days > 300) & (random.random(len(owner)) < 0.05), -owner - 1, owner
            ),
            "time": at(days).floor("min"),
            "total": (size[owner] * random.lognormal(0, 0.3, len(owner))).round(2),
            "channel": np.where(days > 300, "app", random.choice(["shop", "web"], len(owner))),
            "returned": (random.random(len(owner)) < np.where(fussy[owner], 0.6, 0.05)).astype(int),
        }
    ).sort_values("time")
    invoices.insert(0, "invoice", range(len(invoices)))
    lines = {
        "invoice": invoices["invoice"].repeat(2),
        "product": random.integers(40, size=2 * len(invoices)),
    }
    return {
        "customers": pd.DataFrame(
            {"customer": range(customers), "town": random.choice(list("abc"), customers)}
        ),
        "products": pd.DataFrame(
            {"product": range(40), "title": [f"thing{k % 5} sort{k % 7}" for k in range(40)]}
        ),
        "invoices": invoices,
        "lines": pd.DataFrame(lines),
    }


def cut(tables, time):
    """As they stood then."""
    invoices, lines = tables["invoices"], tables["lines"]
    invoices = invoices[invoices["time"] < time]
    return tables | {
        "invoices": invoices,
        "lines": lines[lines["invoice"].isin(invoices["invoice"])],
    }


def write(folder, tables, schema=SCHEMA):
    folder.mkdir(exist_ok=True)
    for name, table in tables.items():
        table.to_csv(folder / f"{name}.csv", index=False)
    (folder / "graph.toml").write_text(schema)
    return folder / "graph.toml"


def spend(tables, days, horizon=30):
    """node,time,label: what each earlier customer spends from each of these days on."""
    invoices, rows = tables["invoices"], []
    for time in map(at, days):
        nodes = sorted(set(invoices["customer"][invoices["time"] < time]))
        window = invoices[invoices["time"].between(time, time + pd.Timedelta(days=horizon), "left")]
        totals = window.groupby("customer")["total"].sum().reindex(nodes, fill_value=0)
        rows.append(pd.DataFrame({"node": nodes, "time": time, "label": totals.to_numpy()}))
    return pd.concat(rows, ignore_index=True)


def churn(tables, days):
    rows = spend(tables, days)
    return rows.assign(label=(rows["label"] == 0).astype(int))
