"""The folders of src/ are layers: each includes only itself and those before it."""

import re
from pathlib import Path

SOURCE = Path(__file__).parent.parent / "src"
LAYERS = [
    "core",
    "device",
    "graph",
    "learn",
    "formats",
    "ingest",
    "embed",
    "links",
    "labels",
    "forecast",
    "audit",
    "model",
    "evaluate",
    "report",
]


def sources():
    return [path for path in SOURCE.rglob("*") if path.suffix in {".cpp", ".hpp", ".cu"}]


def test_every_folder_is_a_layer():
    assert {path.name for path in SOURCE.iterdir()} == set(LAYERS)


def test_a_folder_includes_only_those_before_it():
    upward = []
    for path in sources():
        own = LAYERS.index(path.relative_to(SOURCE).parts[0])
        for folder, rest in re.findall(r'#include "(\w+)/(.+)"', path.read_text()):
            if folder in LAYERS[own + 1 :]:
                upward.append(f"{path.relative_to(SOURCE)} includes {folder}/{rest}")
    assert upward == []
