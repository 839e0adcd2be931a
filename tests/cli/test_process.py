"""The command among terminals, pipes and signals."""

import os
import pty
import re
import signal
import subprocess

import pytest


@pytest.fixture
def long_fit(graphkeel, inputs, tmp_path):
    """A fit on a terminal that has drawn its bar with the time left, and would go on for long."""
    screen, terminal = pty.openpty()
    line = ["fit", *inputs, "--dim", 16, "--epochs", 1_000_000, "-o", tmp_path / "out"]
    process = graphkeel.start(*line, stderr=terminal)
    os.close(terminal)
    shown = b""
    try:
        while b" left" not in shown:
            shown += os.read(screen, 4096)
        yield process, shown.decode()
    finally:
        process.kill()
        process.communicate()
        os.close(screen)


def test_a_terminal_gets_a_bar(long_fit):
    assert re.search(r"\r[^\r\n]*\[[#-]{20}\] [\d,]+/1,000,000, [^\r\n]* left", long_fit[1])


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_a_fit_and_leaves_a_checkpoint(long_fit, tmp_path, stop):
    process, _ = long_fit
    process.send_signal(stop)
    assert process.wait(timeout=60) == 1
    assert list((tmp_path / "out").glob("checkpoint*"))
    assert not (tmp_path / "out" / "model.safetensors").exists()


def test_a_pipe_gets_no_bar_and_quiet_gets_nothing(graphkeel, tmp_path):
    links = "".join(f"{i},{(i * 7) % 40}\n" for i in range(40)).encode()  # with self loops
    line = ["fit", "-", "--epochs", 5, "--force", "-o", tmp_path]
    notes = graphkeel(*line, input=links).stderr
    assert notes
    assert "\r" not in notes
    assert graphkeel(*line, "--quiet", input=links).stderr == ""


def test_a_closed_pipe_is_quiet(graphkeel, fitted):
    reader, writer = os.pipe()
    os.close(reader)
    process = graphkeel.start("embed", fitted, stdout=writer, restore_signals=False)
    os.close(writer)
    assert process.communicate() == (None, "")
    assert process.returncode == -signal.SIGPIPE


@pytest.mark.parametrize("command", ["embed", "inspect"])
def test_full_standard_output_is_an_error(graphkeel, fitted, command):
    with open("/dev/full", "w") as full:
        process = graphkeel.start(command, fitted, stdout=full, stderr=subprocess.PIPE)
    assert "No space left" in process.communicate()[1]
    assert process.returncode == 1
