"""Help, bad usage and bad input."""

import re
import resource
import shlex

import pytest

COMMANDS = [
    *["fit", "embed", "predict links", "predict labels", "predict attributes", "audit"],
    *["similar", "cluster", "report", "evaluate", "inspect", "dataset"],
]


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_examples_that_use_real_flags(graphkeel, command):
    assert f"  {command} " in graphkeel("--help").stdout
    text = graphkeel(*command.split(), "--help").stdout
    assert text == graphkeel("help", *command.split()).stdout
    flags, _, examples = text.partition("Examples:")
    assert examples.strip().startswith(f"graphkeel {command} ")
    used = {word for word in shlex.split(examples) if word.startswith("--")}
    assert used <= flags_in(flags)


def flags_in(text):
    return set(re.findall(r"^ +(?:-\w,)?(--[\w-]+)", text, re.MULTILINE))


@pytest.mark.parametrize("command", ["fit", "evaluate"])
def test_help_shows_the_options_of_a_method_only_when_asked(graphkeel, command):
    usual = flags_in(graphkeel(command, "--help").stdout)
    assert {"--directed", "--time", "--label-column", "--effort", "--help-all"} <= usual
    assert len(usual) <= 30

    own = graphkeel(command, "--method", "node2vec", "--help").stdout
    assert {"--p", "--q", "--epochs"} <= flags_in(own) - usual
    assert "--hops" not in flags_in(own)
    assert re.search(r"--rate R[^-]*Default: 0.1\.", own)  # its default, and not keel's
    assert own == graphkeel(command, "--help", "--method", "node2vec").stdout
    assert "node2vec" in graphkeel(command, "--method", "node2vek", "--help", status=2).stderr

    every = flags_in(graphkeel(command, "--help-all").stdout)
    assert flags_in(own) | {"--hops", "--encoding"} < every


def test_version(graphkeel):
    assert re.fullmatch(r"graphkeel \d+\.\d+\.\d+\n", graphkeel("--version").stdout)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "Name a command"),
        ("fti", "no command 'fti'"),
        ("similr out", "Did you mean 'similar'"),
        ("predict out", "links, labels, attributes"),
        ("fit -o out", "needs LINKS"),
        ("fit absent.csv", "-o out"),
        ("fit absent.csv features.csv -o out", "'features.csv'"),
        ("fit absent.csv -o out --epoch 5", "Did you mean '--epochs'"),
        ("fit absent.csv -o out --dim", "--dim"),
        # Options are checked before the input is opened.
        ("fit absent.csv -o out --dim many", "--dim takes a whole number, not 'many'"),
        ("fit absent.csv -o out --dim 0", "--dim must be at least"),
        ("fit absent.csv -o out --method kel", "keel"),
        ("evaluate absent.csv --seeds 0", "--seeds must be at least"),
        ("predict links absent --top -1", "--top must be at least 1"),
        ("audit absent --nodes --labels", "not both"),
        ("cluster absent", "--clusters"),
        ("embed absent --sample 100", "--map"),
        ("embed absent --strict", "--new-attributes"),
        ("report absent -o page.pdf", ".html or .svg"),
        ("dataset cora -o out", "planted"),
    ],
)
def test_bad_usage_exits_with_2(graphkeel, tmp_path, line, message):
    result = graphkeel(*line.split(), status=2, cwd=tmp_path)
    assert message in result.stderr
    assert result.stdout == ""
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("contents", "words"),
    [
        (None, ["No such file"]),
        (b"", []),
        (b"source,target\n", []),
        (b"source,target,weight\na,b,1\nb,c,heavy\n", ["3", "heavy"]),
        (b"source,target\na,b\nc\n", ["3"]),
        (bytes(range(256)), []),
    ],
    ids=["missing", "empty", "header only", "bad weight", "short row", "binary"],
)
def test_bad_links_exit_with_1_and_leave_nothing(graphkeel, tmp_path, contents, words):
    if contents is not None:
        (tmp_path / "links.csv").write_bytes(contents)
    result = graphkeel("fit", "links.csv", "-o", "out", status=1, cwd=tmp_path)
    for word in ["links.csv", *words]:
        assert word in result.stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("flag", ["--attributes", "--labels", "--split"])
def test_other_missing_inputs_are_named(graphkeel, planted, tmp_path, flag):
    line = ["fit", planted / "edges.csv", flag, "absent.csv", "-o", "out"]
    assert "absent.csv" in graphkeel(*line, status=1, cwd=tmp_path).stderr
    assert list(tmp_path.iterdir()) == []


def test_a_folder_without_a_model_is_named(graphkeel, tmp_path):
    assert str(tmp_path) in graphkeel("embed", tmp_path, status=1).stderr


def test_an_unknown_id_gets_near_matches_and_no_file(graphkeel, fitted, tmp_path):
    line = ["similar", fitted, "--node", "29x", "-o", tmp_path / "similar.csv"]
    assert "Did you mean '29" in graphkeel(*line, status=1).stderr
    assert list(tmp_path.iterdir()) == []


def test_running_out_of_memory_is_explained(graphkeel, tmp_path):
    def limit_memory():
        resource.setrlimit(resource.RLIMIT_AS, (400 << 20, 400 << 20))

    (tmp_path / "links.csv").write_text("".join(f"{i},{i + 1}\n" for i in range(100_000)))
    line = ["fit", "links.csv", "--dim", 1024, "--threads", 1, "-o", "out"]
    result = graphkeel(*line, status=1, cwd=tmp_path, preexec_fn=limit_memory)
    assert "memory" in result.stderr
    assert not (tmp_path / "out").exists()
