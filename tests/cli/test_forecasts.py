"""Labels with a time: what a forecast reads, and what it answers."""

import io
import json

import numpy as np
import pandas as pd
import pytest
from forecasts import CHURN, SCHEMA, at, churn, cut, shop_tables, spend, write
from saving import SAVINGS, save
from sklearn.metrics import roc_auc_score

DAYS = range(30, 241, 30)
FROM_FILE = ["--labels", "labels.csv", "--label-type", "customer", "--horizon", "30d"]


@pytest.fixture(scope="module")
def tables():
    return shop_tables()


@pytest.fixture
def fit(graphkeel, tmp_path):
    """Fits tables into `name`/out, and gives what was said, run.json, and a way to ask."""

    class Fitted:
        def __init__(self, tables, *flags, name="shop", schema=SCHEMA):
            self.folder = write(tmp_path / name, tables, schema).parent
            self.said = graphkeel("fit", "graph.toml", *flags, "-o", "out", cwd=self.folder)
            self.run = json.loads((self.folder / "out" / "run.json").read_text())
            self.score = self.run["validation"]["labels"]["score"]

        def __call__(self, *flags, nodes=None):
            if nodes is not None:
                nodes.to_csv(self.folder / "asked.csv", index=False)
                flags = [*flags, "--nodes", "asked.csv"]
            printed = graphkeel("predict", "labels", "out", *flags, cwd=self.folder).stdout
            return pd.read_csv(io.StringIO(printed))

    return Fitted


def test_the_printed_score_is_that_of_the_next_period(fit, tables):
    model = fit(cut(tables, at(300)), *CHURN)
    later = churn(tables, [300])
    auc = roc_auc_score(later["label"], model("--label", 1, nodes=later)["probability"])
    assert auc > 0.75 and model.score == pytest.approx(auc, abs=0.06)

    forecast = model.run["forecast"]
    assert f"{len(forecast['cut_offs'])} cut-offs" in model.said.stdout
    assert pd.Timestamp(forecast["cut_offs"][-1]) + pd.Timedelta(days=30) <= at(300)
    for baseline in ("recency, frequency and money", "the same as last period"):
        assert baseline in model.said.stdout
    assert sorted(path.name for path in (model.folder / "out").iterdir()) == [
        "model.safetensors",
        "run.json",
    ]


def test_validation_is_the_latest_labels_after_a_gap_of_one_horizon(fit, tables):
    labels = churn(tables, range(30, 241, 10))
    forecast = fit(tables | {"labels": labels}, *FROM_FILE).run["forecast"]
    start = pd.Timestamp(forecast["overall"]["first"])
    assert forecast["overall"]["cases"] == (labels["time"] >= start).sum()
    assert forecast["trained"] == (labels["time"] <= start - pd.Timedelta(days=30)).sum()


@pytest.mark.parametrize("kind", ["customer", "product", "invoice"])
def test_answers_are_identical_when_everything_later_is_deleted(fit, tables, kind):
    invoices = tables["invoices"]
    row = invoices[invoices["time"] > at(280)].iloc[0]
    time, flags, random = row["time"], ["--label-kind", "number"], np.random.default_rng(0)
    early = cut(tables, time)
    if kind == "invoice":
        known = invoices[invoices["time"] < at(240)]
        labels = known[["invoice", "time", "returned"]].set_axis(["node", "time", "label"], axis=1)
        asked, flags = pd.DataFrame({"node": [row["invoice"]]}), []
        own = invoices[invoices["invoice"] == row["invoice"]].assign(returned=pd.NA)
        early["invoices"] = pd.concat([early["invoices"], own])
    elif kind == "product":
        labels = pd.DataFrame(
            [(k, at(d), k % 5 + random.normal()) for k in range(40) for d in DAYS],
            columns=["node", "time", "label"],
        )
        asked = pd.DataFrame({"node": range(40)})
    else:
        labels, asked = spend(tables, DAYS), pd.DataFrame({"node": range(300)})
    flags += ["--labels", "labels.csv", "--label-type", kind, "--horizon", "30d"]
    whole = fit(tables | {"labels": labels}, *flags)
    shorter = fit(early | {"labels": labels}, *flags, name="early")
    question = ["--at", time, "--explain"]
    answers = whole(*question, nodes=asked)
    assert len(answers) == len(asked) and answers["columns"].notna().all()
    assert answers.equals(shorter(*question, nodes=asked))
    assert answers.equals(whole(*question, "--graph", shorter.folder / "graph.toml", nodes=asked))


