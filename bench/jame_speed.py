"""An epoch of jame beside the same model in plain PyTorch, and on ten times the nodes.

python bench/jame_speed.py DATA
"""

import argparse
import tempfile
from pathlib import Path

from graphs import input_flags
from measuring import epoch_seconds, fit, graphkeel, peer


def epoch(folder: Path, epochs: int) -> float:
    flags = [*input_flags(folder, split=False), "--no-read-attributes"]  # as the peer
    return epoch_seconds(
        fit(*flags, "--method", "jame", "--no-hold-back", "--epochs", epochs).output
    )


def planted_epoch(nodes: int, epochs: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        graphkeel("dataset", "planted", "--nodes", nodes, "-o", folder)
        return epoch(Path(folder), epochs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    cora = parser.parse_args().data / "cora"
    ours, theirs = epoch(cora, 8), peer("jame.py", cora, 2)[0]["seconds"]
    print(f"Cora: {ours:.2f} s an epoch, and {theirs:.2f} s in PyTorch: {theirs / ours:.1f} times.")
    for nodes in (2700, 10000):
        small, large = planted_epoch(nodes, 4), planted_epoch(10 * nodes, 2)
        print(f"{nodes:,} nodes: {small:.2f} s; ten times: {large:.2f} s, or {large / small:.1f}x.")


if __name__ == "__main__":
    main()
