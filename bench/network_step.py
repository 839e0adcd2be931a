"""One step of rrge's 2 x 2,000 network, beside PyTorch with fused Adam.

    python bench/network_step.py DATA [--device cuda]

The share of the gemm rate is the step's arithmetic a second, over PyTorch's on a 2,000^3 product.
It counts the zeros after a ReLU, which the CPU skips, so it can pass 100%.
"""

import argparse
import shutil
import tempfile
from pathlib import Path

import numpy as np
from graphs import input_flags
from measuring import epoch_seconds, fit, peer, print_header, print_row

ROWS = 3 * 64


def compare(name: str, folder: Path, inputs: int, entries: float, device: str) -> None:
    steps = 2000 if device == "cuda" else 60
    options = ["--method", "rrge", "--dim", 100, "--epochs", 1, "--steps", steps, "--no-hold-back"]
    ours = epoch_seconds(fit(*input_flags(folder), *options, "--device", device).output) / steps
    theirs, _ = peer("rrge_step.py", inputs, device)
    flops = 2 * ROWS * 2000 * (2 * entries + 3 * 2000 + 3 * 100)
    print_row(
        name,
        f"{1e3 * ours:.2f} ms",
        f"{1e3 * theirs['seconds']:.2f} ms",
        f"{theirs['seconds'] / ours:.2f}",
        f"{flops / ours / theirs['gemm_flops']:.0%} of {theirs['gemm_flops'] / 1e9:.0f} GFLOP/s",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--device", default="cpu")
    args = parser.parse_args()
    webkb = args.data / "webkb"
    print_header("inputs", "graphkeel", "PyTorch", "ratio", "share of the gemm rate")
    compare("WebKB's 1,703, sparse", webkb, 1703, 79365 / 877, args.device)
    with tempfile.TemporaryDirectory() as name:
        shutil.copy(webkb / "edges.csv", name)
        nodes = np.loadtxt(webkb / "labels.csv", str, delimiter=",", skiprows=1, comments=None)[
            :, 0
        ]
        values = np.random.default_rng(0).normal(size=(len(nodes), 300)).round(3)
        header = ",".join(["node", *(f"x{j}" for j in range(300))])
        np.savetxt(
            f"{name}/features.csv", np.c_[nodes, values], "%s", ",", header=header, comments=""
        )
        compare("300, dense", Path(name), 300, 300, args.device)


if __name__ == "__main__":
    main()
