"""keel on a GPU: beside PyTorch on the same card, and on a graph of 2.4 million nodes.

    python bench/gpu_speed.py DATA

The bandwidth share counts the rows that an epoch's sparse products and pairs must fetch or write,
against the rate of a plain copy on the card.
"""

import argparse
import json
import tempfile
import time
from pathlib import Path

import torch
from beside_peers import split_links
from graphs import input_flags
from measuring import epoch_seconds, fit, graphkeel, peer, print_header, print_row

NODES, LINKS = 2_400_000, 62_000_000


def copy_rate() -> float:
    source = torch.empty(1 << 30, dtype=torch.uint8, device="cuda")
    target = source.clone()
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(20):
        target.copy_(source)
    torch.cuda.synchronize()
    return 20 * 2 * source.numel() / (time.perf_counter() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    args = parser.parse_args()
    pages = args.data / "facebook_pages"
    print(torch.cuda.get_device_name(), "\n")
    print_header("200 epochs on Facebook pages", "seconds", "times graphkeel's")
    with tempfile.TemporaryDirectory() as name:
        split_links(pages, Path(name))
        record = fit(
            *input_flags(Path(name)), "--epochs", 200, "--device", "cuda", threads=0
        ).output
        ours = json.loads(record)["seconds"]["fit"]
        print_row("keel: the epochs alone", f"{200 * epoch_seconds(record):.2f}", "")
        print_row("keel, with validation and the pair scorer", f"{ours:.2f}", "")
        theirs = peer("geometric.py", "gnae", name, "cuda")[0]["all_seconds"]
        print_row("PyG GNAE", f"{theirs:.2f}", f"{theirs / ours:.1f}")
        theirs = peer("keel.py", name, 200, "cuda")[0]["seconds"]
        print_row("keel in PyTorch", f"{theirs:.2f}", f"{theirs / ours:.1f}")

    with tempfile.TemporaryDirectory() as name:
        shape = [
            "--nodes",
            NODES,
            "--links",
            LINKS,
            "--noise",
            0,
            "--communities",
            480,
            "--attributes",
            10000,
        ]
        graphkeel("dataset", "planted", *shape, "-o", name)
        flags = [f"{name}/edges.csv", "--attributes", f"{name}/features.csv", "--no-hold-back"]
        epoch = epoch_seconds(fit(*flags, "--epochs", 20, "--device", "cuda", threads=0).output)
    # Eight hops over half of the links, both ways; each pair reads two rows twice and updates two.
    rows = 8 * (LINKS + 4 * NODES) + 8 * LINKS
    share = rows * 512 / epoch / copy_rate()
    print(f"\n{NODES:,} nodes: {epoch:.3f} s an epoch, {share:.0%} of the bandwidth.")


if __name__ == "__main__":
    main()
