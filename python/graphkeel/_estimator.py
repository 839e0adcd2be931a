"""graphkeel as a scikit-learn transformer, without depending on scikit-learn."""

import importlib
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._frames import as_array, is_a, table_columns
from ._graph import Graph
from ._ids import Array, id_text, object_array
from ._model import Model, fit


class Embedder:
    """Turns nodes into vectors, in a pipeline or a grid search.

    A sample is a node id. With `graph`, `fit` trains on that graph whatever the samples are, so
    cross-validation can split the ids::

        steps = make_pipeline(gk.Embedder(graph, dim=64), LogisticRegression())
        cross_val_score(steps, ids, y)

    Without it, pass the `Graph` itself as `X`, which then stands for all its nodes. `y` is never
    read: the labels that shape the vectors are those of the graph.

    `options` are those of `graphkeel.fit`, and each is a parameter. After `fit`, `model_` is the
    `Model`.
    """

    model_: Model

    def __init__(self, graph: Graph | None = None, **options: Any) -> None:
        self.graph = graph
        self._options = options

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {"graph": self.graph} | self._options

    def set_params(self, **params: Any) -> "Embedder":
        self.graph = params.pop("graph", self.graph)
        self._options = self._options | params
        return self

    def fit(self, X: Any = None, y: Any = None) -> "Embedder":
        graph = X if isinstance(X, Graph) else self.graph
        if graph is None:
            raise TypeError("Pass a graphkeel.Graph to fit(), or to Embedder().")
        self.model_ = fit(graph, **self._options)
        self._fitted_on = graph
        self._row_of = {id_text(node): row for row, node in enumerate(self.model_.nodes.tolist())}
        return self

    def set_output(self, *, transform: str | None = None) -> "Embedder":
        """Makes `transform` return a "pandas" or "polars" frame, or by "default" an array."""
        if transform not in (None, "default", "pandas", "polars"):
            raise ValueError(
                f"transform must be 'default', 'pandas' or 'polars', not {transform!r}."
            )
        if transform is not None:
            self._sklearn_output_config = {"transform": transform}  # which `clone` copies
        return self

    def transform(self, X: Any) -> Any:
        """A row for each id in `X`; for the fitted `Graph`, a row for each of `model_.nodes`."""
        vectors = self._vectors(X)
        sklearn = sys.modules.get("sklearn")
        usual = sklearn.get_config().get("transform_output", "default") if sklearn else "default"
        output = getattr(self, "_sklearn_output_config", {}).get("transform", usual)
        if output == "default":
            return vectors
        frame, names = (
            importlib.import_module(output).DataFrame,
            self.get_feature_names_out().tolist(),
        )
        if output == "polars":
            return frame(vectors, schema=names, orient="row")
        index = X.index if is_a(X, "pandas", "DataFrame", "Series") else None
        return frame(
            vectors, index=self.model_.nodes if isinstance(X, Graph) else index, columns=names
        )

    def _require_fitted(self) -> None:
        if hasattr(self, "model_"):
            return
        message = "This Embedder is not fitted yet. Call fit() first."
        try:
            from sklearn.exceptions import NotFittedError
        except ImportError:
            raise ValueError(message) from None
        raise NotFittedError(message)  # a ValueError too

    def _vectors(self, X: Any) -> NDArray[np.float32]:
        self._require_fitted()
        if isinstance(X, Graph):
            if X._identity == self._fitted_on._identity:
                return self.model_.embeddings.copy()
            raise ValueError("This is not the fitted graph. For new nodes, call model_.embed().")
        try:
            rows = [self._row_of[id_text(node)] for node in sample_ids(X).tolist()]
        except KeyError as unknown:
            raise ValueError(f"There is no node {unknown} in the fitted graph.") from None
        return self.model_.embeddings[rows]

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        return self.fit(X, y).transform(X)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        self._require_fitted()
        return object_array([f"e{j}" for j in range(self.model_.embeddings.shape[1])])

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, Tags, TargetTags, TransformerTags

        return Tags(
            estimator_type=None,
            target_tags=TargetTags(required=False),
            transformer_tags=TransformerTags(preserves_dtype=[]),
            input_tags=InputTags(one_d_array=True, string=True),
        )

    def __repr__(self) -> str:
        given = (f"{k}={v!r}" for k, v in self.get_params().items() if v is not None)
        return f"Embedder({', '.join(given)})"


def sample_ids(samples: Any) -> Array:
    """From a list of ids, or from the single column that a ColumnTransformer passes."""
    columns = table_columns(samples, "X")
    ids = np.column_stack([values for _, values in columns]) if columns else as_array(samples)
    if isinstance(samples, str) or ids.shape[1:] not in ((), (1,)):
        raise ValueError("X must be a list of node ids, or one column of them.")
    return ids.ravel()
