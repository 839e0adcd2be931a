"""The report of a model, driven in a browser as a person would use it."""

import json
import random
import shlex
import xml.etree.ElementTree as ET

import pytest

MARKUP = [
    "</script><script>alert(1)</script>",
    "<!--<script>",
    '<img src="x" onerror="alert(1)">',
    'it\'s "quoted" &amp; {{script}} \\u003c',
    "日本語\u2028😀",
]


@pytest.fixture(scope="module")
def report(graphkeel, fitted, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "report.html"
    graphkeel("report", fitted, "-o", path)
    return path


def ring(names):
    return [(names[i - step], name) for i, name in enumerate(names) for step in (1, 2)]


def choose(page, node):
    page.fill("#search", node)
    page.keyboard.press("Enter")
    assert page.text_content("#node h3") == node


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def picture(page):
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    return page.evaluate("document.getElementById('map').toDataURL()")


def with_data(report, folder, change):
    """A copy of a page, after change(data)."""
    head, opening, rest = report.read_text().partition('id="data">')
    text, closing, tail = rest.partition("</script>")
    data = json.loads(text)
    change(data)
    (folder / "changed.html").write_text(head + opening + json.dumps(data) + closing + tail)
    return folder / "changed.html"


def test_the_top_says_what_was_read_and_how_well_it_went(open_page, report, fitted):
    page = open_page(report)
    run = json.loads((fitted / "run.json").read_text())
    assert "300 nodes" in page.text_content("#read")
    wanted = [entry[key] for entry in run["validation"].values() for key in ("score", "baseline")]
    shown = map(float, texts(page, "#scores .number"))
    assert sorted(shown) == pytest.approx(sorted(wanted), abs=6e-4)
    assert texts(page, "#curves h3")[:2] == ["Losses", "Validation scores"]
    assert run["version"] in page.text_content("#version")


@pytest.mark.parametrize(
    ("scores", "verdict", "warnings"),
    [
        ((0.9, 0.9), "Yes.", 0),
        ((0.9, 0.7), "In part.", 1),
        ((0.71, 0.6), "Not clearly.", 1),
        ((0.7, 0.6), "No.", 2),
    ],
)
def test_the_verdict_follows_the_scores(open_page, report, tmp_path, scores, verdict, warnings):
    common = {"metric": "AUC", "cases": 500, "baseline": 0.7, "baseline_name": "neighbours"}
    validation = {"links": common | {"score": scores[0]}, "labels": common | {"score": scores[1]}}
    changed = with_data(report, tmp_path, lambda data: data["run"].update(validation=validation))
    page = open_page(changed)
    assert page.text_content("#verdict").startswith(verdict)
    assert page.locator("#scores .warning").count() == warnings


def test_a_chosen_node_shows_what_the_commands_answer(open_page, report, graphkeel, fitted):
    page = open_page(report)
    choose(page, "17")
    predicted = graphkeel("predict", "links", fitted, "--node", 17, "--top", 5, "--explain").rows
    assert texts(page, "#predicted li > button") == [row["target"] for row in predicted]
    for row, why in zip(predicted, texts(page, "#predicted .why"), strict=True):
        for kind in ("neighbours", "attributes"):
            first = row[f"shared_{kind}"].partition(";")[0]
            assert (f"Shared {kind}: {first}" in why) == bool(first)

    similar = graphkeel("similar", fitted, "--node", 17, "--top", 5).rows
    assert texts(page, "#nearest li > button") == [row["node"] for row in similar]

    links = [
        row for row in graphkeel("audit", fitted).rows if "17" in (row["source"], row["target"])
    ]
    trusts = [float(text.strip("<>")) for text in texts(page, "#links li > .number")]
    assert trusts == pytest.approx([float(row["trust"]) for row in links[:8]], abs=1.1e-3)

    labels = {row["node"]: row["label"] for row in graphkeel("predict", "labels", fitted).rows}
    assert texts(page, "#guesses li")[0].startswith(labels["17"])

    page.click("#nearest li > button")
    assert page.text_content("#node h3") == similar[0]["node"]


def test_predicted_links_show_their_probability(open_page, report, graphkeel, fitted):
    page = open_page(report)
    choose(page, "17")
    rows = graphkeel("predict", "links", fitted, "--node", 17, "--top", 5, "--probability").rows
    shown = [float(text.strip("<>")) for text in texts(page, "#predicted li > .number")]
    assert shown == pytest.approx([float(row["probability"]) for row in rows], abs=1.1e-3)
    assert "10% of all links are missing" in page.text_content("#predicted-links")


def test_the_tables_start_as_the_commands_do(open_page, report, graphkeel, fitted):
    page = open_page(report)
    for card, command in [
        ("#predicted-links", ["predict", "links", fitted]),
        ("#suspect-links", ["audit", fitted]),
        ("#suspect-nodes", ["audit", fitted, "--nodes"]),
    ]:
        rows = graphkeel(*command, "--top", 3).rows
        nodes = [row[key] for row in rows for key in ("source", "target", "node") if key in row]
        assert texts(page, f"{card} td:first-child button")[: len(nodes)] == nodes
    page.click("#suspect-links > button")
    assert page.locator("#suspect-links tbody tr").count() == 50


def test_search_takes_keys_and_clicks_and_says_when_nothing_matches(open_page, report):
    page = open_page(report)
    page.fill("#search", "12")
    assert texts(page, "#matches li")[:2] == ["12", "120"]
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    assert page.text_content("#node h3") == "120"
    page.fill("#search", "29")
    page.click("#matches li")
    assert page.text_content("#node h3") == "29"
    page.fill("#search", "zebra")
    assert texts(page, "#matches li") == ["No node matches."]


def test_the_map_changes_colour_zooms_and_answers_the_mouse(open_page, report):
    page = open_page(report)
    pictures, marks = set(), {}
    for colouring in ("label", "predicted label", "cluster"):
        page.select_option("#colouring", colouring)
        pictures.add(picture(page))
        names = [text.rpartition(" ")[0] for text in texts(page, "#legend button")]
        icons = [icon.inner_html() for icon in page.locator("#legend svg").all()]
        marks[colouring] = set(zip(names, icons, strict=True))
    assert {name for name, _ in marks["label"] - marks["predicted label"]} == {"no label"}
    page.click("#legend button")
    pictures.add(picture(page))
    page.click("#legend button")
    page.click("#zoom-in")
    pictures.add(picture(page))
    assert len(pictures) == 5
    page.click("#zoom-reset")
    assert picture(page) in pictures

    choose(page, "17")  # which brings it to the middle
    page.click("#node >> text=Close")
    page.hover("#map")
    page.mouse.wheel(0, -600)
    page.hover("#map")
    assert page.text_content("#tooltip b") == "17"
    page.click("#map")
    assert page.text_content("#node h3") == "17"


def test_the_command_on_the_page_repeats_the_fit(open_page, report, graphkeel, fitted, tmp_path):
    words = shlex.split(open_page(report).text_content("#command"))
    graphkeel(*words[1:], cwd=tmp_path)
    again = tmp_path / words[-1] / "embeddings.csv"
    assert again.read_bytes() == (fitted / "embeddings.csv").read_bytes()


def test_markup_shows_as_text(open_page, report_of, graphkeel, tmp_path):
    nodes = MARKUP + [f"n{i}" for i in range(20)]
    cells = [(node, MARKUP[i % 5]) for i, node in enumerate(nodes)]
    labels, attributes = [("node", "label"), *cells], [("node", "attribute"), *cells]
    page = open_page(report_of(ring(nodes), labels=labels, attributes=attributes))
    for text in MARKUP:
        choose(page, text)
        assert f"Labelled {text}" in page.text_content("#node")
        assert f"Attributes: {text}" in page.text_content("#node")
    assert page.locator("img").count() == 0
    assert page.locator("script").count() == 2

    graphkeel("report", tmp_path / "out", "-o", tmp_path / "map.svg")
    figure = ET.parse(tmp_path / "map.svg")
    assert MARKUP[1] in [text.text.strip() for text in figure.iterfind(".//{*}text")]
    assert len(figure.findall(".//{*}use")) == len(nodes)


@pytest.mark.parametrize("links", [[("0", "1")], ring([str(i) for i in range(200)])])
def test_links_alone_are_enough(open_page, report_of, links):
    page = open_page(report_of(links, "--epochs", 10))
    assert texts(page, "#colouring option") == ["cluster"]
    assert page.locator("#doubtful-labels").count() == 0
    choose(page, "0")
    assert "1" in texts(page, "#links li > button")


def test_forty_classes_get_forty_marks(open_page, report_of):
    nodes = [f"n{i}" for i in range(430)]
    labels = [("node", "label"), *((node, f"class {i // 10}") for i, node in enumerate(nodes))]
    page = open_page(report_of(ring(nodes), "--epochs", 10, labels=labels))
    icons = [icon.inner_html() for icon in page.locator("#legend svg").all()]
    assert len(icons) == len(set(icons)) == 41
    assert texts(page, "#legend button")[-1] == "3 other labels (30)"


def test_task_weights_are_drawn_when_a_method_records_them(open_page, report, tmp_path):
    weights = {"links": {"epochs": [1, 2], "values": [1, 0.5]}}
    changed = with_data(
        report, tmp_path, lambda data: data["run"]["curves"].update(weights=weights)
    )
    assert "Task weights" in texts(open_page(changed), "#curves h3")


def test_a_sample_is_stated_and_is_that_of_the_coordinates(open_page, graphkeel, fitted, tmp_path):
    graphkeel("report", fitted, "--sample", 40, "-o", tmp_path / "sample.html")
    mapped = graphkeel("embed", fitted, "--map", "--sample", 40)
    assert (mapped.header, len(mapped.rows)) == ("node,x,y", 40)
    assert "40 of 300 nodes" in mapped.stderr
    page = open_page(tmp_path / "sample.html")
    assert "40 of 300 nodes" in page.text_content("#sample")
    choose(page, mapped.rows[-1]["node"])
    assert set(texts(page, "#node li > button")) <= {row["node"] for row in mapped.rows}


def test_a_phone_needs_no_sideways_scrolling(open_page, report):
    page = open_page(report, viewport={"width": 360, "height": 740}, color_scheme="dark")
    choose(page, "17")
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_events_show_their_direction_and_the_span_of_a_probability(graphkeel, open_page, tmp_path):
    draw, rows = random.Random(0), ["from,to,year"]
    for k in range(1500):  # each is returned 100 years later
        a, b = draw.sample(range(150), 2)
        rows += [f"n{a},n{b},{k}", *[f"n{b},n{a},{k + 100}"] * (k < 1400)]
    rows += ["hub,out,1499", "n1,hub,1499", *["hub,both,700", "both,hub,700"] * 9]
    flags = ("--directed", "--time", "year", "--dim", 8, "-o", tmp_path)
    graphkeel("fit", "-", *flags, input="\n".join(rows).encode())
    graphkeel("report", tmp_path)
    page = open_page(tmp_path / "report.html")
    assert "Untrained: seen before" in page.text_content("#scores")
    assert "units of time after 1499" in page.text_content("#predicted-links")
    assert all(
        " → " in row and "Would return" in row
        for row in texts(page, "#predicted-links td:first-child")
    )
    choose(page, "hub")
    assert sorted(texts(page, "#links li > span:first-child")) == ["← n1", "→ out", "↔ both"]
    assert "Would return a link" in texts(page, "#predicted li")[0]
    assert texts(page, "#links li .number") == [""] * 3  # an event is a record, and has no trust
