"""scikit-build-core's backend, with the manylinux tag that auditwheel finds the wheel to earn."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from scikit_build_core import build
from scikit_build_core.build import *  # noqa: F403


def build_wheel(
    wheel_directory: str, config_settings: Any = None, metadata_directory: str | None = None
) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        built = Path(scratch, build.build_wheel(scratch, config_settings, metadata_directory))
        # CMake has bundled the libraries, so this only checks and tags.
        repair = [sys.executable, "-m", "auditwheel", "repair", "-w", f"{scratch}/tagged", built]
        if subprocess.run(repair, check=False).returncode == 0:
            (built,) = Path(scratch, "tagged").iterdir()
        else:
            print("The wheel works on this system, but has no manylinux tag.", file=sys.stderr)
        return Path(shutil.copy(built, wheel_directory)).name
