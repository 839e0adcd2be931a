"""Answers about typed links and typed nodes, as a user asks for them."""

import csv
import gzip
import json
import random
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path
from statistics import mean

import pytest

TYPES = {
    "rated": ("user", "film"),
    "wished": ("user", "film"),
    "made_by": ("film", "studio"),
    "follows": ("user", "user"),
}


def write(path, header, rows):
    with open(path, "w", newline="") as file:
        csv.writer(file).writerows([header.split(","), *rows] if header else rows)
    return path


def triples(result):
    return [(row["source"], row["relation"], row["target"]) for row in result.rows]


def number(node):
    return int(node.partition(":")[2])


def pairs_of(path):
    with open(path, newline="") as file:
        return {(f"user:{row['userId']}", f"film:{row['filmId']}") for row in csv.DictReader(file)}


def scores_of(result):
    return {
        (score["task"], score["method"], score["metric"]): score["mean"]
        for score in json.loads(result.stdout)["scores"]
    }


@pytest.mark.parametrize(
    "query", [["--top", 300], ["--per-node", 3], ["--per-node", 3, "--incoming"]]
)
def test_answers_are_new_and_have_the_types_of_their_relation(graphkeel, shop, shop_model, query):
    result = graphkeel("predict", "links", shop_model, *query)
    assert result.header == "source,relation,target,score"
    found = triples(result)
    assert len(set(found)) == len(found) >= 300
    for source, relation, target in found:
        assert (source.partition(":")[0], target.partition(":")[0]) == TYPES[relation]
    assert not {(s, t) for s, r, t in found if r == "rated"} & pairs_of(shop / "ratings.csv")


def test_another_relation_tells_what_comes_next(graphkeel, shop, shop_model):
    best = triples(
        graphkeel("predict", "links", shop_model, "--per-node", 1, "--relation", "rated")
    )
    wanted = pairs_of(shop / "wishes.csv") - pairs_of(shop / "ratings.csv")
    assert len(best) == len(wanted) == 300
    assert len({(source, target) for source, _, target in best} & wanted) > 285


def test_rows_are_scored_or_completed_in_their_order(graphkeel, shop_model, tmp_path):
    rows = [
        ("user:1", "rated", ""),
        ("", "made_by", "studio:2"),
        (1, "rated", 5),
        ("film:5", "rated", "user:1"),
        (1, "rated", 6),
    ]
    asked = write(tmp_path / "asked.csv", "source,relation,target", rows)
    result = graphkeel(
        "predict", "links", shop_model, "--pairs", asked, "--top", 2, "--include-known"
    )
    found = triples(result)
    assert [(s, r, number(t) % 4) for s, r, t in found[:2]] == [("user:1", "rated", 1)] * 2
    assert [(number(s) % 4, r, t) for s, r, t in found[2:4]] == [(1, "made_by", "studio:2")] * 2
    assert found[4:6] == [("user:1", "rated", "film:5"), ("film:5", "rated", "user:1")]
    assert float(result.rows[4]["score"]) > 5 * float(result.rows[6]["score"]) > 0
    assert float(result.rows[5]["score"]) == 0
    bare = write(tmp_path / "bare.csv", "", rows[1::-1])
    again = graphkeel(
        "predict", "links", shop_model, "--pairs", bare, "--top", 2, "--include-known"
    )
    assert triples(again) == found[2:4] + found[:2]


def test_a_listed_link_has_the_score_that_pairs_gives(graphkeel, shop_model, tmp_path):
    listed = graphkeel("predict", "links", shop_model, "--per-node", 2, "--probability")
    (tmp_path / "listed.csv").write_text(listed.stdout)
    scored = graphkeel(
        "predict", "links", shop_model, "--pairs", tmp_path / "listed.csv", "--probability"
    )
    assert triples(scored) == triples(listed)
    for column in ("score", "probability"):
        assert [float(row[column]) for row in scored.rows] == pytest.approx(
            [float(row[column]) for row in listed.rows], rel=1e-3
        )


