"""ComplEx-N3 with reciprocal relations and a full softmax (Lacroix et al. 2018), in PyTorch.

    python complex_n3.py FOLDER

FOLDER has shown.csv, test.csv and true.csv. The settings suit CoDEx-S.
"""

import json
import sys
import time
from pathlib import Path

import pandas as pd
import torch

RANK, EPOCHS, BATCH, RATE, PENALTY = 128, 25, 256, 0.1, 0.01


def numbered(table: pd.DataFrame, nodes: pd.Index, relations: pd.Index) -> torch.Tensor:
    """Rows of (node, step, answer), from both ends of each link."""
    source, target = (torch.tensor(nodes.get_indexer(table[end])) for end in ("source", "target"))
    step = 2 * torch.tensor(relations.get_indexer(table.relation))
    return torch.cat(
        [torch.stack([source, step, target], 1), torch.stack([target, step + 1, source], 1)]
    )


def answer_matrix(rows: torch.Tensor, width: int) -> tuple[torch.Tensor, torch.Tensor]:
    """The distinct questions, and a row of flags for each."""
    asked, which = rows[:, :2].unique(dim=0, return_inverse=True)
    flags = torch.zeros(len(asked), width, dtype=torch.bool)
    flags[which, rows[:, 2]] = True
    return asked, flags


def main() -> None:
    shown, test, true = (
        pd.read_csv(Path(sys.argv[1]) / f"{part}.csv", dtype=str, keep_default_na=False)
        for part in ("shown", "test", "true")
    )
    nodes = pd.Index(pd.concat([true.source, true.target]).unique())
    relations = pd.Index(true.relation.unique())
    torch.manual_seed(0)
    start = time.perf_counter()
    vectors, turns = (
        (1e-3 * torch.randn(rows, RANK, 2)).requires_grad_()
        for rows in (len(nodes), 2 * len(relations))
    )

    def scores(asked: torch.Tensor) -> torch.Tensor:
        turned = torch.view_as_complex(vectors[asked[:, 0]]) * torch.view_as_complex(
            turns[asked[:, 1]]
        )
        return torch.view_as_real(turned).flatten(1) @ vectors.flatten(1).T

    def cubes(table: torch.Tensor, uses: torch.Tensor) -> torch.Tensor:
        squares = table[..., 0] ** 2 + table[..., 1] ** 2 + 1e-12
        return uses.bincount(minlength=len(table)).float() @ (squares * squares.sqrt()).sum(1)

    asked, flags = answer_matrix(numbered(shown, nodes, relations), len(nodes))
    optimiser = torch.optim.Adagrad([vectors, turns], lr=RATE)
    for _ in range(EPOCHS):
        for batch in torch.randperm(len(asked)).split(BATCH):
            row, answer = flags[batch].nonzero().T
            own = asked[batch]
            loss = -scores(own).log_softmax(1)[row, answer].sum()
            loss += PENALTY * (
                cubes(vectors, torch.cat([own[row, 0], answer])) + cubes(turns, own[row, 1])
            )
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
    seconds = time.perf_counter() - start

    all_asked, all_flags = answer_matrix(numbered(true, nodes, relations), len(nodes))
    place = {tuple(question): k for k, question in enumerate(all_asked.tolist())}
    tested = numbered(test, nodes, relations)
    with torch.no_grad():
        found = scores(tested)
    own_scores = found.gather(1, tested[:, 2:])
    found[all_flags[[place[tuple(row[:2])] for row in tested.tolist()]]] = -torch.inf
    found.scatter_(1, tested[:, :1], -torch.inf)
    ranks = 1 + (found > own_scores).sum(1)
    mrr, hits = float((1 / ranks).mean()), float((ranks <= 10).float().mean())
    print(json.dumps({"mrr": mrr, "hits": hits, "seconds": seconds}))


if __name__ == "__main__":
    main()
