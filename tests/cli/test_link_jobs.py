"""Next links, replies, repeats and recommendations, as a user asks for them."""

import csv
import json
import random
import subprocess
import sys
from collections import Counter
from datetime import datetime, timedelta
from pathlib import Path

import pytest

NODES = 200
EVENTS = ["--directed", "--time", "sent"]


def write(path, header, rows):
    with open(path, "w", newline="") as file:
        csv.writer(file).writerows([header.split(","), *rows])
    return path


def write_events(path, rows):
    return write(path, "source,target,sent", rows)


def pairs_in(result):
    return [(row["source"], row["target"]) for row in result.rows]


def sent(minutes):
    return (datetime(2024, 1, 1) + timedelta(minutes=minutes)).isoformat(" ")


@pytest.fixture(scope="module")
def messages():
    """One every ten minutes. A quarter repeat a recent one, a quarter reply to one, and the rest
    stay within a team of 40."""
    draw, pairs = random.Random(0), []
    while len(pairs) < 6600:
        a = draw.randrange(NODES)
        pair = a, a // 40 * 40 + draw.randrange(40)
        if len(pairs) > 600 and draw.random() < 0.5:
            pair = draw.choice(pairs[-600:])[:: draw.choice([1, -1])]
        if pair[0] != pair[1]:
            pairs.append(pair)
    return [(f"n{a}", f"n{b}", sent(10 * k)) for k, (a, b) in enumerate(pairs)]


@pytest.fixture(scope="module")
def mail(graphkeel, messages, tmp_path_factory):
    """A model of the first 5,700."""
    folder = tmp_path_factory.mktemp("mail")
    events = write_events(folder / "events.csv", messages[:5700])
    graphkeel("fit", events, *EVENTS, "--dim", 16, "-o", folder / "model")
    return folder / "model"


def test_replies_come_first_and_known_links_only_on_request(graphkeel, messages, mail):
    known = {row[:2] for row in messages[:5700]}
    best = pairs_in(graphkeel("predict", "links", mail, "--top", 50))
    assert not known & set(best)
    assert sum((b, a) in known for a, b in best) >= 45
    recent = {frozenset(row[:2]) for row in messages[5000:5700]}
    again = pairs_in(graphkeel("predict", "links", mail, "--top", 50, "--include-known"))
    assert len(known & set(again)) >= 25
    assert sum(frozenset(pair) in recent for pair in again) >= 45


def test_a_pair_has_one_score_however_it_is_asked_for(graphkeel, mail, tmp_path):
    ask = ("predict", "links", mail)
    incoming = graphkeel(*ask, "--node", "n7", "--top", NODES, "--incoming", "--include-known")
    assert {target for _, target in pairs_in(incoming)} == {"n7"}
    assert len(incoming.rows) == NODES - 1
    listed = graphkeel(*ask, "--per-node", NODES, "--include-known")
    scores = dict(zip(pairs_in(listed), (float(row["score"]) for row in listed.rows), strict=True))
    given = graphkeel(
        *ask, "--pairs", write(tmp_path / "p.csv", "source,target", pairs_in(incoming))
    )
    for result in (incoming, given):
        wanted = [scores[pair] for pair in pairs_in(result)]
        assert [float(row["score"]) for row in result.rows] == pytest.approx(wanted, abs=1e-4)
    assert max(abs(score - scores[b, a]) for (a, b), score in scores.items()) > 0.01


def test_incoming_needs_a_direction(graphkeel, fitted):
    refused = graphkeel("predict", "links", fitted, "--top", 3, "--incoming", status=2)
    assert "--directed" in refused.stderr


def test_explain_gives_the_history_of_a_pair(graphkeel, messages, mail):
    result = graphkeel("predict", "links", mail, "--per-node", 3, "--include-known", "--explain")
    counts = Counter(row[:2] for row in messages[:5700])
    last = {row[:2]: row[2].removesuffix(" 00:00:00") for row in messages[:5700]}
    for row, pair in zip(result.rows, pairs_in(result), strict=True):
        back = pair[::-1]
        assert (int(row["events"]), row["last_event"]) == (counts[pair], last.get(pair, ""))
        assert int(row["reverse_events"]) == counts[back]
        assert row["last_reverse_event"] == last.get(back, "")


