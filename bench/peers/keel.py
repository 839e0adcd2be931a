"""keel's embedding in plain PyTorch: the same masks, layers, samples and losses. Prints JSON.

    python keel.py FOLDER EPOCHS [cuda]

FOLDER is one that beside_peers.split_links wrote, with any labels. The seconds are those of the
epochs alone. The tasks have fixed weights, and there are no free vectors and no second stages.
"""

import json
import sys
import time
import warnings
from pathlib import Path

import numpy as np
import scipy.sparse as sp
import torch
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import normalize
from tables import Tables, pairs, read
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, logsigmoid, softplus

DIM, HOPS, GAMMA, NEGATIVES, WARM_EPOCHS = 128, 4, 0.5, 64, 20
LINK_MASK, ISOLATION, ATTRIBUTE_MASK = 0.5, 0.4, 0.7

warnings.filterwarnings("ignore", "Sparse")


class Pattern:
    """The cells of a sparse matrix, sorted once, from which each epoch keeps some."""

    def __init__(self, rows: Tensor, columns: Tensor, shape: tuple[int, int]) -> None:
        self.order = torch.argsort(rows * shape[1] + columns)
        self.rows, self.columns, self.shape = rows[self.order], columns[self.order].int(), shape

    def holding(self, values: Tensor) -> Tensor:
        values = values[self.order]
        kept = values.nonzero().squeeze(1)
        ends = torch.bincount(self.rows[kept], minlength=self.shape[0]).cumsum(0)
        offsets = nn.functional.pad(ends, (1, 0)).int()
        return torch.sparse_csr_tensor(offsets, self.columns[kept], values[kept], self.shape)


def times(matrix: Tensor, turned: Tensor, dense: Tensor) -> Tensor:
    """matrix @ dense. Autograd would sort the transpose anew in every backward pass."""
    return SparseTimes.apply(dense, (matrix, turned))


class SparseTimes(torch.autograd.Function):
    @staticmethod
    def forward(ctx, dense: Tensor, both: tuple[Tensor, Tensor]) -> Tensor:
        ctx.both = both
        return torch.mm(both[0], dense)

    @staticmethod
    def backward(ctx, gradient: Tensor) -> tuple[Tensor, None]:
        return torch.mm(ctx.both[1], gradient), None


def bounded(margins: Tensor) -> Tensor:
    return (1 - (logsigmoid((GAMMA + 1) * margins) * GAMMA / (GAMMA + 1)).exp()).mean() / GAMMA


def rows_dot(a: Tensor, b: Tensor, cells: Tensor) -> Tensor:
    return torch.linalg.vecdot(a.index_select(0, cells[0]), b.index_select(0, cells[1]))