def test_an_answer_is_the_same_alone_and_among_others_and_on_any_threads(fit, tables):
    one, two = (fit(tables, *CHURN, "--threads", n, name=f"on{n}") for n in (1, 2))
    files = [each.folder / "out" / "model.safetensors" for each in (one, two)]
    assert files[0].read_bytes() == files[1].read_bytes()
    asked = churn(tables, [200, 100, 333])
    assert one(nodes=asked[-1:]).equals(one(nodes=asked)[-1:].reset_index(drop=True))


def test_on_noise_the_printed_score_is_at_chance(fit, tables):
    labels = churn(tables, DAYS)
    labels["label"] = np.random.default_rng(1).integers(2, size=len(labels))
    model = fit(tables | {"labels": labels}, *FROM_FILE)
    assert model.score == pytest.approx(0.5, abs=0.06)
    assert model("--label", 1)["probability"].between(0.35, 0.65).all()


def test_a_quantity_adds_up_and_its_median_errs_least(fit):
    tables = shop_tables(1000)
    flags = ["--label-type", "customer", "--predict", "sum invoice.total", "--horizon", "30d"]
    model, later = fit(cut(tables, at(270)), *flags), spend(tables, [270])
    answers, truth = model(nodes=later), later["label"]
    assert list(answers) == ["node", "time", "value", "median", "low", "high"]
    assert answers["value"].sum() == pytest.approx(truth.sum(), rel=0.15)
    assert (answers["median"] - truth).abs().mean() < (answers["value"] - truth).abs().mean()
    assert 0.87 < truth.between(answers["low"], answers["high"]).mean() < 0.98
    assert (answers["low"] >= 0).all() and answers["median"].between(
        answers["low"], answers["high"]
    ).all()
    assert list(model("--top", 3)["value"]) == sorted(model()["value"])[:-4:-1]


@pytest.mark.parametrize(
    ("rule", "label"),
    [
        ("no invoice", lambda rows: rows.empty),
        ("Any Invoices", lambda rows: not rows.empty),
        ("count line", lambda rows: 2 * len(rows)),
        (
            "sum invoice.Total where channel=web",
            lambda rows: rows["total"][rows["channel"] == "web"].sum(),
        ),
        ("count web", lambda rows: (rows["channel"] == "web").sum()),
        (
            "mean invoice.total where returned=1",
            lambda rows: rows["total"][rows["returned"] == 1].mean(),
        ),
    ],
)
def test_a_rule_labels_the_active_nodes_from_the_window(fit, tables, rule, label):
    flags = ["--label-type", "customer", "--predict", rule, "--horizon", "28d", "--active", "6w"]
    model = fit(cut(tables, at(290)), *flags, "--effort", "quick")
    period, invoices = model.run["forecast"]["periods"][-1], tables["invoices"]
    labels = []
    for time in map(pd.Timestamp, model.run["forecast"]["cut_offs"]):
        if time < pd.Timestamp(period["first"]):
            continue
        days = (invoices["time"] - time) / pd.Timedelta(days=1)
        window = invoices[days.between(0, 28, "left")]
        active = set(invoices["customer"][days.between(-42, 0, "left")])
        labels += [label(window[window["customer"] == node]) for node in active]
    labels = pd.Series(labels, dtype=float).dropna()
    assert (period["cases"], period["true_mean"]) == (len(labels), pytest.approx(labels.mean()))


def test_several_classes_and_the_words_of_a_node_are_learned(fit, tables):
    random = np.random.default_rng(0)
    words = [[f"w{k}x{j}" for j in range(25)] for k in range(3)]
    notes = [" ".join(random.choice(words[node % 3], 3)) for node in range(300)]
    labels = churn(tables, DAYS).query("node < 220")
    labels["label"] = np.array(["red", "green", "blue"])[labels["node"] % 3]
    changed = tables | {"labels": labels, "customers": tables["customers"].assign(note=notes)}
    model = fit(
        changed,
        *FROM_FILE,
        schema=SCHEMA.replace('id = "customer"', 'id = "customer"\ntext = "note"'),
    )
    answers = model("--top", 3, nodes=pd.DataFrame({"customer": range(222, 300)}))
    assert answers.groupby("node")["probability"].sum().to_numpy() == pytest.approx(1, abs=1e-5)
    assert (answers["label"][::3] == ["red", "green", "blue"] * 26).mean() > 0.9


