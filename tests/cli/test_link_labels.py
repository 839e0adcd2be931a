"""A sign, a match or a rating for each link."""

import io
import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score, root_mean_squared_error


@pytest.fixture
def answers_for(graphkeel, tmp_path):
    """Fits the first four fifths of the rows, and answers about the rest. Gives those too."""

    def answered(rows, *flags, source="links.csv", query=("--label", 1)):
        known, asked = rows[: len(rows) * 4 // 5], rows[len(rows) * 4 // 5 :].reset_index(drop=True)
        known.to_csv(tmp_path / "links.csv", index=False)
        asked[asked.columns[:2]].to_csv(tmp_path / "pairs.csv", index=False)
        graphkeel("fit", source, *flags, "-o", "out", "--force", cwd=tmp_path)
        printed = graphkeel(
            "predict", "labels", "out", "--pairs", "pairs.csv", *query, cwd=tmp_path
        )
        return asked, pd.read_csv(io.StringIO(printed.stdout))

    return answered


def factions(count=2500, nodes=120):
    """Links are positive within a faction. No end's own mean tells anything."""
    ends = np.random.default_rng(0).integers(nodes, size=(count, 2))
    rows = (
        pd.DataFrame(np.sort(ends), columns=["source", "target"])
        .drop_duplicates()
        .query("source != target")
    )
    return rows.assign(sign=(rows["source"] % 2 == rows["target"] % 2).astype(int))


def printed_score(folder):
    return json.loads((folder / "out" / "run.json").read_text())["validation"]["labels"]["score"]


@pytest.mark.parametrize("flags", [[], ["--directed"], ["--time", "time"]], ids=str)
def test_a_sign_follows_from_the_signs_around_it(answers_for, flags):
    rows = factions()
    asked, answers = answers_for(rows.assign(time=range(len(rows))), "--link-label", "sign", *flags)
    assert answers[["source", "target"]].equals(asked[["source", "target"]])
    assert ("time" in answers) == ("--time" in flags)
    assert roc_auc_score(asked["sign"], answers["probability"]) > 0.95


def test_a_pair_without_direction_has_one_answer(graphkeel, answers_for, tmp_path):
    answers_for(factions(), "--link-label", "sign")
    rows = graphkeel(
        "predict", "labels", tmp_path / "out", "--pairs", "-", input=b"3,8\n8,3\n3,new\n"
    ).rows
    assert rows[0]["probability"] == rows[1]["probability"] and rows[2]["target"] == "new"


@pytest.mark.parametrize("copies", ["once", "both ways", "with a weight"])
def test_on_noise_nothing_gives_a_label_away(answers_for, tmp_path, copies):
    rows = factions(6000, 300)
    rows["sign"] = np.random.default_rng(1).integers(2, size=len(rows))
    if copies == "both ways":
        rows = pd.concat(
            [rows, rows.rename(columns={"source": "target", "target": "source"})]
        ).sort_index()
    if copies == "with a weight":
        rows["weight"] = 10 * rows["sign"] - 5
    answers_for(rows, "--link-label", "sign")
    assert printed_score(tmp_path) == pytest.approx(0.5, abs=0.06)


def test_a_rating_is_factorised_and_links_without_one_are_answered(
    graphkeel, answers_for, tmp_path
):
    random = np.random.default_rng(0)
    users, items = random.normal(size=(150, 2)), random.normal(size=(60, 2))
    pairs = random.permutation(150 * 60)[:4000]
    rating = (
        3 + (users[pairs // 60] * items[pairs % 60]).sum(axis=1) + random.normal(0, 0.2, len(pairs))
    )
    rows = pd.DataFrame({"user": pairs // 60, "item": pairs % 60, "rating": rating.round(2)})
    rows.loc[:6, "rating"] = np.nan
    flags = ["--prefix-sides", "--link-label", "rating", "--label-kind", "number"]
    asked, answers = answers_for(rows, *flags, query=[])
    assert root_mean_squared_error(asked["rating"], answers["value"]) < 0.35 * asked["rating"].std()
    assert len(graphkeel("predict", "labels", tmp_path / "out").rows) == 7


def test_a_match_follows_from_the_columns_of_both_ends(answers_for, tmp_path):
    random, count = np.random.default_rng(0), 600
    words = random.integers(400, size=(count, 4))
    for name, kept in [("ours", slice(0, 3)), ("theirs", slice(1, 4))]:
        titles = [" ".join(f"word{k}" for k in row[kept]) for row in words]
        pd.DataFrame({"id": range(count), "title": titles}).to_csv(
            tmp_path / f"{name}.csv", index=False
        )
    match = random.random(count) < 0.4
    rows = pd.DataFrame(
        {"a": range(count), "b": np.where(match, range(count), random.permutation(count))}
    )
    nodes = "".join(
        f'[[nodes]]\ntype = "{n}"\nfile = "{n}.csv"\nid = "id"\ntext = "title"\n'
        for n in ("ours", "theirs")
    )
    links = '[[links]]\nfile = "links.csv"\nsource = { type = "ours", column = "a" }\n'
    links += 'target = { type = "theirs", column = "b" }\n'
    (tmp_path / "graph.toml").write_text(nodes + links)
    asked, answers = answers_for(
        rows.assign(same=match.astype(int)),
        "--link-label",
        "same",
        source="graph.toml",
        query=["--label", 1, "--explain"],
    )
    assert roc_auc_score(asked["same"], answers["probability"]) > 0.97
    assert answers["columns"].str.contains("likeness of").all()


def test_a_column_that_is_missing_or_an_end_is_refused(graphkeel, tmp_path):
    factions().to_csv(tmp_path / "links.csv", index=False)
    for flags, said in [
        (["sing"], "'sign'"),
        (["source", "--columns", "source,target"], "is part of the links"),
    ]:
        result = graphkeel(
            "fit", "links.csv", "--link-label", *flags, "-o", "out", cwd=tmp_path, status=None
        )
        assert result.status in (1, 2) and said in result.stderr
