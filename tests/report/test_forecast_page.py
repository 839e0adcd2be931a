"""The pages of a forecast and of its evaluation."""

import pytest
from forecasts import CHURN, shop_tables, write

HOSTILE = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def schema(tmp_path_factory):
    tables = shop_tables(150)
    tables["invoices"] = tables["invoices"].rename(columns={"total": HOSTILE})
    return write(tmp_path_factory.mktemp("shop"), tables)


@pytest.mark.parametrize("jobs", ["labels", "labels,vectors"])
def test_the_report_shows_the_backtest_and_the_reasons(
    graphkeel, open_page, schema, tmp_path, jobs
):
    flags = [*CHURN[:2], "--predict", f"sum invoice.{HOSTILE}", *CHURN[4:], "--effort", "quick"]
    graphkeel("fit", schema, *flags, "--for", jobs, "-o", tmp_path)
    graphkeel("report", tmp_path)
    page = open_page(tmp_path / "report.html")
    titles = page.locator("#backtest th").all_inner_texts()
    assert titles[-3:] == ["Model", "Recency, frequency and money", "The same as last period"]
    assert page.locator("#backtest .series").count() == 3
    assert page.locator("#answers tbody tr").count() == 10
    assert HOSTILE in page.locator("#drivers").inner_text() and page.locator("img").count() == 0


def test_an_evaluation_draws_its_periods(graphkeel, open_page, schema, tmp_path):
    flags = [*CHURN, "--seeds", 3, "--effort", "quick"]
    graphkeel("evaluate", schema, *flags, "-o", tmp_path / "scores.html")
    page = open_page(tmp_path / "scores.html")
    assert page.locator(".series").count() == 3
    assert page.locator(".backtest").first.locator("tbody tr").count() == 3
