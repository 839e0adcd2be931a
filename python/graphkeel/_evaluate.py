"""Scores on hidden data."""

import json
from collections.abc import Sequence
from typing import Any

from . import _core
from ._calls import Callback, FilePath, Hooks, as_options, lists_options
from ._graph import Graph, as_graph, link_files
from ._ids import Vocabulary
from ._outputs import Frame, Report, to_frame


class Evaluation:
    """What `evaluate` returns. It prints as the command's table."""

    def __init__(self, evaluation: _core.Evaluation) -> None:
        self._evaluation = evaluation

    @property
    def table(self) -> Frame:
        """task, noise, method, dim, metric, mean, standard_error, seeds."""
        return to_frame(self._evaluation.table(), Vocabulary())

    def info(self) -> Any:
        """Everything as a dict, with each seed's score and the notes on the protocol."""
        return json.loads(self._evaluation.json())

    def report(self) -> Report:
        """A page that draws the methods against noise level and dimension."""
        return Report(self._evaluation.report())

    def __repr__(self) -> str:
        return self._evaluation.describe()


@lists_options(
    spec
    for spec in _core.evaluate_options()
    if spec.name not in ("task", "method", "test-links", "val-links")
)
def evaluate(
    graph: Graph | FilePath,
    *,
    tasks: str | Sequence[str] | None = None,
    methods: str | Sequence[str] | None = None,
    test_links: Any = None,
    val_links: Any = None,
    callback: Callback | None = None,
    quiet: bool = False,
    **options: Any,
) -> Evaluation:
    """Hides part of the graph, fits on the rest, and scores the answers about the hidden part.

    Every score stands beside those of untrained baselines. The options of `fit` apply too, and
    `dim` and `noise` may be lists.

    Args:
        tasks: Any of "links", "new-nodes", "labels", "attributes", "audit" and "clusters".
        methods: The methods to compare.
        test_links: Links to test on instead of a random share, in any form that `Graph` takes.
        val_links: Links to tune on, likewise.
    """
    graph = as_graph(graph, quiet, options)
    with link_files(graph, test_links=test_links, val_links=val_links) as files:
        chosen = as_options({"task": tasks, "method": methods} | files | options)
        return Evaluation(_core.evaluate(graph._graph, chosen, Hooks(quiet, callback)))
