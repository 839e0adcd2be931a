"""`audit --reviewed` and `audit --ask`, on graphs whose false links are known."""

import random
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from reviews import community_pairs, link_of, make_case, two_hop_case, write


@pytest.fixture(scope="module")
def two_hop(graphkeel, tmp_path_factory):
    return two_hop_case(graphkeel, tmp_path_factory.mktemp("two_hop"))


def review(graphkeel, case, tmp_path, links, *flags):
    return graphkeel(
        "audit", case.model, "--reviewed", case.file(tmp_path / "v.csv", links), *flags
    )


def test_verdicts_teach_what_the_plain_audit_misses(graphkeel, two_hop, tmp_path):
    saved = {path: path.read_bytes() for path in two_hop.model.iterdir()}
    plain, links = graphkeel("audit", two_hop.model), two_hop.some(200)
    result = review(graphkeel, two_hop, tmp_path, links)
    assert result.header == plain.header
    assert sorted(map(link_of, result.rows)) == sorted(set(two_hop.is_true) - set(links))
    assert two_hop.auc(plain.rows) < 0.5 < 0.65 < two_hop.auc(result.rows)

    trust = [float(row["trust"]) for row in result.rows]
    assert trust == sorted(trust)
    assert np.mean(trust) == pytest.approx(5 / 6, abs=0.05)
    claimed = [float(number) for number in re.findall(r"\d\.\d{3}", result.stderr)]
    assert claimed == pytest.approx([two_hop.auc(result.rows), two_hop.auc(plain.rows)], abs=0.1)
    assert review(graphkeel, two_hop, tmp_path, links[::-1], "--threads", 1).stdout == result.stdout
    assert saved == {path: path.read_bytes() for path in two_hop.model.iterdir()}


def test_cross_validation_is_not_fooled_by_verdicts_at_random(graphkeel, two_hop, tmp_path):
    draw = random.Random(0)
    file = write(tmp_path / "v.csv", [(*link, draw.random() < 0.7) for link in two_hop.some(900)])
    note = graphkeel("audit", two_hop.model, "--reviewed", file).stderr
    assert float(re.search(r"AUC is (\d\.\d+)", note)[1]) == pytest.approx(0.5, abs=0.07)


def test_verdicts_from_the_top_of_the_list_help(graphkeel, two_hop, tmp_path):
    assert two_hop.auc(review(graphkeel, two_hop, tmp_path, [*two_hop.is_true][:300]).rows) > 0.65


@pytest.mark.parametrize("kind", ["none", "few", True, False])
def test_too_little_leaves_the_plain_audit(graphkeel, two_hop, tmp_path, kind):
    alike = [link for link, is_true in two_hop.is_true.items() if is_true is kind]
    links = two_hop.some(12) if kind == "few" else alike[:100]
    result = review(graphkeel, two_hop, tmp_path, links)
    plain = graphkeel("audit", two_hop.model).rows
    assert result.rows == [row for row in plain if link_of(row) not in links]
    assert "Nothing is learned" in result.stderr


