"""What every call into the library has in common: options, progress and errors."""

import inspect
import operator
import os
import re
import shutil
import sys
import tempfile
import textwrap
import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from . import _core
from ._ids import id_text

FilePath = str | os.PathLike[str]
T = TypeVar("T")

NOTEBOOK_COLUMNS = 110
KEYWORDS = {"from": "from_", "for": "jobs"}
"""Of the flags whose names Python reserves."""
FLAGS = {keyword: flag for flag, keyword in KEYWORDS.items()}


class GraphkeelWarning(UserWarning):
    """A doubt about the input or an answer. `quiet` does not hide it; `warnings` filters do."""


@dataclass(frozen=True)
class Progress:
    """What a callback is told."""

    stage: str
    done: int
    total: int
    """An estimate while training decides when to stop."""
    seconds: float
    """Since the stage began."""
    scores: dict[str, float]
    """The latest validation scores, if any."""


Callback = Callable[[Progress], object]


@dataclass
class Hooks:
    """Python's side of a long call; bindings/watcher.cpp is the other."""

    quiet: bool = False
    callback: Callback | None = None
    threads: int = 0

    def __post_init__(self) -> None:
        if self.callback is not None and not callable(self.callback):
            raise TypeError(f"callback must be a function, not {self.callback!r}.")
        self.threads = operator.index(self.threads or 0)

    def report(self, *fields: Any) -> None:
        if self.callback is not None:
            self.callback(Progress(*fields))

    def columns(self) -> int:
        """The room for a bar, or 0 where it cannot be redrawn."""
        if type(sys.stderr).__module__.startswith("ipykernel"):
            return NOTEBOOK_COLUMNS
        on_terminal = getattr(sys.stderr, "isatty", bool)()
        return shutil.get_terminal_size().columns if on_terminal else 0

    def warn(self, text: bytes) -> None:
        """As from the user's own line."""
        frame, level = inspect.currentframe(), 1
        while frame is not None and frame.f_globals.get("__package__") == __package__:
            frame, level = frame.f_back, level + 1
        warnings.warn(in_python_terms(text), GraphkeelWarning, stacklevel=level)

    def write(self, text: bytes) -> None:
        if sys.stderr is not None:
            print(in_python_terms(text), end="", file=sys.stderr, flush=True)


def keyword(flag: str) -> str:
    return KEYWORDS.get(flag, flag.replace("-", "_"))


def in_python_terms(message: bytes) -> str:
    """Spells flags as keywords, so `--drop-negative` is `drop_negative`, and drops any command."""
    text = re.sub(r"\n  graphkeel fit .*", "", message.decode(errors="replace"))
    return re.sub(r"(?<![^\s(])--([a-z][a-z-]*)", lambda flag: f"`{keyword(flag[1])}`", text)


def exception(kind: str, message: bytes, code: int) -> Exception:
    """What bindings/module.cpp raises for an error of the library."""
    text = in_python_terms(message)
    if kind == "file":
        return OSError(code, text)  # becomes FileNotFoundError and its like
    return ValueError(text) if kind == "value" else RuntimeError(text)


def option_text(value: object) -> str:
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if isinstance(value, timedelta | np.timedelta64):
        return f"{id_text(value)}s"
    if isinstance(value, list | tuple | set | range | np.ndarray):
        return ",".join(map(option_text, value))
    return os.fspath(value) if isinstance(value, os.PathLike) else str(value)


def as_options(keywords: Mapping[str, object]) -> dict[str, str]:
    """Keywords as the library takes them. None leaves an option at its default."""
    return {
        FLAGS.get(name, name.removesuffix("_")): option_text(value)
        for name, value in keywords.items()
        if value is not None
    }


def lists_options(specs: Iterable[_core.OptionSpec]) -> Callable[[T], T]:
    """Adds the library's own declarations to a docstring."""
    entries = {}
    for spec in specs:
        if spec.name in entries:  # methods share options, and the default method comes first
            continue
        choices = f" One of: {', '.join(spec.choices)}." if spec.choices else ""
        purpose = in_python_terms(spec.help.encode()).rstrip(".")
        entries[spec.name] = textwrap.fill(
            f"{keyword(spec.name)}={spec.fallback!r}: {purpose}.{choices}",
            width=96,
            initial_indent=" " * 4,
            subsequent_indent=" " * 8,
        )

    def decorate(subject: T) -> T:
        first, _, rest = (subject.__doc__ or "").partition("\n")
        body = f"{first}\n{textwrap.dedent(rest)}".rstrip()
        subject.__doc__ = "\n".join([body, "", "Options:", *entries.values()])
        return subject

    return decorate


def saved_bytes(save: Callable[[Path], None]) -> bytes:
    """What `save` writes to the file that it is given."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "pickled.safetensors"
        save(file)
        return file.read_bytes()


def loaded_from(contents: bytes, load: Callable[[Path], T]) -> T:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "pickled.safetensors"
        file.write_bytes(contents)
        return load(file)
