"""Drafting a schema from tables, and reading one."""

import json
import shutil

import pytest
import tomllib


def draft(graphkeel, folder, tables, *flags):
    """Writes the tables, given as text, and returns their drafted schema with its text."""
    for name, text in tables.items():
        (folder / name).write_text(text)
    graphkeel("inspect", *tables, "--write-schema", "graph.toml", *flags, cwd=folder)
    text = (folder / "graph.toml").read_text()
    return tomllib.loads(text), text


def table(header, rows):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)]) + "\n"


def ends(graphkeel, schema):
    """The types that each relation of a schema joins."""
    read = json.loads(graphkeel("inspect", schema, "--json").stdout)
    return {each["name"]: (each["source"], each["target"]) for each in read["relations"]}


def test_a_draft_tells_types_apart_that_all_count_from_one(graphkeel, shop, tmp_path):
    files = sorted(shop.glob("*.csv"))
    path = tmp_path / "graph.toml"
    graphkeel("inspect", *files, "--write-schema", path, "--label-column", "churned")
    schema = tomllib.loads(path.read_text())
    assert ends(graphkeel, path) == {
        "ratings": ("user", "film"),
        "wishes": ("user", "film"),
        "follows": ("user", "user"),
        "film_studio": ("film", "studio"),
    }
    film, user = (entry for entry in schema["nodes"] if "file" in entry)
    assert (film["lists"], user["label"]) == (["genres"], "churned")
    assert [link["relation"] for link in schema["links"] if "weight" in link] == ["ratings"]
    doubts = [line for line in path.read_text().splitlines() if "# " in line]
    assert any("friendId" in line for line in doubts)
    assert any("studioId" in line for line in doubts)
    drafted, written = (
        json.loads(graphkeel("inspect", each, "--json").stdout)
        for each in (path, shop / "graph.toml")
    )
    for key in ("node_types", "links", "attributes", "labelled_nodes"):
        assert drafted[key] == written[key]


def test_a_draft_finds_foreign_keys_by_name_and_by_telling_values(graphkeel, tmp_path):
    people = [f"P{7 * k}x" for k in range(40)]
    schema, _ = draft(
        graphkeel,
        tmp_path,
        {
            "Customers.csv": table(
                "Code,Mail,Visits", [(p, f"{p}@shop.example", k % 9) for k, p in enumerate(people)]
            ),
            "products.csv": table(
                "id,title,stock", [(k, f"thing number {k}", k % 7 + 1) for k in range(1, 31)]
            ),
            "orders.csv": table(
                "order_id,placed_by,product_id,amount",
                [(k, people[k % 40], k % 30 + 1, k % 5 + 1) for k in range(1, 101)],
            ),
            "reviews.csv": table(
                "id,customer,productID,rating,created_at",
                [
                    (k, people[k % 37], k % 29 + 1, k % 5 + 1, f"2024-01-{k % 28 + 1:02}")
                    for k in range(1, 91)
                ],
            ),
        },
    )
    assert ends(graphkeel, tmp_path / "graph.toml") == {
        "order_placed_by": ("order", "customer"),
        "order_product": ("order", "product"),
        "reviews": ("customer", "product"),
    }
    customer, product = schema["nodes"][:2]
    assert (customer["ignore"], product["text"]) == (["Mail"], ["title"])
    assert (schema["events"][0]["weight"], schema["events"][0]["time"]) == ("rating", "created_at")


