"""What attributes that say nothing cost, against links alone, and what one wild value costs.

    python bench/useless_attributes.py FOLDER [--seeds 5] [--fit='--threads 1']

FOLDER has edges.csv and labels.csv. Its own attributes are not used.
"""

import argparse
import json
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from graphs import COMMAND

SHOWN = [("links", "auc"), ("labels", "accuracy"), ("attributes", "auc")]
TAGS_A_NODE = 5


def attribute_tables(labels: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame | None]]:
    nodes = labels.node.to_numpy()
    random = np.random.default_rng(0)
    yield "none", None
    for count in (10, 260, 5000):
        tags = [f"t{t}" for _ in nodes for t in random.choice(count, TAGS_A_NODE, replace=False)]
        yield f"{count} tags", pd.DataFrame({"node": nodes.repeat(TAGS_A_NODE), "attribute": tags})
    cities = [f"c{city}" for city in random.integers(260, size=len(nodes))]
    yield "a category of 260", pd.DataFrame({"node": nodes, "city": cities})
    for count in (10, 260):
        numbers = pd.DataFrame(random.normal(size=(len(nodes), count)).round(3)).add_prefix("x")
        yield f"{count} numbers", numbers.assign(node=nodes)

    # Ages from 50 to 80 that follow the label.
    classes = labels.label.astype("category").cat.codes.to_numpy()
    ages = 50 + 30 * (classes + random.random(len(nodes))) / (classes.max() + 1)
    yield "a useful number", pd.DataFrame({"node": nodes, "age": ages})
    yield "the same with one 99999", pd.DataFrame({"node": nodes, "age": [99999, *ages[1:]]})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", default="5")
    parser.add_argument("--fit", default="", help="more flags for evaluate")
    args = parser.parse_args()
    labels = args.folder / "labels.csv"
    print("| attributes | link AUC | label accuracy | attribute AUC |\n" + "| --- " * 4 + "|")
    for name, table in attribute_tables(pd.read_csv(labels, dtype=str)):
        with tempfile.NamedTemporaryFile(suffix=".csv") as file:
            flags = ["--labels", str(labels), "--seeds", args.seeds, *args.fit.split()]
            tasks = "links,labels"
            if table is not None:
                table.to_csv(file.name, index=False)
                flags += ["--attributes", file.name]
                tasks += "" if "float" in str(table.dtypes.tolist()) else ",attributes"
            command = [str(COMMAND), "evaluate", str(args.folder / "edges.csv"), *flags]
            output = subprocess.check_output([*command, "--task", tasks, "--json", "--quiet"])
        cells = {
            (score["task"], score["metric"]): f"{score['mean']:.3f} ± {score['standard_error']:.3f}"
            for score in json.loads(output)["scores"]
            if not score["baseline"]
        }
        print(f"| {name} | {' | '.join(cells.get(case, '') for case in SHOWN)} |", flush=True)


if __name__ == "__main__":
    main()