def test_rounds_of_questions_may_be_appended_to_one_file(graphkeel, two_hop, tmp_path):
    file, asked = tmp_path / "v.csv", []
    for round_ in range(4):
        result = graphkeel(
            "audit", two_hop.model, "--ask", 40, *["--reviewed", file] * (round_ > 0)
        )
        assert result.header == "source,target,verdict"
        assert {row["verdict"] for row in result.rows} == {""}
        asked += map(link_of, result.rows)
        with file.open("a") as appended:
            appended.write(two_hop.file(tmp_path / "round.csv", asked[-40:]).read_text())
    assert len(set(asked)) == 160
    listed = graphkeel("audit", two_hop.model, "--reviewed", file).rows
    assert two_hop.auc(listed) > 0.65
    # The links that it is sure of teach least. By chance, 50 of these would be among them.
    sure = set(map(link_of, listed[-len(listed) // 4 :]))
    further = graphkeel("audit", two_hop.model, "--reviewed", file, "--ask", 200).rows
    assert len(sure & set(map(link_of, further))) < 25
    rest = graphkeel("audit", two_hop.model, "--reviewed", file, "--ask", 5000).rows
    assert sorted(map(link_of, rest)) == sorted(set(two_hop.is_true) - set(asked))


def with_random_false(graphkeel, folder, share):
    draw, false = random.Random(0), set()
    while len(false) < 3000 * share / (1 - share):
        a, b = sorted(draw.sample(range(600), 2))
        if a % 10 != b % 10:
            false.add((f"n{a}", f"n{b}"))
    rows, false = community_pairs(3000) + sorted(false), set(map(frozenset, false))
    return make_case(graphkeel, folder, "source,target", rows, lambda *x: frozenset(x) not in false)


def implied_over_actual(graphkeel, case, folder, links):
    """The number of false links that trust and the verdicts imply, over the real one."""
    found = sum(not case.is_true[link] for link in links)
    rest = sum(1 - float(row["trust"]) for row in review(graphkeel, case, folder, links).rows)
    return (found + rest) / sum(not is_true for is_true in case.is_true.values())


@pytest.mark.parametrize("share", [0.01, 0.03, 0.1, 0.3])
def test_the_share_of_false_links_however_the_reviewed_were_chosen(graphkeel, tmp_path, share):
    case = with_random_false(graphkeel, tmp_path, share)
    asked = [link_of(row) for row in graphkeel("audit", case.model, "--ask", 100).rows]
    assert sum(not case.is_true[link] for link in asked) >= 10
    for links in ([*case.is_true][:50], case.some(500), asked):
        assert 0.5 < implied_over_actual(graphkeel, case, tmp_path, links) < 2


def test_a_random_sample_without_a_false_link_says_that_there_are_few(graphkeel, tmp_path):
    case = with_random_false(graphkeel, tmp_path, 0.01)
    links = [link for link in case.some(100) if case.is_true[link]]
    assert 0.5 < implied_over_actual(graphkeel, case, tmp_path, links) < 2


def test_the_share_of_false_links_where_true_ones_look_random_too(graphkeel, tmp_path):
    graphkeel("dataset", "planted", "--noise", 0.031, "-o", data := tmp_path / "data")
    false = set(map(frozenset, pd.read_csv(data / "false_links.csv", dtype=str).to_numpy()))
    rows = pd.read_csv(data / "edges.csv", dtype=str).to_numpy().tolist()
    flags = ["--attributes", data / "features.csv"]
    case = make_case(
        graphkeel, tmp_path, "source,target", rows, lambda *x: frozenset(x) not in false, *flags
    )
    assert 0.5 < implied_over_actual(graphkeel, case, tmp_path, [*case.is_true][:50]) < 2


def lines(pattern, yes="true", no="false", header="source,target,verdict\n"):
    return lambda rows: header + "".join(pattern.format(a, b, yes if v else no) for a, b, v in rows)


SPELLINGS = {
    "no header": lines("{} {} {}\n", "1", "0", ""),
    "Excel": lines(
        "{};{};{}\r\n;;\r\n", "TRUE", "FALSE", "\ufeffMy review;;\r\nSource;Target;Verdict\r\n"
    ),
    "reversed ends": lines("{1}\t{0}\t{2}\n", "Yes", " no ", "source\ttarget\tverdict\n"),
    "other names": lines("{2},{0},{1},0.5\n", header="verdict,payer,receiver,trust\n"),
    "pandas with gaps": lines(
        "7,{0},{1},{2}\n8,n1,n2,\n", "1.0", "0.0", ",source,target,verdict\n"
    ),
    "said twice": lines("{0},{1},{2}\n{1},{0},{2}\n"),
}


@pytest.mark.parametrize("spelling", [*SPELLINGS, "xlsx", "parquet", "json"])
def test_verdicts_as_people_save_them(graphkeel, two_hop, tmp_path, spelling):
    links, file = two_hop.some(60), tmp_path / f"saved.{spelling}"
    frame = pd.DataFrame(two_hop.judged(links), columns=["source", "target", "verdict"])
    if spelling in SPELLINGS:
        file.write_text(SPELLINGS[spelling](two_hop.judged(links)), newline="")
    elif spelling == "json":
        frame.to_json(file, orient="records")
    else:
        (frame.to_excel if spelling == "xlsx" else frame.to_parquet)(file)
    result = graphkeel("audit", two_hop.model, "--reviewed", file)
    assert result.stdout == review(graphkeel, two_hop, tmp_path, links).stdout


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            "source,target,verdict\n{0},{1},true\nn1,n2,false",
            ["line 3", "no link from 'n1' to 'n2'"],
        ),
        ("source,target,verdict\n{0},{1},true\n\n{1},{0},no", ["line 4", "but true in line 2"]),
        ("source,target,verdict\n{0},nobody,true", ["line 2", "'nobody'"]),
        ("source,target,verdict\n{0},,true", ["line 2", "lacks an end"]),
        ("source,target,verdict\n{0},{1},maybe", ["line 2", "'maybe' is no verdict"]),
        ("source,target,is_fake\n{0},{1},true", ["no column called 'verdict'", "'is_fake'"]),
        ("{0},{1}\n", ["source,target,verdict"]),
    ],
)
def test_bad_verdicts_are_refused_with_their_place(graphkeel, two_hop, tmp_path, text, words):
    (file := tmp_path / "bad.csv").write_text(text.format(*two_hop.some(1)[0]))
    for command in (["audit", two_hop.model], [*two_hop.fit, "-o", tmp_path / "out"]):
        message = graphkeel(*command, "--reviewed", file, status=1).stderr
        assert all(word in message for word in [str(file), *words]), message


