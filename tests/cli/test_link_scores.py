"""The scores and probabilities that `fit` gives about plain links are true."""

import json
import math
import random
import statistics

import pytest

SMALL = ["--dim", 16, "--epochs", 30, "--threads", 1]


def write_rows(path, header, rows):
    path.write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]) + "\n")
    return path


def fit(graphkeel, out, *args):
    """The validation scores."""
    graphkeel("fit", *args, "-o", out, "--force")
    return json.loads((out / "run.json").read_text())["validation"]


def claimed(graphkeel, model, *query):
    """The probability of each listed pair."""
    rows = graphkeel("predict", "links", model, *query, "--probability").rows
    return {(row["source"], row["target"]): float(row["probability"]) for row in rows}


def random_events(path, seed, times, nodes=200):
    draw = random.Random(seed)
    return write_rows(
        path, "source,target,time", [(*draw.sample(range(nodes), 2), t) for t in times]
    )


def shop(seed, users=600, items=300):
    """Users buy mostly within their taste, and popular items more often."""
    draw = random.Random(seed)
    weights = [[(20 if i % 6 == t else 1) / (5 + i) for i in range(items)] for t in range(6)]
    return sorted(
        {
            (f"u{u}", f"i{i}")
            for u in range(users)
            for i in draw.choices(range(items), weights[u % 6], k=4 + u % 17)
        }
    )


def test_random_events_score_chance_and_get_the_base_rate(graphkeel, tmp_path):
    aucs, ratios = [], []
    for seed in range(4):
        events = random_events(tmp_path / "events.csv", seed, range(1400))
        scores = fit(graphkeel, tmp_path / "model", events, "--directed", "--time", "time", *SMALL)
        aucs.append(scores["links"]["score"])
        listed = claimed(graphkeel, tmp_path / "model", "--per-node", 5)
        ratios.append(statistics.mean(listed.values()) / (0.15 * 1400 / (200 * 199)))
    assert statistics.mean(aucs) == pytest.approx(0.5, abs=0.04)
    assert 1 / 1.5 < statistics.mean(ratios) < 1.5


@pytest.mark.parametrize(
    "flags",
    [[], ["--directed"], ["--bipartite", "--prefix-sides"], ["--time", "time"]],
    ids=["plain", "directed", "two-sided", "timed"],
)
def test_a_tiny_random_graph_scores_chance(graphkeel, tmp_path, flags):
    aucs = []
    for seed in range(24):
        # Hiding a link lowers its ends' degrees, which says nothing where degrees are Poisson.
        events = random_events(tmp_path / "events.csv", seed, range(260), nodes=80)
        columns = [] if "--time" in flags else ["--columns", "source,target"]
        scores = fit(
            graphkeel, tmp_path / "model", events, *columns, *flags, *SMALL, "--seed", seed
        )
        aucs.append(scores["links"]["score"])
    assert statistics.mean(aucs) == pytest.approx(0.5, abs=0.06)


@pytest.mark.parametrize("growth", [0.6, 1.6])
def test_probabilities_follow_the_trend_of_activity(graphkeel, tmp_path, growth):
    """The rate of events is multiplied by `growth` in each unit of time. The last unit has 15%."""
    count, slope = 6000, math.log(growth)
    last = 0.15 * count

    def time_of(later):
        """The time at which so many events are still to come; the past is level beyond 3 units."""
        reach = last * math.expm1(-3 * slope) / math.expm1(-slope)
        if later > reach:
            return -3 - (later - reach) / last
        return -math.log1p(later / last * math.expm1(-slope)) / -slope

    events = random_events(tmp_path / "events.csv", 0, map(time_of, range(count, 0, -1)), 300)
    fit(graphkeel, tmp_path / "model", events, "--directed", "--time", "time", *SMALL)
    listed = claimed(graphkeel, tmp_path / "model", "--per-node", 100)
    assert statistics.mean(listed.values()) == pytest.approx(growth * last / 300 / 299, rel=0.2)


def test_one_user_with_very_many_items_moves_nothing(graphkeel, tmp_path):
    links, results = shop(0), []
    crawler = [("crawler", f"x{i}") for i in range(20_000)]
    asked = write_rows(tmp_path / "items.csv", "node", [(f"i{i}",) for i in range(100)])
    for rows in (links, links + crawler):
        table = write_rows(tmp_path / "links.csv", "user,item", rows)
        scores = fit(graphkeel, tmp_path / "model", table, "--bipartite", *SMALL)
        listed = claimed(graphkeel, tmp_path / "model", "--per-node", 10, "--candidates", asked)
        total = sum(chance for (user, _), chance in listed.items() if user.startswith("u"))
        results.append((scores["links"]["score"], total))
    (auc, total), (auc_beside, total_beside) = results
    assert auc_beside == pytest.approx(auc, abs=0.04)
    assert total_beside == pytest.approx(total, rel=0.25)


def test_a_probability_is_the_same_alone_and_among_many(graphkeel, tmp_path):
    table = write_rows(tmp_path / "links.csv", "user,item", shop(0, users=4400))
    fit(graphkeel, tmp_path / "model", table, "--bipartite", *SMALL)
    alone = claimed(graphkeel, tmp_path / "model", "--node", "u10", "--top", 5)
    among = claimed(graphkeel, tmp_path / "model", "--per-node", 5)
    assert alone == pytest.approx({pair: among[pair] for pair in alone}, rel=0.01)


def test_the_product_of_degrees_is_a_baseline(graphkeel, tmp_path):
    table = write_rows(tmp_path / "links.csv", "user,item", shop(0))
    links = fit(graphkeel, tmp_path / "model", table, "--bipartite", *SMALL)["links"]
    assert links["baseline_name"] == "popularity"
    assert 0.72 < links["baseline"] < links["score"]


def test_a_quick_fit_measures_its_probabilities(graphkeel, tmp_path):
    claims = hits = 0
    for seed in range(3):
        links = shop(seed)
        hidden = set(random.Random(seed).sample(links, len(links) // 10))
        table = write_rows(tmp_path / "links.csv", "user,item", sorted(set(links) - hidden))
        fit(graphkeel, tmp_path / "model", table, "--bipartite", "--directed", "--effort", "quick")
        listed = claimed(graphkeel, tmp_path / "model", "--per-node", 5)
        claims += sum(listed.values())
        hits += len(hidden & listed.keys())
    assert 1 / 1.5 < claims / hits < 1.5


def test_a_new_node_without_links_expects_as_many_as_a_usual_one(
    graphkeel, planted, fitted, tmp_path
):
    header, *cells = (planted / "features.csv").read_text().splitlines()
    first = cells[0].partition(",")[0]
    own = [("new", cell.partition(",")[2]) for cell in cells if cell.partition(",")[0] == first]
    new = write_rows(tmp_path / "new.csv", header, own)
    listed = claimed(graphkeel, fitted, "--node", "new", "--top", 300, "--new-attributes", new)
    assert sum(listed.values()) == pytest.approx(2 * 1500 / 300, rel=0.25)
