"""`fit --reviewed`: verdicts drop, trust and weigh links, and carry over to later fits."""

import json
import signal

import pytest
from reviews import link_of, two_hop_case, write
from safetensors.numpy import load_file
from sklearn.metrics import roc_auc_score


@pytest.fixture(scope="module")
def two_hop(graphkeel, tmp_path_factory):
    return two_hop_case(graphkeel, tmp_path_factory.mktemp("two_hop"))


def saved_trust(folder):
    tensors = load_file(folder / "model.safetensors")
    text, ends = tensors["graph/nodes.bytes"].tobytes(), tensors["graph/nodes.offsets"]
    ids = [text[a:b].decode() for a, b in zip(ends, ends[1:], strict=False)]
    links = [(ids[a], ids[b]) for a, b in tensors["graph/links"]]
    return dict(zip(links, tensors["trust"], strict=True))


@pytest.mark.parametrize("count", [10, 200])
def test_a_fit_drops_trusts_and_weighs(graphkeel, two_hop, tmp_path, count):
    links, out = two_hop.some(count), tmp_path / "out"
    file = two_hop.file(tmp_path / "v.csv", links)
    printed = graphkeel(*two_hop.fit, "--reviewed", file, "-o", out)
    confirmed = {link for link in links if two_hop.is_true[link]}
    assert f"confirmed {len(confirmed)} links" in printed.stdout
    assert json.loads((out / "run.json").read_text())["review"]["false"] == count - len(confirmed)

    trust = saved_trust(out)
    assert set(two_hop.is_true) - set(trust) == set(links) - confirmed
    assert {trust.pop(link) for link in confirmed} == {1}
    auc = roc_auc_score([two_hop.is_true[link] for link in trust], list(trust.values()))
    assert (auc > 0.65) == (count == 200) == ("Nothing is learned" not in printed.stderr)
    assert len(set(trust.values())) > 1000

    assert set(map(link_of, graphkeel("audit", out).rows[-len(confirmed) :])) == confirmed
    assert len(graphkeel("audit", out, "--reviewed", file).rows) == len(trust)
    assert not confirmed & set(map(link_of, graphkeel("audit", out, "--ask", 5000).rows))


def test_verdicts_carry_over_to_later_fits(graphkeel, two_hop, tmp_path):
    def night(name, rows, *flags):
        links = write(tmp_path / f"{name}.csv", rows, "source,target")
        graphkeel("fit", links, "--dim", 16, "--epochs", 5, *flags, "-o", tmp_path / name)
        listed = graphkeel("audit", tmp_path / name).rows
        trust = {link_of(row): float(row["trust"]) for row in listed}
        return set(rows) - set(trust), {link for link in trust if trust[link] == 1}

    everything, judged = sorted(two_hop.is_true), two_hop.some(60)
    false = {link for link in judged if not two_hop.is_true[link]}
    true = set(judged) - false
    file = two_hop.file(tmp_path / "v.csv", judged)
    assert night("first", everything, "--reviewed", file) == (false, true)
    # A new node renumbers the others. One node and one link are missing for a night.
    gone = {link for link in everything if min(false)[0] in link or min(true)[0] in link}
    gone.add(max(false))
    second = [link for link in everything if link not in gone] + [("a", "n1")]
    assert night("second", second, "--from", tmp_path / "first") == (false - gone, true - gone)
    assert night("third", everything, "--from", tmp_path / "second") == (false, true)

    turned = {min(false), min(true)}
    write(file, [(*link, link in false) for link in turned])
    found = night("fourth", everything, "--from", tmp_path / "third", "--reviewed", file)
    assert found == (false ^ turned, true ^ turned)


def test_carried_verdicts_survive_a_resume(graphkeel, two_hop, tmp_path):
    file = two_hop.file(tmp_path / "v.csv", links := two_hop.some(100))
    graphkeel(*two_hop.fit, "--reviewed", file, "-o", tmp_path / "old")
    fit = [*two_hop.fit[:2], "--dim", 16, "--epochs", 300, "--from", tmp_path / "old"]
    graphkeel(*fit, "-o", tmp_path / "whole")
    process = graphkeel.start(*fit, "--checkpoint-seconds", 0, "-o", out := tmp_path / "out")
    while not (out / "checkpoint.safetensors").exists():
        assert process.poll() is None
    process.send_signal(signal.SIGKILL)
    process.communicate()
    graphkeel(*fit, "-o", out, "--resume")
    rejected = {link for link in links if not two_hop.is_true[link]}
    assert set(two_hop.is_true) - set(saved_trust(out)) == rejected
    models = [(folder / "model.safetensors").read_bytes() for folder in (out, tmp_path / "whole")]
    assert models[0] == models[1]


def test_other_methods_only_leave_false_links_out(graphkeel, two_hop, tmp_path):
    file = two_hop.file(tmp_path / "v.csv", links := two_hop.some(100))
    flags = ["--method", "node2vec", "--epochs", 1, "--reviewed", file, "-o", tmp_path / "out"]
    assert "only leaves the false ones out" in graphkeel(*two_hop.fit[:2], *flags).stderr
    kept = json.loads((tmp_path / "out" / "run.json").read_text())["input"]["links"]
    assert kept == 1800 - sum(not two_hop.is_true[link] for link in links)


def test_a_reviewed_fit_resumes_exactly_and_only_with_its_verdicts(graphkeel, two_hop, tmp_path):
    file = two_hop.file(tmp_path / "v.csv", two_hop.some(200))
    fit = [*two_hop.fit[:2], "--dim", 16, "--epochs", 300, "--checkpoint-seconds", 0, "--reviewed"]
    graphkeel(*fit, file, "-o", tmp_path / "whole")
    process = graphkeel.start(*fit, file, "-o", out := tmp_path / "out")
    while not (out / "checkpoint.safetensors").exists():
        assert process.poll() is None
    process.send_signal(signal.SIGKILL)
    process.communicate()
    other = two_hop.file(tmp_path / "other.csv", two_hop.some(199))
    assert "other input" in graphkeel(*fit, other, "-o", out, "--resume", status=1).stderr
    graphkeel(*fit, file, "-o", out, "--resume")
    models = [(folder / "model.safetensors").read_bytes() for folder in (out, tmp_path / "whole")]
    assert models[0] == models[1]
