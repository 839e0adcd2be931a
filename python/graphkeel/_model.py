"""Fitting, and the questions that a model answers."""

import copy
import json
import operator
from collections.abc import Hashable, Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._calls import (
    Callback,
    FilePath,
    Hooks,
    as_options,
    keyword,
    lists_options,
    loaded_from,
    saved_bytes,
)
from ._graph import Graph, as_graph, link_files
from ._ids import INTEGER, Array, Vocabulary, id_text
from ._inputs import Inputs, asked_rows, relation_option, time_column, verdicts
from ._outputs import Frame, Report, as_times, to_frame
from ._schema import has_several_tables

DEFAULT_ANSWERS = 10
UNKNOWN_RULES = dict(_core.Model.Unknown.__members__)

Unknown: TypeAlias = Literal["error", "skip", "popular"]


def count(value: int | None, name: str) -> int:
    """A number of answers, where the library takes 0 for "not given"."""
    if value is not None and not 1 <= operator.index(value) < 2**63:
        raise ValueError(f"{name} must be a count of at least 1, not {value}.")
    return 0 if value is None else operator.index(value)


def names_several(node: object) -> bool:
    """A tuple is one id, as it is in NetworkX."""
    return isinstance(node, Iterable) and not isinstance(node, str | bytes | tuple | frozenset)


def unknown_rule(unknown: str) -> _core.Model.Unknown:
    if unknown not in UNKNOWN_RULES:
        raise ValueError(f"unknown must be one of {', '.join(UNKNOWN_RULES)}, not {unknown!r}.")
    return UNKNOWN_RULES[unknown]


