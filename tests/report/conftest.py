"""Opens pages in the system's Chromium, and fails a test whose page errs or uses the network."""

import csv
import shutil

import pytest


@pytest.fixture(scope="session")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="needs playwright")
    program = shutil.which("chromium") or shutil.which("google-chrome")
    if program is None:
        pytest.skip("needs chromium")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program)


@pytest.fixture
def open_page(browser):
    problems, pages = [], []

    def opened(path, **settings):
        page = browser.new_page(**settings)
        pages.append(page)
        page.on("pageerror", problems.append)
        page.on("dialog", problems.append)
        page.on("console", lambda line: line.type != "error" or problems.append(line.text))
        page.on("request", lambda sent: sent.url == path.as_uri() or problems.append(sent.url))
        page.goto(path.as_uri())
        return page

    yield opened
    for page in pages:
        page.close()
    assert problems == []


@pytest.fixture
def report_of(graphkeel, tmp_path):
    """Fits tables, given as lists of rows, and returns the path of their report."""

    def made(links, *flags, **others):
        tables = {"links": [("source", "target"), *links], **others}
        for name, rows in tables.items():
            with (tmp_path / f"{name}.csv").open("w", newline="", encoding="utf-8") as file:
                csv.writer(file).writerows(rows)
        files = [word for name in others for word in (f"--{name}", f"{name}.csv")]
        graphkeel("fit", "links.csv", *files, "--dim", 8, *flags, "-o", "out", cwd=tmp_path)
        graphkeel("report", tmp_path / "out")
        return tmp_path / "out" / "report.html"

    return made
