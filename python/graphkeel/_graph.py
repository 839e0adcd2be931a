"""Graphs, and the doors into them."""

import json
import sys
import tempfile
import uuid
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from . import _core
from ._calls import FilePath, Hooks, as_options, keyword, lists_options, loaded_from, saved_bytes
from ._database import read_database
from ._frames import as_array, is_a
from ._ids import Vocabulary, id_text, object_array
from ._inputs import Inputs, is_file, relation_option, time_column
from ._pyg import hetero_schema, split_of
from ._schema import has_several_tables, read_tables


@lists_options(_core.read_options())
class Graph:
    """A graph with its attributes and labels. It never changes.

    Each input is a path in any format that the command reads, or a pandas, Arrow or Polars table or
    a dict of columns laid out like the file, or one of the forms below. Tables are joined by id.
    Row i of a matrix or array describes `nodes[i]`, or else the node i.

    Args:
        links: Rows of (source, target) or (source, target, weight), or a SciPy adjacency matrix.
            The rows and columns of one that is not square, or of any with `prefix_sides`, are two
            kinds of node: "source:0" and "target:0".
            With `time`, rows have a time too, at that position from 1 or, for a name, last.
            Several tables take no other input but `labels`. Pass them as the path of a schema, as
            a dict with its keys in which a table may stand for a file, or as a dict of tables by
            name, for which a schema is drafted. `label_column` then names what to predict.
        attributes: A NumPy or SciPy matrix.
        labels: A Series or dict by node, an array, or a matrix of 0 and 1 with a column a label.
            A list gives a node several labels. None and NaN mean unlabelled; in an array, -1 too,
            unless `label_kind` is "number". With `horizon`, a table of node, time and label. With
            several tables, always a table.
        split: "train", "val", "test" or "none" for each node, in the forms of `labels`. A labelled
            node without one is in "train".
        nodes: The id of each row of a matrix or array; also nodes that are in no other input.
        quiet: Show no notes about what was merged or dropped. Warnings remain.
    """

    _schema: str | None = None

    def __init__(
        self,
        links: Any,
        attributes: Any = None,
        labels: Any = None,
        split: Any = None,
        nodes: Any = None,
        *,
        quiet: bool = False,
        **options: Any,
    ) -> None:
        if links is None:
            raise TypeError("A graph needs links.")
        self._vocabulary = Vocabulary()
        self._identity = uuid.uuid4()  # which its pickled copies share
        if has_several_tables(links):
            if any(other is not None for other in (attributes, split, nodes)):
                raise TypeError("Several tables hold all the inputs but labels, so pass no others.")
            self._graph, self._schema = read_tables(
                links, as_options(options), Hooks(quiet), labels=labels
            )
            return
        inputs = Inputs(self._vocabulary, options, None if is_file(nodes) else nodes)
        sources = (
            inputs.links(links),
            inputs.attributes(attributes),
            inputs.labels(labels),
            inputs.labels(split, "split", "split"),
            inputs.ids(inputs.row_ids, "nodes") or inputs.ids(nodes, "nodes"),
        )
        if inputs.sides:
            if nodes is not None:
                raise ValueError(
                    "The rows and columns of these links have their own ids, so pass no nodes."
                )
            sources = (*sources[:4], [("node", inputs.sides[0] + inputs.sides[1])])
            options["prefix_sides"] = True
        if inputs.multi_label:
            options["multi_label"] = True
        if inputs.by_row and is_file(nodes):
            raise ValueError(f"To name the rows of {inputs.by_row[0]}, pass nodes as a list.")
        self._graph = _core.read_graph(sources, as_options(options), Hooks(quiet))
        if id_types := self._vocabulary.to_json():
            self._graph = _core.with_id_types(self._graph, id_types)
        # Rows that are joined by position to the wrong nodes would give nonsense in silence.
        if inputs.by_row and inputs.row_ids is not None and self.node_count != len(inputs.row_ids):
            raise ValueError(
                f"{inputs.by_row[0]} has {len(inputs.row_ids)} rows, but the inputs name "
                f"{self.node_count} nodes. Row i describes nodes[i], or else the node i: pass "
                "every id once as `nodes`, or pass a table with the ids in it."
            )

    @classmethod
    def from_networkx(
        cls,
        graph: Any,
        attributes: str | Sequence[str] = (),
        label: str | None = None,
        weight: str | None = "weight",
        **options: Any,
    ) -> "Graph":
        """Reads a NetworkX graph of any class, isolated nodes included.

        Args:
            attributes: The keys of the node data to use: numbers, categories or vectors.
            label: The key of the nodes' labels.
            weight: The key of the links' weights; a link without it weighs 1.
            options: As for `Graph`. `time` is a key of the links' data. With `bipartite`, the
                nodes' data of that name gives the sides, or else the links do.
        """
        if not is_a(graph, "networkx", "Graph"):
            raise TypeError(f"Expected a NetworkX graph, not {type(graph).__name__}.")
        nodes = object_array(list(graph))
        check_distinct(nodes.tolist())

        def column(key: str) -> Any:
            values = [data.get(key) for data in graph.nodes.values()]
            if all(value is None for value in values):
                raise ValueError(f"No node has data named {key!r}.")
            return object_array(values)

        two_kinds = options.get("bipartite") or options.get("prefix_sides")
        both_ways = options.get("directed") and not graph.is_directed() and not two_kinds
        edges = list((graph.to_directed(as_view=True) if both_ways else graph).edges(data=True))
        if two_kinds and not graph.is_directed():
            edges = sources_first(graph, edges)
        time = options.get("time")
        weighted = weight != time and any(weight in data for _, _, data in edges)
        links = [(a, b, data.get(weight, 1)) if weighted else (a, b) for a, b, data in edges]
        if time:
            if not any(time in data for _, _, data in edges):
                raise ValueError(f"No link has data named {time!r}.")
            links = [(*link, edge[2].get(time)) for link, edge in zip(links, edges, strict=True)]
        keys = [attributes] if isinstance(attributes, str) else attributes
        table = {"node": nodes} | {key: column(key) for key in keys} if keys else None
        labels = None if label is None else {"node": nodes, "label": column(label)}
        return cls(links, table, labels, nodes=nodes, **options)

    @classmethod
    def from_pyg(cls, data: Any, **options: Any) -> "Graph":
        """Reads PyG `Data` or `HeteroData`: `edge_index`, `edge_weight`, `x`, `y` and the masks.

        Of masks with several columns, the first is used. `options` are as for `Graph`;
        `time` and `relation` name an attribute with a value for each link.
        """
        if is_a(data, "torch_geometric.data", "HeteroData"):
            schema = hetero_schema(data, options.pop("time", None), options.pop("label_kind", None))
            return cls(schema, **options)
        if not is_a(data, "torch_geometric.data", "Data") or data.edge_index is None:
            raise TypeError(f"Expected PyG Data with an edge_index, not {type(data).__name__}.")
        links = dict(zip(("source", "target"), as_array(data.edge_index), strict=True))
        if data.edge_weight is not None:
            links["weight"] = as_array(data.edge_weight).ravel()
        for name in filter(None, (options.get("time"), options.get("relation"))):
            if name not in data:
                raise ValueError(f"The data has no attribute {name!r}.")
            links[name] = as_array(data[name]).ravel()
        split = None if data.y is None else split_of(data)
        return cls(links, data.x, data.y, split, np.arange(data.num_nodes), **options)

    @classmethod
    def from_database(
        cls,
        connection: Any,
        tables: Sequence[str] | None = None,
        schema: FilePath | Mapping[str, Any] | None = None,
        *,
        labels: Any = None,
        quiet: bool = False,
        **options: Any,
    ) -> "Graph":
        """Reads the tables of a database, by the keys that it declares. It needs pyarrow.

        Args:
            connection: An ADBC connection, as `adbc_driver_postgresql.dbapi.connect` returns.
            tables: The names of the tables or views to read. By default, all tables of the
                connection's current schema.
            schema: The path of a schema, or a dict, in place of the draft. Each `file` in it is
                the name of a table, as in the `schema` of the graph that this returns.
            labels: A table of labels, for the type that `label_type` names.
            options: As for `Graph`, such as `label_column` or `predict`.
        """
        graph = cls.__new__(cls)
        graph._vocabulary, graph._identity = Vocabulary(), uuid.uuid4()
        graph._graph, graph._schema = read_database(
            connection, tables, schema, labels, as_options(options), Hooks(quiet)
        )
        return graph

    @property
    def schema(self) -> str | None:
        """The TOML that several tables were read with. A draft has a comment at each doubt."""
        return self._schema

    @property
    def node_count(self) -> int:
        return self._graph.node_count

    @property
    def link_count(self) -> int:
        return self._graph.link_count

    def describe(self) -> str:
        """What was read, decided, merged and dropped, as `graphkeel inspect` prints it."""
        return self._graph.describe()

    def info(self) -> Any:
        """The same as a dict."""
        return json.loads(self._graph.json())

    def __repr__(self) -> str:
        return f"<graphkeel.Graph: {self.node_count:,} nodes, {self.link_count:,} links>"

    def __deepcopy__(self, memo: object) -> "Graph":
        return self

    def __getstate__(self) -> tuple[Any, ...]:
        first_rows: list[list[str]] = []
        saved = saved_bytes(lambda file: first_rows.extend(_core.save_graph(self._graph, file)))
        return saved, self._vocabulary, (first_rows, self._schema, self._identity)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        # Earlier releases saved two parts.
        saved, self._vocabulary, *more = state
        first_rows, self._schema, self._identity = more[0] if more else ([], None, uuid.uuid4())
        self._graph = loaded_from(saved, lambda file: _core.load_graph(file, first_rows))