class Model:
    """What `fit` and `load` return. It never changes, and any thread may ask it questions.

    An answer is a pandas DataFrame or, without pandas, a dict of NumPy columns.

    A query is one of `pairs` (answer these rows, in their order), `top` (the best of the whole
    graph, or of each `node`) and `per_node`; without one, it is `top=10`. `node` is an id or a list
    of ids. `top` and `per_node` leave out what the graph already has. `candidates` lists the only
    ids that may be answers, and `exclude` the ids, or the (source, target) pairs, that may not.

    `unknown` says what becomes of an id that the model lacks. It is an "error", or it is left out
    with "skip", or with "popular" it is answered as a node without a history.

    `names` adds the nodes' names, if the graph was read with `name_column`.

    `new_attributes` and `new_links` are short for calling `with_new_nodes` first.
    """

    def __init__(self, model: _core.Model, vocabulary: Vocabulary, hooks: Hooks) -> None:
        self._model = model
        self._vocabulary = vocabulary
        self._hooks = hooks

    @cached_property
    def nodes(self) -> Array:
        """The id of each row of `embeddings`."""
        nodes = self._vocabulary.nodes.restore(self._model.nodes())
        nodes.flags.writeable = False
        return nodes

    @property
    def embeddings(self) -> NDArray[np.float32]:
        """A row a node, read-only and shared with the model."""
        return self._model.embeddings()

    def with_new_nodes(
        self, attributes: Any = None, links: Any = None, nodes: Any = None, **options: Any
    ) -> "Model":
        """This model with more nodes. Old vectors do not move.

        Questions that name no node are then about the new nodes only. The inputs and options are
        those of `Graph`. Row i of a matrix describes `nodes[i]`; without `nodes`, the rows are
        numbered on from the model's highest whole-number id.

        A timed model also takes events between old nodes. Questions about links then cover all
        nodes.
        """
        vocabulary = self._vocabulary.extended()
        inputs = Inputs(vocabulary, self._typed | options, nodes, lambda: self._first_free_number)
        sources = (
            inputs.attributes(attributes, "new_attributes"),
            None if links is None else inputs.links(links, "new_links", self._time),
        )
        if inputs.sides:
            raise ValueError("new_links must be square, or a table of ids.")
        # The old nodes keep the type that they had.
        vocabulary.nodes.integers = self._vocabulary.nodes.integers
        model = self._model.with_new_nodes(sources, as_options(options), self._hooks)
        return Model(model, vocabulary, self._hooks)

    def prepare(self) -> None:
        """Does now what the first requests about links and labels would otherwise wait for."""
        self._model.prepare(False, self._hooks)

    def with_graph(self, graph: Any, attributes: Any = None, labels: Any = None) -> "Model":
        """A model with dated labels or labels on links, over today's tables. Nothing is trained.

        The inputs are those of `Graph`, and are read as the model's were. A `Graph` itself must
        have been read with the same options about labels. Without `labels`, the past labels are
        those that the model has.
        """
        if not isinstance(graph, Graph):
            flags = self._model.options_for_graph(has_several_tables(graph), attributes is not None)
            options: dict[str, Any] = {keyword(flag): value for flag, value in flags.items()}
            graph = Graph(graph, attributes, labels, quiet=self._hooks.quiet, **options)
        elif attributes is not None or labels is not None:
            raise TypeError("A Graph holds all the inputs, so pass no others.")
        vocabulary = copy.copy(graph._vocabulary)
        vocabulary.labels = self._vocabulary.labels
        return Model(self._model.with_graph(graph._graph), vocabulary, self._hooks)

    def embed(self, *, new_attributes: Any = None, new_links: Any = None) -> Frame:
        """node, e0, e1, ...: of the new nodes if any are given, or else of all."""
        model = self._including(new_attributes, new_links)
        return model._frame(model._model.embed())

    def predict_links(
        self,
        pairs: Any = None,
        *,
        top: int | None = None,
        node: Any = None,
        per_node: int | None = None,
        candidates: Any = None,
        exclude: Any = None,
        unknown: Unknown = "error",
        popularity: float = 1,
        explain: bool = False,
        probability: bool = False,
        missing_share: float = 0.1,
        include_known: bool = False,
        incoming: bool = False,
        relation: Hashable = None,
        names: bool = False,
        new_attributes: Any = None,
        new_links: Any = None,
    ) -> Frame:
        """source, target, score: the chance of a link against an equally likely non-link.

        Where links have relations, answers and `pairs` are source, relation, target, and an end
        that is None asks for the `top` best in its place.

        Args:
            popularity: How much it counts that a node has many links; 0 ignores that.
            explain: Add the reasons, what the two nodes share, and their history.
            probability: Add the chance that this very pair is linked, at the graph's real rate.
                On events, that of one within the model's horizon.
            missing_share: Without times, the share of all links that the graph lacks.
            include_known: Let pairs that are linked be answers too: who writes or buys again.
            incoming: Give each node's best sources, not its best targets.
            relation: Only links of this relation.
        """
        model = self._including(new_attributes, new_links)
        asked = self._query(pairs, top, per_node, node, candidates, exclude, unknown)
        table = model._model.predict_links(
            self._hooks,
            popularity=float(popularity),
            explain=bool(explain),
            probability=bool(probability),
            missing_share=float(missing_share),
            include_known=bool(include_known),
            incoming=bool(incoming),
            relation=None if relation is None else id_text(relation),
            names=bool(names),
            **asked,
        )
        return model._frame(table)

    def predict_attributes(
        self,
        pairs: Any = None,
        *,
        top: int | None = None,
        node: Any = None,
        per_node: int | None = None,
        candidates: Any = None,
        unknown: Unknown = "error",
        names: bool = False,
        new_attributes: Any = None,
        new_links: Any = None,
    ) -> Frame:
        """node, attribute, score. For a numeric attribute the score is the predicted value."""
        model = self._including(new_attributes, new_links)
        asked = self._query(pairs, top, per_node, node, candidates, None, unknown, "attribute")
        return model._frame(
            model._model.predict_attributes(self._hooks, names=bool(names), **asked)
        )

    def predict_labels(
        self,
        *,
        top: int | None = None,
        label: Hashable = None,
        include_known: bool = False,
        explain: bool = False,
        node: Any = None,
        nodes: Any = None,
        unknown: Unknown = "error",
        pairs: Any = None,
        at: Any = None,
        graph: Any = None,
        names: bool = False,
        new_attributes: Any = None,
        new_links: Any = None,
    ) -> Frame:
        """node, label, probability: the `top` likeliest labels of each node.

        Without `top`, the best one; on multi-label data, every label over 0.5 and at least one.
        Where the labels are numbers, node, value, low, high: a 90% interval.
        Dated labels add `time`. A quantity then has a `median` after its expected value, and `top`
        lists the largest. Labels on links have source and target in place of node.

        Args:
            label: List the unlabelled nodes, or the `top` ones, by their probability of this label.
            include_known: With `label`, list the nodes that are already labelled too.
            explain: Add the columns and neighbours that drove each answer.
            node: Only this id, or these.
            nodes: Only these ids. In a table with a column `time`, each is asked as of its own.
            pairs: For labels on links, rows of source and target, and perhaps a time.
            at: With dated labels, answer as of this time, and not just after the last event.
            graph: Today's tables. It is short for calling `with_graph` first.
        """
        model = self._including(new_attributes, new_links)
        model = model if graph is None else model.with_graph(graph)
        asked = count(top, "top"), None if label is None else id_text(label), bool(explain)
        if names_several(node) and nodes is None:
            node, nodes = None, node
        rows = asked_rows(nodes, "nodes"), asked_rows(pairs, "pairs")
        time = None if at is None else id_text(at)
        named = None if node is None else id_text(node), unknown_rule(unknown)
        table = model._model.predict_labels(
            self._hooks, *asked, bool(include_known), *rows, time, *named, bool(names)
        )
        return model._frame(
            [(name, as_times(values) if name == "time" else values) for name, values in table]
        )

    def similar(
        self,
        node: Any = None,
        *,
        top: int | None = None,
        per_node: int | None = None,
        candidates: Any = None,
        exclude: Any = None,
        unknown: Unknown = "error",
        type: str | None = None,
        names: bool = False,
        new_attributes: Any = None,
        new_links: Any = None,
    ) -> Frame:
        """node, similarity: the `top` nodes most like `node`.

        Without `node` it gives the `per_node`, or else the `top`, for every node, which is then
        the column `source`, as it is for a list of nodes. The default is 10. With several types of
        node, answers have the node's own, unless `type` names one or is "any".
        """
        model = self._including(new_attributes, new_links)
        if node is None and per_node is None:
            top, per_node = None, DEFAULT_ANSWERS if top is None else count(top, "top")
        asked = self._query(None, top, per_node, node, candidates, exclude, unknown)
        return model._frame(
            model._model.similar(self._hooks, type=type, names=bool(names), **asked)
        )

    def audit(
        self,
        subject: Literal["links", "nodes", "labels"] = "links",
        *,
        top: int | None = None,
        explain: bool = False,
        reviewed: Any = None,
        ask: int | None = None,
        names: bool = False,
    ) -> Frame:
        """The links, nodes or given labels, most suspect first.

        Args:
            reviewed: Rows of source, (relation,) target, verdict, where True means that the link is
                real. The audit learns from them, and leaves those links out of its list.
            ask: List this many links whose verdicts would teach the most, to be filled in.
        """
        subjects = _core.Model.Subject.__members__
        if subject not in subjects:
            raise ValueError(f"Cannot audit {subject!r}. Choose from: {', '.join(subjects)}.")
        asked = subjects[subject], count(top, "top"), bool(explain)
        review = verdicts(reviewed), count(ask, "ask")
        return self._frame(self._model.audit(self._hooks, *asked, *review, bool(names)))

    def cluster(self, clusters: int, *, seed: int = 0, names: bool = False) -> Frame:
        """node, cluster: by k-means on the embeddings."""
        return self._frame(
            self._model.cluster(
                self._hooks, count(clusters, "clusters"), operator.index(seed), bool(names)
            )
        )

    @lists_options(_core.report_options())
    def report(self, **options: Any) -> Report:
        """A page that shows the graph and judges the model."""
        return Report(self._model.report(self._map_options(options), self._hooks))

    def map(self, **options: Any) -> Frame:
        """node, x, y: the places on the map of `report`, whose options it takes."""
        return self._frame(self._model.map(self._map_options(options), self._hooks))

    def map_figure(self, **options: Any) -> Report:
        """That map as SVG."""
        return Report(self._model.map_svg(self._map_options(options), self._hooks))

    def describe(self) -> str:
        """What was read, the options and the validation scores."""
        return self._model.describe()

    def info(self) -> Any:
        """The same as a dict."""
        return json.loads(self._model.json())

    def save(self, folder: FilePath) -> None:
        """Writes the folder that `graphkeel fit` would. The model holds the training graph."""
        self._model.save(folder)

    def __repr__(self) -> str:
        if not self._model.has_vectors:
            return f"<graphkeel.Model: predicts {self.info()['forecast']['question']}>"
        rows, dim = self.embeddings.shape
        return f"<graphkeel.Model: {rows:,} nodes, {dim} dimensions>"

    def __reduce__(self) -> tuple[Any, ...]:
        return unpickle, (saved_bytes(self._model.save_file), self._vocabulary, self._hooks)

    @cached_property
    def _first_free_number(self) -> int:
        return 1 + max(map(int, filter(INTEGER.fullmatch, self._model.nodes())), default=-1)

    @cached_property
    def _time(self) -> str:
        return time_column(self.info()["input"])

    @cached_property
    def _typed(self) -> dict[str, str]:
        return relation_option(self.info()["input"])

    def _query(
        self,
        pairs: Any,
        top: int | None,
        per_node: int | None,
        node: Any,
        candidates: Any,
        exclude: Any,
        unknown: str,
        second: str = "target",
    ) -> dict[str, Any]:
        """The keywords that the library's questions share. `second` is that column of `pairs`."""
        if pairs is None and top is None and per_node is None:
            top = DEFAULT_ANSWERS
        of_links = second == "target"
        inputs = Inputs(self._vocabulary.extended(), self._typed if of_links else None)
        several = names_several(node)
        return {
            "pairs": inputs.pairs(pairs, "pairs", ("source" if of_links else "node", second)),
            "top": count(top, "top"),
            "per_node": count(per_node, "per_node"),
            "node": None if node is None or several else id_text(node),
            "nodes": inputs.ids(node, "node") if several else None,
            "candidates": inputs.ids(candidates, "candidates"),
            "exclude": inputs.excluded(exclude),
            "unknown": unknown_rule(unknown),
        }

    def _including(self, attributes: Any, links: Any) -> "Model":
        unchanged = attributes is None and links is None
        return self if unchanged else self.with_new_nodes(attributes, links)

    def _frame(self, table: list[tuple[str, Any]]) -> Frame:
        return to_frame(table, self._vocabulary)

    def _map_options(self, options: dict[str, Any]) -> dict[str, str]:
        return as_options({"threads": self._hooks.threads} | options)


