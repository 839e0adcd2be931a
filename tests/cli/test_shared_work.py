"""What ranks share beside the epochs: reading, the heads and the answers; also across hosts."""

import csv
import gzip
import json
import os
import shutil
import subprocess

import pytest
from purchases import TIMED
from ranks import LAUNCHERS, OPEN_MPI, finish, needs_mpi, start

pytestmark = needs_mpi
SHORT = ["--dim", 16, "--epochs", 6]


def rows_in(folder):
    assert (folder / "_SUCCESS").exists()
    parts = [list(csv.DictReader(path.open())) for path in sorted(folder.glob("part-*.csv"))]
    assert all(parts)
    return [row for part in parts for row in part]


def assert_same_rows(actual, expected):
    """In any order. A number may differ in its last digits."""

    def split(rows):
        names = [name for name in rows[0] if name in ("score", "probability", "similarity")]
        pairs = [([row[k] for k in row if k not in names], [row[k] for k in names]) for row in rows]
        pairs.sort()
        return [ids for ids, _ in pairs], [float(value) for _, values in pairs for value in values]

    (ids, numbers), (wanted_ids, wanted_numbers) = split(actual), split(expected)
    assert ids == wanted_ids
    assert numbers == pytest.approx(wanted_numbers, abs=1e-5)


def write_parts(table, folder, count=5):
    """With text in quotes, a compressed part and an empty one."""
    header, *rows = table.read_text().splitlines(keepends=True)
    rows = [f'"n ""{row.replace(",", chr(34) + ",n", 1)}' for row in rows[::2]] + rows[1::2]
    folder.mkdir()
    for k in range(count):
        text = "".join([header, *rows[k::count]]).encode()
        name, contents = (f"{k}.csv.gz", gzip.compress(text)) if k == 2 else (f"{k}.csv", text)
        (folder / name).write_bytes(contents)
    (folder / "3-empty.csv").touch()
    return folder


def test_a_folder_of_parts_gives_the_same_model(graphkeel, inputs, tmp_path):
    fit = ["fit", write_parts(inputs[0], tmp_path / "links"), *SHORT, "--for", "vectors"]
    graphkeel(*fit, "-o", tmp_path / "1")
    finish(start(graphkeel, 3, *fit, "-o", tmp_path / "3"))
    one, three = (json.loads((tmp_path / name / "run.json").read_text()) for name in "13")
    assert three["input"] == one["input"]
    ids = [[row["node"] for row in graphkeel("embed", tmp_path / name).rows] for name in "13"]
    assert ids[0] == ids[1]


def test_a_bad_row_in_another_ranks_part_is_cited(graphkeel, inputs, tmp_path):
    folder = write_parts(inputs[0], tmp_path / "links")
    with (folder / "4.csv").open("a") as part:
        part.write("1,2,3,4\n")
    alone = graphkeel("fit", folder, "-o", tmp_path / "out", status=1).stderr.splitlines()[-1]
    assert "4.csv, line" in alone
    assert alone in finish(start(graphkeel, 3, "fit", folder, "-o", tmp_path / "out"), fails=True)


