"""The `graphkeel` command of the wheel: it becomes the native program."""

import os
import sys
from pathlib import Path


def main() -> None:
    os.execv(Path(__file__).parent / "bin" / "graphkeel", ["graphkeel", *sys.argv[1:]])


if __name__ == "__main__":
    main()
