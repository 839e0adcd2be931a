"""Each rank's peak memory, and the bytes that an epoch sends, with mpirun on loopback.

    python bench/ranks.py [--nodes 200000] [--ranks 4] [--epochs 10]

Bytes are read off the loopback interface, as the difference between a longer and a shorter fit, so
nothing else should be using it. Needs GNU time.
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

from graphs import COMMAND
from measuring import graphkeel, print_header, print_row

MPIRUN = "mpirun --allow-run-as-root --oversubscribe --bind-to none --mca oob_tcp_if_include lo"
MPIRUN += (
    " --mca btl_tcp_if_include lo --mca pml ob1 --mca btl self,tcp --mca mpi_yield_when_idle 1"
)


def loopback_bytes() -> int:
    line = next(
        row
        for row in Path("/proc/net/dev").read_text().splitlines()
        if row.strip().startswith("lo:")
    )
    return int(line.partition(":")[2].split()[8])


def fit(folder: Path, flags: list[object], ranks: int, epochs: int) -> tuple[list[float], int]:
    """Each rank's peak in MB, largest first, and the bytes sent."""
    peaks = folder / "peaks.txt"
    peaks.write_text("")
    line = [*MPIRUN.split(), "-n", ranks, "time", "-f", "%M", "-a", "-o", peaks]
    line += [COMMAND, "fit", folder / "edges.csv", *flags, "--distributed", "--epochs", epochs]
    line += ["--threads", 1, "--checkpoint-seconds", 1e6, "--force", "--quiet"]
    before = loopback_bytes()
    subprocess.run([*map(str, line), "-o", folder / "model"], check=True, stdout=subprocess.DEVNULL)
    megabytes = [int(kb) * 1024 / 1e6 for kb in peaks.read_text().split()]
    return sorted(megabytes, reverse=True), loopback_bytes() - before


def link_auc(folder: Path) -> str:
    record = json.loads((folder / "model" / "run.json").read_text())
    return f"{record['validation']['links']['score']:.3f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, default=200_000)
    parser.add_argument("--ranks", type=int, default=4)
    parser.add_argument("--epochs", type=int, default=10)
    args = parser.parse_args()
    columns = ["largest share", "each sends in an epoch", "link AUC of one, and of all"]
    print_header("graph", "one rank", f"{args.ranks} ranks", *columns)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        graphkeel("dataset", "planted", "--nodes", args.nodes, "-o", folder)
        for kind, flags in (
            ("links alone", []),
            ("with attributes", ["--attributes", folder / "features.csv"]),
        ):
            alone = fit(folder, flags, 1, 2 * args.epochs)[0][0]  # as many steps on each node
            aucs = [link_auc(folder)]
            shorter = fit(folder, flags, args.ranks, 2)[1]
            peaks, longer = fit(folder, flags, args.ranks, args.epochs)
            sent = (longer - shorter) / (args.epochs - 2) / args.ranks
            print_row(
                kind,
                f"{alone:.0f} MB",
                ", ".join(f"{peak:.0f}" for peak in peaks) + " MB",
                f"{peaks[0] / alone:.2f}",
                f"{sent / 1e6:.0f} MB",
                ", ".join([*aucs, link_auc(folder)]),
            )


if __name__ == "__main__":
    main()
