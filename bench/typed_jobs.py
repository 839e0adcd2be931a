"""Knowledge graphs: filtered MRR and Hits@10, and the time beside PyTorch.

    python bench/typed_jobs.py DATA [--sets umls,...] [--train-only | --validation] [--peer]

DATA has a folder for each set, with train.csv.gz, valid.csv.gz and test.csv.gz. Needs pandas, and
for --peer PyTorch. graphkeel's time is the whole of `fit`; the peer's is its training alone.
"""

import argparse
import io
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from measuring import graphkeel, peer, print_header, print_row
from typed_protocol import LISTED, queries, ranks, read_triples


def keel(
    shown: pd.DataFrame, test: pd.DataFrame, true: pd.DataFrame, work: Path, flags: list[str]
) -> tuple[float, float, float]:
    """MRR, Hits@10 and the seconds of the fit."""
    model = work / "model"
    fit = graphkeel("fit", work / "shown.csv", "--relation", "relation", *flags, "-o", model)
    found = []
    for asked in ("source", "target"):
        queries(test, shown, asked).to_csv(work / "asked.csv", index=False)
        run = graphkeel("predict", "links", model, "--pairs", work / "asked.csv", "--top", LISTED)
        answers = pd.read_csv(io.StringIO(run.output), dtype=str, keep_default_na=False)
        found += ranks(answers.astype({"score": float}), test, true, asked)
    return float(np.mean(1 / np.array(found))), float(np.mean(np.array(found) <= 10)), fit.seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sets", default="umls,kinship,codex_s,wn18rr")
    parser.add_argument("--train-only", action="store_true", help="as published runs do")
    parser.add_argument("--validation", action="store_true", help="score on the validation links")
    parser.add_argument("--peer", action="store_true", help="also run ComplEx-N3 in PyTorch")
    parser.add_argument("--fit", default="", help="more flags for fit")
    args = parser.parse_args()
    print_header("set", "method", "MRR", "Hits@10", "seconds", "keel's over them")
    for name in args.sets.split(","):
        train, valid, test = (read_triples(args.data / name, p) for p in ("train", "valid", "test"))
        true = pd.concat([train, valid, test])
        shown = train if args.train_only or args.validation else pd.concat([train, valid])
        test = valid if args.validation else test
        with tempfile.TemporaryDirectory() as folder:
            work = Path(folder)
            for part, table in (("shown", shown), ("test", test), ("true", true)):
                table.to_csv(work / f"{part}.csv", index=False)
            mrr, hits, seconds = keel(shown, test, true, work, args.fit.split())
            print_row(name, "keel", f"{mrr:.4f}", f"{hits:.4f}", f"{seconds:.1f}", "")
            if args.peer:
                result, _ = peer("complex_n3.py", work)
                cells = (f"{result[key]:.4f}" for key in ("mrr", "hits"))
                theirs = result["seconds"]
                print_row(name, "ComplEx-N3", *cells, f"{theirs:.1f}", f"{seconds / theirs:.2f}")


if __name__ == "__main__":
    main()
