"""Embeddings and answers for graphs with noisy links, attributes and a few labels.

>>> import graphkeel as gk
>>> graph = gk.Graph("edges.csv", attributes="features.csv", labels="labels.csv")
>>> model = gk.fit(graph)
>>> model.predict_links(top=10)
"""

from . import _core
from ._calls import GraphkeelWarning, Progress
from ._estimator import Embedder
from ._evaluate import Evaluation, evaluate
from ._graph import Graph, write_dataset
from ._memory import memory_cap
from ._model import Model, fit, load
from ._outputs import Report, write_table

__version__ = _core.version()

__all__ = [
    "Embedder",
    "Evaluation",
    "Graph",
    "GraphkeelWarning",
    "Model",
    "Progress",
    "Report",
    "evaluate",
    "fit",
    "load",
    "memory_cap",
    "write_dataset",
    "write_table",
]
