"""From what users pass for links, attributes and labels to the library's paths and tables."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from . import _core
from ._arrow import arrow_format, read_table
from ._calls import FilePath, as_options, option_text
from ._frames import Columns, as_array, column_name, is_a, is_sparse, place_called, table_columns
from ._ids import Array, IdTypes, Vocabulary, fits_int64, id_text, is_labelled, object_array

Table = list[tuple[str, Array | list[str]]]
Source = str | Table | None

TRIPLE = ("source", "relation", "target")
ROWS_FOR_TYPES = 1000


def is_file(value: object) -> bool:
    """A path whose ids are text, as those of Parquet and Feather need not be."""
    return isinstance(value, str | os.PathLike) and not arrow_format(value)


def is_arrow_file(value: Any) -> bool:
    return bool(arrow_format(value)) and not os.path.isdir(value)


def path_of(file: FilePath | None) -> str | None:
    return None if file is None else os.fspath(file)


def is_list(cell: object) -> bool:
    return isinstance(cell, list | set | frozenset | np.ndarray)


def floats(matrix: Any, name: str) -> Array:
    try:
        return np.require(matrix, np.float32, ["C", "A"])
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be rows of numbers, all of one length: {error}") from None


def plain_column(name: str, values: Array) -> Array | list[str]:
    """A column that holds no ids, in one of the four types of bindings/tables.hpp."""
    if values.ndim == 2:
        return floats(values, repr(name))
    if values.ndim != 1:
        raise ValueError(f"Column {name!r} has {values.ndim} dimensions.")
    if values.dtype.kind == "b" or fits_int64(values):
        return np.require(values, np.int64, ["C", "A"])
    if values.dtype.kind == "f":
        return np.require(values, np.float64, ["C", "A"])
    cells = values.tolist()
    lists = [cell for cell in cells if is_list(cell)]
    if not lists:
        return [str(int(cell)) if isinstance(cell, bool) else id_text(cell) for cell in cells]
    widths = {len(cell) for cell in lists}
    kinds = {type(item) for cell in lists[:ROWS_FOR_TYPES] for item in cell}
    whole = all(issubclass(kind, int | np.integer) for kind in kinds)
    if any(issubclass(kind, str) for kind in kinds) or (whole and len(widths) > 1):
        return [list_text(cell) if is_list(cell) else id_text(cell) for cell in cells]
    gap = [np.nan] * len(lists[0])
    return floats([cell if is_list(cell) or id_text(cell) else gap for cell in cells], repr(name))


def list_text(items: Iterable[object]) -> str:
    """Categories as a file lists them."""
    escaped = (id_text(item).replace("\\", "\\\\").replace('"', '\\"') for item in items)
    return "[" + ", ".join(f'"{item}"' for item in escaped) + "]"


def holds_names(values: Array) -> bool:
    """Whether a column called `feature` names attributes, rather than being one."""
    first = values[:ROWS_FOR_TYPES].tolist()
    return values.ndim == 1 and not any(is_list(cell) for cell in first)


def encode(columns: Columns, ids: Mapping[int | None, IdTypes] | None = None) -> Table:
    """`ids` gives the places of the columns of ids, and what remembers their types."""
    table: Table = []
    for place, (name, values) in enumerate(columns):
        types = (ids or {}).get(place)
        if types and values.ndim != 1:
            raise ValueError(f"Column {name!r} must hold one id a row, not shape {values.shape}.")
        table.append((name, types.learn(values) if types else plain_column(name, values)))
    return table


def place_of(
    columns: Columns, meaning: str, usual: int | None, chosen: object = None
) -> int | None:
    """The column that the library will read as `meaning`. Only the types of ids depend on it."""
    names = [name for name, _ in columns]
    if chosen in names:
        return names.index(str(chosen))
    named = (place for place, name in enumerate(names) if _core.means(name, _core.Meaning[meaning]))
    return next(named, usual)


def check_collection(value: object, role: str) -> None:
    if isinstance(value, bytes) or not isinstance(value, Iterable):
        raise TypeError(f"{role} must be a path, a table or an array, not {type(value).__name__}.")


def row_columns(rows: Any, role: str, names: Sequence[str]) -> Columns:
    """From an array with two or more of these columns, or from as many tuples."""
    check_collection(rows, role)
    array = as_array(rows)
    if array.ndim == 1 and all(isinstance(row, tuple | list | np.ndarray) for row in array):
        widths = {len(row) for row in array} or {2}
        if len(widths) == 1 and 2 <= min(widths) <= len(names):
            return [(names[j], object_array([row[j] for row in array])) for j in range(min(widths))]
    if array.ndim == 2 and 2 <= array.shape[1] <= len(names):
        return list(zip(names, array.T, strict=False))
    hint = ""
    if array.ndim == 2 and array.shape[0] == 2:
        hint = f" Pass {role}.T if it has a pair in each column."
    elif array.ndim == 2 and array.shape[0] == array.shape[1]:
        hint = f" Pass scipy.sparse.csr_array({role}) if it is an adjacency matrix."
    raise ValueError(
        f"{role} must be rows of ({', '.join(names)}), but its shape is {array.shape}.{hint}"
    )


def asked_rows(rows: Any, role: str) -> Source:
    """The nodes or the pairs that labels are asked for. A table may have times too."""
    if rows is None or is_file(rows):
        return path_of(rows)
    columns = table_columns(rows, role, time="time")
    if columns is None and role == "nodes":
        columns = [("node", id_array(rows, role))]
    return encode(columns or row_columns(rows, role, ("source", "target", "time")))


def verdicts(rows: Any) -> Source:
    """From a file, a table, or rows of (source[, relation], target, verdict)."""
    if rows is None or is_file(rows):
        return path_of(rows)
    columns = table_columns(rows, "reviewed")
    if columns is None:
        values = [column for _, column in row_columns(rows, "reviewed", [*TRIPLE, "verdict"])]
        if len(values) == 2:
            if len(values[0]) > 0:
                raise ValueError("reviewed must be rows of (source, target, verdict).")
            values.append(values[0])
        names = TRIPLE if len(values) == 4 else ("source", "target")
        columns = list(zip((*names, "verdict"), values, strict=True))
    return [(name, [id_text(cell) for cell in values.tolist()]) for name, values in columns]


def event_columns(rows: Any, role: str, time: str) -> Columns:
    """From rows of (source, target[, weight]) with a time at the position `time`, or else last."""
    names = ["source", "target", "weight"]
    values = [column for _, column in row_columns(rows, role, [*names, "time"])]
    if len(values) > 2:
        position = min(int(time), len(values)) if time.isdecimal() else len(values)
        names.insert(position - 1, "time" if time.isdecimal() else time)
    return list(zip(names, values, strict=False))


def time_column(counts: Mapping[str, Any]) -> str:
    """The column that a graph's times came from, or "". `counts` are as in `Graph.info`."""
    return str(counts.get("time", {}).get("column", ""))


