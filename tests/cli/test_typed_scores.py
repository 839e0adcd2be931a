"""The scores and probabilities of typed links are true, and a link has one of each."""

import csv
import json
import random
from statistics import mean

import pytest

FAST = ("--dim", 16, "--epochs", 1, "--effort", "quick")
TYPED = ("--relation", "relation")


def write(path, header, rows):
    with open(path, "w", newline="") as file:
        csv.writer(file).writerows([header.split(","), *rows])
    return path


def triples(result):
    return [(row["source"], row["relation"], row["target"]) for row in result.rows]


def printed(graphkeel, out, *words, task="typed_links"):
    graphkeel("fit", *words, *FAST, "--force", "-o", out)
    return json.loads((out / "run.json").read_text())["validation"][task]["score"]


def evaluated(graphkeel, *words):
    result = json.loads(graphkeel("evaluate", *words, *FAST, "--seeds", 1, "--json").stdout)
    scores = {(s["task"], s["method"], s["metric"]): s["mean"] for s in result["scores"]}
    return scores["links", "keel", "mrr"], " ".join(result["notes"])


def random_pairs(draw, nodes=200, count=1000):
    pairs = sorted({tuple(sorted(draw.sample(range(nodes), 2))) for _ in range(count)})
    return [(f"n{a}", f"n{b}")[:: draw.choice([1, -1])] for a, b in pairs]


def schema(folder, *tables):
    """Tables of user,item by name. Those that have a third column are timed."""
    text = ""
    for name, rows in tables:
        write(folder / f"{name}.csv", "user,item,t" if len(rows[0]) > 2 else "user,item", rows)
        text += f'[[links]]\nrelation = "{name}"\nfile = "{name}.csv"\n'
        text += 'time = "t"\n' if len(rows[0]) > 2 else ""
        text += 'source = { type = "user", column = "user" }\n'
        text += 'target = { type = "item", column = "item" }\n'
    (folder / "graph.toml").write_text(text)
    return folder / "graph.toml"


def random_orders(draw):
    return [(draw.randrange(200), draw.randrange(200), t) for t in range(2500)]


CHANCE = 0.03  # the MRR of a random order of 200 nodes
TWINS = {
    "inverse": lambda a, b: (b, "child_of", a),
    "copy": lambda a, b: (a, "raised", b),
    "reverse": lambda a, b: (b, "parent_of", a),
}


@pytest.mark.parametrize(
    ("twin", "share"), [("inverse", 1), ("inverse", 0.9), ("copy", 0.5), ("reverse", 0.95)]
)
def test_a_fact_is_hidden_in_all_its_spellings(graphkeel, tmp_path, twin, share):
    draw = random.Random(0)
    pairs = random_pairs(draw)
    rows = [(a, "parent_of", b) for a, b in pairs] + [("n0", "other", "n1")]
    rows += [TWINS[twin](a, b) for a, b in pairs if draw.random() < share]
    links = write(tmp_path / "links.csv", "source,relation,target", rows)
    assert printed(graphkeel, tmp_path / "out", links, *TYPED) < 3 * CHANCE
    assert evaluated(graphkeel, links, *TYPED)[0] < 2 * CHANCE
    part = write(tmp_path / "part.csv", "source,relation,target", rows[:900:9])
    assert evaluated(graphkeel, links, *TYPED, "--test-links", part)[0] < 2 * CHANCE


def test_a_symmetric_list_with_a_direction_teaches_no_replies(graphkeel, tmp_path):
    pairs = random_pairs(random.Random(0), 400, 4000)
    links = write(tmp_path / "links.csv", "source,target", pairs + [p[::-1] for p in pairs])
    assert printed(graphkeel, tmp_path / "out", links, "--directed", task="links") < 0.57
    part = write(tmp_path / "part.csv", "source,target", pairs[::20])
    assert evaluated(graphkeel, links, "--directed", "--test-links", part)[0] < CHANCE


def test_untimed_reviews_do_not_give_later_orders_away(graphkeel, tmp_path):
    draw = random.Random(0)
    orders = random_orders(draw)
    reviews = [order[:2] for order in orders if draw.random() < 0.7]
    graph = schema(tmp_path, ("ordered", orders), ("reviewed", reviews))
    assert printed(graphkeel, tmp_path / "out", graph) < 2 * CHANCE
    assert evaluated(graphkeel, graph)[0] < 2 * CHANCE
    graph = schema(tmp_path, ("ordered", orders[:2200]), ("reviewed", reviews))
    later = [(user, "ordered", item, t) for user, item, t in orders[2200:]]
    test = write(tmp_path / "test.csv", "source,relation,target,t", later)
    assert evaluated(graphkeel, graph, "--test-links", test)[0] < 2 * CHANCE


def test_untimed_wishes_still_tell_what_is_ordered_next(graphkeel, tmp_path):
    draw = random.Random(0)
    orders = random_orders(draw)
    waiting = {(user, draw.randrange(200)) for user in range(200) for _ in range(8)}
    wishes = [order[:2] for order in orders[::2]] + sorted(waiting)
    graph = schema(tmp_path, ("ordered", orders), ("wished", wishes))
    graphkeel("fit", graph, *FAST, "-o", tmp_path / "out")
    best = graphkeel("predict", "links", tmp_path / "out", "--relation", "ordered", "--per-node", 1)
    wished = {(f"user:{user}", "ordered", f"item:{item}") for user, item in waiting}
    assert len(wished & set(triples(best))) > 180


