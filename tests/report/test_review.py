"""From the buttons of the report to the file that `--reviewed` reads, and back."""

import csv
import shlex

import pytest

ROWS = "#suspect-links tbody tr"
ODD_IDS = ["=1+1", "-5", "@me", 'say "hi"', "a,b", " lead", "#tag", "NA", "日本語", "two\nlines"]


def link_of(row):
    return tuple(row[key] for key in ("source", "relation", "target") if key in row)


def saved(page, path):
    with page.expect_download() as download:
        page.click("#save-verdicts")
    download.value.save_as(path)
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def press(page, row, name):
    page.locator(ROWS).nth(row).get_by_role("button", name=name, exact=True).click()


def pressed(page):
    return page.locator(f"{ROWS} [aria-pressed=true]").all_text_contents()


@pytest.mark.parametrize("name", ["fitted", "shop_model"])
def test_the_round_trip(graphkeel, open_page, request, tmp_path, name):
    model = request.getfixturevalue(name)
    graphkeel("report", model, "-o", tmp_path / "report.html")
    page = open_page(tmp_path / "report.html")
    assert page.is_disabled("#save-verdicts")

    press(page, 0, "True")
    press(page, 0, "False")
    press(page, 1, "True")
    press(page, 1, "True")
    assert pressed(page) == ["False"]
    page.keyboard.press("Space")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    page.keyboard.press("ArrowDown")
    page.keyboard.type("tTf" * 9)  # past the rows that are shown at first
    expected = ["false", "true", "false", *["true", "true", "false"] * 9]
    assert pressed(page) == [word.title() for word in expected]
    assert page.text_content("#verdict-count") == "30 verdicts, 11 false"

    rows, plain = saved(page, tmp_path / "v.csv"), graphkeel("audit", model).rows
    assert [row["verdict"] for row in rows] == expected
    assert list(map(link_of, rows)) == list(map(link_of, plain[:30]))
    result = graphkeel("audit", model, "--reviewed", tmp_path / "v.csv")
    assert "Learned from 30 verdicts (11 false)" in result.stderr
    assert set(map(link_of, result.rows)) == set(map(link_of, plain[30:]))


@pytest.mark.parametrize("flags", [[], ["--directed"]])
def test_ids_stay_text_and_are_found_again(graphkeel, open_page, report_of, tmp_path, flags):
    quoted = [(a, b) for a, b in zip(ODD_IDS, ODD_IDS[1:] + ODD_IDS[:1], strict=True)]
    page = open_page(report_of(quoted, *flags))
    page.locator(f"{ROWS} .verdict button").first.focus()
    page.keyboard.type("f" * len(quoted))
    rows = saved(page, tmp_path / "v.csv")
    assert len(rows) == len(quoted)
    assert not any(cell[0] in "=+-@" for row in rows for cell in row.values())
    assert graphkeel("audit", tmp_path / "out", "--reviewed", tmp_path / "v.csv").rows == []


def test_the_command_repeats_a_reviewed_fit(graphkeel, open_page, report_of, tmp_path):
    ring = [(k, (k + step) % 30) for k in range(30) for step in (1, 2)]
    verdicts = [("source", "target", "verdict"), (0, 1, "no"), (1, 2, "yes")]
    page = open_page(report_of(ring, reviewed=verdicts))
    graphkeel(*shlex.split(page.text_content("#command"))[1:], cwd=tmp_path)
    vectors = [(tmp_path / name / "embeddings.csv").read_text() for name in ("out", "again")]
    assert vectors[0] == vectors[1]
