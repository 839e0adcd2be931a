"""XGBoost as a data scientist would set it up for a node job."""

from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp
import xgboost
from node_protocol import Job, read_table
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfTransformer, TfidfVectorizer


def own_columns(job: Job, nodes: pd.Index, degree: Any) -> Any:
    """A dense table or sparse tf-idf; without attributes, the degree."""
    if job.attributes is None:
        return degree
    table = read_table(job.attributes)
    if job.text:
        texts = table.set_index("node")[job.text].reindex(nodes, fill_value="")
        return TfidfVectorizer(min_df=2).fit_transform(texts)
    if "feature" not in table:
        return table.set_index("node").loc[nodes].to_numpy(float)
    columns, names = pd.factorize(table["feature"])
    cells = table["value"].astype(float), (nodes.get_indexer(table["node"]), columns)
    return TfidfTransformer().fit_transform(sp.csr_matrix(cells, (len(nodes), len(names))))


def boosted(job: Job, with_means: bool) -> pd.DataFrame:
    """Answers for node_protocol.scores. The val labels choose the depth and the rounds."""
    links = read_table(job.links)
    nodes = job.labels.index.union(pd.unique(links.to_numpy().ravel()))
    ends = [nodes.get_indexer(links[end]) for end in ("source", "target")]
    adjacency = sp.csr_matrix((np.ones(len(links)), ends), (len(nodes),) * 2)
    adjacency = (adjacency + adjacency.T).sign()
    degree = np.asarray(adjacency.sum(1))
    x = own_columns(job, nodes, degree)
    if with_means:
        dense = TruncatedSVD(32, random_state=0).fit_transform(x) if sp.issparse(x) else x
        near = adjacency @ dense / np.maximum(degree, 1)
        far = adjacency @ near / np.maximum(degree, 1)
        x = sp.hstack([x, dense, near, far], "csr") if sp.issparse(x) else np.c_[x, near, far]

    train, val = job.labels_of("train"), job.labels_of("val")
    classes = pd.Index(sorted(set(train)))
    number = job.metric == "R²"

    def rows(labels: pd.Series) -> tuple[Any, Any]:
        y = labels.astype(float) if number else classes.get_indexer(labels)
        return x[nodes.get_indexer(labels.index)], y

    kind = xgboost.XGBRegressor if number else xgboost.XGBClassifier
    settings: dict[str, Any] = {
        "n_estimators": 1000,
        "learning_rate": 0.05,
        "early_stopping_rounds": 50,
    }
    settings |= {"subsample": 0.8, "colsample_bytree": 0.5, "max_bin": 64, "n_jobs": 1}
    # Histograms of thousands of sparse columns take many times as long as sorting their entries.
    settings["tree_method"] = "exact" if sp.issparse(x) else "hist"
    models = [
        kind(max_depth=depth, **settings).fit(*rows(train), eval_set=[rows(val)], verbose=False)
        for depth in (3, 6)
    ]
    best = min(models, key=lambda model: model.best_score)
    if number:
        return pd.DataFrame({"value": best.predict(x)}, nodes)
    return pd.DataFrame(best.predict_proba(x), nodes, classes)