@pytest.mark.parametrize(
    ("query", "words"),
    [
        (["--relation", "ratd"], "'rated'"),
        (["--relation", "made_by", "--node", "user:1"], "of the type 'user'"),
        (["--node", "1"], "no node"),
    ],
)
def test_a_query_that_makes_no_sense_says_why(graphkeel, shop_model, query, words):
    result = graphkeel("predict", "links", shop_model, *query, status=None)
    assert result.status in (1, 2)
    assert words in result.stderr


def test_labels_come_along_the_relations_that_matter(graphkeel, shop_model):
    rows = graphkeel("predict", "labels", shop_model).rows
    assert [row["node"] for row in rows] == [f"user:{u}" for u in range(1, 301)]
    right = [(row["label"] == "yes") == (number(row["node"]) % 4 == 0) for row in rows[150:]]
    assert sum(right) >= 148
    weights = json.loads((shop_model / "run.json").read_text())["relation_weights"]
    assert weights["follows"] < weights["rated"] / 3


def test_trees_read_a_column_two_relations_away(graphkeel, tmp_path):
    """An account's label is whether its owner's town is large. No two share an owner or a town."""
    draw, ids = random.Random(0), range(600)
    size = [draw.gauss(0, 1) for _ in ids]
    labels = [(k, k, "" if k >= 400 else size[k] > 0.3) for k in ids]
    write(tmp_path / "accounts.csv", "account_id,holder_id,label", labels)
    write(tmp_path / "holders.csv", "holder_id,town_id,age", [(k, k, draw.random()) for k in ids])
    write(tmp_path / "towns.csv", "town_id,size,height", [(k, size[k], draw.random()) for k in ids])
    graphkeel("inspect", *tmp_path.glob("*.csv"), "--write-schema", tmp_path / "graph.toml")
    graphkeel("fit", tmp_path / "graph.toml", "--dim", 8, "--epochs", 30, "-o", tmp_path / "out")
    rows = graphkeel("predict", "labels", tmp_path / "out", "--explain").rows[400:]
    assert sum(row["label"] == str(size[number(row["node"])] > 0.3) for row in rows) >= 190
    assert sum("town.size" in row["columns"] for row in rows) > 150


def test_similar_and_attributes_stay_within_a_type(graphkeel, shop_model):
    def types(*flags):
        rows = graphkeel("similar", shop_model, "--node", "user:1", "--top", 150, *flags).rows
        return {row["node"].partition(":")[0] for row in rows}

    assert (types(), types("--type", "film")) == ({"user"}, {"film"})
    assert types("--type", "any") >= {"user", "film"}
    for row in graphkeel("similar", shop_model, "--per-node", 2).rows:
        assert row["source"].partition(":")[0] == row["node"].partition(":")[0]
    rows = graphkeel("predict", "attributes", shop_model, "--per-node", 1).rows
    assert rows
    assert all(row["attribute"].partition(".")[0] == row["node"].partition(":")[0] for row in rows)


def test_the_audit_names_relations(graphkeel, shop_model):
    rows = graphkeel("audit", shop_model, "--top", 100).rows
    assert Counter(row["relation"] for row in rows).most_common(1)[0][0] == "follows"


def test_new_nodes_are_known_by_their_links_or_their_columns(graphkeel, shop_model, tmp_path):
    links = write(
        tmp_path / "new.csv", "source,relation,target", [(900, "rated", f) for f in (2, 6, 10)]
    )
    found = triples(
        graphkeel("predict", "links", shop_model, "--new-links", links, "--relation", "rated")
    )
    assert {(source, number(target) % 4) for source, _, target in found} == {("user:900", 2)}
    films = write(tmp_path / "films.csv", "filmId,genres", [(900, "g3|h0"), (901, "g1|h0")])
    found = triples(
        graphkeel("predict", "links", shop_model, "--new-attributes", films, "--per-node", 2)
    )
    assert {(source, (number(target) - 1) % 4) for source, _, target in found} == {
        ("film:900", 3),
        ("film:901", 1),
    }