def test_a_draft_joins_the_tables_of_one_type_and_keeps_one_to_one_links(graphkeel, tmp_path):
    ids = range(30)
    schema, _ = draft(
        graphkeel,
        tmp_path,
        {
            "author_labels.csv": table("author,label", [(k, k % 2) for k in ids]),
            "author_split.csv": table(
                "author,split", [(k, ("train", "test")[k // 20]) for k in ids]
            ),
            "author_words.csv": table("author,feature,value", [(k // 2, k % 5, 1) for k in ids]),
            "paper_author.csv": table("paper,author", [(k // 2, k) for k in ids]),
            "paper_venue.csv": table("paper,venue", [(k, k % 3) for k in range(15)]),
        },
    )
    assert ends(graphkeel, tmp_path / "graph.toml") == {
        "paper_author": ("paper", "author"),
        "paper_venue": ("paper", "venue"),
    }
    assert [(n["type"], n.get("label"), n.get("split")) for n in schema["nodes"][:3]] == [
        ("author", "label", None),
        ("author", None, "split"),
        ("author", None, None),
    ]


def test_a_draft_sees_a_header_that_is_all_text_and_a_key_to_its_own_table(graphkeel, tmp_path):
    names = [a + b for a in "bcdfg" for b in ("an", "el", "id", "om")]
    schema, _ = draft(
        graphkeel,
        tmp_path,
        {
            "staff.csv": table(
                "staff,manager", [(n, names[k // 4] if k else "") for k, n in enumerate(names)]
            ),
            "skills.csv": table("staff,skill", [(n, s) for n in names for s in ("ink", "tin")]),
        },
    )
    assert ends(graphkeel, tmp_path / "graph.toml") == {
        "staff_manager": ("staff", "staff"),
        "skills": ("staff", "skill"),
    }
    assert schema["nodes"][0]["references"] == {"manager": "staff"}


def test_a_draft_never_replaces_a_schema_unasked(graphkeel, shop, tmp_path):
    path = tmp_path / "graph.toml"
    path.write_text("# mine\n")
    words = ("inspect", shop / "ratings.csv", shop / "users.csv", "--write-schema", path)
    assert "--force" in graphkeel(*words, status=1).stderr
    assert path.read_text() == "# mine\n"
    graphkeel(*words, "--force")
    assert "[[links]]" in path.read_text()
    assert "--write-schema" in graphkeel(*words[:3], status=2).stderr


def test_inspect_draws_the_types_with_their_counts(graphkeel, shop):
    lines = [
        " ".join(line.split())
        for line in graphkeel("inspect", shop / "graph.toml").stdout.splitlines()
    ]
    assert "[user 300] --rated--> [film 200] 2,400 weighted links" in lines
    assert "[film 200] --made_by--> [studio 8] 199 links" in lines


@pytest.mark.parametrize(
    ("right", "wrong", "hint"),
    [
        ('weight = "rating"', 'wieght = "rating"', "'weight'"),
        ('weight = "rating"', 'weight = "ratng"', "'rating'"),
        ('file = "wishes.csv"', 'file = "wishs.csv"', "'wishes.csv'"),
        (
            '{ type = "user", column = "friendId" }',
            '{ type = "users", column = "friendId" }',
            "'user'",
        ),
        ('label = "churned"', 'label = "churn"', "'churned'"),
        ("directed = true", 'directed = "perhaps"', "`directed`"),
        ("directed = true", "directed true", "not TOML"),
        ("directed = true", "directed = é", "not TOML"),
    ],
)
def test_a_mistake_gives_its_line_and_the_nearest_name(
    graphkeel, shop, tmp_path, right, wrong, hint
):
    schema = shutil.copytree(shop, tmp_path / "shop") / "graph.toml"
    text = schema.read_text()
    schema.write_text(text.replace(right, wrong))
    line = 1 + text[: text.index(right)].count("\n")
    message = graphkeel("inspect", schema, status=1).stderr
    assert f"graph.toml, line {line}:" in message
    assert hint in message


def test_ids_that_a_node_table_lacks_are_counted_and_shown(graphkeel, shop, tmp_path):
    folder = shutil.copytree(shop, tmp_path / "shop")
    with open(folder / "ratings.csv", "a") as file:
        file.write("1,901,3\n2,902,3\n")
    warning = graphkeel("inspect", folder / "graph.toml").stderr
    assert "'film': 2 nodes" in warning
    assert "'901', '902'" in warning


@pytest.mark.parametrize(
    ("lines", "flags"), [("", []), ("directed = true\n", ["--directed"])], ids=["plain", "directed"]
)
def test_one_untyped_table_gives_the_plain_model(graphkeel, planted, tmp_path, lines, flags):
    schema = tmp_path / "graph.toml"
    schema.write_text(
        f'[[nodes]]\nfile = "{planted}/features.csv"\n'
        f'[[nodes]]\nfile = "{planted}/labels.csv"\nlabel = "label"\n'
        f'[[links]]\nfile = "{planted}/edges.csv"\n{lines}'
    )
    files = ["--attributes", planted / "features.csv", "--labels", planted / "labels.csv"]
    graphkeel("fit", schema, "--dim", 8, "-o", tmp_path / "a")
    graphkeel("fit", planted / "edges.csv", *files, *flags, "--dim", 8, "-o", tmp_path / "b")
    for question in (["embed"], ["predict", "links"], ["predict", "labels"], ["audit"]):
        assert (
            graphkeel(*question, tmp_path / "a").stdout
            == graphkeel(*question, tmp_path / "b").stdout
        )


def test_the_example_is_read_as_its_draft_is(graphkeel, tmp_path):
    result = graphkeel("dataset", "wordnet-tables", "-o", tmp_path, status=None)
    if "Install WordNet" in result.stderr:
        pytest.skip("needs wordnet-base")
    tables = sorted(tmp_path.glob("*.csv"))
    graphkeel(
        "inspect", *tables, "--write-schema", tmp_path / "draft.toml", "--label-column", "topic"
    )
    shipped, drafted = (
        json.loads(graphkeel("inspect", tmp_path / name, "--json").stdout)
        for name in ("graph.toml", "draft.toml")
    )
    assert [each["name"] for each in shipped["node_types"]] == ["sense", "word"]
    assert {"kind_of", "part_of", "means"} < {each["name"] for each in shipped["relations"]}
    for key in ("node_types", "links", "attributes", "labels"):
        assert drafted[key] == shipped[key]


def test_a_draft_finds_the_header_of_events_that_have_no_number(graphkeel, tmp_path):
    graphkeel("dataset", "shop-tables", "-o", tmp_path)
    tables = [tmp_path / f"{name}.csv" for name in ("accounts", "payments", "purchases")]
    graphkeel("inspect", *tables, "--write-schema", tmp_path / "draft.toml", "--strict")
    draft = (tmp_path / "draft.toml").read_text()
    assert 'payer = "account"' in draft and 'time = "paid"' in draft
