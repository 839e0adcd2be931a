"""Each rank's peak memory, and the bytes that an epoch sends, with mpirun on loopback.

    python bench/ranks.py [--nodes 200000] [--ranks 4]

Bytes are read off the loopback interface, as the difference between a longer and a shorter fit, so
nothing else should be using it. Needs GNU time.
"""

import argparse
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
    line = [
        *MPIRUN.split(),
        "-n",
        ranks,
        "time",
        "-f",
        "%M",
        "-a",
        "-o",
        peaks,
        COMMAND,
        "fit",
        folder / "edges.csv",
    ]
    line += [
        *flags,
        "--distributed",
        "--epochs",
        epochs,
        "--threads",
        1,
        "--checkpoint-seconds",
        1e6,
    ]
    before = loopback_bytes()
    subprocess.run(
        [*map(str, line), "--force", "--quiet", "-o", folder / "model"],
        check=True,
        stdout=subprocess.DEVNULL,
    )
    return sorted(
        (int(kb) * 1024 / 1e6 for kb in peaks.read_text().split()), reverse=True
    ), loopback_bytes() - before


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, default=200_000)
    parser.add_argument("--ranks", type=int, default=4)
    args = parser.parse_args()
    print_header(
        "graph", "one rank", f"{args.ranks} ranks", "largest share", "each rank sends in an epoch"
    )
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        graphkeel("dataset", "planted", "--nodes", args.nodes, "-o", folder)
        for kind, flags in (
            ("links alone", []),
            ("with attributes", ["--attributes", folder / "features.csv"]),
        ):
            alone = fit(folder, flags, 1, 3)[0][0]
            peaks, shorter = fit(folder, flags, args.ranks, 3)
            sent = (fit(folder, flags, args.ranks, 5)[1] - shorter) / 2 / args.ranks
            each = ", ".join(f"{peak:.0f}" for peak in peaks)
            print_row(
                kind,
                f"{alone:.0f} MB",
                f"{each} MB",
                f"{peaks[0] / alone:.2f}",
                f"{sent / 1e6:.0f} MB",
            )


if __name__ == "__main__":
    main()
