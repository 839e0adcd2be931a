"""keel beside the same embedding in PyTorch, peers/keel.py: an epoch, and the whole of `fit`.

    python bench/fit_speed.py DATA [--sets cora,citeseer]

Both train 200 epochs on 85% of the links, with all attributes and labels. graphkeel's whole fit
also reads, validates, fits the second stages and writes; PyTorch's time is its epochs alone.
"""

import argparse
import json
import shutil
import statistics
import tempfile
from pathlib import Path

from beside_peers import link_auc, split_links
from graphs import input_flags
from measuring import epoch_seconds, graphkeel, peer, print_header, print_row

EPOCHS = 200


def compare(source: Path, folder: Path, repeats: int) -> None:
    split_links(source, folder)
    shutil.copy(source / "labels.csv", folder)
    model = folder / "model"
    runs, epochs, peers = [], [], []
    for _ in range(repeats):  # in turns, as the machine's speed drifts
        flags = [*input_flags(folder), "--epochs", EPOCHS, "--force"]
        runs.append(graphkeel("fit", *flags, "-o", model))
        epochs.append(epoch_seconds((model / "run.json").read_text()))
        peers.append(peer("keel.py", folder, EPOCHS)[1])
    epoch = statistics.median(epochs)
    whole = statistics.median(run.seconds for run in runs)
    theirs = statistics.median(json.loads(run.output)["seconds"] for run in peers)
    print_row(
        source.name,
        f"{1e3 * epoch:.1f} ms, {1e3 * theirs / EPOCHS:.0f} ms",
        f"{theirs / EPOCHS / epoch:.1f}",
        f"{theirs / whole:.1f}",
        f"{runs[0].peak_mb:.0f} MB, {peers[0].peak_mb:.0f} MB",
        f"{link_auc(model, folder):.3f}, {json.loads(peers[0].output)['quality']:.3f}",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sets", default="cora,citeseer,facebook_pages")
    parser.add_argument("--repeats", type=int, default=3, help="the median counts")
    args = parser.parse_args()
    print_header("graphkeel, PyTorch", "an epoch", "ratio", "of the whole fit", "peak", "link AUC")
    for name in args.sets.split(","):
        with tempfile.TemporaryDirectory() as folder:
            compare(args.data / name, Path(folder), args.repeats)


if __name__ == "__main__":
    main()
