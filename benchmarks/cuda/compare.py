"""Reads the lines of benchmark_cuda, and times the same work in eager PyTorch on the same GPU."""

import sys
import time
from collections.abc import Callable

import torch
from torch import nn

CALLS = 100


def microseconds(call: Callable[[], object], device: torch.device) -> float:
    """The best of five rounds, after one that warms up."""
    rounds = []
    for _ in range(6):
        start = time.perf_counter()
        for _ in range(CALLS):
            call()
        torch.get_device_module(device).synchronize()
        rounds.append(time.perf_counter() - start)
    return min(rounds[1:]) / CALLS * 1e6


def measure(sizes: list[int], rows: int, device: torch.device) -> tuple[float, float]:
    """A training step, and inference whose result goes to the host."""
    a, b, c, d = sizes
    model = nn.Sequential(nn.Linear(a, b), nn.ReLU(), nn.Linear(b, c), nn.ReLU(), nn.Linear(c, d))
    model.to(device)
    optimizer = torch.optim.Adam(model.parameters(), fused=True)
    x, y = torch.randn(rows, a, device=device), torch.randn(rows, d, device=device)

    def step() -> None:
        optimizer.zero_grad()
        nn.functional.mse_loss(model(x), y).backward()
        optimizer.step()

    training = microseconds(step, device)
    with torch.inference_mode():
        return training, microseconds(lambda: model(x).cpu(), device)


def main() -> None:
    lines = [line.split() for line in sys.stdin]
    torch.set_float32_matmul_precision("highest")
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}, microseconds\n")
    print("| Network, batch | Work | tautnn | PyTorch | Speed-up |")
    print("| --- | --- | --- | --- | --- |")
    for *sizes, rows, step, inference in lines:
        peer = measure([int(size) for size in sizes], int(rows), torch.device("cuda"))
        name = f"{'-'.join(sizes)}, {rows}"
        for work, ours, theirs in zip(
            ("Training step", "Inference"), (float(step), float(inference)), peer, strict=True
        ):
            print(f"| {name} | {work} | {ours:.1f} | {theirs:.1f} | {theirs / ours:.2f} |")


if __name__ == "__main__":
    main()
