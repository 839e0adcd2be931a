"""PyTorch Geometric's GNAE on links, or its GCN on labels, for 200 epochs. Prints JSON.

    python geometric.py gnae|gcn FOLDER [cuda]

The quality is that of the best validation epoch, and the seconds are those up to that epoch.
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path

import torch
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import normalize
from tables import Tables, pairs, read
from torch import Tensor, nn
from torch_geometric.nn import APPNP, GAE, GCN
from torch_geometric.utils import to_undirected

Scorer = Callable[[str], float]


class NormalisedEncoder(nn.Module):
    """Of Ahn and Kim's GNAE."""

    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.linear = nn.Linear(inputs, 128)
        self.one_hop = APPNP(K=1, alpha=0, cached=True)

    def forward(self, x: Tensor, links: Tensor) -> Tensor:
        return self.one_hop(nn.functional.normalize(self.linear(x)) * 1.8, links)


def train(
    model: nn.Module, adam: torch.optim.Adam, loss: Callable[[], Tensor], score: Scorer
) -> None:
    start, best = time.perf_counter(), (-1.0, 0.0, 0.0)
    for epoch in range(200):
        model.train()
        adam.zero_grad()
        loss().backward()
        adam.step()
        model.eval()
        if epoch % 10 == 9 and (validated := score("val")) > best[0]:
            best = (validated, score("test"), time.perf_counter() - start)
    print(
        json.dumps(
            {"quality": best[1], "seconds": best[2], "all_seconds": time.perf_counter() - start}
        )
    )


def gnae(folder: Path, graph: Tables, x: Tensor, links: Tensor) -> None:
    model = GAE(NormalisedEncoder(x.shape[1])).to(x.device)
    cases = {part: pairs(folder / f"{part}_pairs.csv", graph.nodes) for part in ("val", "test")}

    def score(part: str) -> float:
        z = model.encode(x, links).detach().cpu().numpy()
        ends, linked = cases[part]
        return float(roc_auc_score(linked, (z[ends[:, 0]] * z[ends[:, 1]]).sum(1)))

    def loss() -> Tensor:
        return model.recon_loss(model.encode(x, links), links, torch.randint_like(links, len(x)))

    train(model, torch.optim.Adam(model.parameters(), 0.005), loss, score)


def gcn(graph: Tables, x: Tensor, links: Tensor) -> None:
    y = torch.as_tensor(graph.labels, device=x.device)
    parts = {
        part: torch.as_tensor(graph.split == part, device=x.device)
        for part in ("train", "val", "test")
    }
    model = GCN(x.shape[1], 64, 2, int(y.max()) + 1, dropout=0.5, cached=True).to(x.device)

    def score(part: str) -> float:
        return float((model(x, links).argmax(1) == y)[parts[part]].float().mean())

    def loss() -> Tensor:
        return nn.functional.cross_entropy(model(x, links)[parts["train"]], y[parts["train"]])

    train(model, torch.optim.Adam(model.parameters(), 0.01, weight_decay=5e-4), loss, score)


def main() -> None:
    torch.manual_seed(0)
    folder, device = Path(sys.argv[2]), "cuda" if "cuda" in sys.argv else "cpu"
    graph = read(folder)
    x = torch.as_tensor(normalize(graph.attributes).toarray(), device=device)
    links = to_undirected(torch.as_tensor(graph.links.T, device=device))
    if sys.argv[1] == "gnae":
        gnae(folder, graph, x, links)
    else:
        gcn(graph, x, links)


if __name__ == "__main__":
    main()
