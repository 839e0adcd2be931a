"""How many of the exact ten answers `--per-node 10` finds, on real graphs that get an index.

    python bench/index_recall.py DATA [--sets facebook_pages,blogcatalog,tolokers]

An index is used from 10,000 nodes on. Needs pandas and the graphkeel package.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from graphs import input_flags
from measuring import graphkeel, print_header, print_row

import graphkeel as gk

SAMPLED = 100  # nodes


def recall(model: Path, question: list[str], answers: Path) -> float:
    """On a sample of nodes, each of which is asked about alone and so gets the exact answer."""
    loaded = gk.load(model, quiet=True)
    ask = loaded.similar if question == ["similar"] else loaded.predict_links
    found = pd.read_csv(answers, dtype=str)
    column = found.columns[1]
    sample = np.random.default_rng(1).choice(found.source.unique(), SAMPLED, replace=False)
    listed = found[found.source.isin(sample)].groupby("source")[column].apply(set)
    exact = {node: set(ask(node=node, top=10)[column]) for node in sample}
    return float(np.mean([len(exact[node] & listed[node]) / 10 for node in sample]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sets", default="facebook_pages,blogcatalog,tolokers")
    args = parser.parse_args()
    print_header("graph", "method", "predict links", "similar")
    for name in args.sets.split(","):
        for method in ("keel", "fastrp"):
            with tempfile.TemporaryDirectory() as work:
                model, answers = Path(work), Path(work) / "answers.csv"
                graphkeel("fit", *input_flags(args.data / name), "--method", method, "-o", model)
                cells = []
                for question in (["predict", "links"], ["similar"]):
                    run = graphkeel(*question, model, "--per-node", 10, "-o", answers)
                    cells.append(f"{recall(model, question, answers):.3f} in {run.seconds:.1f} s")
            print_row(name, method, *cells)


if __name__ == "__main__":
    main()
