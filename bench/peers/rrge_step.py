"""One step of RRGE's 2 x 2,000 network in PyTorch, with fused Adam. Prints JSON.

    python rrge_step.py INPUTS [cuda]

On a GPU it uses TF32 and a CUDA graph. The inputs are held dense.
"""

import json
import sys
import time
from collections.abc import Callable

import torch
from torch import nn

LINKS, NODES, GAMMA = 64, 877, 0.5


def seconds_each(work: Callable[[], object], repeats: int, wait: Callable[[], None]) -> float:
    for _ in range(3):
        work()
    wait()
    start = time.perf_counter()
    for _ in range(repeats):
        work()
    wait()
    return (time.perf_counter() - start) / repeats


def main() -> None:
    inputs, device = int(sys.argv[1]), "cuda" if "cuda" in sys.argv else "cpu"
    on_gpu = device == "cuda"
    torch.backends.cuda.matmul.allow_tf32 = True
    layers = [
        nn.Linear(inputs, 2000),
        nn.ReLU(),
        nn.Linear(2000, 2000),
        nn.ReLU(),
        nn.Linear(2000, 100),
    ]
    network = nn.Sequential(*layers).to(device)
    adam = torch.optim.Adam(network.parameters(), 5e-4, fused=True, capturable=on_gpu)
    x = torch.rand(NODES, inputs, device=device) / inputs**0.5

    def step() -> None:
        anchor, linked, other = network(x[torch.randint(NODES, (3 * LINKS,), device=device)]).chunk(
            3
        )

        def shifted(b: torch.Tensor) -> torch.Tensor:
            return (anchor[:, :-1] * b[:, :-1]).sum(1) + anchor[:, -1] + b[:, -1]

        margins = (GAMMA + 1) * torch.cat([shifted(linked), -shifted(other)])
        loss = -(GAMMA / (GAMMA + 1) * nn.functional.logsigmoid(margins)).logsumexp(0) / GAMMA
        adam.zero_grad()
        loss.backward()
        adam.step()

    wait = torch.cuda.synchronize if on_gpu else lambda: None
    if on_gpu:
        with torch.cuda.stream(torch.cuda.Stream()):
            seconds_each(step, 1, wait)
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            step()
    square = torch.rand(2000, 2000, device=device)
    result = {
        "seconds": seconds_each(graph.replay if on_gpu else step, 2000 if on_gpu else 40, wait),
        "gemm_flops": 2 * 2000**3 / seconds_each(lambda: square @ square, 3, wait),
    }
    print(json.dumps(result))


if __name__ == "__main__":
    main()
