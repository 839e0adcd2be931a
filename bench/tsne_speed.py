"""Compares the map with scikit-learn's t-SNE of the same vectors: trustworthiness and time.

    python bench/tsne_speed.py MODEL_FOLDER [--threads 2]

Needs pandas and scikit-learn. graphkeel's time is that of the whole process, with loading the
model and writing the table; scikit-learn's is that of `fit_transform` alone.
"""

import argparse
import io
import subprocess
import time
from pathlib import Path

import pandas as pd
from sklearn.manifold import TSNE, trustworthiness
from sklearn.preprocessing import normalize
from threadpoolctl import threadpool_limits

NEIGHBOUR_COUNTS = (5, 30)


def embed(command: Path, folder: Path, *flags: str) -> pd.DataFrame:
    line = [str(command), "embed", str(folder), "--quiet", *flags]
    table = subprocess.run(line, check=True, stdout=subprocess.PIPE).stdout
    frame = pd.read_csv(io.BytesIO(table), dtype={"node": str}, keep_default_na=False)
    return frame.set_index("node")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--threads", type=int, default=2)
    built = Path(__file__).resolve().parent.parent / "build" / "graphkeel"
    parser.add_argument("--command", type=Path, default=built)
    arguments = parser.parse_args()

    start = time.perf_counter()
    ours = embed(arguments.command, arguments.folder, "--map", "--threads", str(arguments.threads))
    our_seconds = time.perf_counter() - start

    vectors = normalize(embed(arguments.command, arguments.folder).loc[ours.index].to_numpy("f4"))
    with threadpool_limits(arguments.threads):
        start = time.perf_counter()
        theirs = TSNE(n_jobs=arguments.threads, random_state=0).fit_transform(vectors)
        their_seconds = time.perf_counter() - start

    print(f"{len(vectors):,} nodes, {arguments.threads} threads")
    for name, places, seconds in [
        ("graphkeel", ours.to_numpy(), our_seconds),
        ("scikit-learn", theirs, their_seconds),
    ]:
        scores = ", ".join(
            f"{trustworthiness(vectors, places, n_neighbors=count):.4f} at {count} neighbours"
            for count in NEIGHBOUR_COUNTS
        )
        print(f"{name:12}  {seconds:5.1f} s  trustworthiness {scores}")
    print(f"graphkeel is {their_seconds / our_seconds:.1f} times as fast")


if __name__ == "__main__":
    main()
