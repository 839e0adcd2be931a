"""memory_cap, in processes of their own, so that a limit can hold them."""

import pytest

LIMITED = """
import re, resource, sys
import graphkeel as gk

def allow(megabytes):
    held = int(re.search(r"VmData:\\s*(\\d+)", open("/proc/self/status").read())[1]) * 1024
    resource.setrlimit(resource.RLIMIT_DATA, (held + megabytes * 10**6, resource.RLIM_INFINITY))

folder = sys.argv[1]
def fit(**options):
    graph = gk.Graph(folder + "/edges.csv", attributes=folder + "/features.csv", quiet=True)
    return gk.fit(graph, epochs=2, free_vectors="all", threads=2, quiet=True, **options)
"""


@pytest.fixture(scope="module")
def large(graphkeel, tmp_path_factory):
    folder = tmp_path_factory.mktemp("large")
    graphkeel("dataset", "planted", "--nodes", 60000, "-o", folder)
    return folder


def test_reading_and_fitting_keep_within_a_cap_that_the_model_outlives(large, run_python):
    program = """
allow(150)
try:
    fit(jobs="vectors")
except MemoryError:
    print("uncapped failed")
with gk.memory_cap(0.15, folder):
    model = fit()
print(*model.embeddings.shape, round(float((model.embeddings[:1000] ** 2).sum())))
"""
    assert run_python("-c", LIMITED + program, large) == "uncapped failed\n60000 128 1000\n"


def test_fits_in_threads_keep_their_own_caps_and_answers(large, run_python):
    program = """
from concurrent.futures import ThreadPoolExecutor
def capped(gigabytes):
    with gk.memory_cap(gigabytes, folder):
        model = fit(jobs="vectors")
    return model.info()["options"]["batches"], model.embeddings.tobytes()
caps = 0.13, 0.25, 0
alone = list(map(capped, caps))
with ThreadPoolExecutor(3) as pool:
    print(list(pool.map(capped, caps)) == alone, len({batches for batches, _ in alone}))
"""
    assert run_python("-c", LIMITED + program, large) == "True 3\n"


def test_forked_workers_ask_one_capped_model(run_python, large):
    program = """
import multiprocessing
fit(effort="quick", output=folder + "/model", force=True)
with gk.memory_cap(0.002, folder):  # so that all but the smallest arrays are in files
    model = gk.load(folder + "/model", quiet=True)
def ask(model, first):
    nodes = [str(node) for node in range(first, 60000, 150)]
    links = model.predict_links(node=nodes, top=5, probability=True, explain=True)
    return links.to_csv() + model.similar(node=nodes, top=3).to_csv()
def ask_capped(first):
    return ask(model, first)
ask_capped(9)
with multiprocessing.get_context("fork").Pool(3) as pool:
    forked = pool.map_async(ask_capped, range(6))
    own = [ask_capped(first) for first in range(6)]
    free = gk.load(folder + "/model", quiet=True)
    print(forked.get(120) == own == [ask(free, first) for first in range(6)])
print(".graphkeel-scratch" in open("/proc/self/maps").read())
"""
    assert run_python("-c", LIMITED + program, large) == "True\nTrue\n"


def test_copying_over_an_open_model_changes_nothing(fitted, run_python, tmp_path):
    program = """
import shutil, sys
import graphkeel as gk
shutil.copy(sys.argv[1], sys.argv[2])
model = gk.load(sys.argv[2], prepare=False)
with open(sys.argv[2], "wb") as file:
    file.write(b"shorter")
print(model.predict_links(top=5).equals(gk.load(sys.argv[1]).predict_links(top=5)))
"""
    assert run_python("-c", program, fitted / "model.safetensors", tmp_path / "open") == "True\n"
