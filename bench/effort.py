"""Time against link AUC: each --effort and fastrp, beside an earlier build, SciPy and pycleora.

    python bench/effort.py DATA [--before COMMAND] [--sets cora,facebook_pages/links] [--seed 0]

A tenth of the links are hidden, and all are asked about the same pairs. NAME/links leaves out the
attributes and labels, and adds the methods that read links alone. Times are medians. Needs pandas,
scikit-learn and pycleora.
"""

import argparse
import io
import json
import statistics
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from graphs import COMMAND, input_flags
from measuring import graphkeel, peer, print_header, print_row
from sklearn.metrics import roc_auc_score

SETS = "cora,citeseer,facebook_pages,blogcatalog,facebook_pages/links,blogcatalog/links"


def hide_links(source: Path, work: Path, seed: int, keep_nodes: bool) -> None:
    """Writes links.csv, and pairs.csv, whose first half are hidden links."""
    random = np.random.default_rng(seed)
    links = pd.read_csv(source, dtype=str).iloc[:, :2]
    hidden = links.sample(frac=0.1, random_state=random)
    shown = links.drop(hidden.index)
    shown.to_csv(work / "links.csv", index=False)
    nodes = pd.unique((links if keep_nodes else shown).to_numpy().ravel())
    hidden = hidden[hidden.isin(nodes).all(axis=1)]
    pairs = np.r_[hidden.to_numpy(), random.choice(nodes, hidden.shape)]
    pd.DataFrame(pairs, columns=["source", "target"]).to_csv(work / "pairs.csv", index=False)


def link_auc(command: Path, model: Path, pairs: Path) -> float:
    asked = graphkeel("predict", "links", model, "--pairs", pairs, command=command)
    scores = pd.read_csv(io.StringIO(asked.output)).score
    return float(roc_auc_score(np.arange(len(scores)) < len(scores) / 2, scores))


def compare(name: str, work: Path, args: argparse.Namespace) -> None:
    folder, _, links_alone = name.partition("/")
    original, *flags = input_flags(args.data / folder)
    hide_links(Path(original), work, args.seed, "--attributes" in flags and not links_alone)
    fits = {"before": (args.before, [])} if args.before else {}
    fits |= {effort: (COMMAND, ["--effort", effort]) for effort in args.efforts.split(",")}
    if links_alone:
        flags = []
        fits["fastrp"] = (COMMAND, ["--method", "fastrp", "--no-hold-back"])
        fits["fastrp, 256 wide"] = (
            COMMAND,
            ["--method", "fastrp", "--no-hold-back", "--dim", "256"],
        )
    times: dict[str, list[tuple[float, float]]] = {label: [] for label in fits}
    for _ in range(args.repeats):  # in turns, as the machine's speed drifts
        for label, (command, own) in fits.items():
            words = [work / "links.csv", *flags, *own, "--force", "-o", work / label]
            whole = graphkeel("fit", *words, command=command).seconds
            record = json.loads((work / label / "run.json").read_text())
            times[label].append((whole, record["seconds"]["fit"]))
    for label, (command, _) in fits.items():
        whole, alone = (statistics.median(each) for each in zip(*times[label], strict=True))
        auc = link_auc(command, work / label, work / "pairs.csv")
        print_row(name, label, f"{auc:.4f}", f"{whole:.2f}", f"{alone:.3f}")
    if links_alone and not args.no_peers:
        found = peer("projections.py", work / "links.csv", work / "pairs.csv")[1].output
        for label, (seconds, auc) in json.loads(found).items():
            print_row(name, label, f"{auc:.4f}", "", f"{seconds:.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--before", type=Path, help="the command of an earlier build")
    parser.add_argument("--sets", default=SETS)
    parser.add_argument("--efforts", default="quick,normal,best")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--no-peers", action="store_true")
    args = parser.parse_args()
    print_header("graph", "fit", "link AUC", "seconds", "without reading and writing")
    for name in args.sets.split(","):
        with tempfile.TemporaryDirectory() as work:
            compare(name, Path(work), args)


if __name__ == "__main__":
    main()
