"""A residual message-passing network with labels as inputs, in PyTorch, on a folder of two classes.

Prints the seconds of its training, and its test AUC, as JSON.
"""

import argparse
import json
import time
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from sklearn.metrics import roc_auc_score
from torch import Tensor, nn


class Network(nn.Module):
    def __init__(self, inputs: int, width: int, layers: int) -> None:
        super().__init__()
        self.first, self.labels = nn.Linear(inputs, width), nn.Linear(2, width, bias=False)
        self.mixes = nn.ModuleList(nn.Linear(2 * width, width) for _ in range(layers))
        self.norms = nn.ModuleList(nn.BatchNorm1d(width, momentum=0.3) for _ in range(layers))
        self.dropout, self.last = nn.Dropout(0.3), nn.Linear(width, 1)

    def forward(self, x: Tensor, shown: Tensor, means: Tensor) -> Tensor:
        h = self.dropout(self.first(x)) + self.labels(shown)
        for mix, norm in zip(self.mixes, self.norms, strict=True):
            h = h + self.dropout(norm(mix(torch.hstack([h, means @ h]))).relu())
        return self.last(h)[:, 0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--width", type=int, default=64)
    parser.add_argument("--layers", type=int, default=8)
    parser.add_argument("--steps", type=int, default=200)
    args = parser.parse_args()
    torch.manual_seed(0)
    table = pd.read_csv(args.folder / "features.csv.gz", index_col=0)
    labels, split = (
        pd.read_csv(args.folder / name, index_col=0).iloc[:, 0].loc[table.index].to_numpy()
        for name in ("labels.csv", "split.csv")
    )
    links = pd.read_csv(args.folder / "edges.csv.gz")
    ends = torch.tensor(np.stack([table.index.get_indexer(links.iloc[:, k]) for k in (0, 1)]))
    ends = torch.hstack([ends, ends.flip(0)])
    degrees = ends[0].bincount(minlength=len(table)).float()
    means = torch.sparse_coo_tensor(ends, 1 / degrees[ends[0]], (len(table),) * 2).coalesce()
    x = torch.hstack([torch.tensor(table.to_numpy(np.float32)), degrees.log1p()[:, None]])
    x = (x - x.mean(0)) / x.std(0).clamp(min=1e-6)
    y, trained = torch.tensor(labels == labels.max()).float(), torch.tensor(split == "train")
    marked = torch.stack([y, torch.ones_like(y)], 1) * trained[:, None]

    start = time.perf_counter()
    network = Network(x.shape[1], args.width, args.layers)
    adam = torch.optim.AdamW(network.parameters(), weight_decay=0.05)
    rates = torch.optim.lr_scheduler.OneCycleLR(adam, 0.02, args.steps, pct_start=0.1)
    for _ in range(args.steps):
        hidden = trained & (torch.rand(len(y)) < 0.5)
        scores = network(x, marked * ~hidden[:, None], means)
        adam.zero_grad()
        nn.functional.binary_cross_entropy_with_logits(scores[hidden], y[hidden]).backward()
        adam.step()
        rates.step()
    seconds = time.perf_counter() - start
    scores = network.eval()(x, marked / 2, means).detach()
    auc = roc_auc_score(y[split == "test"], scores[split == "test"])
    print(json.dumps({"seconds": seconds, "auc": auc}))


if __name__ == "__main__":
    main()
