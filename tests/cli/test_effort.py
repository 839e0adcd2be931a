"""--effort quick, --half and fastrp give a whole model on every kind of input."""

import pytest

FAST = [["--effort", "quick", "--half"], ["--method", "fastrp"]]


@pytest.fixture(params=["plain", "events", "two sides", "quantity", "tables"])
def kind(request, inputs, planted, shop, tmp_path):
    links = [line.split(",")[:2] for line in (planted / "edges.csv").read_text().split()[1:]]
    events, numbers = tmp_path / "events.csv", tmp_path / "numbers.csv"
    events.write_text(
        "a,b,time\n" + "".join(f"{a},{b},{k * 7 % 1009}\n" for k, (a, b) in enumerate(links))
    )
    numbers.write_text("node,value\n" + "".join(f"{k},{k % 17}\n" for k in range(200)))
    rated = tmp_path / "rated.csv"
    rated.write_text("user,item\n" + "".join(f"u{a},i{b}\n" for a, b in links))
    return {
        "plain": inputs,
        "events": [events, "--directed", "--time", "time"],
        "two sides": [rated, "--bipartite"],
        "quantity": [inputs[0], "--labels", numbers, "--label-kind", "number"],
        "tables": [shop / "graph.toml"],
    }[request.param]


@pytest.mark.parametrize("fast", FAST, ids=lambda flags: flags[1])
def test_a_fast_fit_answers_and_has_a_report(graphkeel, kind, fast, tmp_path):
    model = tmp_path / "model"
    graphkeel("fit", *kind, *fast, "-o", model)
    best = graphkeel("predict", "links", model, "--top", 5, "--probability").rows
    assert [0 <= float(row["probability"]) <= 1 for row in best] == [True] * 5
    if "--labels" in kind:
        assert len(graphkeel("predict", "labels", model).rows) >= 100
    graphkeel("report", model)
    assert (model / "report.html").stat().st_size > 10_000


def test_evaluate_scores_the_quick_defaults(graphkeel, inputs):
    assert (
        "keel (dim 64)"
        in graphkeel(
            "evaluate", *inputs, "--effort", "quick", "--seeds", 1, "--method", "keel,fastrp"
        ).stdout
    )
