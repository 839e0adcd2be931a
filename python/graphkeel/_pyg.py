"""PyG's HeteroData as a schema."""

from collections import Counter
from typing import Any

import numpy as np

from ._frames import as_array
from ._ids import Array, is_labelled
from ._inputs import flagged_labels


def split_of(store: Any) -> Array | None:
    """From the three masks. Of one with several columns, the first is used."""
    split = np.full(store.num_nodes, "none", dtype=object)
    for part in ("train", "val", "test"):
        if f"{part}_mask" in store:
            mask = as_array(store[f"{part}_mask"]).reshape(store.num_nodes, -1)
            split[mask[:, 0].astype(bool)] = part
    return split if any(split != "none") else None


def label_table(store: Any, numbers: bool) -> dict[str, Array]:
    labels = as_array(store.y).reshape(store.num_nodes, -1)
    if labels.shape[1] > 1:
        nodes, values = flagged_labels(labels, "y", "label")
    else:
        nodes = np.flatnonzero(np.isfinite(labels[:, 0]) & (numbers | is_labelled(labels[:, 0])))
        values = labels[nodes, 0]
    return {"id": nodes, "label": values}


def node_entries(data: Any, label_kind: str | None) -> list[dict[str, Any]]:
    labelled = [name for name in data.node_types if "y" in data[name]]
    if len(labelled) > 1:
        raise ValueError(f"Only one type can have labels, and {labelled} all have `y`.")
    entries: list[dict[str, Any]] = []
    for name in data.node_types:
        store = data[name]
        ids = np.arange(store.num_nodes)
        own = {"x": as_array(store.x).reshape(len(ids), -1)} if "x" in store else {}
        entries.append({"type": name, "id": "id", "file": {"id": ids} | own})
        if name not in labelled:
            continue
        labels = {
            "file": label_table(store, label_kind == "number"),
            "label": "label",
            "multi_label": True,
        }
        entries.append({"type": name, "id": "id", "label_kind": label_kind} | labels)
        if (split := split_of(store)) is not None:
            table = {"id": ids, "split": split}
            entries.append({"type": name, "id": "id", "file": table, "split": "split"})
    return entries


def link_entries(data: Any, time: str | None) -> list[dict[str, Any]]:
    """Without the edge types that only turn another round, as `ToUndirected` adds them."""
    distinct: dict[tuple[str, str, str], Array] = {}
    for kind in sorted(data.edge_types, key=lambda kind: kind[1].startswith("rev_")):
        ends = np.unique(as_array(data[kind].edge_index), axis=1)
        turned = np.unique(ends[::-1], axis=1)
        if ends.size > 0 and not any(
            (other[2], other[0]) == (kind[0], kind[2]) and np.array_equal(seen, turned)
            for other, seen in distinct.items()
        ):
            distinct[kind] = ends
    uses = Counter(name for _, name, _ in distinct)
    entries = []
    for kind, ends in distinct.items():
        store = data[kind]
        table = dict(zip(("source", "target"), as_array(store.edge_index), strict=True))
        entry: dict[str, Any] = {
            "relation": kind[1] if uses[kind[1]] == 1 else "_".join(kind),
            "file": table,
            "source": {"type": kind[0], "column": "source"},
            "target": {"type": kind[2], "column": "target"},
        }
        if kind[0] == kind[2]:
            entry["directed"] = not np.array_equal(ends, np.unique(ends[::-1], axis=1))
        for key, column in (("weight", "edge_weight"), ("time", time)):
            if column and column in store:
                table[key] = as_array(store[column]).ravel()
                entry[key] = key
        entries.append(entry)
    if time and not any("time" in entry for entry in entries):
        raise ValueError(f"No edge type has the attribute {time!r}.")
    return entries


def hetero_schema(data: Any, time: str | None, label_kind: str | None) -> dict[str, Any]:
    return {"nodes": node_entries(data, label_kind), "links": link_entries(data, time)}
