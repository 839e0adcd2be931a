"""What the pages say about the types of nodes and links."""


def test_the_report_draws_the_types_and_names_relations(graphkeel, open_page, shop_model, tmp_path):
    graphkeel("report", shop_model, "-o", tmp_path / "report.html")
    page = open_page(tmp_path / "report.html")
    assert "rated: 2,400" in page.locator("#types .relation text").all_text_contents()
    assert "studio (8)" in page.locator("#types .type text").all_text_contents()
    page.select_option("#type", label="all types")
    page.select_option("#colouring", "type")
    assert page.locator("#legend button").all_text_contents() == [
        "user (300)",
        "film (200)",
        "studio (8)",
    ]
    assert "MRR" in page.text_content("#scores")
    assert any(
        f"– {name} →" in page.text_content("#predicted-links") for name in ("rated", "wished")
    )
    assert "graph.toml --dim 16" in page.text_content("#command")
    page.select_option("#colouring", "predicted label")
    assert "no label (208)" in page.locator("#legend button").all_text_contents()
    page.fill("#search", "user:7")
    page.press("#search", "Enter")
    assert "rated → film:" in page.text_content("#predicted")


def test_the_evaluation_page_has_a_row_for_each_relation(graphkeel, open_page, shop, tmp_path):
    words = ("--dim", 8, "--epochs", 5, "--seeds", 1, "-o", tmp_path / "scores.html")
    assert "links, by relation" in graphkeel("evaluate", shop / "graph.toml", *words).stdout
    page = open_page(tmp_path / "scores.html")
    first_cells = page.locator("section", has_text="Links, by relation").locator("td:first-child")
    assert set(first_cells.all_text_contents()) == {"follows", "made_by", "rated", "wished"}
