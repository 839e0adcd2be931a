"""Fixtures that the tests of the command, the report and the Python package share."""

import csv
import io
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent


@dataclass
class Result:
    status: int
    stdout: str
    stderr: str

    @property
    def header(self):
        return self.stdout.partition("\n")[0]

    @property
    def rows(self):
        """Standard output as CSV: a dict for each row."""
        return list(csv.DictReader(io.StringIO(self.stdout, newline="")))


@dataclass
class Command:
    path: Path

    def __call__(self, *args, status=0, **run):
        """Runs the command to its end and checks its exit status, unless that is None.

        Other keywords go to subprocess.run: input, cwd, env, preexec_fn, ...
        """
        if "input" not in run:
            run.setdefault("stdin", subprocess.DEVNULL)
        run.setdefault("timeout", 600)
        done = subprocess.run(self.line(args), capture_output=True, check=False, **run)
        result = Result(done.returncode, done.stdout.decode(), done.stderr.decode(errors="replace"))
        assert status in (None, result.status), f"exit status {result.status}\n{result.stderr}"
        return result

    def start(self, *args, **popen):
        """Starts the command with its output piped, for tests that signal it."""
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(self.line(args), text=True, **(pipes | popen))

    def line(self, args):
        return [self.path, *map(str, args)]


@pytest.fixture(scope="session")
def graphkeel():
    """The command: build/graphkeel, or the program that $GRAPHKEEL names."""
    path = Path(os.environ.get("GRAPHKEEL", ROOT / "build" / "graphkeel")).resolve()
    assert path.exists(), f"{path} is not built. Run scripts/test."
    return Command(path)


@pytest.fixture(scope="session")
def shared():
    """The folder of benchmark graphs beside the checkout."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("needs the data in ../shared")
    return folder


@pytest.fixture(scope="session")
def planted(graphkeel, tmp_path_factory):
    """A folder with a small graph as edges.csv, features.csv and labels.csv. Do not change it."""
    folder = tmp_path_factory.mktemp("planted")
    graphkeel("dataset", "planted", "--nodes", 300, "--links", 1500, "-o", folder)
    return folder


@pytest.fixture(scope="session")
def inputs(planted):
    """The arguments that read `planted`."""
    attributes, labels = planted / "features.csv", planted / "labels.csv"
    return [planted / "edges.csv", "--attributes", attributes, "--labels", labels]


@pytest.fixture(scope="session")
def fitted(graphkeel, inputs, tmp_path_factory):
    """The folder of a model of `planted`, fitted with --dim 16. Do not change it."""
    folder = tmp_path_factory.mktemp("fitted")
    graphkeel("fit", *inputs, "--dim", 16, "-o", folder)
    return folder