@pytest.mark.parametrize("later", ["0s", "1h"])
def test_an_event_never_reads_its_own_outcome(fit, tables, later):
    rows = tables["invoices"].assign(
        returned=np.random.default_rng(0).integers(2, size=len(tables["invoices"]))
    )
    labels = pd.DataFrame(
        {
            "node": rows["invoice"],
            "time": rows["time"] + pd.Timedelta(later),
            "label": rows["returned"],
        }
    )
    model = fit(
        tables | {"invoices": rows, "labels": labels},
        *FROM_FILE[:2],
        "--label-type",
        "invoice",
        "--horizon",
        "1d",
    )
    assert model.score < 0.56


def test_past_labels_help_while_they_arrive_and_do_no_harm_when_they_stop(fit, tables):
    rows = tables["invoices"]
    labels = rows[["invoice", "returned"]].set_axis(["node", "label"], axis=1)
    known, hidden = labels[rows["time"] < at(240)], labels[rows["time"] >= at(280)]
    blind = tables | {"invoices": rows.drop(columns="returned"), "labels": known, "all": labels}
    schema = (
        SCHEMA.replace('outcomes = ["returned"]\n', "")
        + '[labels]\ntype = "invoice"\nfile = "labels.csv"\nhorizon = "1h"\n'
    )
    model = fit(blind, schema=schema)
    assert model.run["forecast"]["reads_past_labels"] and "keep arriving" in model.said.stdout
    fresh = model("--label", 1, "--graph", "graph.toml", "--labels", "all.csv", nodes=hidden)
    assert roc_auc_score(hidden["label"], fresh["probability"]) > 0.75
    stale = model("--label", 1, "--explain", nodes=hidden)
    assert not stale["columns"].str.contains("known label").any()
    assert len(model()) == len(labels) - len(known)


def test_a_child_counts_from_the_time_of_its_parent(fit, tables):
    """A note is dated a month before its invoice, so it would tell of that."""
    notes = tables["invoices"][["invoice"]].assign(
        time=tables["invoices"]["time"] - pd.Timedelta(days=30)
    )
    schema = (
        SCHEMA
        + '[[events]]\ntype = "note"\nfile = "notes.csv"\ntime = "time"\n'
        + 'references = { invoice = "invoice" }\n'
    )
    assert fit(tables | {"notes": notes}, *CHURN, schema=schema).score < 0.9


def test_columns_that_were_written_later_are_left_out(fit, tables):
    invoices = tables["invoices"]
    own = invoices.groupby("customer")
    facts = {
        "last_seen": own["time"].max(),
        "joined": own["time"].min(),
        "orders": own.size(),
        "spent": own["total"].sum(),
        "status": (own["time"].max() < at(270)).map({True: "closed", False: "open"}),
        "idle": (at(365) - own["time"].max()).dt.days,
        "cohort": own["time"].min().dt.quarter,
    }
    customers = tables["customers"].join(pd.DataFrame(facts), on="customer")
    leaky = tables | {
        "customers": customers,
        "invoices": invoices.assign(followed=own["time"].shift(-1)),
    }
    model = fit(leaky, *CHURN)
    assert model.score < fit(tables, *CHURN, name="plain").score + 0.01
    for column in ("last_seen", "orders", "spent", "status", "idle"):
        assert f"customer.{column}" in model.said.stderr
    assert "invoice.followed" in model.said.stderr
    assert "joined" not in model.said.stderr and "cohort" not in model.said.stderr


@pytest.mark.parametrize(("kind", "column"), [("customer", "town"), ("invoice", "returned")])
def test_a_forecast_that_rests_on_a_column_of_its_own_row_warns(fit, tables, kind, column):
    if kind == "customer":
        labels = churn(tables, DAYS)
        labels["label"] = (tables["customers"]["town"][labels["node"]] == "a").to_numpy()
    else:
        labels = tables["invoices"][["invoice", "time", "returned"]]
    flags = [*FROM_FILE[:2], "--label-type", kind, "--horizon", "1d"]
    schema = SCHEMA.replace('outcomes = ["returned"]\n', "")
    model = fit(tables | {"labels": labels}, *flags, schema=schema)
    assert f"rests on '{column}'" in model.said.stderr
    if kind == "customer":
        reasons = model("--label", True, "--explain", "--at", at(360))["columns"]
        assert reasons.iloc[0].startswith("town=a (+)")
        assert reasons.iloc[-1].startswith("town is not a (-)")


