"""Fixtures that the tests of the command, the report and the Python package share."""

import csv
import io
import json
import os
import random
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
def inspect(graphkeel):
    """What `inspect --json` prints."""
    return lambda *args, **run: json.loads(graphkeel("inspect", *args, "--json", **run).stdout)


@pytest.fixture(scope="session")
def shared():
    """The folder of benchmark graphs beside the checkout."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("needs the data in ../shared")
    return folder


@pytest.fixture(scope="session")
def real_database(shared):
    from databases import RealDatabase

    return lambda name: RealDatabase(shared, name)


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


SHOP_SCHEMA = """\
[[nodes]]
type = "user"
file = "users.csv"
id = "userId"
label = "churned"

[[nodes]]
type = "film"
file = "films.csv"
id = "filmId"
lists = ["genres"]

[[links]]
relation = "rated"
file = "ratings.csv"
source = { type = "user", column = "userId" }
target = { type = "film", column = "filmId" }
weight = "rating"

[[links]]
relation = "wished"
file = "wishes.csv"
source = { type = "user", column = "userId" }
target = { type = "film", column = "filmId" }

[[links]]
relation = "made_by"
file = "films.csv"
source = { type = "film", column = "filmId" }
target = { type = "studio", column = "studioId" }

[[links]]
relation = "follows"
file = "follows.csv"
source = { type = "user", column = "userId" }
target = { type = "user", column = "friendId" }
directed = true
"""


@pytest.fixture(scope="session")
def shop(tmp_path_factory):
    """A folder of five tables and graph.toml, whose ids all count from 1. Do not change it.

    User u and film f have the taste u % 4 and f % 4. Users rate films of their taste, half of them
    from their wishes, and churn if it is 0. Whom they follow is noise. No label is given above 150.
    """
    folder, draw = tmp_path_factory.mktemp("shop"), random.Random(0)
    users, films = range(1, 301), range(1, 201)
    liked = {u: draw.sample([f for f in films if f % 4 == u % 4], 9) for u in users}
    churned = {u: "" if u > 150 else "yes" if u % 4 == 0 else "no" for u in users}
    tables = {
        "users": ("userId,age,churned", [(u, draw.randint(18, 70), churned[u]) for u in users]),
        "films": (
            "filmId,genres,studioId",
            [(f, f"g{f % 4}|h{draw.randrange(3)}", 1 + f % 8 if f > 1 else "") for f in films],
        ),
        "ratings": (
            "userId,filmId,rating",
            [(u, f, draw.randint(1, 5)) for u in users for f in liked[u][:8]],
        ),
        "wishes": ("userId,filmId", [(u, f) for u in users for f in liked[u][4:]]),
        "follows": (
            "userId,friendId",
            [(u, v) for u in users for v in draw.sample(users, 12) if u != v],
        ),
    }
    for name, (header, rows) in tables.items():
        with open(folder / f"{name}.csv", "w", newline="") as file:
            csv.writer(file).writerows([header.split(","), *rows])
    (folder / "graph.toml").write_text(SHOP_SCHEMA)
    return folder


@pytest.fixture(scope="session")
def shop_model(graphkeel, shop, tmp_path_factory):
    """The folder of a model of `shop`, fitted with --dim 16. Do not change it."""
    folder = tmp_path_factory.mktemp("shop_model")
    graphkeel("fit", shop / "graph.toml", "--dim", 16, "-o", folder)
    return folder


@pytest.fixture(scope="session")
def store(graphkeel, tmp_path_factory):
    """A folder with the tables of `write_shop`, and their `model`. Do not change it."""
    from purchases import NAMED, TIMED, write_shop

    folder = write_shop(tmp_path_factory.mktemp("store"))
    graphkeel("fit", "purchases.csv", *TIMED, *NAMED, "--dim", 16, "-o", "model", cwd=folder)
    return folder