def unpickle(saved: bytes, vocabulary: Vocabulary, hooks: Hooks) -> Model:
    return Model(loaded_from(saved, _core.load), vocabulary, hooks)


@lists_options(
    [spec for method in _core.methods() for spec in _core.fit_options(method)]
    + _core.folder_options()
)
def fit(
    graph: Graph | FilePath,
    *,
    output: FilePath | None = None,
    reviewed: Any = None,
    val_links: Any = None,
    callback: Callback | None = None,
    quiet: bool = False,
    **options: Any,
) -> Model:
    """Trains a model. Other threads run meanwhile, and Ctrl-C stops it.

    Args:
        graph: A `Graph`, or just its links or its schema. `labels` and the options of `Graph`, such
            as `predict` and `horizon`, may then stand among the options.
        output: A folder for checkpoints and the finished model, like the command's `-o`. The
            options about checkpoints and folders need it.
        reviewed: Verdicts on links, as `Model.audit` takes them. False links are left out, true
            ones are trusted, and the rest are weighed by what the verdicts teach.
        val_links: Links to tune on in place of a random share, in any form that `Graph` takes. They
            are not trained on.
        callback: Called with a `Progress` as training goes on. It may raise to stop training.
        quiet: Show no progress and no notes, now or when the model answers. Warnings remain.
    """
    graph = as_graph(graph, quiet, options)
    hooks = Hooks(quiet, callback, options.get("threads", 0))
    with link_files(graph, val_links=val_links) as files:
        chosen = as_options(options | files)
        if output is None:
            model = _core.fit(graph._graph, verdicts(reviewed), chosen, hooks)
        else:
            model = _core.fit_into(output, graph._graph, verdicts(reviewed), chosen, hooks)
    return Model(model, graph._vocabulary, replace(hooks, callback=None))


def load(path: FilePath, *, threads: int = 0, quiet: bool = False, prepare: bool = True) -> Model:
    """Opens a saved folder, or its model.safetensors. Ids have the types that they had.

    With `prepare`, the model is made ready for requests about links. On a graph of up to 200,000
    nodes, that is all of `Model.prepare`. Without it, the first request does that work.
    """
    model, hooks = _core.load(path), Hooks(quiet, None, threads)
    if prepare:
        model.prepare(True, hooks)
    return Model(model, Vocabulary.from_json(_core.id_types(model)), hooks)