def relation_option(counts: Mapping[str, Any]) -> dict[str, str]:
    """What makes `Inputs` read rows of three as triples, if the graph has relations."""
    return {"relation": "relation"} if "relations" in counts else {}


def entries(matrix: Any, role: str) -> tuple[Array, Array, Array]:
    """The rows, columns and values of a sparse matrix's non-zeros."""
    if matrix.ndim != 2:
        raise ValueError(f"{role} must have 2 dimensions, not {matrix.ndim}.")
    copy = matrix.tocsr(copy=True)
    copy.sum_duplicates()
    copy.eliminate_zeros()
    triplets = copy.tocoo()
    return triplets.row, triplets.col, as_array(triplets.data)


def is_matrix(frame: Any) -> bool:
    """As `networkx.to_pandas_adjacency` and `pandas.crosstab` give."""
    numbers = frame.shape[1] > 2 and all(dtype.kind in "biuf" for dtype in frame.dtypes)
    if not numbers or frame.index.nlevels > 1 or not frame.index.is_unique:
        return False
    telling = frame.shape[0] == frame.shape[1] > 3 or frame.index.dtype.kind not in "iu"
    if telling and set(frame.index) == set(frame.columns):
        return True
    return bool(frame.index.name and frame.columns.name)


def flagged_labels(array: Array, role: str, name: str) -> tuple[Array, ...]:
    """The rows and the columns of the ones in a matrix of 0 and 1."""
    if array.ndim != 2 or not np.isin(array, (0, 1)).all():
        raise ValueError(
            f"{role} must be one value a node, or a matrix of 0 and 1 with a column a {name}; "
            f"its shape is {array.shape}."
        )
    return np.nonzero(array)


