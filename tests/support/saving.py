"""Small tables, written as programs and people save them."""

import csv
import io

SAVINGS = {
    "plain": {},
    "windows": {"start": "\ufeff", "lineterminator": "\r\n"},
    "semicolons": {"delimiter": ";", "lineterminator": "\r\n"},
    "all quoted": {"quoting": csv.QUOTE_ALL},
    "tabs and empty rows": {"delimiter": "\t", "lineterminator": "\n\n"},
}


def save(folder, tables, saving="plain"):
    """`tables` has each file's header, or None, and its rows. Returns the names of the files."""
    dialect = {"lineterminator": "\n"} | SAVINGS[saving]
    start = dialect.pop("start", "")
    for name, (header, rows) in tables.items():
        text = io.StringIO()
        csv.writer(text, **dialect).writerows([*([header.split(",")] if header else []), *rows])
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes((start + text.getvalue()).encode())
    return list(tables)


def day(k):
    """The date of day `k`, in a year of twelve months of 28 days."""
    return f"{2021 + k // 336}-{k // 28 % 12 + 1:02}-{k % 28 + 1:02}"


def relations(read):
    """Of what `inspect --json` prints: each relation's types, links and whether it has times."""
    return {
        each["name"]: (each["source"], each["target"], each["links"], each["timed"])
        for each in read["relations"]
    }


def types(read):
    return {each["name"]: each["nodes"] for each in read["node_types"]}


SHOP = {
    "patrons": ("patron,town", [(100 + 3 * k, f"town {k % 3}") for k in range(12)]),
    "cheeses": ("cheese,milk", [(f"C{k}", ("cow", "goat")[k % 2]) for k in range(7)]),
    "receipts": (
        "receipt,patron,issued,total",
        [(k, 100 + 3 * (k % 12), f"{day(k)} 10:30:00", 4.5 + k) for k in range(1, 41)],
    ),
    "slices": (
        "receipt,cheese,grams",
        [(k // 2 + 1, f"C{k % 7}", 50 + 25 * (k % 5)) for k in range(80)],
    ),
}
"""Slices have no time, and lead to a patron only through their receipt."""
SHOP_RELATIONS = {"slice": ("patron", "cheese", 80, True)}
