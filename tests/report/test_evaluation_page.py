"""The page that `evaluate -o FILE.html` writes."""

import pytest


@pytest.fixture
def evaluated(graphkeel, inputs, open_page, tmp_path):
    def opened(*flags):
        path = tmp_path / "scores.html"
        graphkeel("evaluate", *inputs, "--task", "links", "--epochs", 5, *flags, "-o", path)
        return open_page(path, viewport={"width": 360, "height": 740})

    return opened


def test_methods_are_drawn_against_noise_and_dimension(evaluated):
    page = evaluated("--noise", "0,0.5", "--dim", "4,8", "--seeds", 2)
    for axis, ticks in [("noise", {"0%", "50%"}), ("dimension", {"4", "8"})]:
        charts = page.get_by_role("img", name=f"AUC by {axis}")
        assert charts.count() == 2
        assert ticks <= set(charts.first.locator("text").all_text_contents())
        assert charts.first.locator(".series").first.locator(".error-bar").count() == 2
    page.get_by_label("Draw").select_option("MRR")
    assert page.get_by_role("img", name="MRR by noise").count() == 2
    assert "±" in page.text_content("table")
    assert "(baseline)" in page.text_content("table")
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_one_setting_and_one_seed_give_points_without_bars(evaluated):
    page = evaluated("--dim", 4, "--seeds", 1)
    assert page.locator(".series").count() > 1
    assert page.locator(".error-bar").count() == 0
    assert "NaN" not in page.inner_html("main")
