"""Whether the link that `--explain` names is one that the answer's score depends on.

    python bench/reasons.py MODEL LINKS [--nodes 100]

LINKS is the table that the model was fitted on: source, target and perhaps time. A visitor gets all
but one of a node's links, for each link in turn. The figure is the chance that the node's five best
answers lose more score without the named link than without another. Needs pandas.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

import graphkeel as gk


def shares_beaten(model: gk.Model, links: pd.DataFrame, answers: pd.DataFrame) -> list[float]:
    """For each of one node's answers that has a reason, the share of its other links."""
    own = links.target.unique().tolist()
    fewer = pd.concat(links[links.target != end].assign(source=f"without {end}") for end in own)
    visitors = model.with_new_nodes(links=fewer)
    shares = []
    for target, because in answers.loc[answers.because != "", ["target", "because"]].to_numpy():
        scores = visitors.predict_links([(f"without {end}", target) for end in own])["score"]
        named = own.index(because.split("; ")[0])
        shares.append(float(np.mean(np.delete(scores, named) > scores[named])))
    return shares


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("links", type=Path)
    parser.add_argument("--nodes", type=int, default=100)
    args = parser.parse_args()
    model = gk.load(args.model, quiet=True)
    links = pd.read_csv(args.links, dtype=str)
    links.columns = ["source", "target", *links.columns[2:]]
    read = model.info()["input"]
    if not read["directed"] and not read["bipartite"]:
        links = pd.concat([links, links.rename(columns={"source": "target", "target": "source"})])
    answers = pd.DataFrame(model.predict_links(per_node=5, explain=True)).fillna({"because": ""})
    degrees = links.groupby("source").target.nunique()
    asked = np.random.default_rng(0).choice(degrees.index[degrees >= 3], args.nodes, replace=False)
    shares = [
        share
        for node in asked
        for share in shares_beaten(model, *(t[t.source == node] for t in (links, answers)))
    ]
    print(f"{np.mean(answers.because != ''):.1%} of {len(answers):,} answers have a reason.")
    print(f"Of {len(shares)}, it counts for more than another link in {np.mean(shares):.1%}.")


if __name__ == "__main__":
    main()
