"""What the report says about rare labels, quantities and the columns behind them."""

import json
import math
import random

import pytest

COLUMN = '<img src="x" onerror="alert(1)">'
LABEL = "</script><b>fraud</b>"
NODES = range(600)


@pytest.fixture
def page_of(open_page, report_of):
    """The page of a graph whose label follows from one of its three columns, and its scores."""

    def made(label_of, *flags):
        draw = random.Random(0)
        rows = [(i, *(round(draw.gauss(0, 1), 3) for _ in range(3))) for i in NODES]
        report = report_of(
            [(i, draw.choice(NODES)) for i in NODES for _ in range(2)],
            *("--epochs", 30, *flags),
            attributes=[("node", "height", COLUMN, "width"), *rows],
            labels=[("node", "label"), *((row[0], label_of(row[2])) for row in rows[1:])],
        )
        run = json.loads(report.with_name("run.json").read_text())
        return open_page(report), run["validation"]["labels"]

    return made


def test_a_rare_label_gets_its_scores_a_curve_and_its_column(page_of):
    page, held = page_of(lambda x: LABEL if x > 1.2 else "honest")
    rare = held["rare"]
    assert LABEL in page.text_content("#rare-label h3")
    shown = map(float, page.locator("#rare-label .number").all_text_contents())
    share = rare["cases"] / held["cases"]
    wanted = [rare["auc"], 0.5, rare["average_precision"], share, rare["precision_at_top"], share]
    assert list(shown) == pytest.approx(wanted, abs=6e-4)
    assert "always the majority" in page.text_content("#scores")
    assert LABEL in page.text_content("#precision-recall h3")
    assert page.locator("#precision-recall svg").first.is_visible()
    assert page.locator("#importance .bar-row > span").first.text_content() == COLUMN
    assert page.locator("#predicted-and-true").count() == 0


@pytest.mark.parametrize("value_of", [lambda x: 3 * x, lambda x: math.exp(2 * x)])
def test_a_quantity_is_set_against_the_truth(page_of, graphkeel, tmp_path, value_of):
    page, held = page_of(value_of, "--label-kind", "number")
    card = page.locator("#predicted-and-true")
    assert f"{len(held['true_and_predicted'])} held-back nodes" in card.text_content()
    assert "NaN" not in card.inner_html()
    assert page.locator("#importance .bar-row > span").first.text_content() == COLUMN
    assert page.locator("#precision-recall, #rare-label").count() == 0

    page.fill("#search", "0")
    page.keyboard.press("Enter")
    value, interval = page.locator("#quantity .number").all_text_contents()
    row = graphkeel("predict", "labels", tmp_path / "out").rows[0]
    wanted = [float(row[name]) for name in ("value", "low", "high")]
    assert [*map(float, [value, *interval.split(" to ")])] == pytest.approx(wanted, rel=0.01)


def test_without_labels_the_section_is_left_out(open_page, report_of):
    page = open_page(report_of([(i, (i + step) % 40) for i in range(40) for step in (1, 2)]))
    assert page.locator("#label-section").is_hidden()
