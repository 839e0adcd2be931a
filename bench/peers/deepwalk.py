"""node2vec at p = q = 1 with gensim's word2vec, on walks drawn by NumPy. Prints JSON.

    python deepwalk.py FOLDER OUTPUT.csv

It takes the same ten walks of 80 nodes as graphkeel, with a window of 10 and five negatives.
"""

import json
import os
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import scipy.sparse as sp
from gensim.models import Word2Vec
from tables import read


def main() -> None:
    graph = read(Path(sys.argv[1]))
    n, random = len(graph.nodes), np.random.default_rng(0)
    start = time.perf_counter()
    links = sp.csr_matrix((np.ones(len(graph.links)), graph.links.T), (n, n))
    links += links.T
    degrees = np.diff(links.indptr)
    steps = [np.concatenate([random.permutation(np.flatnonzero(degrees)) for _ in range(10)])]
    for _ in range(79):
        steps.append(links.indices[links.indptr[steps[-1]] + random.integers(degrees[steps[-1]])])
    walks = np.array(steps).T.tolist()
    workers = int(os.environ["OMP_NUM_THREADS"])
    vectors = Word2Vec(
        walks, vector_size=128, window=10, min_count=0, sg=1, epochs=1, workers=workers
    ).wv
    print(json.dumps({"seconds": time.perf_counter() - start}))
    pd.DataFrame(vectors.vectors, graph.nodes[vectors.index_to_key]).to_csv(
        sys.argv[2], index_label="node"
    )


if __name__ == "__main__":
    main()
