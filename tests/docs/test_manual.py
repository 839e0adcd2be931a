"""The tutorial and the how-tos run as they are written, and no link of any page is broken.

A `text` block shows what the block before it prints. Another kind of processor rounds otherwise,
which training magnifies, so the outputs must agree in form. REWRITE_DOCS=1 writes in the true ones.
A block whose first line is a comment with a file's name is saved as that file.
"""

import contextlib
import os
import re
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
LESSONS = [ROOT / "docs" / "tutorial.md", *sorted((ROOT / "docs" / "how-to").glob("*.md"))]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("experiments/*.md")]
BLOCK = re.compile(
    r"^```(?P<language>\w*)\n(?P<code>.*?)^```\n(?:\n```text\n(?P<shown>.*?)^```\n)?", re.M | re.S
)


def interpreter(language, code):
    if language == "sh":
        return ["bash", "-euc"]
    assert language == "python", f"a block of {language!r} would not be run"
    if "sentence_transformers" not in code:
        return [sys.executable, "-c"]
    if "GRAPHKEEL_TORCH_PYTHON" not in os.environ:
        pytest.skip("its last steps need sentence-transformers, in $GRAPHKEEL_TORCH_PYTHON")
    return [os.environ["GRAPHKEEL_TORCH_PYTHON"], "-c"]


def form(output):
    """The words of the first line, and about how many lines there are."""
    return re.findall(r"[A-Za-z_]+", output.partition("\n")[0]), output.count("\n")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as held:
        return held.getsockname()[1]


def stop_group(leader):
    with contextlib.suppress(ProcessLookupError):
        os.killpg(leader.pid, signal.SIGKILL)


def run_lesson(page, command, folder, at_end):
    """Gives what each block printed. What a block leaves running is stopped `at_end`."""
    environment = os.environ | {
        "PATH": f"{command.parent}:{Path(sys.executable).parent}:{os.environ['PATH']}",
        "PYTHONPATH": str(ROOT / "python"),
        "PORT": str(free_port()),
    }
    printed = []

    def run(block):
        if saved := re.match(r"# (\w+\.py)\n", block["code"]):
            (folder / saved[1]).write_text(block["code"])
            return block[0]
        line = [*interpreter(block["language"], block["code"]), block["code"]]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        shell = subprocess.Popen(line, cwd=folder, env=environment, start_new_session=True, **pipes)
        at_end(lambda: stop_group(shell))
        stdout, stderr = shell.communicate(timeout=600)
        assert shell.returncode == 0, block["code"] + stderr
        assert "Traceback" not in stderr and "graphkeel: " not in stderr, stderr
        printed.append(stdout)
        if block["shown"] is None:
            return block[0]
        if not os.environ.get("REWRITE_DOCS"):
            words, lines = form(block["shown"])
            assert form(stdout) == (words, pytest.approx(lines, rel=0.2)), stdout
        return block[0][: block.start("shown") - block.start()] + stdout + "```\n"

    text = BLOCK.sub(run, page.read_text())
    if os.environ.get("REWRITE_DOCS"):
        page.write_text(text)
    return printed


@pytest.mark.parametrize("page", LESSONS, ids=lambda page: page.stem)
def test_a_lesson_runs(graphkeel, page, tmp_path, request):
    if "dataset wordnet" in page.read_text() and not Path("/usr/share/wordnet").exists():
        pytest.skip("needs wordnet-base")
    printed = run_lesson(page, graphkeel.path, tmp_path, request.addfinalizer)
    assert len(printed) >= 2
    if page.stem == "tutorial":  # its decision holds
        rows = (line.split() for each in printed for line in each.splitlines())
        [(share, right)] = [row[1:] for row in rows if row[:1] == ["0.90"]]
        assert float(share) > 0.5 and float(right) > 0.97


def anchors(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text()), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