@pytest.mark.parametrize("scope", [[], ["--include-known"]])
def test_a_probability_is_that_of_an_event_in_the_stated_span(
    graphkeel, messages, mail, scope, tmp_path
):
    happened = {row[:2] for row in messages[5700 : 5700 + 855]}
    claimed = right = 0
    for seed in range(3):  # one fit on so few events can be a quarter off
        model = tmp_path / str(seed)
        graphkeel(
            "fit", mail.parent / "events.csv", *EVENTS, "--dim", 16, "--seed", seed, "-o", model
        )
        result = graphkeel("predict", "links", model, "--per-node", 10, "--probability", *scope)
        assert "in the 5.9 days after 2024-02-09 13:50:00" in result.stderr  # 855 events
        claimed += sum(float(row["probability"]) for row in result.rows)
        right += len(happened & set(pairs_in(result)))
    assert 1 / 1.25 < claimed / right < 1.25


def test_fit_shows_the_baselines_and_beats_them(graphkeel, mail):
    validation = json.loads((mail / "run.json").read_text())["validation"]
    shown = graphkeel("inspect", mail).stdout
    for lists in (validation["lists"], validation["repeat_lists"]):
        assert set(lists["baselines"]) == {"popularity", "recent popularity", "seen before"}
        assert lists["score"] > 3 * lists["baselines"]["popularity"]
        assert lists["score"] > 0.97 * lists["baselines"]["seen before"]
        assert all(f"{score:.3f} ({name})" in shown for name, score in lists["baselines"].items())


def test_audit_lists_each_link_once(graphkeel, messages, mail):
    links = {row[:2] for row in messages[:5700]}
    assert sorted(pairs_in(graphkeel("audit", mail))) == sorted(links)
    counts = {row["node"]: int(row["links"]) for row in graphkeel("audit", mail, "--nodes").rows}
    assert counts == Counter(node for link in links for node in link)


def test_new_events_change_the_answers_without_a_fit(graphkeel, messages, mail, tmp_path):
    ask = ("predict", "links", mail, "--per-node", 3)
    met = {node for row in messages if "n3" in row for node in row}
    mate = min({f"n{k}" for k in range(40)} - met)
    news = [(mate, "n3", sent(57000)), ("guest", "n50", sent(57010))]
    before = pairs_in(graphkeel(*ask))
    after = pairs_in(graphkeel(*ask, "--new-links", write_events(tmp_path / "new.csv", news)))
    for reply in (("n3", mate), ("n50", "guest")):
        assert reply in after
        assert reply not in before
    assert len(after) == len(before) + 3


def test_a_fit_continues_from_a_model_and_validates_on_a_whole_window(
    graphkeel, messages, mail, tmp_path
):
    events = write_events(tmp_path / "all.csv", messages[:6200])
    graphkeel("fit", events, *EVENTS, "--dim", 16, "--from", mail, "-o", tmp_path / "next")
    lists = json.loads((tmp_path / "next" / "run.json").read_text())["validation"]["repeat_lists"]
    window = messages[5270:6200]  # the last 15%, as in a fit from the beginning
    assert lists["cases"] == len({row[0] for row in window})
    assert lists["score"] > 3 * lists["baselines"]["popularity"]


def test_threads_and_the_order_of_rows_change_nothing(graphkeel, messages, mail, tmp_path):
    events = write_events(tmp_path / "events.csv", random.Random(1).sample(messages[:5700], 5700))
    graphkeel("fit", events, *EVENTS, "--dim", 16, "--threads", 3, "-o", tmp_path / "model")
    question = ("--per-node", 5, "--probability")
    again = graphkeel("predict", "links", tmp_path / "model", *question, "--threads", 1)
    assert again.stdout == graphkeel("predict", "links", mail, *question).stdout


