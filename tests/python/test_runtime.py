"""Fitting among threads, forks, signals and PyTorch."""

import importlib.util
import io
import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import graphkeel as gk

FOREVER = 1_000_000
RING = "links = [(i, (i + step) % 3000) for i in range(3000) for step in (1, 2, 5)]"


class EnoughError(Exception):
    pass


def test_two_threads_train_at_once(graph):
    both_inside = threading.Barrier(2, timeout=60)

    def meet(progress):
        if progress.done == 10:
            both_inside.wait()

    def train(seed, callback=meet):
        return gk.fit(graph, dim=16, epochs=40, seed=seed, callback=callback).embeddings

    with ThreadPoolExecutor(2) as pool:
        together = list(pool.map(train, [1, 2]))
    np.testing.assert_array_equal(together, [train(1, None), train(2, None)])


def test_ctrl_c_from_another_thread_stops_a_fit_and_leaves_a_checkpoint(run_python, tmp_path):
    """With no callback and no progress, the other thread runs only if the GIL is released."""
    code = f"""
import os, pathlib, signal, sys, threading, time
import graphkeel as gk
{RING}
folder = pathlib.Path(sys.argv[1])
def interrupt():
    while not list(folder.glob("checkpoint*")):
        time.sleep(0.01)
    os.kill(os.getpid(), signal.SIGINT)
signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Thread(target=interrupt, daemon=True).start()
try:
    gk.fit(links, dim=8, epochs={FOREVER}, output=folder, checkpoint_seconds=1, quiet=True)
except KeyboardInterrupt:
    print("stopped")
"""
    assert run_python("-c", code, tmp_path) == "stopped\n"


def test_a_callback_follows_training_and_may_stop_it(graph, model, tmp_path):
    seen = []

    def stop_half_way(progress):
        seen.append(progress)
        if (progress.done, progress.total) == (20, 40):
            raise EnoughError

    with pytest.raises(EnoughError):
        gk.fit(graph, dim=16, epochs=40, output=tmp_path, callback=stop_half_way)
    assert [progress.done for progress in seen[-3:]] == [18, 19, 20]

    seen.clear()
    resumed = gk.fit(graph, dim=16, epochs=40, output=tmp_path, resume=True, callback=seen.append)
    assert min(progress.done for progress in seen if progress.total == 40) >= 20
    np.testing.assert_array_equal(resumed.embeddings, model.embeddings)


class Terminal(io.StringIO):
    def isatty(self):
        return True


class Notebook(io.StringIO):
    __module__ = "ipykernel.iostream"


@pytest.mark.parametrize("screen", [Terminal, Notebook])
def test_a_bar_is_drawn_and_taken_away(graph, monkeypatch, screen):
    monkeypatch.setattr(sys, "stderr", screen())

    def stop_once_drawn(_):
        if " left" in sys.stderr.getvalue():
            raise EnoughError

    with pytest.raises(EnoughError):
        gk.fit(graph, dim=8, epochs=FOREVER, callback=stop_once_drawn)
    assert "/1,000,000" in sys.stderr.getvalue()
    assert sys.stderr.getvalue().endswith(" \r")


def test_notes_go_to_standard_error_unless_quiet(capsys):
    gk.Graph([(0, 1), (1, 1)])
    assert "loop" in capsys.readouterr().err
    gk.Graph([(0, 1), (1, 1)], quiet=True)
    assert capsys.readouterr().err == ""


def test_fitting_after_fork(run_python):
    code = f"""
import multiprocessing
import graphkeel as gk
{RING}
def train():
    return gk.fit(links, dim=32, epochs=5, threads=2)
def in_child(_):
    return train().embeddings.tobytes(), model.similar(top=1)["node"].tolist()
model = train()
expected = in_child(0)
with multiprocessing.get_context("fork").Pool(2) as pool:
    print(pool.map_async(in_child, range(2)).get(120) == [expected] * 2)
"""
    assert run_python("-c", code) == "True\n"


def test_beside_pytorch_and_from_pyg(arrays, model, run_python, tmp_path):
    python = os.environ.get("GRAPHKEEL_TORCH_PYTHON")
    if not python and not importlib.util.find_spec("torch_geometric"):
        pytest.skip("needs PyG: here, or in the Python that $GRAPHKEEL_TORCH_PYTHON names")
    np.savez(tmp_path / "arrays.npz", expected=model.embeddings, **vars(arrays))
    code = """
import sys
import numpy as np, torch
from torch_geometric.data import Data
from torch_geometric.utils import to_undirected
(torch.rand(500, 500) @ torch.rand(500, 500)).sum()
import graphkeel as gk
saved = {name: torch.tensor(array) for name, array in np.load(sys.argv[1]).items()}
data = Data(saved["x"].requires_grad_(), to_undirected(saved["links"].T), y=saved["y"])
def train():
    return gk.fit(gk.Graph.from_pyg(data), dim=16, epochs=40, threads=2).embeddings
print(np.array_equal(train(), saved["expected"]))

data.train_mask, data.test_mask = torch.arange(120) < 60, torch.arange(120) >= 60
before = train()
data.y[60:] = data.y[60:].flip(0)
print(np.array_equal(train(), before), np.array_equal(before, saved["expected"]))
"""
    printed = run_python("-c", code, tmp_path / "arrays.npz", python=python or sys.executable)
    assert printed == "True\nTrue False\n"
