"""graphkeel's JAME in plain PyTorch: the same layers, batches and losses. Prints JSON.

    python jame.py FOLDER EPOCHS

Adjacency is sparse for the GCN and dense rows elsewhere, and the decoders score every column.
"""

import json
import sys
import time
from pathlib import Path

import numpy as np
import scipy.sparse as sp
import torch
from tables import read
from torch import Tensor, nn


def balanced_loss(logits: Tensor, truth: Tensor) -> Tensor:
    each = nn.functional.binary_cross_entropy_with_logits(logits, truth, reduction="none")
    return (each * truth).sum() / truth.sum().clamp(min=1) + (each * (1 - truth)).sum() / (
        1 - truth
    ).sum()


def main() -> None:
    graph, epochs = read(Path(sys.argv[1])), int(sys.argv[2])
    n, f = graph.attributes.shape
    links = sp.csr_matrix((np.ones(len(graph.links), np.float32), graph.links.T), (n, n))
    links += links.T
    scale = sp.diags((1 / np.sqrt(links.getnnz(1) + 1)).astype(np.float32))
    spread = torch.as_tensor((scale @ (links + sp.eye(n, dtype=np.float32)) @ scale).toarray())
    sparse_spread = spread.to_sparse()
    a, x, y = map(torch.as_tensor, (links.toarray(), graph.attributes.toarray(), graph.labels))

    def branch() -> nn.Module:
        return nn.Sequential(nn.Linear(n, 300), nn.ReLU(), nn.Linear(300, 300), nn.Sigmoid())

    table, bias = (
        nn.Parameter(nn.init.xavier_uniform_(torch.empty(n, 300))),
        nn.Parameter(torch.zeros(300)),
    )
    parts = [nn.Linear(300, 300), branch(), branch(), nn.Linear(300, 128)]
    structure, of_attributes, of_labels, shared = parts
    decoders = [nn.Linear(128, width) for width in (n, f, int(y.max()) + 1)]
    weights = nn.Parameter(torch.ones(3))
    adam = torch.optim.Adam(
        [table, bias, weights, *nn.ModuleList(parts + decoders).parameters()], 1e-3
    )

    start = time.perf_counter()
    for _ in range(epochs):
        for batch in torch.randperm(n).split(32):
            around = spread[batch] @ (torch.sparse.mm(sparse_spread, table) + bias).relu()
            u = shared(
                structure(around).sigmoid() + of_attributes(a[batch]) + of_labels(a[batch])
            ).sigmoid()
            losses = [
                balanced_loss(decoders[0](u), a[batch]),
                balanced_loss(decoders[1](u), x[batch]),
                nn.functional.cross_entropy(decoders[2](u), y[batch], ignore_index=-1),
            ]
            adam.zero_grad()
            (weights * torch.stack(losses)).sum().backward()
            adam.step()
    print(json.dumps({"seconds": (time.perf_counter() - start) / epochs}))


if __name__ == "__main__":
    main()
