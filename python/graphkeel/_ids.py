"""The library knows ids as text. Users get them back in the type they gave."""

import json
import re
from collections import ChainMap
from collections.abc import MutableMapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Any
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

INTEGER = re.compile(r"0|-?[1-9][0-9]*")
INT64 = range(-(2**63), 2**63)


def id_text(value: object) -> str:
    """7, 7.0 and "7" are one id, as they would be in a file. A missing value is ""."""
    if isinstance(value, str):
        return value
    if isinstance(value, np.datetime64):
        value = value.astype("datetime64[us]")
    if isinstance(value, np.timedelta64):
        value = value / np.timedelta64(1, "s")
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return ""
    if isinstance(value, timedelta):
        value = value.total_seconds()
    if isinstance(value, Decimal):
        is_whole = value.is_finite() and value == value.to_integral_value()
        value = int(value) if is_whole else float(value)
    if isinstance(value, float):
        return "" if np.isnan(value) else str(int(value) if value.is_integer() else value)
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, tuple):  # str() would tell (1, 2) from (np.int64(1), np.int64(2))
        parts = (repr(str(part)) if isinstance(part, str) else id_text(part) for part in value)
        return f"({', '.join(parts)})"
    return str(value)


def object_array(values: Sequence[object]) -> Array:
    """One value a cell, even where values are tuples."""
    return np.fromiter(values, dtype=object, count=len(values))


def is_labelled(classes: Array) -> Array:
    """-1 is "unlabelled" in scikit-learn and PyG, but a class where the other is +1."""
    texts = object_array([id_text(value) for value in classes.tolist()])
    return np.asarray(texts != ("" if set(texts) - {""} == {"-1", "1"} else "-1"))


def fits_int64(values: Array) -> bool:
    kind = values.dtype.kind
    return kind == "i" or (kind == "u" and int(values.max(initial=0)) in INT64)


def all_int64(values: Sequence[object]) -> bool:
    return bool(values) and all(type(value) is int and value in INT64 for value in values)


PARSERS: dict[str, Any] = {
    "Decimal": Decimal,
    "UUID": UUID,
    "date": date.fromisoformat,
    "datetime": datetime.fromisoformat,
    "Timestamp": datetime.fromisoformat,
    "bytes": bytes.fromhex,
}
"""The types of ids that a saved model keeps beside those of JSON, by their names."""


def to_plain(value: object) -> object:
    """An id as JSON can hold it. One of any other type becomes its text."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, tuple):
        return [to_plain(part) for part in value]
    if type(value).__name__ in PARSERS:
        return {type(value).__name__: value.hex() if isinstance(value, bytes) else str(value)}
    return value if isinstance(value, int | float | str) else id_text(value)


def from_plain(value: Any) -> object:
    if isinstance(value, dict):
        ((kind, text),) = value.items()
        return PARSERS[kind](text)
    return tuple(map(from_plain, value)) if isinstance(value, list) else value


@dataclass
class IdTypes:
    """Remembers the types of one kind of id: of nodes, of attributes or of labels."""

    integers: bool = False
    others: MutableMapping[str, object] = field(default_factory=dict)

    def extended(self) -> "IdTypes":
        """One that can learn more, without a copy of what this one knows."""
        return IdTypes(self.integers, ChainMap({}, self.others) if self.others else {})

    def learn(self, values: Array) -> Array | list[str]:
        """A column of ids as the library takes it."""
        if fits_int64(values):
            self.integers = True
            return np.require(values, np.int64, ["C", "A"])
        originals = values.tolist()
        if all_int64(originals):
            return self.learn(values.astype(np.int64))
        texts = [id_text(value) for value in originals]
        for text, value in zip(texts, originals, strict=True):
            # Where 7 and "7" both occur, the first one met decides.
            if not self.integers if INTEGER.fullmatch(text) else type(value) is not str:
                whole = isinstance(value, float) and value.is_integer()
                self.others.setdefault(text, int(value) if whole else value)
        return texts

    def plain_others(self) -> dict[str, object]:
        """Text needs no record, unless it would be taken for an integer."""
        return {
            text: to_plain(value)
            for text, value in self.others.items()
            if self.integers or type(value) is not str
        }

    def restore(self, texts: Sequence[str]) -> Array:
        values = [
            self.others.get(text, int(text) if self.integers and INTEGER.fullmatch(text) else text)
            for text in texts
        ]
        return np.array(values, dtype=np.int64) if all_int64(values) else object_array(values)


@dataclass
class Vocabulary:
    """What a model must remember of the Python objects that it was fitted on."""

    nodes: IdTypes = field(default_factory=IdTypes)
    attributes: IdTypes = field(default_factory=IdTypes)
    labels: IdTypes = field(default_factory=IdTypes)
    matrix_width: int | None = None
    """The number of attributes, if they came as a matrix."""

    def extended(self) -> "Vocabulary":
        """As `IdTypes.extended`, for the ids of new nodes and their attributes."""
        return replace(self, nodes=self.nodes.extended(), attributes=self.attributes.extended())

    def to_json(self) -> str:
        """Empty if every id is text."""
        kinds = (self.nodes, self.attributes, self.labels)
        plain = [(types.integers, types.plain_others()) for types in kinds]
        return json.dumps([plain, self.matrix_width]) if any(map(any, plain)) else ""

    @classmethod
    def from_json(cls, saved: bytes) -> "Vocabulary":
        if not saved:
            return cls()
        try:
            kinds, width = json.loads(saved)
            nodes, attributes, labels = (
                IdTypes(integers, {text: from_plain(value) for text, value in others.items()})
                for integers, others in kinds
            )
        except (ArithmeticError, AttributeError, KeyError, TypeError, ValueError):
            raise ValueError("The model's record of the types of its ids is damaged.") from None
        return cls(nodes, attributes, labels, width)