def sources_first(graph: Any, edges: list[Any]) -> list[Any]:
    """NetworkX lists an undirected edge from either end."""
    side = dict(graph.nodes(data="bipartite"))
    if None in side.values():
        networkx = sys.modules["networkx"]
        if not networkx.is_bipartite(graph):
            raise ValueError("The graph is not bipartite: it has a cycle of odd length.")
        if not networkx.is_connected(graph.edge_subgraph(graph.edges)):
            raise ValueError(
                "The graph has several parts, so its links do not show the sides. Give each node "
                "the data `bipartite`, 0 or 1."
            )
        side = {node: 1 - colour for node, colour in networkx.bipartite.color(graph).items()}
    first = min(side.values(), key=str)
    return [(a, b, data) if side[a] == first else (b, a, data) for a, b, data in edges]


def check_distinct(nodes: Sequence[Hashable]) -> None:
    seen: dict[str, Hashable] = {}
    for node in nodes:
        other = seen.setdefault(id_text(node), node)
        if other is not node:
            raise ValueError(f"The nodes {other!r} and {node!r} read the same. Rename one.")


def as_graph(graph: Graph | FilePath, quiet: bool, options: dict[str, Any]) -> Graph:
    """Unless it is a `Graph` already, the options that say how to read it leave `options`."""
    if isinstance(graph, Graph):
        return graph
    names = ["labels", *(keyword(spec.name) for spec in _core.read_options())]
    return Graph(
        graph, quiet=quiet, **{name: options.pop(name) for name in names if name in options}
    )


@contextmanager
def link_files(graph: Graph, **given: Any) -> Iterator[dict[str, Any]]:
    """Links in any form that `Graph` takes, as the paths that options need. None is left out."""
    given = {name: links for name, links in given.items() if links is not None}
    if not given:
        yield {}
        return
    counts = graph.info()
    with tempfile.TemporaryDirectory() as folder:
        files = {}
        for name, links in given.items():
            inputs = Inputs(Vocabulary(), relation_option(counts))
            source: Any = inputs.links(links, time=time_column(counts))
            files[name] = Path(folder) / f"{name}.csv" if isinstance(source, list) else source
            if isinstance(source, list):
                _core.write_table(source, files[name], {"exact": "true"}, Hooks(quiet=True))
        yield files


@lists_options(spec for name in _core.datasets() for spec in _core.dataset_options(name))
def write_dataset(name: str, folder: FilePath, *, quiet: bool = False, **options: Any) -> None:
    """Writes the graph "planted" or "wordnet" as edges.csv, features.csv and labels.csv.

    "wordnet-tables" and "shop-tables" are several tables, with their graph.toml.
    """
    _core.write_dataset(name, folder, as_options(options), Hooks(quiet))
