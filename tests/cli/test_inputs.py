"""Files as other tools write and read them, through the command."""

import gzip

import numpy as np
import pytest
from safetensors.numpy import load_file
from scipy import io as scipy_io
from scipy import sparse

PATH = np.array([[0, 1], [1, 2], [2, 3], [3, 4]])
ADJACENCY = sparse.coo_matrix((np.ones(4), tuple(PATH.T)), shape=(6, 6))


def pick(facts, *keys):
    return tuple(facts[key] for key in keys)


def test_inspect_shows_decisions_structure_and_memory(graphkeel, inspect):
    links = b"a;b;0,5\nb;a;0,5\nb;c;2\nx;y;1\nz;z;1\n"
    facts = inspect("-", input=gzip.compress(links))
    assert pick(facts, "nodes", "links", "repeats", "self_loops") == (6, 3, 1, 1)
    assert pick(facts, "components", "largest_component", "isolated_nodes") == (3, 3, 1)
    assert facts["degrees"] == {"min": 0, "median": 1, "mean": 1, "max": 2}
    shown = graphkeel("inspect", "-", input=links).stdout
    for part in ("semicolons", "no header", "decimal commas", "weighted by column 3", "MB to fit"):
        assert part in shown


@pytest.mark.parametrize(
    "array",
    [
        PATH,
        PATH.T,
        PATH.astype(">i2"),
        PATH.astype(np.uint64),
        PATH.astype(np.float16),
        PATH.astype(str),
        np.c_[PATH, np.ones(4)],
        ADJACENCY.toarray()[:5, :5] > 0,
    ],
    ids=lambda array: f"{array.dtype}{array.shape}",
)
def test_npy_links(inspect, tmp_path, array):
    np.save(tmp_path / "links.npy", array)
    (tmp_path / "labels.csv").write_text("0,x\n4,y\n")
    facts = inspect(tmp_path / "links.npy", "--labels", tmp_path / "labels.csv", "--strict")
    assert pick(facts, "nodes", "links", "components", "weighted") == (5, 4, 1, False)


@pytest.mark.parametrize("layout", ["csr", "csc", "coo", "mtx", "dense"])
def test_matrices_keep_their_values_and_empty_rows(graphkeel, tmp_path, layout):
    counts = np.zeros((6, 3))
    counts[[0, 2, 2], [1, 0, 1]] = 1, 1, 3
    paths = []
    for name, matrix in (("links", ADJACENCY), ("counts", sparse.coo_matrix(counts))):
        paths.append(tmp_path / (name + (".mtx" if layout == "mtx" else ".npz")))
        if layout == "mtx":
            scipy_io.mmwrite(paths[-1], matrix)
        elif layout == "dense":
            np.savez(paths[-1], matrix.toarray())
        else:
            sparse.save_npz(paths[-1], matrix.asformat(layout))
    graphkeel("fit", paths[0], "--attributes", paths[1], "--epochs", 1, "-o", tmp_path / "out")
    saved = load_file(tmp_path / "out" / "model.safetensors")
    assert saved["graph/links"].tolist() == PATH.tolist()
    parts = tuple(saved[f"graph/attributes.{part}"] for part in ("values", "columns", "offsets"))
    assert (sparse.csr_matrix(parts, shape=(6, 3)).toarray() == counts).all()


def test_gnn_benchmark_graph(inspect, tmp_path):
    parts = ("data", "indices", "indptr", "shape")
    np.savez(
        tmp_path / "graph.npz",
        **{f"adj_{part}": getattr(ADJACENCY.tocsr(), part) for part in parts},
        attr_matrix=np.arange(12.0).reshape(6, 2) - 3,
        labels=np.array([0, 1, 1, -1, 0, 0], np.int8),
        node_names=list("abcdeë"),
        class_names=["low", "high"],
        metadata={"never": "opened"},
    )
    facts = inspect(tmp_path / "graph.npz")
    keys = ("nodes", "links", "numeric_attributes", "labels", "labelled_nodes")
    assert pick(facts, *keys) == (6, 4, 2, 2, 5)


def test_numpy_files_that_are_refused(graphkeel, tmp_path):
    path = tmp_path / "links.npy"
    np.save(path, PATH.astype(object))
    assert "pickled" in graphkeel("inspect", path, status=1).stderr
    np.save(path, PATH)
    path.write_bytes(path.read_bytes()[:-1])
    assert "cut short" in graphkeel("inspect", path, status=1).stderr


@pytest.mark.parametrize(
    ("values", "labels", "labelled"), [([1, -1, 1, -1, 1], 2, 5), ([1, -1, 0, -1, 1], 2, 3)]
)
def test_minus_one_is_a_class_only_beside_plus_one(inspect, tmp_path, values, labels, labelled):
    np.save(tmp_path / "links.npy", PATH)
    np.save(tmp_path / "y.npy", values)
    facts = inspect(tmp_path / "links.npy", "--labels", tmp_path / "y.npy")
    assert pick(facts, "labels", "labelled_nodes") == (labels, labelled)


@pytest.mark.parametrize("name", ["x.npz", "x.mtx"])
def test_repeated_entries_are_summed_as_in_scipy(graphkeel, tmp_path, name):
    counts = sparse.coo_matrix(([1.0, 2.0, 1.0], ([0, 0, 2], [1, 1, 0])), shape=(6, 2))
    links = name.replace("x.", "links.")
    for file, matrix in ((name, counts), (links, ADJACENCY)):
        if name.endswith(".mtx"):
            scipy_io.mmwrite(tmp_path / file, matrix, comment='a 5" disk')
        else:
            sparse.save_npz(tmp_path / file, matrix)
    graphkeel("fit", links, "--attributes", name, "--epochs", 1, "-o", "out", cwd=tmp_path)
    saved = load_file(tmp_path / "out" / "model.safetensors")
    assert saved["graph/attributes.values"].tolist() == [3, 1]


