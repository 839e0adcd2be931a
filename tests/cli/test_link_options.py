"""Validation links, a horizon for the next links, self loops, and the order of a user's items."""

import csv
import json
import random
from collections import Counter

import pytest

EVENTS = ["--directed", "--time", "time", "--dim", 16]


def write(path, header, rows):
    with open(path, "w", newline="") as file:
        csv.writer(file).writerows([header.split(","), *rows])
    return path


def events(path, rows):
    return write(path, "source,target,time", rows)


def validation(model):
    return json.loads((model / "run.json").read_text())["validation"]


def scores(result):
    return [float(row["score"]) for row in result.rows]


@pytest.fixture(scope="module")
def mail():
    """One a minute, within teams of 20. Nodes 0 to 9 send half of theirs to themselves."""
    draw, rows = random.Random(0), []
    for minute in range(9000):
        source = draw.randrange(200)
        target = source // 20 * 20 + (source + draw.randrange(1, 20)) % 20
        rows.append((source, source if source < 10 and draw.random() < 0.5 else target, minute))
    return rows


@pytest.fixture(scope="module")
def mail_model(graphkeel, mail, tmp_path_factory):
    folder = tmp_path_factory.mktemp("mail")
    fit = graphkeel("fit", events(folder / "mail.csv", mail[:7000]), *EVENTS, "-o", folder / "m")
    assert "self loop" not in fit.stderr
    return folder / "m"


def test_self_loops_are_answers_only_with_known_links(graphkeel, mail_model):
    ask = ["predict", "links", mail_model, "--per-node", 3]
    assert all(row["source"] != row["target"] for row in graphkeel(*ask).rows)
    rows = graphkeel(*ask, "--include-known").rows
    assert set(Counter(row["source"] for row in rows).values()) == {3}
    loops = [int(row["source"]) for row in rows if row["source"] == row["target"]]
    assert loops == list(range(10))
    assert all(row["source"] == row["target"] for row in rows[:30:3])  # and each comes first


def test_a_self_loop_has_one_score_and_its_probability(graphkeel, mail_model, tmp_path):
    pairs = write(tmp_path / "pairs.csv", "source,target", [(3, 3), (50, 50)])
    ask = ["predict", "links", mail_model, "--probability"]
    often, never = graphkeel(*ask, "--pairs", pairs).rows
    assert graphkeel(*ask, "--node", 3, "--top", 1, "--include-known").rows == [often]
    assert 0.8 < float(often["probability"]) < 1  # 2.6 are expected in the span
    assert float(never["probability"]) < 0.02
    told = events(tmp_path / "new.csv", [(50, 50, 7000 + k) for k in range(3)])
    later = graphkeel(*ask, "--pairs", pairs, "--new-links", told).rows[1]
    assert float(later["probability"]) > 0.3


@pytest.mark.parametrize("flags", [["--directed"], ["--relation", "relation"]])
def test_a_directed_graph_keeps_its_self_loops(graphkeel, mail, tmp_path, flags):
    rows = sorted({(a, b, "cc" if t % 2 and a != b else "to") for a, b, t in mail[:1500]})
    links = write(tmp_path / "links.csv", "source,target,relation", rows)
    graphkeel("fit", links, *flags, "--dim", 16, "--effort", "quick", "-o", tmp_path / "m")
    ask = ["--per-node", 30, "--include-known", "--probability"]
    listed = graphkeel("predict", "links", tmp_path / "m", *ask).rows
    loops = {int(r["source"]): r["probability"] for r in listed if r["source"] == r["target"]}
    assert set(loops) == {a for a, b, _ in rows if a == b}
    assert {float(chance) for chance in loops.values()} == {1}


