"""The report as a colleague reads it: names, reasons, and one type at a time."""

import json

import pytest
from purchases import AISLES, PRODUCTS, title


@pytest.fixture
def page(graphkeel, open_page, store, tmp_path):
    graphkeel("report", store / "model", "-o", tmp_path / "report.html")
    return open_page(tmp_path / "report.html")


def search(page, text):
    page.fill("#search", text)
    page.press("#search", "Enter")


def test_a_product_is_found_by_its_name_or_its_id_and_is_near_its_like(page):
    for text in (title("p31"), "p31"):
        search(page, text)
        assert title("p31") in page.text_content("#node h3")
    nearest = page.locator("#nearest button").all_text_contents()
    assert len(nearest) >= 5 and all("lantern" in name for name in nearest)


def test_a_customer_is_told_why_in_names(page):
    search(page, "c7")
    reasons = page.text_content("#predicted")
    assert "Because of" in reasons and "lantern of size" in reasons


def test_clusters_of_products_are_called_by_their_words(page):
    search(page, "p31")
    page.select_option("#colouring", "cluster")
    entries = page.locator("#legend button").all_text_contents()
    assert {entry.split()[0].strip(",") for entry in entries} == set(AISLES)
    assert sum(int(entry.rpartition("(")[2].strip(")")) for entry in entries) == PRODUCTS
    assert not any("size" in entry for entry in entries)


def test_recorded_purchases_are_not_called_into_question(page):
    assert page.locator("#predicted-links").count() == 1
    assert page.locator("#suspect-links").count() == 0


def test_a_name_with_markup_stays_text(open_page, report_of):
    name = "<img src=x onerror=alert(1)>"
    links = [(f"n{k}", f"n{(k + step) % 30}") for k in range(30) for step in (1, 2)]
    names = [("node", "title"), *((f"n{k}", f"{name} {k}") for k in range(30))]
    page = open_page(report_of(links, "--name-column", "title", attributes=names))
    search(page, "n4")
    assert f"{name} 4" in page.text_content("#node") and page.locator("img").count() == 0


def test_a_typed_report_scores_each_relation_and_gives_paths(
    graphkeel, open_page, shop_model, tmp_path
):
    graphkeel("report", shop_model, "-o", tmp_path / "report.html")
    page = open_page(tmp_path / "report.html")
    scores = json.loads((shop_model / "run.json").read_text())["validation"]["typed_links"]
    for relation in scores["relations"]:
        row = page.locator("#relation-scores tr", has_text=relation["name"])
        assert f"{relation['score']:.3f}" in row.text_content()
    page.select_option("#type", label="studio")
    assert all("studio:" in row for row in page.locator("#findings tbody tr").all_text_contents())
    search(page, "user:7")
    assert page.locator("#type option:checked").text_content() == "user"
    assert "Because user:7 – " in page.text_content("#predicted")
    nearest = page.locator("#nearest button").all_text_contents()
    assert nearest and all(name.startswith("user:") for name in nearest)
