"""Writes PyTorch's weight files to tests/io/fixtures, and checks that PyTorch takes ours.

With --check it writes nothing. The files of tests/io/samples, which the C++ tests compare with what
`save` writes, must load with strict=True and hold what PyTorch saved.
"""

import json
import sys
from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import nn

TESTS = Path(__file__).resolve().parent.parent / "tests" / "io"
FIXTURES = TESTS / "fixtures"
PRECISIONS = {
    "f32": torch.float32,
    "f64": torch.float64,
    "f16": torch.float16,
    "bf16": torch.bfloat16,
}


class MinMax(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.min = nn.Buffer(torch.tensor([-1.0, 0.0, 2.0]))
        self.scale = nn.Buffer(torch.tensor([2.0, 4.0, 0.5]))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return (x - self.min) / self.scale


class Nested(nn.Module):
    """The twin of the class in tests/io/networks.hpp."""

    def __init__(self) -> None:
        super().__init__()
        self.scaler = MinMax()
        inner = nn.Sequential(nn.BatchNorm1d(4), nn.ReLU())
        self.body = nn.Sequential(nn.Linear(3, 4), inner, nn.Dropout(0.2))
        self.blocks = nn.ModuleList([nn.Linear(4, 4), nn.Linear(4, 4)])
        self.norm = nn.LayerNorm(4)
        self.head = nn.Linear(4, 2, bias=False)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        h = self.body(self.scaler(x))
        for block in self.blocks:
            h = h + torch.tanh(block(h))
        return self.head(self.norm(h))


def trained() -> Nested:
    torch.manual_seed(1)
    model = Nested()
    optimizer = torch.optim.Adam(model.parameters(), lr=0.05)
    for _ in range(5):
        optimizer.zero_grad()
        nn.functional.mse_loss(model(torch.randn(8, 3)), torch.randn(8, 2)).backward()
        optimizer.step()
    return model.eval()


def write_fixtures() -> None:
    x = torch.tensor([[0.5, -1.0, 2.25]], dtype=torch.float64)
    lines = []
    for name, dtype in PRECISIONS.items():
        model = trained().to(dtype)
        save_file(model.state_dict(), FIXTURES / f"{name}.safetensors")
        lines.append(" ".join([name, *map(repr, model.double()(x)[0].tolist())]) + "\n")
    (FIXTURES / "outputs.txt").write_text("".join(lines))

    model = trained()
    torch.save(model.state_dict(), FIXTURES / "archive.pt")
    torch.save(model.head.state_dict(), FIXTURES / "old.pt", _use_new_zipfile_serialization=False)
    model.body = torch.compile(model.body)  # type: ignore[assignment]
    wrapped = torch.compile(nn.DataParallel(model))
    assert isinstance(wrapped, nn.Module)
    save_file(wrapped.state_dict(), FIXTURES / "wrapped.safetensors")


def check_weights(weights: Path) -> None:
    Nested().load_state_dict(load_file(weights), strict=True)
    expected = load_file(FIXTURES / "f32.safetensors")
    torch.testing.assert_close(load_file(weights), expected, rtol=0, atol=0)
    with safe_open(weights, "pt") as file:
        names = json.loads(file.metadata()["tautnn.class_names"])
    assert names == ['say "ü"\\', list(b"caf\xe9")], names


def check_samples() -> None:
    check_weights(TESTS / "samples" / "weights_v1.safetensors")
    check_weights(TESTS / "samples" / "weights_with_network_v1.safetensors")
    checkpoint = load_file(TESTS / "samples" / "checkpoint_v1.safetensors")
    own = {key: value for key, value in checkpoint.items() if not key.startswith("checkpoint/")}
    Nested().load_state_dict(own, strict=True)
    print("PyTorch loads the samples with strict=True.")


if __name__ == "__main__":
    if sys.argv[1:] != ["--check"]:
        write_fixtures()
    check_samples()