def id_array(ids: Any, role: str) -> Array:
    check_collection(ids, role)
    columns = table_columns(ids, role)
    array = columns[0][1] if columns else as_array(ids)
    if array.ndim != 1:
        raise ValueError(f"{role} must be a list of ids, but its shape is {array.shape}.")
    return array


class Inputs:
    """Converts the inputs of one graph or question.

    Row i of a matrix or array describes `row_ids[i]`, or else the node `first_row() + i`.
    """

    def __init__(
        self,
        vocabulary: Vocabulary,
        options: Mapping[str, Any] | None = None,
        row_ids: Any = None,
        first_row: Callable[[], int] = int,
    ) -> None:
        self.vocabulary = vocabulary
        self.options = options or {}
        self.row_ids = None if row_ids is None else id_array(row_ids, "nodes")
        self.first_row = first_row
        self.by_row: list[str] = []
        """The inputs that were joined by position."""
        self.sides: list[list[str]] = []
        """The ids of the rows and of the columns, if the links were a matrix between two kinds."""
        self.multi_label = False
        """Whether the labels came as lists or flags, so that a node may have several."""

    def rows(self, count: int, role: str) -> Array:
        if self.sides:
            return self.rows_of_sides(count, role)
        if self.row_ids is None:
            self.row_ids = self.first_row() + np.arange(count)
        if len(self.row_ids) != count:
            other = self.by_row[0] if self.by_row else "nodes"
            raise ValueError(f"{role} has {count} rows, but {other} has {len(self.row_ids)}.")
        self.by_row.append(role)
        return self.row_ids

    def rows_of_sides(self, count: int, role: str) -> Array:
        sources, targets = self.sides
        fitting = [ids for ids in (sources, targets, sources + targets) if len(ids) == count]
        if len(fitting) != 1:
            raise ValueError(
                f"{role} has {count} rows, and the links are {len(sources)} by {len(targets)}. "
                "Pass a row for each of both, the sources first, or a table with ids such as "
                "'target:0'."
            )
        return object_array(fitting[0])

    def ids(self, ids: Any, role: str) -> Source:
        if ids is None or is_file(ids):
            return path_of(ids)
        return encode([("node", id_array(ids, role))], {0: self.vocabulary.nodes})

    def excluded(self, rows: Any) -> Source:
        """Ids, or pairs of them."""
        if rows is None or is_file(rows):
            return path_of(rows)
        columns = table_columns(rows, "exclude")
        if columns is not None:
            return encode(columns)
        check_collection(rows, "exclude")
        array = as_array(rows)
        is_id = self.vocabulary.nodes.others.__contains__  # an id may be a tuple too
        if (
            len(array) == 0
            or not isinstance(array[0], tuple | list | np.ndarray)
            or is_id(id_text(array[0]))
        ):
            return encode([("node", id_array(array, "exclude"))])
        return encode(row_columns(array, "exclude", ("source", "target")))

    def pairs(self, pairs: Any, role: str, names: Sequence[str], time: str = "") -> Source:
        if pairs is None or is_file(pairs):
            return path_of(pairs)
        if is_arrow_file(pairs):
            self.pairs(read_table(pairs, ROWS_FOR_TYPES), role, names, time)
            return path_of(pairs)
        time = option_text(self.options.get("time") or time)
        columns = table_columns(pairs, role, time=time) or (
            self.row_columns(pairs, role, names, time)
        )
        titles = [name for name, _ in columns]
        times = place_called(titles, time) if len(columns) > 2 else None
        kinds = place_called(titles, option_text(self.options.get("relation") or "relation"))
        usual = [place for place in range(4) if place not in (times, kinds)]
        chosen = [*option_text(self.options.get("columns") or "").split(","), None]
        places = [place_of(columns, names[j], None, chosen[j] or None) for j in range(2)]
        if None in places:
            places = [*(self.found_ends(columns) or usual[:2])]
        ids = dict.fromkeys(places, self.vocabulary.nodes)
        if not self.number_labels:
            labelled = place_called(titles, option_text(self.options.get("link_label") or ""))
            ids[labelled] = self.vocabulary.labels
        return encode(columns, ids)

    def found_ends(self, columns: Columns) -> list[int] | None:
        """Those that the library chooses among columns with other names, if it can."""
        is_plain = len(columns) < 3 and not self.options.get("horizon")
        if is_plain or any(not holds_names(values) for _, values in columns):
            return None
        keys = ("columns", "time", "relation", "link_label", "horizon", "label_type", "bipartite")
        options = {key: self.options.get(key) for key in keys}
        try:
            return _core.link_ends(encode(columns), as_options(options))
        except ValueError:
            return None  # reading the graph will say why

    def row_columns(self, rows: Any, role: str, names: Sequence[str], time: str) -> Columns:
        """A row of a typed graph has its relation at that option's position, or else second."""
        relation = option_text(self.options.get("relation") or "")
        if not relation:
            return event_columns(rows, role, time) if time else row_columns(rows, role, names)
        values = [column for _, column in row_columns(rows, role, [*TRIPLE, "weight", "time"])]
        if len(values) == 2:
            return list(zip(("source", "target"), values, strict=True))
        titles = ["source", "target", "weight"][: len(values) - (2 if time else 1)]
        titles.insert(int(relation) - 1 if relation.isdecimal() else 1, "relation")
        if time:
            titles.insert(int(time) - 1 if time.isdecimal() else len(titles), "time")
        given = {"relation": relation, "time": time}
        titles = [t if given.get(t, "1").isdecimal() else given[t] for t in titles]
        return list(zip(titles, values, strict=False))

    def links(self, links: Any, role: str = "links", time: str = "") -> Source:
        """For links that follow those of a timed graph, `time` is that graph's option."""
        if is_a(links, "networkx", "Graph"):
            raise TypeError("For a NetworkX graph, call Graph.from_networkx.")
        if is_a(links, "torch_geometric.data", "Data", "HeteroData"):
            raise TypeError("For PyG data, call Graph.from_pyg.")
        if is_sparse(links):
            source, target, weight = entries(links, role)
            if links.shape[0] != links.shape[1] or self.options.get("prefix_sides"):
                return self.between_sides(
                    links.shape, {"source": source, "target": target, "weight": weight}
                )
            ids = self.rows(links.shape[0], role)
            links = {"source": ids[source], "target": ids[target], "weight": weight}
        elif is_a(links, "pandas", "DataFrame") and is_matrix(links):
            for ids in (links.index, links.columns):
                self.vocabulary.nodes.learn(as_array(ids))
            columns = [(id_text(name), as_array(values)) for name, values in links.items()]
            return encode([("", as_array(links.index)), *columns])
        return self.pairs(links, role, ("source", "target", "weight"), time)

    def between_sides(self, shape: tuple[int, int], links: dict[str, Array]) -> Source:
        """From a matrix whose rows and columns are two kinds of node, such as users and items."""
        sides = zip(("source", "target"), shape, strict=True)
        self.sides = [[f"{side}:{k}" for k in range(count)] for side, count in sides]
        return encode(list(links.items()))

    def attributes(self, attributes: Any, role: str = "attributes") -> Source:
        if attributes is None or is_file(attributes):
            return path_of(attributes)
        if is_arrow_file(attributes) and not self.options.get("label_column"):
            self.attributes(read_table(attributes, ROWS_FOR_TYPES), role)
            return path_of(attributes)
        columns = self.keyed(attributes, role, "attribute") or self.matrix(attributes, role)
        ids = {}
        if self.options.get("label_column") and not self.number_labels:
            place = place_of(columns, "label", None, self.options["label_column"])
            ids[place] = self.vocabulary.labels
        place = place_of(columns, "attribute", None)
        if place is not None and holds_names(columns[place][1]):
            ids[place] = self.vocabulary.attributes
        table = encode(columns, ids | self.node_column(columns))
        return path_of(attributes) if is_arrow_file(attributes) else table

    @property
    def number_labels(self) -> bool:
        return self.options.get("label_kind") == "number"

    def node_column(self, columns: Columns) -> dict[int | None, IdTypes]:
        return {place_of(columns, "node", 0, self.options.get("id_column")): self.vocabulary.nodes}

    def keyed(self, table: Any, role: str, name: str) -> Columns | None:
        """The columns of a table, Series or dict that describes nodes by id; else None."""
        if is_a(table, "pandas", "Series"):
            if table.index.nlevels > 1 and name == "attribute":
                return table_columns(table.rename_axis(["node", name]).to_frame("value"), role)
            title = column_name(table.name or "value", table) if name == "attribute" else name
            return [("node", as_array(table.index.to_flat_index())), (title, as_array(table))]
        columns = table_columns(table, role, keyed=not self.options.get("id_column"))
        if columns is None and isinstance(table, Mapping):
            values = object_array(list(table.values()))
            return [
                ("node", object_array(list(table))),
                ("" if name == "attribute" else name, values),
            ]
        return columns

    def matrix(self, matrix: Any, role: str) -> Columns:
        check_collection(matrix, role)
        if not is_sparse(matrix):
            array = as_array(matrix)
            matrix = floats(array.tolist() if array.dtype == object else array, role)
        if matrix.ndim != 2 or 0 in matrix.shape:
            raise ValueError(f"{role} must have a row a node, but its shape is {matrix.shape}.")
        rows, width = matrix.shape
        if self.vocabulary.matrix_width not in (None, width):
            raise ValueError(
                f"{role} has {width} columns, but the model was fitted on "
                f"{self.vocabulary.matrix_width}."
            )
        self.vocabulary.matrix_width = width
        self.vocabulary.attributes.integers = True
        ids = self.rows(rows, role)
        if not is_sparse(matrix):
            return [("node", ids), ("", matrix)]
        # A missing value makes an empty row or column known.
        row, column, value = entries(matrix, role)
        no_row = np.flatnonzero(np.bincount(row, minlength=rows) == 0)
        no_column = np.flatnonzero(np.bincount(column, minlength=width) == 0)
        return [
            ("node", ids[np.r_[row, no_row, np.zeros_like(no_column)]]),
            ("attribute", np.r_[column, np.zeros_like(no_row), no_column]),
            ("value", np.r_[value, np.full(len(no_row) + len(no_column), np.nan)]),
        ]

    def labels(self, labels: Any, role: str = "labels", name: str = "label") -> Source:
        """Also reads the split, which has the same shape."""
        if labels is None or is_file(labels):
            return path_of(labels)
        columns = self.keyed(labels, role, name) or self.label_array(labels, role, name)
        if name == "label" and self.number_labels:
            return encode(columns, self.node_column(columns))
        if len(columns) == 2 and (spread := one_value_a_row(columns)) is not columns:
            columns, self.multi_label = spread, True
        types = self.vocabulary.labels if name == "label" else IdTypes()
        place = place_of(
            columns, name, 1 if len(columns) == 2 else None, self.options.get(f"{name}_column")
        )
        return encode(columns, {place: types} | self.node_column(columns))

    def label_array(self, labels: Any, role: str, name: str) -> Columns:
        check_collection(labels, role)
        array = as_array(labels.toarray() if is_sparse(labels) else labels)
        if array.ndim == 2 and array.shape[1] == 1:
            array = array[:, 0]
        if array.ndim != 1:
            row, column = flagged_labels(array, role, name)
            self.multi_label = True
            return [("node", self.rows(len(array), role)[row]), (name, column)]
        if name == "label" and self.number_labels:
            return [("node", self.rows(len(array), role)), (name, array)]
        known = is_labelled(array)
        return [("node", self.rows(len(array), role)[known]), (name, array[known])]


def one_value_a_row(columns: Columns) -> Columns:
    """A row whose second cell is a list becomes a row for each item."""
    (key, nodes), (name, cells) = columns
    if cells.dtype != object or len(nodes) != len(cells) or not any(map(is_list, cells)):
        return columns
    lists = [(list(cell) or [None]) if is_list(cell) else [cell] for cell in cells]
    values = object_array([value for items in lists for value in items])
    return [(key, np.repeat(nodes, [len(items) for items in lists])), (name, values)]
