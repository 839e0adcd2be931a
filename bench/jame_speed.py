"""An epoch of jame beside the same model in plain PyTorch, and on ten times the nodes.

python bench/jame_speed.py DATA
"""

import argparse
import tempfile
from pathlib import Path

from graphs import input_flags
from measuring import epoch_seconds, fit, graphkeel, peer


def epoch(folder: Path, epochs: int) -> float:
    flags = input_flags(folder, split=False)
    return epoch_seconds(
        fit(*flags, "--method", "jame", "--no-hold-back", "--epochs", epochs).output
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    cora = parser.parse_args().data / "cora"
    ours, theirs = epoch(cora, 8), peer("jame.py", cora, 2)[0]["seconds"]
    print(f"Cora: {ours:.2f} s an epoch, and {theirs:.2f} s in PyTorch: {theirs / ours:.1f} times.")
    times = []
    for nodes, epochs in ((2700, 8), (27000, 2)):
        with tempfile.TemporaryDirectory() as folder:
            graphkeel("dataset", "planted", "--nodes", nodes, "-o", folder)
            times.append(epoch(Path(folder), epochs))
    small, large = times
    print(f"2,700 and 27,000 nodes: {small:.2f} s and {large:.2f} s: {large / small:.1f} times.")


if __name__ == "__main__":
    main()
