"""The time that `import graphkeel` adds to NumPy's. Run it where the package is installed."""

import statistics
import subprocess
import sys

RUNS = 15
CODE = """
from time import perf_counter as now
start = now(); import numpy
middle = now(); import graphkeel
print(middle - start, now() - middle)
"""


def main() -> None:
    runs = [subprocess.check_output([sys.executable, "-c", CODE]).split() for _ in range(RUNS)]
    numpy, ours = (statistics.median(map(float, times)) for times in zip(*runs, strict=True))
    print(f"NumPy {numpy:.3f} s; graphkeel adds {ours:.3f} s, {ours / numpy:.2f} of that")


if __name__ == "__main__":
    main()