@pytest.mark.parametrize("horizon", [20, 600])
def test_probabilities_are_about_the_horizon(graphkeel, mail, tmp_path, horizon):
    links = events(tmp_path / "mail.csv", mail[:7000])
    graphkeel("fit", links, *EVENTS, "--horizon", horizon, "-o", tmp_path / "m")
    ask = ["--per-node", 20, "--include-known", "--probability"]
    answers = graphkeel("predict", "links", tmp_path / "m", *ask)
    assert f"{horizon}" in answers.stderr
    expected = sum(float(row["probability"]) for row in answers.rows)
    assert expected == pytest.approx(len({row[:2] for row in mail[7000:][:horizon]}), rel=0.25)


def test_a_horizon_needs_times(graphkeel, planted, tmp_path):
    refusal = graphkeel("fit", planted / "edges.csv", "--horizon", 5, "-o", tmp_path, status=2)
    assert "--horizon needs events with times" in refusal.stderr


def test_a_newcomer_scores_above_a_node_that_left(graphkeel, tmp_path):
    """Node k is active from minute 40 k on, for 800 minutes. Node 150 is about to come."""
    draw = random.Random(0)
    rows = [(*draw.sample(range(max(t // 40 - 20, 0), t // 40 + 1), 2), t) for t in range(80, 6000)]
    nodes = write(tmp_path / "nodes.csv", "node", [(150,)])
    links = events(tmp_path / "links.csv", rows)
    graphkeel("fit", links, *EVENTS, "--nodes", nodes, "-o", tmp_path / "m")
    pairs = write(tmp_path / "pairs.csv", "source,target", [(148, 150), (148, 100), (100, 150)])
    newcomer, gone, from_gone = scores(
        graphkeel("predict", "links", tmp_path / "m", "--pairs", pairs)
    )
    assert newcomer > max(gone, from_gone, 0.5)


def test_the_next_item_follows_the_last_one(graphkeel, tmp_path):
    """Each user walks along a ring of items, so only the order tells which end comes next."""
    draw = random.Random(0)
    starts = [draw.randrange(300) for _ in range(1500)]
    rows = [(f"u{u}", f"i{(s + t) % 300}", t) for u, s in enumerate(starts) for t in range(7)]
    links = events(tmp_path / "links.csv", rows)
    graphkeel("fit", links, *EVENTS, "--bipartite", "-o", tmp_path / "m")
    best = graphkeel("predict", "links", tmp_path / "m", "--per-node", 1).rows
    right = [row["target"] == f"i{(starts[int(row['source'][1:])] + 7) % 300}" for row in best]
    assert sum(right) > 0.95 * len(starts)


@pytest.mark.parametrize("flags", [[], ["--directed"]])
def test_a_quick_fit_of_two_sides_has_ranking_vectors(graphkeel, tmp_path, flags):
    """Users and items lie on a ring, and a user has a tenth of the items nearby."""
    draw = random.Random(0)
    rows = [(f"u{u}", f"i{(u + k) % 1500}") for u in range(1500) for k in draw.sample(range(80), 8)]
    links = write(tmp_path / "links.csv", "source,target", rows)
    graphkeel("fit", links, "--bipartite", *flags, "--effort", "quick", "-o", tmp_path / "m")
    assert "links/vectors" in json.loads((tmp_path / "m" / "run.json").read_text())["seconds"]
    best = graphkeel("predict", "links", tmp_path / "m", "--per-node", 5).rows
    gaps = [int(r["target"][1:]) - int(r["source"][1:]) for r in best if r["source"][0] == "u"]
    assert len(gaps) == 5 * 1500
    assert sum((gap + 40) % 1500 < 160 for gap in gaps) > 0.99 * len(gaps)  # chance has 11%


@pytest.fixture(scope="module")
def facts():
    """Most friends also like each other, and the other likes stay within a team of 20.

    The later likes are never between friends.
    """
    draw = random.Random(0)
    pairs = sorted({(a, a // 20 * 20 + draw.randrange(20)) for a in range(800) for _ in range(12)})
    pairs = [(a, b) for a, b in pairs if a != b]
    draw.shuffle(pairs)
    friends = pairs[:2000]
    train = [(a, "friend", b) for a, b in friends]
    train += [(a, "likes", b) for a, b in friends[:1500] + pairs[2000:3500]]
    return train, [(a, "likes", b) for a, b in pairs[3500:]]


def test_val_links_teach_what_the_missing_links_are_like(graphkeel, facts, tmp_path):
    train, later = facts
    header = "source,relation,target"
    links = write(tmp_path / "links.csv", header, train)
    val = write(tmp_path / "val.csv", header, later)
    friends = {(str(a), str(b)) for a, relation, b in train if relation == "friend"}

    def share_of_friends(*flags):
        fit = ["fit", links, "--relation", "relation", "--dim", 16, "--force", *flags]
        graphkeel(*fit, "-o", tmp_path / "m")
        ask = ["predict", "links", tmp_path / "m", "--relation", "likes", "--top", 200]
        return sum((r["source"], r["target"]) in friends for r in graphkeel(*ask).rows) / 200

    assert share_of_friends() > 0.8
    assert share_of_friends("--val-links", val) < 0.1


@pytest.mark.parametrize("method", ["keel", "fastrp"])
def test_val_links_are_scored_and_never_trained_on(graphkeel, planted, tmp_path, method):
    with open(planted / "edges.csv", newline="") as file:
        rows = [row[:2] for row in csv.reader(file)][1:]
    val = write(tmp_path / "val.csv", "source,target", [*rows[::10], ("nobody", rows[0][0])])
    rest = write(tmp_path / "rest.csv", "source,target", [r for k, r in enumerate(rows) if k % 10])
    nodes = write(tmp_path / "nodes.csv", "node", [(k,) for k in {n for row in rows for n in row}])
    flags = ["--val-links", val, "--nodes", nodes, "--dim", 16, "--method", method]
    whole = graphkeel("fit", planted / "edges.csv", *flags, "-o", tmp_path / "whole")
    assert "Left out 1 row of --val-links" in whole.stderr
    count = len(rows[::10])
    assert f"{count} links of --val-links too" in whole.stderr
    graphkeel("fit", rest, *flags, "-o", tmp_path / "rest")
    vectors = [(tmp_path / name / "embeddings.csv").read_text() for name in ("whole", "rest")]
    assert vectors[0] == vectors[1]
    assert validation(tmp_path / "rest")["links"]["cases"] == (
        count if method == "keel" else count // 2
    )


def test_val_events_must_come_later_and_give_the_span(graphkeel, mail, tmp_path):
    links = events(tmp_path / "mail.csv", mail[:6000])
    fit = ["fit", links, *EVENTS, "-o", tmp_path / "m", "--val-links"]
    early = graphkeel(*fit, events(tmp_path / "early.csv", mail[5000:7000]), status=1)
    assert "must come after those to train on" in early.stderr
    few = graphkeel(*fit, events(tmp_path / "few.csv", mail[6000:6005]), status=1)
    assert "tuning takes at least 10" in few.stderr
    graphkeel(*fit, events(tmp_path / "val.csv", mail[6000:]))
    ask = ["--per-node", 20, "--include-known", "--probability"]
    answers = graphkeel("predict", "links", tmp_path / "m", *ask)
    assert "3,000" in answers.stderr or "3000" in answers.stderr
    expected = sum(float(row["probability"]) for row in answers.rows)
    assert expected == pytest.approx(len({row[:2] for row in mail[6000:]}), rel=0.25)


def test_evaluate_tunes_on_val_links_and_does_not_test_them(graphkeel, facts, tmp_path):
    train, later = facts
    header = "source,relation,target"
    line = ["evaluate", write(tmp_path / "links.csv", header, train), "--relation", "relation"]
    line += ["--test-links", write(tmp_path / "test.csv", header, later[2000:]), "--json"]
    line += ["--val-links", write(tmp_path / "val.csv", header, later[:2500])]
    notes = json.loads(graphkeel(*line, "--seeds", 1, "--dim", 16).stdout)["notes"]
    assert f"{len(later) - 2500:,} links, given" in notes[0]
