"""Times requests through the Python package: `timer.py MODEL REQUESTS [REPEATS]`.

With REPEATS, it also makes so many requests, and prints the megabytes by which the process grew
after the first tenth. See ../request_speed.py.
"""

import itertools
import os
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas  # noqa: F401  # a service has imported it before its first request

import graphkeel as gk


def seconds_of(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def ask(model: gk.Model, request: list[str]) -> None:
    kind, *ids = request
    if kind == "node":
        model.predict_links(node=ids[0])
    elif kind == "pair":
        model.predict_links([tuple(ids)])
    elif kind == "label":
        model.predict_labels(node=ids[0])
    else:
        model.predict_links(node="visitor", new_links=[("visitor", item) for item in ids])


def ask_all(model: gk.Model, requests: list[list[str]], threads: int) -> None:
    """Each thread asks them all."""
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(lambda _: [ask(model, request) for request in requests], range(threads)))


def resident_mb() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") / 1e6


def main() -> None:
    requests = [line.split() for line in Path(sys.argv[2]).read_text().splitlines()]
    start = time.perf_counter()
    model = gk.load(sys.argv[1], threads=1, quiet=True)
    print("load", time.perf_counter() - start)
    for request in requests:
        print(request[0], seconds_of(ask, model, request))
    nodes = [request for request in requests if request[0] == "node"]
    for _ in range(3):
        alone, both = (seconds_of(ask_all, model, nodes, threads) for threads in (1, 2))
        print("threads", 2 * alone / both)
    repeats = int(sys.argv[3]) if len(sys.argv) > 3 else 0
    early = resident_mb()
    for number, request in enumerate(itertools.islice(itertools.cycle(requests), repeats)):
        ask(model, request)
        early = resident_mb() if number == repeats // 10 else early
    print("growth", resident_mb() - early)


if __name__ == "__main__":
    main()