def test_evaluate_ranks_each_relation(graphkeel, shop):
    words = ("evaluate", shop / "graph.toml", "--dim", 16, "--epochs", 20, "--seeds", 1)
    scores = scores_of(graphkeel(*words, "--json"))
    assert scores["links", "keel", "mrr"] > 3 * scores["links", "popularity", "mrr"]
    assert scores["links: rated", "keel", "hits@10"] > 0.5
    assert scores["links: follows", "keel", "hits@10"] < 0.08  # chance is 0.035


@pytest.fixture(scope="module")
def family(tmp_path_factory):
    """Triples in which `married` is symmetric, and `child_of` undoes `parent_of`."""
    draw, rows = random.Random(0), []
    for k in range(0, 400, 2):
        child = f"p{draw.choice([c for c in range(400) if c // 2 != k // 2])}"
        for a, b in ((k, k + 1), (k + 1, k)):
            rows += [
                (f"p{a}", "married", f"p{b}"),
                (f"p{a}", "parent_of", child),
                (child, "child_of", f"p{a}"),
            ]
    draw.shuffle(rows)
    folder = tmp_path_factory.mktemp("family")
    write(folder / "test.csv", "head,relation,tail", [*rows[:60], ("p1", "married", "nobody")])
    return write(folder / "train.csv", "head,relation,tail", rows[60:])


def test_rules_between_relations_are_learned(graphkeel, family):
    result = graphkeel(
        *(
            "evaluate",
            family,
            "--relation",
            "relation",
            "--test-links",
            family.with_name("test.csv"),
        ),
        *("--dim", 16, "--epochs", 20, "--seeds", 1, "--json"),
    )
    assert scores_of(result)["links", "keel", "mrr"] > 0.93
    assert "Left out 1 row" in result.stdout
    assert "--relation relation" in graphkeel("inspect", family).stderr


def test_one_seed_gives_one_model_at_any_thread_count(graphkeel, shop, tmp_path):
    for threads in (1, 3):
        words = ("--dim", 8, "--epochs", 10, "--threads", threads, "-o", tmp_path / str(threads))
        graphkeel("fit", shop / "graph.toml", *words)
    assert len({path.read_bytes() for path in tmp_path.glob("*/model.safetensors")}) == 1


@pytest.mark.parametrize("method", ["node2vec", "rrge", "jame"])
def test_the_papers_methods_see_the_merged_graph(graphkeel, shop, tmp_path, method):
    fit = graphkeel(
        "fit", shop / "graph.toml", "--method", method, "--dim", 8, "--epochs", 3, "-o", tmp_path
    )
    assert "merged graph" in fit.stderr
    found = triples(graphkeel("predict", "links", tmp_path, "--per-node", 1, "--probability"))
    assert len(found) == 500
    assert all((s.partition(":")[0], t.partition(":")[0]) == TYPES[r] for s, r, t in found)


