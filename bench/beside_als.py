"""A default fit and twenty items for every user, beside implicit's ALS with 512 factors.

    python bench/beside_als.py DATA/citeulike [--repeats 3]

graphkeel's time is that of two processes, from the file to the lists. ALS's is its fit and its
`recommend`, from a matrix in memory. Times are medians. Needs pandas and implicit.
"""

import argparse
import io
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import scipy.sparse as sp
from implicit.als import AlternatingLeastSquares
from link_protocol import LISTED, Cut, cut, ndcg, read_links
from measuring import graphkeel, print_header, print_row
from threadpoolctl import threadpool_limits


def keel(job: Cut) -> tuple[float, pd.DataFrame]:
    with tempfile.TemporaryDirectory() as work:
        links, items, model = (Path(work) / name for name in ("links.csv", "items.csv", "model"))
        job.shown.to_csv(links, index=False)
        job.shown.target.drop_duplicates().to_csv(items, index=False, header=["node"])
        fit = graphkeel("fit", links, *job.flags(), "-o", model)
        asked = graphkeel("predict", "links", model, "--per-node", LISTED, "--candidates", items)
    answers = pd.read_csv(io.StringIO(asked.output), dtype={"source": str, "target": str})
    return fit.seconds + asked.seconds, answers


def als(job: Cut) -> tuple[float, pd.DataFrame]:
    (rows, users), (columns, items) = pd.factorize(job.shown.source), pd.factorize(job.shown.target)
    x = sp.csr_matrix((np.ones(len(rows), np.float32), (rows, columns)))
    start = time.perf_counter()
    with threadpool_limits(1, "blas"):  # it has threads of its own
        model = AlternatingLeastSquares(512, regularization=5, alpha=20, random_state=0)
        model.fit(x, show_progress=False)
    best, scores = model.recommend(np.arange(len(users)), x, N=LISTED)
    seconds = time.perf_counter() - start
    answers = {"source": users.repeat(LISTED), "target": items[best.ravel()]}
    return seconds, pd.DataFrame(answers | {"score": scores.ravel()})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    job = cut(read_links(args.folder, "recommend"), "recommend")
    turns = [(keel(job), als(job)) for _ in range(args.repeats)]
    print_header("method", "NDCG@20", "seconds")
    for name, runs in zip(("keel", "implicit ALS"), zip(*turns, strict=True), strict=True):
        seconds = statistics.median(run[0] for run in runs)
        print_row(name, f"{ndcg(job, runs[0][1]):.4f}", f"{seconds:.1f}")


if __name__ == "__main__":
    main()