def test_flags_that_do_not_go_together(graphkeel, two_hop, tmp_path):
    file = two_hop.file(tmp_path / "v.csv", two_hop.some(30))
    before = file.read_text()
    for flags in (["--labels"], ["--ask", 5, "--top", 5], ["--ask", 5, "--nodes"], ["-o", file]):
        graphkeel("audit", two_hop.model, "--reviewed", file, *flags, status=2)
    assert file.read_text() == before


def rule_late(pairs):
    return (
        "source,target,time",
        [(*p, t) for t, p in enumerate(pairs)],
        pairs[-300:],
        "--time",
        "time",
    )


def rule_one_way(pairs):
    rows = pairs + [pair[::-1] for pair in pairs[500:]]
    return "source,target", rows, pairs[:500], "--directed"


def rule_relation(pairs):
    rows = [(a, ["knows", "pays", "flags"][k % 3], b) for k, (a, b) in enumerate(pairs)]
    return "source,relation,target", rows, rows[2::3], "--relation", "relation"


def rule_weight(pairs):
    rows = [(*pair, 1 + k % 5) for k, pair in enumerate(pairs)]
    return "source,target,weight", rows, pairs[4::5]


@pytest.mark.parametrize("rule", [rule_late, rule_one_way, rule_relation, rule_weight])
def test_time_direction_relation_and_weight_are_features(graphkeel, tmp_path, rule):
    header, rows, false, *flags = rule(community_pairs(1500))
    false = set(map(frozenset, false))
    case = make_case(
        graphkeel, tmp_path, header, rows, lambda *x: frozenset(x) not in false, *flags
    )
    links = case.some(150)
    assert case.auc(review(graphkeel, case, tmp_path, links).rows) > 0.95

    graphkeel(*case.fit, "--reviewed", tmp_path / "v.csv", "-o", tmp_path / "again")
    rejected = {link for link in links if not case.is_true[link]}
    left = {link_of(row) for row in graphkeel("audit", tmp_path / "again").rows}
    assert left == set(case.is_true) - rejected
    for link in sorted(rejected)[:3]:
        found = graphkeel("predict", "links", tmp_path / "again", "--node", link[0], "--top", 300)
        assert len(found.rows) >= 50
        assert link not in map(link_of, found.rows)


