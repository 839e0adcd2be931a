import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import graphkeel as gk


@pytest.fixture(scope="session")
def arrays():
    """Three communities: links (m x 2), x (n x f, 0 or 1) and y (-1 where unlabelled)."""
    random = np.random.default_rng(0)
    community = np.arange(120) % 3
    chance = np.where(community[:, None] == community, 0.15, 0.005)
    links = np.argwhere(np.triu(random.random(chance.shape) < chance, 1))
    x = random.random((120, 30)) < np.where(community[:, None] == np.arange(30) % 3, 0.5, 0.05)
    y = np.where(random.random(120) < 0.5, community, -1)
    return SimpleNamespace(links=links, x=x.astype(np.float32), y=y, community=community)


@pytest.fixture(scope="session")
def graph(arrays):
    return gk.Graph(arrays.links, arrays.x, arrays.y)


@pytest.fixture(scope="session")
def model(graph):
    return gk.fit(graph, dim=16, epochs=40)


@pytest.fixture(scope="session")
def run_python():
    """Runs a new interpreter that finds this graphkeel, and gives what it printed."""

    def run(*args, python=sys.executable):
        env = os.environ | {"PYTHONPATH": str(Path(gk.__file__).parent.parent)}
        done = subprocess.run(
            [python, *map(str, args)], env=env, capture_output=True, text=True, timeout=600
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run
