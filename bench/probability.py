"""Whether `--probability` is true: hides a tenth of the links, fits, and counts the hits.

    python bench/probability.py DATA [--sets cora,citeseer] [--seeds 0,1,2] [--fit='--method jame']

DATA is as for accuracy.py. Each row compares what was claimed with what was right: for a whole
list, and for its worst tenth of 200 rows or more, by rank and by probability.
"""

import argparse
import io
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from graphs import COMMAND, input_flags

QUESTIONS = [["--top", "1000"], ["--per-node", "10"]]
MIN_ROWS = 200


def run(*words: object) -> str:
    return subprocess.check_output([str(COMMAND), *map(str, words), "--quiet"], text=True)


def fit_without_a_tenth(
    folder: Path, seed: int, flags: list[str], work: Path
) -> set[frozenset[str]]:
    links = pd.read_csv(folder / "edges.csv", dtype={"source": str, "target": str})
    if "weight" in links:
        links = links[links.weight > 0]
    hidden = links.sample(frac=0.1, random_state=seed)
    links.drop(hidden.index).to_csv(work / "edges.csv", index=False)
    pd.concat([links.source, links.target]).drop_duplicates().to_csv(
        work / "nodes.csv", index=False, header=["node"]
    )
    inputs = [work / "edges.csv", *input_flags(folder)[1:], "--nodes", work / "nodes.csv"]
    run("fit", *inputs, "--seed", seed, *flags, "-o", work / "model", "--force")
    return {frozenset(pair) for pair in zip(hidden.source, hidden.target, strict=True)}


def answers(model: Path, question: list[str], hidden: set[frozenset[str]]) -> pd.DataFrame:
    text = run("predict", "links", model, *question, "--probability")
    rows = pd.read_csv(io.StringIO(text), dtype={"source": str, "target": str})
    pairs = zip(rows.source, rows.target, strict=True)
    return rows.assign(right=[frozenset(pair) in hidden for pair in pairs])


def worst_ratio(rows: pd.DataFrame, tenths: pd.Series) -> str:
    groups = rows.groupby(tenths)
    ratios = (groups.probability.mean() / groups.right.mean())[groups.size() >= MIN_ROWS]
    return "" if ratios.empty else f"{ratios[np.log(ratios).abs().idxmax()]:.2f}"


def print_row(name: str, seed: object, question: list[str], rows: pd.DataFrame) -> None:
    claimed, right = rows.probability.mean(), rows.right.mean()
    by_rank = worst_ratio(rows, (rows.probability.rank(method="first") - 1) * 10 // len(rows))
    by_probability = worst_ratio(rows, rows.probability * 10 // 1)
    print(
        f"| {name} | {seed} | {' '.join(question)} | {claimed:.4f} | {right:.4f} "
        f"| {claimed / right:.2f} | {by_probability} | {by_rank} |",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sets", default="cora,citeseer,facebook_pages")
    parser.add_argument("--seeds", default="0,1,2,3,4")
    parser.add_argument("--fit", default="", help="more flags for fit")
    args = parser.parse_args()
    print("| graph | seed | list | claimed | right | ratio | worst by probability | by rank |")
    print("| --- " * 8 + "|")
    for name in args.sets.split(","):
        pooled: list[list[pd.DataFrame]] = [[] for _ in QUESTIONS]
        for seed in map(int, args.seeds.split(",")):
            with tempfile.TemporaryDirectory() as work:
                hidden = fit_without_a_tenth(args.data / name, seed, args.fit.split(), Path(work))
                for question, lists in zip(QUESTIONS, pooled, strict=True):
                    lists.append(answers(Path(work) / "model", question, hidden))
                    print_row(name, seed, question, lists[-1])
        for question, lists in zip(QUESTIONS, pooled, strict=True):
            print_row(name, "all", question, pd.concat(lists, ignore_index=True))


if __name__ == "__main__":
    main()