@pytest.fixture(scope="module")
def jobs(graphkeel, inputs, shop, store, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dated")
    graphkeel("dataset", "shop-tables", "-o", folder)
    rule = ["--predict", "no order", "--label-type", "account", "--horizon", "60d"]
    lists = ["links", "--per-node", 3]
    return {
        "plain": (inputs, [[*lists, "--probability"], ["labels"], ["attributes", "--per-node", 2]]),
        "timed": ([store / "purchases.csv", *TIMED], [[*lists, "--include-known"]]),
        "typed": ([shop / "graph.toml"], [lists, ["labels"]]),
        "dated": ([folder / "orders.toml", *rule], [["labels"]]),
    }


@pytest.mark.parametrize("job", ["plain", "timed", "typed", "dated"])
def test_heads_and_answers_of_three_ranks_are_those_of_one(graphkeel, jobs, tmp_path, job):
    files, questions = jobs[job]
    graphkeel("fit", *files, *SHORT, "-o", tmp_path / "1")
    finish(start(graphkeel, 3, "fit", *files, *SHORT, "-o", tmp_path / "3"))
    one, three = (
        {task: entry["score"] for task, entry in json.loads(text)["validation"].items()}
        for text in ((tmp_path / name / "run.json").read_text() for name in "13")
    )
    assert three == pytest.approx(one, abs=0.02)
    for subject, *flags in questions:
        ask = ["predict", subject, tmp_path / "3", *flags]
        finish(start(graphkeel, 3, *ask, "-o", tmp_path / "parts"))
        assert_same_rows(rows_in(tmp_path / "parts"), graphkeel(*ask).rows)


def test_parts_replace_earlier_parts_and_nothing_else(graphkeel, fitted, inputs, tmp_path):
    ask = ["predict", "links", fitted, "--pairs", inputs[0]]
    for ranks in (3, 2):
        finish(start(graphkeel, ranks, *ask, "-o", tmp_path))
    assert_same_rows(rows_in(tmp_path), graphkeel(*ask).rows)
    (tmp_path / "notes.txt").touch()
    assert "notes.txt is no part" in finish(start(graphkeel, 2, *ask, "-o", tmp_path), fails=True)
    assert len(list(tmp_path.glob("[!.]*"))) == 4

    theirs = tmp_path / "spark" / "part-00000.csv"
    theirs.parent.mkdir()
    theirs.write_text("1,2\n")
    assert "is no part" in finish(start(graphkeel, 2, *ask, "-o", theirs.parent), fails=True)
    assert theirs.read_text() == "1,2\n"


def test_a_rank_that_has_no_node_writes_an_empty_part(graphkeel, shop_model, tmp_path):
    ask = ["predict", "links", shop_model, "--node", "user:7"]
    finish(start(graphkeel, 2, *ask, "-o", tmp_path))
    parts = sorted((path.read_text() for path in tmp_path.glob("part-*")), key=len)
    alone = graphkeel(*ask)
    assert parts == [alone.header + "\n", alone.stdout]


def test_each_new_node_gets_its_label_from_one_rank(graphkeel, fitted, tmp_path):
    links = tmp_path / "new.csv"
    links.write_text("source,target\n" + "".join(f"new{k},{k}\n" for k in range(40)))
    ask = ["predict", "labels", fitted, "--new-links", links]
    finish(start(graphkeel, 2, *ask, "-o", tmp_path / "parts"))
    assert_same_rows(rows_in(tmp_path / "parts"), graphkeel(*ask).rows)


def test_answers_that_are_ranked_together_are_refused(graphkeel, fitted, tmp_path):
    job = start(graphkeel, 2, "predict", "links", fitted, "--top", 5, "-o", tmp_path / "out")
    assert "--per-node" in finish(job, fails=True)
    assert not (tmp_path / "out" / "_SUCCESS").exists()


AGENT = """\
#!/bin/sh
# Takes the place of ssh: HOST COMMAND...
while [ "${{1#-}}" != "$1" ]; do shift; done
host=${{1##*.}}; shift
exec ip netns exec {prefix}$host unshare --uts sh -c "hostname host$host; $*"
"""


@pytest.fixture(scope="module")
def hosts(tmp_path_factory):
    """The launchers for three hosts: network namespaces on a bridge, which reach nothing else."""
    prefix, numbers = f"graphkeel-{os.getpid()}-", (1, 2, 3)

    def ip(number, words):
        subprocess.check_call(["ip", "-n", f"{prefix}{number}", *words.split()])

    adding = ["ip", "netns", "add", f"{prefix}0"]
    if not shutil.which("ip") or subprocess.run(adding, check=False).returncode != 0:
        pytest.skip("needs iproute2, and the right to make network namespaces")
    try:
        ip(0, "link add name switch up type bridge")
        for k in numbers:
            subprocess.check_call(["ip", "netns", "add", f"{prefix}{k}"])
            ip(0, f"link add port{k} type veth peer name eth0 netns {prefix}{k}")
            ip(0, f"link set port{k} up master switch")
            ip(k, f"address add 10.35.0.{k}/24 dev eth0")
            ip(k, "link set eth0 up")
            ip(k, "link set lo up")
        agent = tmp_path_factory.mktemp("hosts") / "agent"
        agent.write_text(AGENT.format(prefix=prefix))
        agent.chmod(0o755)
        on_first, listed = f"ip netns exec {prefix}1", ",".join(f"10.35.0.{k}" for k in numbers)
        yield {
            "openmpi": f"{on_first} {OPEN_MPI} --mca plm_rsh_agent {agent} --host {listed}",
            "mpich": f"{on_first} mpirun.mpich -launcher rsh -launcher-exec {agent} -iface eth0"
            f" -hosts {listed} -genv UCX_TLS self,tcp -genv UCX_NET_DEVICES eth0",
        }
    finally:
        for k in (0, *numbers):
            subprocess.run(["ip", "netns", "delete", f"{prefix}{k}"], check=False)


def bytes_received_by_third(launcher):
    third = launcher.split()[3][:-1] + "3"
    shown = subprocess.check_output(["ip", "-n", third, "-s", "-j", "link", "show", "eth0"])
    return json.loads(shown)[0]["stats64"]["rx"]["bytes"]


@pytest.mark.parametrize("mpi", LAUNCHERS)
def test_three_hosts_read_fit_and_answer(graphkeel, hosts, tmp_path, mpi):
    graphkeel("dataset", "planted", "--nodes", 3000, "--links", 24000, "-o", tmp_path)
    header, *rows = (tmp_path / "edges.csv").read_text().splitlines(keepends=True)
    (tmp_path / "links").mkdir()
    for k in range(4):
        (tmp_path / "links" / f"{k}.csv").write_text("".join([header, *rows[k::4]]))
    model, before = tmp_path / "model", bytes_received_by_third(hosts[mpi])
    fit = ["fit", tmp_path / "links", "--batches", 3, "--dim", 32, "--epochs", 9, "-o", model]
    finish(start(graphkeel, 3, *fit, mpi=mpi, launchers=hosts))
    assert bytes_received_by_third(hosts[mpi]) - before > 1_000_000
    assert json.loads((model / "run.json").read_text())["validation"]["links"]["score"] > 0.83
    ask = ["similar", model, "--per-node", 2]
    finish(start(graphkeel, 3, *ask, "-o", tmp_path / "parts", mpi=mpi, launchers=hosts))
    assert_same_rows(rows_in(tmp_path / "parts"), graphkeel(*ask).rows)