def test_every_output_format_holds_the_same_embeddings(
    graphkeel, inspect, planted, fitted, tmp_path
):
    for name in ("e.npy", "e.npz", "e.tsv", "e.vec"):
        graphkeel("embed", fitted, "-o", tmp_path / name)
    vectors, ids = np.load(tmp_path / "e.npy"), (tmp_path / "e.ids.txt").read_text().splitlines()
    assert vectors.shape == (300, 16)
    with np.load(tmp_path / "e.npz") as arrays:
        assert arrays["node"].tolist() == ids
        assert (arrays["embeddings"] == vectors).all()
    texts = {fitted / "embeddings.csv": ",", tmp_path / "e.tsv": "\t", tmp_path / "e.vec": " "}
    for path, separator in texts.items():
        cells = np.loadtxt(path, str, delimiter=separator, skiprows=1)
        assert cells[:, 0].tolist() == ids
        assert (cells[:, 1:].astype(np.float32) == vectors).all()
    facts = inspect(planted / "edges.csv", "--attributes", tmp_path / "e.npy")
    assert pick(facts, "nodes", "attributes") == (300, 16)


# nodes, rows, distinct pairs, attributes, labels
PUBLISHED = {
    "data/raw/linqs/cornell.cites": (195, 304, 283, 1703, 5),
    "data/raw/linqs/citeseer.cites": (3327, 4732, 4552, 0, 0),
    "data/raw/linqs/cora.cites": (2708, 5429, 5278, 0, 0),
    "data/raw/snap_ego/414.edges": (150, 3386, 1693, 0, 0),
    "data/raw/snap/Email-Enron.txt.gz": (36692, 367662, 183831, 0, 0),
    "data/raw/snap/soc-sign-bitcoinalpha.csv.gz": (3783, 24186, 14124, 0, 0),
    "data/raw/konect/out.moreno_lesmis": (77, 254, 254, 0, 0),
    "data/raw/konect/out.sociopatterns-infectious": (410, 17298, 2765, 0, 0),
    "data/raw/mtx/chesapeake.mtx": (39, 170, 170, 0, 0),
    "data/raw/graphml/graph-example-2.xml": (809, 8049, 6481, 5, 0),
    "data/raw/gml/polbooks.gml": (105, 441, 441, 3, 0),
    "data/raw/gml/polblogs.gml": (1490, 19090, 16715, 48, 0),
    "data/raw/npz/cora.npz": (2708, 5429, 5278, 1433, 7),
    "data/raw/npz/citeseer.npz": (3312, 4715, 4536, 3703, 6),
    "data/raw/gephi/asoiaf-book1-edges.csv": (187, 684, 684, 0, 0),
    "cases/text-ids/links.csv": (6, 6, 6, 0, 0),
    "cases/repeats/links.csv": (4, 6, 3, 0, 0),
    "cases/weight-column/links.csv": (3, 3, 3, 0, 0),
}


@pytest.mark.parametrize("name", PUBLISHED)
def test_published_files_give_their_counts(inspect, shared, name):
    facts = inspect(shared / name)
    facts["pairs"] = facts["links"] + facts["zero_weights"]
    assert pick(facts, "nodes", "link_rows", "pairs", "attributes", "labels") == PUBLISHED[name]


@pytest.mark.parametrize(
    ("name", "way_in"),
    [
        ("snap_ego/414.circles", "414.edges"),
        ("ogb/ogbg_molfreesolv/raw/edge.csv.gz", "from_pyg"),
    ],
)
def test_other_published_formats_name_a_way_in(graphkeel, shared, name, way_in):
    assert way_in in graphkeel("inspect", shared / "data/raw" / name, status=1).stderr


@pytest.mark.parametrize(
    ("files", "ids"),
    [
        ({"links": "source,target,weight\np,q,3\nq,r,1\nr,s,0\n"}, "pqrs"),
        ({"links": "p q\np r\np s\nq r\nq s\nr s\n"}, "pqrs"),
        ({"links": '01,1\n1,"a, b"\n"a, b",NA\n'}, ["1", "01", "NA", "a, b"]),
        (
            {
                "links": "p,q\nq,r\ns,t\n",
                "attributes": "id,height,city\nu,1.8,Oslo\np,,Rome\nq,0,\nr,1.6,Oslo\n",
                "labels": "node,label\nv,=A1\np,<i>\nq,\n",
            },
            "pqrstuv",
        ),
    ],
    ids=["zero weight", "complete", "text ids", "islands"],
)
def test_odd_small_graphs_give_a_finite_row_for_each_id(graphkeel, tmp_path, files, ids):
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    others = [part for name in files if name != "links" for part in (f"--{name}", name)]
    graphkeel("fit", "links", *others, "--dim", 4, "-o", "out", cwd=tmp_path)
    rows = graphkeel("embed", tmp_path / "out").rows
    assert [row.pop("node") for row in rows] == list(ids)
    assert np.isfinite([[float(cell) for cell in row.values()] for row in rows]).all()


def test_bad_input_leaves_nothing_behind(graphkeel, tmp_path):
    (tmp_path / "links.csv").write_text("source,target,weight\np,q,2\nq,r,NaN\n")
    error = graphkeel("fit", "links.csv", "-o", "out", cwd=tmp_path, status=1).stderr
    assert "links.csv, line 3" in error
    assert "'NaN'" in error
    assert [path.name for path in tmp_path.iterdir()] == ["links.csv"]
