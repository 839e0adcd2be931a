"""What a forecast says about options and tables that it cannot use."""

import pandas as pd
import pytest
from forecasts import CHURN, SCHEMA, at, churn, shop_tables, write

CUSTOMERS = ["--label-type", "customer"]
MONTH = [*CUSTOMERS, "--horizon", "30d"]


@pytest.fixture(scope="module")
def folder(graphkeel, tmp_path_factory):
    tables, folder = shop_tables(100), tmp_path_factory.mktemp("forecast")
    labels = churn(tables, [60, 120, 180])
    files = {
        "labels": labels,
        "once": churn(tables, [120]),
        "close": churn(tables, [120, 125]),
        "twice": pd.concat([labels, labels[:1].assign(label=7)]),
        "same": labels.assign(label=1),
        "untimed": labels.drop(columns="time").drop_duplicates("node"),
        "joined": tables["customers"].assign(since=at(90)),
        "fewer": tables["invoices"].drop(columns="total"),
        "strangers": pd.DataFrame({"node": ["nobody"]}),
    }
    write(folder, tables | files)
    (folder / "dated.toml").write_text(
        SCHEMA.replace('"customers.csv"', '"joined.csv"\ntime = "since"')
    )
    (folder / "fewer.toml").write_text(SCHEMA.replace("invoices.csv", "fewer.csv"))
    graphkeel("fit", "graph.toml", *CHURN, "-o", "model", cwd=folder)
    return folder


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (
            [*CUSTOMERS, "--predict", "no invoice", "--horizon", "400d"],
            "too short for a horizon of 400 days",
        ),
        (
            [*CUSTOMERS, "--predict", "no invoice", "--horizon", "60"],
            "one of the units s, min, h, d and w",
        ),
        ([*CUSTOMERS, "--predict", "no invoice"], "Say how far ahead"),
        (["--predict", "no invoice", "--horizon", "30d"], "--label-type: customer, product"),
        (["--label-type", "custmer", *CHURN[2:]], "Did you mean 'customer'"),
        (["--label-type", "invoice", *CHURN[2:]], "is a type of events"),
        (["--label-type", "product", *CHURN[2:]], "No reference leads from 'invoice' to 'product'"),
        ([*MONTH, "--predict", "no invoce"], "Did you mean 'invoice'"),
        ([*MONTH, "--predict", "sum invoice.totl"], "Did you mean 'total'"),
        ([*MONTH, "--predict", "sum invoice.channel"], "column of numbers 'channel'"),
        ([*MONTH, "--predict", "no invoice where channel=fax"], "'channel=web'"),
        ([*MONTH, "--predict", "churn"], "`no TYPE`, `any TYPE`"),
        ([*MONTH, "--predict", "sum invoice"], "`sum TYPE.COLUMN`"),
        (MONTH, "Give them with --labels, or make them with --predict"),
        ([*CHURN, "--labels", "labels.csv"], "only one of --predict, --labels"),
        ([*CUSTOMERS, "--labels", "labels.csv"], "as in --horizon 60d"),
        ([*MONTH, "--labels", "once.csv"], "All labels have the one time 2023-05-01"),
        ([*MONTH, "--labels", "close.csv"], "Give earlier labels, or a shorter --horizon"),
        ([*MONTH, "--labels", "twice.csv"], "two labels at 2023-03-02"),
        ([*MONTH, "--labels", "same.csv"], "nothing to learn"),
        ([*MONTH, "--labels", "untimed.csv"], "has no column of times"),
        (
            ["--label-type", "buyer", "--horizon", "30d", "--labels", "labels.csv"],
            "There is no type 'buyer'",
        ),
        (["--link-label", "colour"], "No table of links has the column 'colour'"),
    ],
)
def test_a_fit_that_cannot_be_made_says_why(graphkeel, folder, tmp_path, flags, said):
    result = graphkeel("fit", "graph.toml", *flags, "-o", tmp_path / "out", cwd=folder, status=None)
    assert result.status in (1, 2) and said in result.stderr
    assert not (tmp_path / "out").exists()


def test_a_label_before_its_node_existed_is_refused(graphkeel, folder, tmp_path):
    flags = [*MONTH, "--labels", "labels.csv", "-o", tmp_path]
    said = graphkeel("fit", "dated.toml", *flags, cwd=folder, status=1).stderr
    assert "has a label at 2023-03-02, but exists only from 2023-04-01" in said


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--at", "soon"], "--at is a time such as 2023-"),
        (["--at", "2023-06-01", "--nodes", "labels.csv"], "drop --at"),
        (["--nodes", "strangers.csv"], "There is no id 'customer:nobody'"),
        (["--pairs", "lines.csv"], "--link-label"),
        (["--label", "yes"], "There is no label 'yes'"),
        (["--graph", "fewer.toml"], "reads the column 'total' of 'invoice', which is missing"),
        (["--graph", "lines.csv"], "fitted on a schema"),
        (["--new-links", "lines.csv"], "Give today's tables with --graph"),
    ],
)
def test_a_question_that_cannot_be_answered_says_why(graphkeel, folder, flags, said):
    result = graphkeel("predict", "labels", "model", *flags, cwd=folder, status=None)
    assert result.status in (1, 2) and said in result.stderr


def test_an_answer_about_the_time_of_training_says_that_it_is_no_test(graphkeel, folder):
    assert (
        "no fair test"
        in graphkeel("predict", "labels", "model", "--at", "2023-06-01", cwd=folder).stderr
    )
    assert graphkeel("predict", "labels", "model", cwd=folder).stderr == ""