@pytest.mark.parametrize("header", [True, False])
def test_training_ends_before_the_test_links(graphkeel, tmp_path, header):
    """From the time 2000 on, all events lead to five nodes that nothing singled out before."""
    draw = random.Random(0)
    rows = [
        (
            f"n{draw.randrange(5, 200)}",
            draw.choice("ab"),
            f"n{draw.randrange(200 if t < 2000 else 5)}",
            t,
        )
        for t in range(3000)
    ]
    graph = write(
        tmp_path / "all.csv",
        "source,relation,target,t",
        [r for r in rows if r[3] < 2000 or r[3] % 5],
    )
    test = write(tmp_path / "test.csv", "source,relation,target,t", rows[2000::5])
    if not header:
        test.write_text(test.read_text().partition("\n")[2])
    mrr, notes = evaluated(graphkeel, graph, *TYPED, "--time", "t", "--test-links", test)
    assert mrr < 3 * CHANCE
    assert "later than all training events" in notes


@pytest.mark.parametrize("timed", [False, True])
def test_the_printed_score_of_noise_is_chance(graphkeel, tmp_path, timed):
    scores = []
    for seed in range(6):
        draw = random.Random(seed)
        ends = [draw.sample(range(60), 2) for _ in range(700)]
        rows = [(f"n{a}", draw.choice("ab"), f"n{b}", draw.random()) for a, b in ends]
        links = write(tmp_path / "links.csv", "source,relation,target,t", rows)
        flags = ("--time", "t") if timed else ("--columns", "source,target")
        scores.append(printed(graphkeel, tmp_path / "out", links, *TYPED, *flags, "--seed", seed))
    assert mean(scores) == pytest.approx(0.083, abs=0.035)  # about 55 candidates


def test_a_link_has_one_score_however_it_is_asked_for(graphkeel, shop_model, tmp_path):
    asked = ("predict", "links", shop_model, "--probability")
    for query in (["--per-node", 2, "--incoming"], ["--top", 200], ["--node", "user:7"]):
        listed = graphkeel(*asked, *query)
        (tmp_path / "listed.csv").write_text(listed.stdout)
        scored = graphkeel(*asked, "--pairs", tmp_path / "listed.csv")
        for column in ("score", "probability"):
            assert [float(row[column]) for row in scored.rows] == pytest.approx(
                [float(row[column]) for row in listed.rows], rel=1e-3
            )


def test_a_node_has_the_same_list_alone_and_among_all(graphkeel, tmp_path):
    """2,100 nodes and 100 relations make more queries than are all asked."""
    draw = random.Random(0)
    rows = [
        (f"n{k % 2100}", f"r{draw.randrange(100)}", f"n{draw.randrange(2100)}") for k in range(2100)
    ]
    rows += [(a, f"r{k % 100}", b) for k, (a, b) in enumerate(random_pairs(draw, 50, 100))]
    links = write(tmp_path / "links.csv", "source,relation,target", rows)
    graphkeel("fit", links, *TYPED, *FAST, "-o", tmp_path / "out")
    few = write(tmp_path / "few.csv", "node", [(f"n{k}",) for k in range(3)])
    asked = ("predict", "links", tmp_path / "out", "--per-node", 300, "--candidates", few)
    together = triples(graphkeel(*asked))
    alone = triples(graphkeel(*asked, "--node", "n70"))
    assert alone == [link for link in together if link[0] == "n70"]


def liked(draw):
    """A node, a relation, and mostly one of the popular nodes that suit the two."""
    source, relation = int(300 * draw.random() ** 1.5), draw.randrange(2)
    suited = (source + relation) % 15 + 15 * int(20 * draw.random() ** 2)
    return (
        f"n{source}",
        f"r{relation}",
        f"n{suited if draw.random() < 0.8 else draw.randrange(300)}",
    )


def claimed_and_right(graphkeel, model, true, *query):
    result = graphkeel("predict", "links", model, *query, "--probability")
    return sum(float(row["probability"]) for row in result.rows), len(true & set(triples(result)))


def test_the_probabilities_of_events_sum_to_their_hits(graphkeel, tmp_path):
    sums = []
    for seed in range(3):
        draw = random.Random(seed)
        events = [(*liked(draw), t) for t in range(5750)]
        links = write(tmp_path / "links.csv", "source,relation,target,t", events[:5000])
        printed(graphkeel, tmp_path / "out", links, *TYPED, "--time", "t", "--seed", seed)
        later = {event[:3] for event in events[5000:]}
        sums.append(claimed_and_right(graphkeel, tmp_path / "out", later, "--top", 1000))
    claimed, right = map(sum, zip(*sums, strict=True))
    assert 1 / 1.5 < claimed / right < 1.5


def test_the_probabilities_of_new_nodes_sum_to_their_hits(graphkeel, tmp_path):
    """User u buys an eighth of the items of the kind u % 4. The last 50 items are new."""
    draw = random.Random(0)
    bought = [(u, i) for u in range(200) for i in range(u % 4, 650, 4) if draw.random() < 0.125]
    seen = [(draw.randrange(200), draw.randrange(600)) for _ in range(50)]
    graph = schema(tmp_path, ("bought", [pair for pair in bought if pair[1] < 600]), ("saw", seen))
    kinds = [(item, f"k{item % 4}") for item in range(650)]
    write(tmp_path / "items.csv", "item,kind", kinds[:600])
    graph.write_text(
        graph.read_text() + '[[nodes]]\ntype = "item"\nfile = "items.csv"\nid = "item"\n'
    )
    printed(graphkeel, tmp_path / "out", graph)
    new = write(tmp_path / "new.csv", "item,kind", kinds[600:])
    true = {(f"user:{user}", "bought", f"item:{item}") for user, item in bought}
    query = ("--new-attributes", new, "--relation", "bought", "--per-node", 30)
    claimed, right = claimed_and_right(graphkeel, tmp_path / "out", true, *query)
    assert 1 / 1.5 < claimed / right < 1.5
