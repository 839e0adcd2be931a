"""The examples run as their comments say."""

import re
import subprocess
from pathlib import Path

import graphkeel as gk

EXAMPLES = Path(__file__).parents[2] / "examples"


def run(*line):
    done = subprocess.run(line, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_walkthrough(run_python, tmp_path):
    printed = run_python(EXAMPLES / "walkthrough.py", tmp_path)
    assert int(re.search(r"(\d+) of the 50 least trusted", printed)[1]) >= 15
    assert (tmp_path / "report.html").exists()


def test_the_cpp_program_builds_against_the_installed_package(graphkeel, planted, fitted, tmp_path):
    prefix, build = tmp_path / "prefix", tmp_path / "build"
    run("cmake", "--install", graphkeel.path.parent, "--prefix", prefix)
    run("cmake", "-S", EXAMPLES / "cpp", "-B", build, "-GNinja", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", build)

    printed = re.findall(r"(\S+) - (\S+):", run(build / "missing_links", planted))
    expected = gk.load(fitted).predict_links(top=5)
    assert printed == list(zip(expected.source, expected.target, strict=True))
    assert run(prefix / "bin" / "graphkeel", "--version").split()[1] == gk.__version__