class Keel(nn.Module):
    def __init__(self, graph: Tables) -> None:
        super().__init__()
        self.n, self.f = graph.attributes.shape
        idf = np.log1p(self.n / (1 + graph.attributes.getnnz(0)))
        x = normalize(graph.attributes @ sp.diags(idf)).tocoo()
        self.cells = torch.as_tensor(np.stack([x.row, x.col]), dtype=torch.long)
        self.values = torch.as_tensor(x.data, dtype=torch.float)
        self.x = Pattern(*self.cells, (self.n, self.f))
        self.x_turned = Pattern(*self.cells.flip(0), (self.f, self.n))
        self.links = torch.as_tensor(graph.links.T.copy())
        loops = torch.arange(self.n).expand(2, -1)
        self.ends = torch.cat([self.links, self.links.flip(0), loops], 1)
        self.a = Pattern(*self.ends, (self.n, self.n))
        self.labels = torch.as_tensor(graph.labels)
        self.trust = torch.ones(self.links.shape[1])
        self.running = torch.zeros(2, self.links.shape[1])  # a faded sum of scores, and its mass

        classes = max(int(self.labels.max()) + 1, 1)
        self.vectors = nn.Parameter(torch.empty(self.f, DIM).uniform_(-1, 1) / self.f**0.5)
        self.own_head = nn.Parameter(torch.zeros(self.f, classes))
        self.hop_mix = nn.Parameter(torch.full((HOPS + 1, DIM), 1 / (HOPS + 1)))
        self.link_scale = nn.Parameter(torch.tensor(5.0))
        self.popularity = nn.Linear(DIM, 1)
        self.attribute_head = nn.Linear(DIM, self.f)
        self.label_head = nn.Linear(DIM, classes)

    def encode(self, x: tuple[Tensor, Tensor], messages: Tensor) -> tuple[Tensor, Tensor]:
        weights = torch.cat([messages, messages, torch.ones(self.n)])
        root = torch.bincount(self.ends[0], weights, self.n).rsqrt()
        a = self.a.holding(weights * root[self.ends[0]] * root[self.ends[1]])
        h = times(*x, self.vectors)
        z = self.hop_mix[HOPS] * h
        for k in reversed(range(HOPS)):  # Horner's rule
            z = torch.addcmul(times(a, a, z), self.hop_mix[k], h)
        return nn.functional.normalize(z), self.popularity(z).squeeze(1)

    def inputs(self, values: Tensor) -> tuple[Tensor, Tensor]:
        return self.x.holding(values), self.x_turned.holding(values)

    def link_scores(self, z: Tensor, popularity: Tensor, ends: Tensor) -> Tensor:
        return self.link_scale * rows_dot(z, z, ends) + popularity[ends].sum(0)

    def attribute_loss(self, z: Tensor, hidden: Tensor) -> Tensor:
        ones = hidden[:, torch.randint(hidden.shape[1], (3 * self.n,))]
        zeros = torch.stack([ones[0], torch.randint_like(ones[1], self.f)])
        head = self.attribute_head
        one, zero = (5 * rows_dot(z, head.weight, c) + head.bias[c[1]] for c in (ones, zeros))
        return softplus(-one).mean() + softplus(zero).mean()

    def label_loss(self, z: Tensor, x: tuple[Tensor, Tensor], warm: bool) -> Tensor:
        logits, own = self.label_head(5 * z), 5 * times(*x, self.own_head)
        loss = sum(cross_entropy(each, self.labels, ignore_index=-1) for each in (logits, own))
        if warm:
            sureness, guess = logits.detach().softmax(1).max(1)
            loss += (cross_entropy(logits, guess, reduction="none") * (sureness > 0.7)).mean()
        return 0.1 * loss

    def loss(self, epoch: int) -> Tensor:
        alone = torch.rand(self.n) > (1 - LINK_MASK * ISOLATION) ** 0.5
        hidden = torch.rand_like(self.trust) > (1 - LINK_MASK) / (1 - LINK_MASK * ISOLATION)
        hidden |= alone[self.links].any(0)
        masked = torch.rand_like(self.values) < ATTRIBUTE_MASK
        x = self.inputs(self.values * ~masked / (1 - ATTRIBUTE_MASK))
        z, popularity = self.encode(x, self.trust * ~hidden)

        ends = self.links[:, hidden]
        random = torch.randint(self.n, (2, min(ends.shape[1], 2 * self.n)))
        scores = self.link_scores(z, popularity, ends)
        loss = bounded(scores) + bounded(-self.link_scores(z, popularity, random))
        loss += self.attribute_loss(z, self.cells[:, masked])
        if epoch % 2 == 0:
            shared = torch.randint(self.n, (NEGATIVES,))
            logits = torch.addmm(popularity[shared], z, self.link_scale * z[shared].T)
            best = (2 * logits).logsumexp(1) + 2 * popularity
            loss += 0.6 * bounded(2 * scores - best[ends])
        elif self.labels.max() >= 0:
            loss += self.label_loss(z, x, epoch >= WARM_EPOCHS)

        news = torch.stack([scores.detach(), torch.ones(len(scores))])
        self.running[:, hidden] = self.running[:, hidden].lerp(news, 0.1)
        if epoch >= WARM_EPOCHS:
            self.trust = (self.running[0] / (self.running[1] + 1e-6)).sigmoid()
        return loss


def main() -> None:
    folder, epochs = Path(sys.argv[1]), int(sys.argv[2])
    torch.set_default_device(sys.argv[3] if len(sys.argv) > 3 else "cpu")
    torch.manual_seed(0)
    graph = read(folder)
    model = Keel(graph)
    adam = torch.optim.Adam(model.parameters(), 0.02, fused=True)
    start = time.perf_counter()
    for epoch in range(epochs):
        adam.zero_grad()
        model.loss(epoch).backward()
        adam.step()
    model.link_scale.item()  # waits for a GPU
    seconds = time.perf_counter() - start

    ends, linked = pairs(folder / "test_pairs.csv", graph.nodes)
    with torch.no_grad():
        z, popularity = model.encode(model.inputs(model.values), model.trust)
        scores = model.link_scores(z, popularity, torch.as_tensor(ends.T.copy()))
    print(json.dumps({"seconds": seconds, "quality": roc_auc_score(linked, scores.cpu())}))


if __name__ == "__main__":
    main()
