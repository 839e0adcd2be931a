"""Lists of nodes, names and reasons through the command."""

import csv
import json
import re

from purchases import TIMED, title


def test_files_name_the_nodes_that_ask_and_those_that_may_not_answer(graphkeel, store, tmp_path):
    def ask(*flags, top=2, **run):
        return graphkeel("predict", "links", store / "model", "--top", top, *flags, **run)

    best = [row["target"] for row in ask("--node", "c3", top=3).rows]
    (tmp_path / "nodes.csv").write_text("node\nc9\nstranger\nc3\nc9\n")
    (tmp_path / "sold.csv").write_text(f"source,target\nc3,{best[0]}\n")
    flags = "--nodes", tmp_path / "nodes.csv", "--exclude", tmp_path / "sold.csv"
    assert "stranger" in ask(*flags, status=1).stderr
    rows = ask(*flags, "--unknown", "skip").rows
    assert [row["source"] for row in rows] == ["c9", "c9", "c3", "c3"]
    assert [row["target"] for row in rows[2:]] == best[1:]
    assert ask(*flags, "--unknown", "popular").rows[2]["source"] == "stranger"
    assert "not both" in ask(*flags, "--node", "c3", status=2).stderr


def test_names_join_any_table(graphkeel, store, fitted):
    for question, column in (
        (["predict", "links"], "target"),
        (["audit"], "target"),
        (["embed"], "node"),
        (["cluster", "--clusters", 3], "node"),
        (["similar", "--node", "p4"], "node"),
    ):
        rows = graphkeel(*question, store / "model", "--names").rows
        products = [row for row in rows if row[column].startswith("p")]
        assert products and all(row[f"{column}_name"] == title(row[column]) for row in products)
    assert "--name-column" in graphkeel("embed", fitted, "--names", status=2).stderr


def test_a_name_column_that_no_table_has_is_refused(graphkeel, store):
    flags = "--attributes", "products.csv", "--name-column", "label"
    assert "label" in graphkeel("inspect", "purchases.csv", *flags, cwd=store, status=2).stderr


def test_every_recommendation_names_the_customer_s_own_purchases(graphkeel, store):
    with open(store / "purchases.csv") as file:
        own = {(row["customer"], title(row["product"])) for row in csv.DictReader(file)}
    for row in graphkeel("predict", "links", store / "model", "--per-node", 5, "--explain").rows:
        assert all((row["source"], name) in own for name in row["because"].split("; "))


def test_shared_words_are_rare_ones(graphkeel, tmp_path):
    notes = [f"n{k},a book of tales by the {k // 2}th author{k // 2} in print\n" for k in range(60)]
    (tmp_path / "notes.csv").write_text("node,note\n" + "".join(notes))
    (tmp_path / "links.csv").write_text("".join(f"n{k},n{(k + 3) % 60}\n" for k in range(60)))
    (tmp_path / "pairs.csv").write_text("n0,n1\nn0,n9\n")
    flags = "--attributes", "notes.csv", "--text", "note", "--dim", 4
    graphkeel("fit", "links.csv", *flags, "-o", "out", cwd=tmp_path)
    near, far = graphkeel(
        "predict", "links", "out", "--pairs", "pairs.csv", "--explain", cwd=tmp_path
    ).rows
    assert "author0" in near["shared_attributes"]
    assert not {"of", "by", "in", "the"} & set(re.findall(r"\w+", near["shared_attributes"]))
    assert far["shared_attributes"] == ""


def test_a_typed_reason_is_a_path_of_the_graph(graphkeel, shop, shop_model):
    links = set()
    for relation, file, source, target in (
        ("rated", "ratings", "user:{userId}", "film:{filmId}"),
        ("wished", "wishes", "user:{userId}", "film:{filmId}"),
        ("made_by", "films", "film:{filmId}", "studio:{studioId}"),
        ("follows", "follows", "user:{userId}", "user:{friendId}"),
    ):
        with open(shop / f"{file}.csv") as rows:
            links |= {
                (source.format(**r), relation, target.format(**r)) for r in csv.DictReader(rows)
            }
    flags = "--relation", "rated", "--per-node", 2, "--explain"
    rows = graphkeel("predict", "links", shop_model, *flags).rows
    assert sum(row["because"] != "" for row in rows) >= 0.95 * len(rows) > 0
    for row in (row for row in rows if row["because"]):
        words = row["because"].split()
        assert (words[0], words[-1]) == (row["source"], row["target"])
        for a, arrow, b in zip(words[::2], words[1::2], words[2::2], strict=False):
            relation = arrow.strip("<->")
            assert ((b, relation, a) if arrow[0] == "<" else (a, relation, b)) in links


def test_a_typed_fit_scores_each_relation(graphkeel, shop_model):
    typed = json.loads((shop_model / "run.json").read_text())["validation"]["typed_links"]
    by_name = {each["name"]: each for each in typed["relations"]}
    assert sum(each["cases"] for each in by_name.values()) == typed["cases"]
    assert by_name["rated"]["score"] > 3 * by_name["follows"]["score"]  # which is noise
    printed = graphkeel("inspect", shop_model).stdout
    assert re.search(rf"of 'rated' +{by_name['rated']['score']:.3f}", printed)


def test_a_schema_s_names_are_no_attributes(graphkeel, store, tmp_path):
    (tmp_path / "graph.toml").write_text(f"""
        [[nodes]]
        type = "product"
        file = "{store}/products.csv"
        id = "node"
        name = "title"

        [[links]]
        relation = "bought"
        file = "{store}/purchases.csv"
        source = {{ type = "customer", column = "customer" }}
        target = {{ type = "product", column = "product" }}
        ignore = ["bought"]
    """)
    fit = graphkeel("fit", "graph.toml", "--dim", 8, "-o", "out", cwd=tmp_path)
    assert "title" not in fit.stderr and "attribute" not in fit.stdout
    flags = "--node", "customer:c7", "--names", "--explain"
    for row in graphkeel("predict", "links", tmp_path / "out", *flags).rows:
        assert row["target_name"] == title(row["target"].removeprefix("product:"))
        assert " of size " in row["because"]


def test_a_named_product_that_never_sold_is_no_customer(graphkeel, store, tmp_path):
    products = (store / "products.csv").read_text()
    (tmp_path / "products.csv").write_text(products + "unsold,odd sock\n")
    (tmp_path / "new.csv").write_text("node,title\nfresh,even sock\n")
    flags = "--attributes", "products.csv", "--name-column", "title", "--effort", "quick"
    graphkeel("fit", store / "purchases.csv", *TIMED, *flags, "-o", "out", cwd=tmp_path)
    question = "predict", "links", "out", "--per-node", 1
    assert {row["source"][0] for row in graphkeel(*question, cwd=tmp_path).rows} == {"c"}
    new = graphkeel(*question, "--new-attributes", "new.csv", "--incoming", cwd=tmp_path)
    assert [row["target"] for row in new.rows] == ["fresh"]