@pytest.mark.parametrize("flags", [EVENTS, ["--directed", "--columns", "1,2"]])
def test_february_tests_january_and_takes_nothing_from_it(graphkeel, messages, tmp_path, flags):
    january = [row for row in messages if row[2] < "2024-02"]
    february = [*messages[len(january) :][:600], ("n1", "newcomer", sent(60000))]
    known, later = ({row[:2] for row in rows} for rows in (january, february[:-1]))
    files = write_events(tmp_path / "1.csv", january), write_events(tmp_path / "2.csv", february)
    command = ["evaluate", files[0], *flags, "--test-links", files[1], "--seeds", 1, "--dim", 16]
    for scope, tested in (([], later - known), (["--include-known"], later)):
        result = json.loads(graphkeel(*command, *scope, "--json").stdout)
        notes = " ".join(result["notes"])
        assert "Left out 1 row" in notes
        assert f"{len(tested)} {'distinct' if flags == EVENTS else 'given'} links" in notes
        assert f"{len(later & known)} repeats" in notes
        assert (f"sees the {len(january):,} events" in notes) == (flags == EVENTS)
        ndcg = {s["method"]: s["mean"] for s in result["scores"] if s["metric"] == "ndcg@20"}
        assert ndcg["keel"] > 2 * ndcg["popularity"]


def test_direction_is_learned_without_times(graphkeel, tmp_path):
    draw = random.Random(0)  # each of six tiers links to the next
    links = {(a, (a // 50 + 1) % 6 * 50 + draw.randrange(50)) for a in [*range(300)] * 8}
    file = write(tmp_path / "links.csv", "source,target", sorted(links))
    graphkeel("fit", file, "--directed", "--dim", 16, "-o", tmp_path / "model")
    for scope in ([], ["--incoming"]):
        result = graphkeel(
            "predict", "links", tmp_path / "model", "--per-node", 5, "--explain", *scope
        )
        onward = [(int(b) // 50 - int(a) // 50) % 6 == 1 for a, b in pairs_in(result)]
        assert sum(onward) > 0.97 * len(onward)
        assert result.header.endswith(",reverse_link,because")


@pytest.mark.parametrize("flags", [[], ["--directed", "--time", "year"]])
def test_new_users_and_new_items_get_answers_of_their_genre(graphkeel, tmp_path, flags):
    draw = random.Random(0)
    ratings = [
        (f"u{user}", f"film{user % 4}-{film}", draw.randint(1, 5), draw.randint(2000, 2019))
        for user in range(300)
        for film in draw.sample(range(40), 10)
    ]
    films = [(f"film{genre}-{film}", f"g{genre}") for genre in range(4) for film in range(40)]
    header, model = "user,film,rating,year", tmp_path / "model"
    inputs = [write(tmp_path / "ratings.csv", header, ratings), "--bipartite", *flags]
    inputs += ["--attributes", write(tmp_path / "films.csv", "film,genre", films)]
    graphkeel("fit", *inputs, "--dim", 16, "-o", model)
    ask = ("predict", "links", model, "--per-node", 10)

    rated = [("fresh", "film2-0", 5, 2020), ("fresh", "film2-1", 4, 2020)]
    found = pairs_in(graphkeel(*ask, "--new-links", write(tmp_path / "new.csv", header, rated)))
    assert [(user, film[:5]) for user, film in found] == [("fresh", "film2")] * 10
    assert not set(found) & {row[:2] for row in rated}

    unseen = write(tmp_path / "unseen.csv", "film,genre", [("sequel", "g3")])
    found = pairs_in(graphkeel(*ask, "--new-attributes", unseen, "--incoming"))
    assert [(int(user[1:]) % 4, film) for user, film in found] == [(3, "sequel")] * 10


BARS = {
    "college_msg/new": 0.177,
    "college_msg/any": 0.355,
    "bitcoin_otc_temporal/new": 0.255,
    "lastfm/recommend": 0.321,
    "polblogs/directed": 0.352,
}


@pytest.mark.parametrize("job", BARS)
def test_real_jobs(shared, job):
    script = Path(__file__).parents[2] / "bench" / "link_jobs.py"
    command = [sys.executable, "-B", script, shared / "data", "--jobs", job, "--no-peers"]
    row = subprocess.check_output(command, text=True).splitlines()[-1]
    assert float(row.split("|")[3]) >= BARS[job]