def test_a_relation_of_events_beside_one_without_times(graphkeel, shop, tmp_path):
    """Films 1 to 20 sell at first, then the next 20, and in the new events ten others."""
    folder, draw = shutil.copytree(shop, tmp_path / "shop"), random.Random(0)
    sales = [(draw.randint(1, 300), k // 1200 * 20 + draw.randint(1, 20), k) for k in range(2400)]
    write(folder / "sales.csv", "userId,filmId,t", sales)
    with open(folder / "graph.toml", "a") as file:
        file.write(
            '[[links]]\nrelation = "bought"\nfile = "sales.csv"\ntime = "t"\n'
            'source = { type = "user", column = "userId" }\n'
            'target = { type = "film", column = "filmId" }\n'
        )
    graphkeel("fit", folder / "graph.toml", "--dim", 8, "--epochs", 10, "-o", folder / "out")
    asked = ("predict", "links", folder / "out", "--relation", "bought")
    result = graphkeel(*asked, "--per-node", 1, "--probability", "--explain")
    assert "event in the" in result.stderr
    assert sum(21 <= number(target) <= 40 for _, _, target in triples(result)) > 285
    rows = [(1 + k % 150, "bought", draw.randint(61, 70), 2400 + k) for k in range(400)]
    later = write(folder / "later.csv", "source,relation,target,t", rows)
    result = graphkeel(*asked, "--node", "user:200", "--top", 5, "--new-links", later)
    assert "no column of times" not in result.stderr
    found = triples(result)
    assert [61 <= number(target) <= 70 for _, _, target in found] == [True] * 5


@pytest.mark.parametrize("rows", [[("a", "r", "b")], [("a", "r", "b"), ("b", "s", "c")]], ids=len)
def test_tiny_graphs_work(graphkeel, tmp_path, rows):
    links = write(tmp_path / "links.csv", "source,kind,target", rows)
    graphkeel("fit", links, "--relation", "kind", "--dim", 4, "-o", tmp_path / "out")
    found = triples(graphkeel("predict", "links", tmp_path / "out", "--probability"))
    assert ("b", "r", "a") in found
    assert not set(found) & set(rows)
    graphkeel("report", tmp_path / "out")


def test_every_task_runs_on_several_tables(graphkeel, shop):
    tasks = "labels,audit,attributes,new-nodes,clusters,links"
    words = (
        "--dim",
        8,
        "--epochs",
        40,
        "--seeds",
        1,
        "--label-share",
        0.5,
        "--noise",
        0.1,
        "--json",
    )
    scores = scores_of(graphkeel("evaluate", shop / "graph.toml", "--task", tasks, *words))
    assert {task for task, _, _ in scores} > set(tasks.split(","))
    assert scores["labels", "keel", "accuracy"] > 0.9
    assert scores["audit", "keel", "auc"] > 0.6


def test_a_fit_may_start_from_an_earlier_one(graphkeel, shop, shop_model, tmp_path):
    graphkeel(
        "fit", shop / "graph.toml", "--dim", 16, "--epochs", 3, "--from", shop_model, "-o", tmp_path
    )
    best = triples(graphkeel("predict", "links", tmp_path, "--per-node", 1, "--relation", "rated"))
    assert sum(number(source) % 4 == number(target) % 4 for source, _, target in best) > 295


def test_probabilities_are_as_right_as_they_claim(graphkeel, shared, tmp_path):
    train, valid, test = (
        shared / "data" / "codex_s" / f"{p}.csv.gz" for p in ("train", "valid", "test")
    )
    graphkeel("fit", train, "--relation", "relation", "--epochs", 2, "-o", tmp_path)
    missing = set()
    for path in (valid, test):
        with gzip.open(path, "rt") as file:
            missing |= set(map(tuple, csv.reader(file)))
    result = graphkeel("predict", "links", tmp_path, "--top", 2000, "--probability")
    claimed = [float(row["probability"]) for row in result.rows]
    right = [triple in missing for triple in triples(result)]
    for part in (slice(500), slice(500, None)):
        print(f"claimed {mean(claimed[part]):.3f}, right {mean(right[part]):.3f}")
        assert mean(claimed[part]) == pytest.approx(mean(right[part]), abs=0.1)


BARS = {"umls": 0.98, "kinship": 0.96, "codex_s": 0.475}


@pytest.mark.parametrize("name", BARS)
def test_real_knowledge_graphs(shared, name):
    script = Path(__file__).parents[2] / "bench" / "typed_jobs.py"
    command = [sys.executable, "-B", script, shared / "data", "--sets", name]
    row = subprocess.check_output(command, text=True).splitlines()[-1]
    assert float(row.split("|")[3]) >= BARS[name]
