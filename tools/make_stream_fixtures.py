"""Writes PyTorch's results for streams in blocks and for voices to tests/signals/fixtures.

The format is that of make_fixtures.py, and the networks mirror tests/signals/blocks.cpp. Weights
and inputs follow from a formula, which that file has too.
"""

import torch
from make_fixtures import TESTS, case
from torch import Tensor, nn
from torch.nn import functional

STEPS, EVERY = 700, 23
VOICES, VOICE_STEPS = 19, 21


def pattern(*shape: int, first: int = 0) -> Tensor:
    i = torch.arange(first, first + torch.Size(shape).numel())
    return (i % 1009 * i % 1009 / 1024 - 0.5).reshape(shape)


def filled(net: nn.Module) -> nn.Module:
    for number, (key, tensor) in enumerate(net.state_dict().items()):
        values = pattern(*tensor.shape, first=100 * number + 50)
        tensor.copy_(values + key.endswith("running_var"))
    return net.eval()


def causal(layer: nn.Conv1d, x: Tensor) -> Tensor:
    reach = (layer.kernel_size[0] - 1) * layer.dilation[0]
    return layer(functional.pad(x.mT, (reach, 0))).mT


class Wave(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.gain = nn.Parameter(torch.empty(19))
        self.lift = nn.Linear(1, 3)
        self.gated = nn.Conv1d(3, 6, 3, dilation=70)
        self.mixin = nn.Linear(2, 6, bias=False)
        self.wide = nn.Conv1d(3, 19, 2, dilation=5, bias=False)
        self.norm = nn.BatchNorm1d(19)
        self.narrow = nn.Linear(19, 3)
        self.depthwise = nn.Conv1d(3, 3, 2, groups=3)
        self.gru = nn.GRU(4, 2, batch_first=True)
        self.head = nn.Conv1d(3, 1, 4)

    def forward(self, signal: Tensor, knobs: Tensor) -> tuple[Tensor, Tensor]:
        x = self.lift(signal)
        a, b = (causal(self.gated, x) + self.mixin(knobs)).chunk(2, -1)
        x = x + a.tanh() * b.sigmoid()
        wide = functional.leaky_relu(self.norm(causal(self.wide, x).mT).mT)
        x = self.narrow(wide * self.gain.exp() + self.gain)
        x = x * x[..., 1:2]
        earlier = functional.pad(signal, (0, 0, 3, -3))
        side = self.gru(torch.cat([causal(self.depthwise, x), earlier], -1))[0]
        return 0.5 * causal(self.head, x) + signal, side


class Synth(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.start = nn.Parameter(torch.empty(1, 5))
        self.gru = nn.GRU(2, 5, batch_first=True)
        self.norm = nn.LayerNorm(5)
        self.lstm = nn.LSTM(7, 7, batch_first=True)
        self.head = nn.Linear(4, 2)

    def forward(self, x: Tensor) -> Tensor:
        h = self.gru(x, self.start.expand(len(x), 5)[None].contiguous())[0]
        h = self.lstm(torch.cat([self.norm(h), x], -1))[0]
        return self.head(h[..., 1:5].softmax(-1)).tanh() + h.mean(-1, keepdim=True)


@torch.no_grad()
def main() -> None:
    torch.set_default_dtype(torch.float64)
    out, side = filled(Wave())(pattern(1, STEPS, 1), pattern(1, STEPS, 2, first=7))
    voices = filled(Synth())(pattern(VOICES, VOICE_STEPS, 2))
    text = case("wave", out=out[0, ::EVERY], side=side[0, ::EVERY])
    text += case("voices", first=voices[:, 0], last=voices[:, -1])
    (TESTS / "signals" / "fixtures" / "blocks.txt").write_text(text, newline="\n")


if __name__ == "__main__":
    main()
