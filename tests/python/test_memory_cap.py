"""memory_cap, in a process of its own so that its peak can be read."""

PROGRAM = """
import os, re, sys
import graphkeel as gk

def kilobytes(name):
    return int(re.search(name + r":\\s*(\\d+)", open("/proc/self/status").read())[1])

before = kilobytes("VmRSS")
with gk.memory_cap(0.15, sys.argv[1]):
    graph = gk.Graph(sys.argv[1] + "/edges.csv", attributes=sys.argv[1] + "/features.csv")
    model = gk.fit(graph, epochs=2, free_vectors="all")
    child = os.fork()
if child == 0:
    os._exit(len(model.similar("7")["node"]))
assert os.waitstatus_to_exitcode(os.wait()[1]) == 10
print(kilobytes("VmHWM") - before, *model.embeddings.shape, round((model.embeddings**2).sum()))
"""


def test_reading_and_fitting_keep_within_a_cap_that_the_model_outlives(
    graphkeel, run_python, tmp_path
):
    graphkeel("dataset", "planted", "--nodes", 80000, "-o", tmp_path)
    grown, nodes, dim, squares = map(int, run_python("-c", PROGRAM, tmp_path).split())
    assert grown < 200_000  # it would take 600 MB
    assert (nodes, dim, squares) == (80000, 128, 80000)
