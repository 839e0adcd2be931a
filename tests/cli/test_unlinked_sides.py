"""In a bipartite graph, a query settles the side of a node that has no link."""

import random

import pytest


def write(path, header, rows):
    path.write_text("\n".join([header, *(",".join(row) for row in rows)]) + "\n")
    return path


@pytest.fixture(scope="module")
def model(graphkeel, tmp_path_factory):
    """Users buy items of their own genre. `x` and `y` are of genre 0, and have no link."""
    folder, draw = tmp_path_factory.mktemp("sides"), random.Random(0)
    links = {(f"u{u}", f"i{u % 4 + 4 * draw.randrange(20)}") for u in range(200) for _ in range(6)}
    genres = [(node, f"g{int(node[1:]) % 4}") for node in sorted({n for x in links for n in x})]
    nodes = write(folder / "nodes.csv", "node,genre", [*genres, ("x", "g0"), ("y", "g0")])
    edges = write(folder / "links.csv", "source,target", sorted(links))
    graphkeel("fit", edges, "--bipartite", "--attributes", nodes, "--dim", 16, "-o", folder / "m")
    return folder / "m"


@pytest.fixture
def scores(graphkeel, model, tmp_path):
    def of(pairs, *flags):
        file = write(tmp_path / "pairs.csv", "source,target", pairs)
        rows = graphkeel("predict", "links", model, "--pairs", file, "--probability", *flags).rows
        assert [(row["source"], row["target"]) for row in rows] == pairs
        return [(float(row["score"]), float(row["probability"])) for row in rows]

    return of


@pytest.mark.parametrize("node", ["x", "new"])
def test_each_pair_settles_the_side(scores, tmp_path, node):
    new = write(tmp_path / "new.csv", "node,genre", [("new", "g0")])
    flags = ["--new-attributes", new] * (node == "new")
    pairs = [("u0", node), ("u1", node), (node, "i0"), (node, "i1"), (node, "y"), ("y", node)]
    found = scores(pairs, *flags)
    assert all(0 < value < 1 for row in found for value in row)
    assert found[0][0] > found[1][0] and found[2][0] > found[3][0]
    assert [scores([pair], *flags)[0][0] for pair in pairs] == [row[0] for row in found]
    assert scores([(node, "u0")], *flags)[0][0] == found[0][0]


def test_linked_nodes_keep_their_sides(scores):
    assert scores([("u0", "u4"), ("i0", "i4"), ("x", "x")]) == [(0, 0)] * 3


def test_lists_settle_the_side(graphkeel, model, tmp_path):
    def listed(end, *flags):
        return [row[end] for row in graphkeel("predict", "links", model, "--top", 5, *flags).rows]

    def kinds(nodes):
        return {(node[0], int(node[1:]) % 4) for node in nodes if node != "y"}

    assert kinds(listed("target", "--node", "x")) == {("i", 0)}
    assert kinds(listed("source", "--node", "x", "--incoming")) == {("u", 0)}
    file = write(tmp_path / "candidates.csv", "node", [("y",)])
    assert listed("target", "--node", "u0", "--candidates", file) == ["y"]
    assert listed("source", "--node", "i0", "--incoming", "--candidates", file) == ["y"]
    assert listed("target", "--node", "x", "--candidates", file) == ["y"]
    new = write(tmp_path / "new.csv", "node,genre", [("new", "g0")])
    assert set(listed("target", "--new-attributes", new, "--incoming")) == {"new"}


def test_test_links_settle_the_side(graphkeel, model, tmp_path):
    test = write(tmp_path / "test.csv", "source,target", [("u0", "x"), ("y", "i0"), ("u4", "x")])
    inputs = [model.parent / "links.csv", "--bipartite", "--attributes", model.parent / "nodes.csv"]
    flags = ["--test-links", test, "--seeds", 1, "--dim", 8, "--epochs", 6]
    assert "3 given links are tested" in graphkeel("evaluate", *inputs, *flags).stdout
