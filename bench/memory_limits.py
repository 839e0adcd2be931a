"""Running a program under a real limit on its memory, and watching what it holds.

As a program, `memory_limits.py LOG COMMAND...` adds the command's usage to LOG as a line of JSON.
"""

import json
import math
import os
import re
import resource
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

LIMITS = ["cgroup", "rlimit"]


@dataclass
class Usage:
    status: int
    seconds: float
    cpu_seconds: float
    anonymous_mb: float
    """The peak of what no file backs, as sampled every 5 ms."""
    resident_mb: float


@contextmanager
def cgroup(size: int) -> Iterator[Callable[[], object]]:
    """A group below this process's own, which counts the cache of files too. It needs root."""
    groups = Path("/proc/self/cgroup").read_text()
    if first := re.search(r"^\d+:memory:(.*)$", groups, re.MULTILINE):
        parent, setting = f"/sys/fs/cgroup/memory{first[1]}", "memory.limit_in_bytes"
    else:
        parent, setting = f"/sys/fs/cgroup{groups.split('0::')[1].strip()}", "memory.max"
    group = Path(parent) / f"graphkeel-bench-{os.getpid()}"
    group.mkdir()
    try:
        (group / setting).write_text(str(size))
        yield lambda: (group / "cgroup.procs").write_text(str(os.getpid()))
    finally:
        group.rmdir()


def watched(
    command: Sequence[object], enter: Callable[[], object] | None = None, seconds: float = math.inf
) -> Usage:
    """`enter` runs in the child before the command does. After so many seconds it is killed."""
    start = time.perf_counter()
    child = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, preexec_fn=enter)
    peaks = {"RssAnon": 0, "VmHWM": 0}
    while not (ended := os.wait4(child.pid, os.WNOHANG))[0]:
        status = Path(f"/proc/{child.pid}/status").read_text()
        for name, peak in peaks.items():
            if found := re.search(rf"{name}:\s*(\d+)", status):
                peaks[name] = max(peak, int(found[1]))
        if time.perf_counter() - start > seconds:
            os.kill(child.pid, signal.SIGKILL)
        time.sleep(0.005)
    child.returncode = os.waitstatus_to_exitcode(ended[1])
    cpu = ended[2].ru_utime + ended[2].ru_stime
    megabytes = (peak * 1024 / 1e6 for peak in peaks.values())
    return Usage(child.returncode, time.perf_counter() - start, cpu, *megabytes)


def limited(command: Sequence[object], limit: str, megabytes: float, seconds: float) -> Usage:
    """Under one of LIMITS. RLIMIT_DATA counts private memory, and not the cache of files."""
    size = round(megabytes * 1e6)
    if limit == "rlimit":
        return watched(
            command, lambda: resource.setrlimit(resource.RLIMIT_DATA, (size, size)), seconds
        )
    with cgroup(size) as enter:
        return watched(command, enter, seconds)


if __name__ == "__main__":
    usage = watched(sys.argv[2:])
    with open(sys.argv[1], "a") as log:
        print(json.dumps(asdict(usage)), file=log)
    sys.exit(usage.status)