def test_a_question_long_after_the_tables_end_says_so(graphkeel, fit, tables):
    folder = fit(tables, *CHURN, "--effort", "quick").folder
    for day, says in [(370, False), (500, True)]:
        said = graphkeel("predict", "labels", "out", "--at", at(day), cwd=folder).stderr
        assert ("nothing has happened since" in said) == says


def test_links_without_times_are_not_read(fit, tables):
    late = tables["invoices"].query("time > @at(300)")[["customer"]].assign(product=1)
    ends = "\n".join(
        f'{end} = {{ type = "{kind}", column = "{kind}" }}'
        for end, kind in [("source", "customer"), ("target", "product")]
    )
    model = fit(
        tables | {"wishes": late},
        *CHURN,
        schema=f'{SCHEMA}[[links]]\nfile = "wishes.csv"\n{ends}\n',
    )
    assert "'wishes' have no times" in model.said.stderr
    assert model.score == fit(tables, *CHURN, name="plain").score


def test_events_reach_a_node_through_the_references_of_another(fit, tables):
    """No row leads to two nodes but for the accounts, which are dated."""
    invoices = tables["invoices"].query("customer >= 0").rename(columns={"customer": "account"})
    accounts = pd.DataFrame({"account": range(300), "owner": np.arange(300) // 2, "opened": at(-1)})
    schema = """
        [[nodes]]
        type = "account"
        file = "accounts.csv"
        id = "account"
        time = "opened"
        references = { owner = "owner" }
        [[events]]
        type = "invoice"
        file = "invoices.csv"
        time = "time"
        references = { account = "account" }
        [labels]
        type = "owner"
        predict = "no invoice"
        horizon = "14d"
    """
    model = fit({"accounts": accounts, "invoices": invoices}, schema=schema)
    answers = model("--label", 1, "--explain")
    assert model.score > 0.75 and answers["node"].str.startswith("owner:").all()
    assert answers["columns"].str.contains(r"days since the last invoice = \d").any()


@pytest.mark.parametrize("saving", SAVINGS)
def test_one_file_of_events_is_enough_however_it_is_saved(graphkeel, tables, tmp_path, saving):
    orders = tables["invoices"].merge(tables["lines"])[["customer", "product", "time", "total"]]
    labels, found = churn(tables, DAYS)[["time", "node", "label"]], []
    for folder, way, header in [
        ("clean", "plain", "time,node,label"),
        ("saved", saving, "Date,Customer,Churned"),
    ]:
        files = {
            "orders.csv": ("customer,product,time,total", orders.to_numpy()),
            "labels.csv": (header, labels.to_numpy()),
        }
        save(tmp_path / folder, files, way)
        flags = ["--time", "time", "--prefix-sides", *FROM_FILE, "--effort", "quick"]
        graphkeel("fit", "orders.csv", *flags, "-o", "out", cwd=tmp_path / folder)
        found.append(
            graphkeel(
                "predict",
                "labels",
                "out",
                "--nodes",
                "labels.csv",
                "--graph",
                "orders.csv",
                cwd=tmp_path / folder,
            ).rows
        )
    assert found[0] == found[1] and len(found[0]) == len(labels)


def test_other_jobs_can_be_fitted_beside_a_forecast(graphkeel, fit, tables):
    alone = fit(tables, *CHURN, "--effort", "quick")
    refusal = graphkeel("similar", "out", cwd=alone.folder, status=2).stderr
    assert "--for vectors,labels" in refusal and "--predict 'no invoice'" in refusal
    both = fit(tables, *CHURN, "--effort", "quick", "--for", "labels,links", name="both")
    assert both().equals(alone()) and "links" in both.run["validation"]
    assert len(graphkeel("predict", "links", "out", "--top", 3, cwd=both.folder).rows) == 3
    graphkeel("fit", "graph.toml", *CHURN, "--force", "-o", "out", cwd=both.folder)
    assert not (both.folder / "out" / "embeddings.csv").exists()


def test_evaluate_fits_again_for_each_period(graphkeel, tables, tmp_path):
    flags = [write(tmp_path, tables), *CHURN, "--seeds", 3, "--effort", "quick"]
    scores = pd.DataFrame(json.loads(graphkeel("evaluate", *flags, "--json").stdout)["scores"])
    aucs = scores.query("metric == 'AUC'").pivot(index="task", columns="method", values="mean")
    assert len(aucs) == 4 and aucs.loc["labels"].to_numpy() == pytest.approx(aucs[1:].mean())
    assert (aucs["model"] > aucs["the same as last period"]).all() and aucs["model"].max() < 0.92
    assert "AUC, by period" in graphkeel("evaluate", *flags).stdout


def test_undated_labels_on_timed_links_say_so_and_follow_new_events(graphkeel, tmp_path):
    random = np.random.default_rng(0)
    events = [
        (f"n{a}", f"n{(a + 2 * random.integers(1, 9)) % 80}", t)
        for t, a in enumerate(random.integers(80, size=600))
    ]
    tables = {
        "events.csv": ("source,target,time", events),
        "labels.csv": ("node,label", [(f"n{k}", k % 2) for k in range(60)]),
        "new.csv": ("source,target,time", [("n1", "n3", 700), ("n1", "fresh", 701)]),
    }
    save(tmp_path, tables)
    flags = ["--time", "time", "--labels", "labels.csv", "--effort", "quick"]
    said = graphkeel("fit", "events.csv", *flags, "-o", "out", cwd=tmp_path).stderr
    assert "does not forecast" in said and "--horizon" in said and "--predict" in said
    assert (
        len(graphkeel("predict", "labels", "out", "--new-links", "new.csv", cwd=tmp_path).rows)
        == 81
    )
    chosen = graphkeel(
        "predict", "labels", "out", "--nodes", "-", input=b"n7\nn2\n", cwd=tmp_path
    ).rows
    assert [row["node"] for row in chosen] == ["n7", "n2"]
    assert (
        "--horizon"
        in graphkeel("predict", "labels", "out", "--at", 5, cwd=tmp_path, status=2).stderr
    )


@pytest.mark.parametrize("flags", [[], ["--label-type", "customer"]], ids=str)
@pytest.mark.parametrize("others", [[], ["total"], ["invoice", "channel", "total"]], ids=str)
def test_a_file_with_one_column_of_ids_holds_events_of_those(
    graphkeel, tables, tmp_path, others, flags
):
    """No amount, category or row number is taken for a node."""
    orders = tables["invoices"].query("customer >= 0")[[*others, "customer", "time"]]
    orders.to_csv(tmp_path / "orders.csv", index=False)
    rule = "sum order.total" if others else "count order"
    flags = [*flags, "--time", "time", "--predict", rule, "--horizon", "30d"]
    said = graphkeel("fit", "orders.csv", *flags, "-o", "out", cwd=tmp_path)
    assert "for each customer" in said.stdout and not said.stderr
    answers = graphkeel("predict", "labels", "out", cwd=tmp_path).rows
    assert {int(row["node"]) for row in answers} == set(orders["customer"])
    orders[orders.columns[::-1]][-15:].to_csv(tmp_path / "few.csv", index=False)
    few = graphkeel("predict", "labels", "out", "--graph", "few.csv", cwd=tmp_path).rows
    assert {int(row["node"]) for row in few} == set(orders["customer"][-15:])


def test_negative_numbers_are_values_and_no_weights(graphkeel, tmp_path):
    random = np.random.default_rng(0)
    rows = [(*random.integers(50, size=2), random.integers(-5, 6), t) for t in range(2000)]
    save(tmp_path, {"votes.csv": ("source,target,weight,time", rows)})
    flags = ["--time", "time", "--directed", "--label-type", "target", "--horizon", 200]
    flags += ["--predict", "sum event.weight"]
    graphkeel("fit", "votes.csv", *flags, "-o", "out", cwd=tmp_path)
    run = json.loads((tmp_path / "out" / "run.json").read_text())
    assert abs(run["forecast"]["overall"]["true_mean"]) < 1


def test_a_draft_keeps_what_to_predict(graphkeel, tables, tmp_path):
    write(tmp_path, {name: tables[name] for name in ("customers", "invoices")})
    files = ["customers.csv", "invoices.csv"]
    graphkeel("inspect", *files, *CHURN, "--write-schema", "draft.toml", cwd=tmp_path)
    said = graphkeel("fit", "draft.toml", "-o", "out", cwd=tmp_path).stdout
    assert "'no invoice' within 30 days, for each customer" in said