def test_a_bad_account_s_other_links_become_suspect(graphkeel, tmp_path):
    bad = {f"n{k}" for k in range(0, 210, 7)}
    rows = community_pairs(6000)
    case = make_case(
        graphkeel, tmp_path, "source,target", rows, lambda _, b: b not in bad, "--directed"
    )
    links = case.some(1500)
    assert case.auc(review(graphkeel, case, tmp_path, links).rows) > 0.9
    nodes = review(graphkeel, case, tmp_path, links, "--nodes", "--top", 20).rows
    assert sum(row["node"] in bad for row in nodes) >= 17

    a, b = rows[0]
    wrong_way = write(tmp_path / "v.csv", [(b, a, "true")])
    assert "other way" in graphkeel("audit", case.model, "--reviewed", wrong_way, status=1).stderr


def test_typed_links_need_only_what_tells_them_apart(graphkeel, shop, shop_model, tmp_path):
    def links_in(name):
        return [tuple(line.split(",")[:2]) for line in (shop / name).read_text().split()[1:]]

    def left_out(header, *row, status=0):
        file = write(tmp_path / "v.csv", [(*row, "false")], header)
        result = graphkeel("audit", shop_model, "--reviewed", file, status=status)
        return result.stderr if status else everything - set(map(link_of, result.rows))

    everything = set(map(link_of, graphkeel("audit", shop_model).rows))
    user, film = links_in("wishes.csv")[0]
    wish = (f"user:{user}", "wished", f"film:{film}")
    assert left_out("source,relation,target,verdict", user, "wished", film) == {wish}
    assert left_out("source,relation,target,verdict", *wish[::-1]) == {wish}
    assert "'rated', 'wished'" in left_out("source,target,verdict", *wish[::2], status=1)
    user, film = links_in("ratings.csv")[0]
    ends = f"user:{user}", f"film:{film}"
    assert left_out("source,target,verdict", *ends) == {(ends[0], "rated", ends[1])}


def test_two_sides_that_both_count_from_one(graphkeel, tmp_path):
    links = write(tmp_path / "links.csv", [(1, 2), (2, 2), (3, 1), (1, 1)], "source,target")
    graphkeel("fit", links, "--prefix-sides", "-o", tmp_path / "out")
    file = write(tmp_path / "v.csv", [(1, 2, "no")])
    listed = graphkeel("audit", tmp_path / "out", "--reviewed", file).rows
    assert len(listed) == 3 and ("source:1", "target:2") not in map(link_of, listed)
    graphkeel("audit", tmp_path / "out", "--reviewed", write(file, [(2, 1, "no")]), status=1)


def bench_rows(shared, *words):
    root = Path(__file__).parents[2]
    command = [sys.executable, "-B", root / "bench" / "review.py", shared / "data", *words]
    printed = subprocess.check_output(command, text=True, env={"PYTHONPATH": str(root / "python")})
    header, _, *rows = (line.strip("| ").split(" | ") for line in printed.splitlines())
    return {row[1]: dict(zip(header[2:], map(float, row[2:]), strict=True)) for row in rows}


def test_real_false_links(shared):
    found = bench_rows(shared, "links", "--graphs", "citeseer,bitcoin_otc", "--seeds", "0")
    assert found["two-hop"]["300"] >= 0.77
    assert found["two-hop"]["the top 300"] >= found["two-hop"]["no verdicts"] + 0.08
    assert found["uniform"]["300"] >= found["uniform"]["no verdicts"] - 0.005
    assert found["distrust"]["1,000"] >= 0.8


def test_real_wrong_labels(shared):
    scores = bench_rows(shared, "labels", "--graphs", "cora", "--cases", "a fifth")["a fifth"]
    assert max(scores, key=scores.get) == "graphkeel"
