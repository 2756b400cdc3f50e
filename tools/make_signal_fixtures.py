"""Writes PyTorch's results for sequences and images to tests/signals/fixtures.

The format is that of make_fixtures.py, and the networks mirror tests/signals/networks.hpp.
"""

from collections.abc import Iterable
from typing import Any

import torch
from make_fixtures import TESTS, case, draw, lines
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.nn import functional

FOLDER = TESTS / "signals" / "fixtures"
BATCH = 3
# The lengths of the pieces of a truncated sequence. One is shorter than a convolution's reach.
PIECES = (6, 2, 3)
LONG_STEPS, LONG_BLOCK = 48000, 480


class Series(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.gru = nn.GRU(2, 4, num_layers=2, batch_first=True)
        self.dilated = nn.Conv1d(4, 4, 4, dilation=2)
        self.norm = nn.BatchNorm1d(4)
        self.depthwise = nn.Conv1d(4, 4, 2, groups=4)
        self.grouped = nn.Conv1d(4, 6, 2, groups=2, bias=False)
        self.lstm = nn.LSTM(6, 4, num_layers=2, batch_first=True)
        self.head = nn.Linear(4, 2)
        self.carried: dict[nn.Module, Any] = {}

    def recur(self, layer: nn.Module, x: Tensor) -> Tensor:
        y, state = layer(x, self.carried.get(layer))
        is_pair = isinstance(state, tuple)
        self.carried[layer] = tuple(s.detach() for s in state) if is_pair else state.detach()
        return y

    def causal(self, layer: nn.Conv1d, x: Tensor) -> Tensor:
        reach = (layer.kernel_size[0] - 1) * layer.dilation[0]
        x = torch.cat([self.carried.get(layer, x.new_zeros(*x.shape[:2], reach)), x], dim=-1)
        self.carried[layer] = x[..., -reach:].detach()
        return layer(x)

    def forward(self, x: Tensor, carry_state: bool = False) -> Tensor:
        if not carry_state:
            self.carried.clear()
        h = self.norm(self.causal(self.dilated, self.recur(self.gru, x).mT)).tanh()
        h = self.causal(self.grouped, h + self.causal(self.depthwise, h))
        return self.head(self.recur(self.lstm, h.mT))


class Tokens(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embedding = nn.Embedding(7, 4)
        self.gru = nn.GRU(4, 4, batch_first=True)
        self.lstm = nn.LSTM(4, 4, batch_first=True)
        self.head = nn.Linear(4, 2)

    def forward(self, x: Tensor) -> Tensor:
        h = self.lstm(self.gru(self.embedding(x[..., 0]))[0])[0]
        return self.head(h[:, -1] - h.mean(1))


def signal() -> nn.Module:
    return nn.Sequential(
        nn.Embedding(7, 12),
        nn.Conv1d(3, 4, 3, stride=2, padding=2, dilation=2),
        nn.BatchNorm1d(4),
        nn.MaxPool1d(2, stride=1, padding=1, dilation=2),
        nn.Conv1d(4, 8, 2, groups=4),
        nn.AvgPool1d(3, stride=2, padding=1),
    )


class Image(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.first = nn.Conv2d(2, 4, (3, 2), stride=(2, 1), padding=(1, 2))
        self.norm = nn.BatchNorm2d(4)
        self.depthwise = nn.Conv2d(4, 4, 3, padding=1, groups=4)
        self.grouped = nn.Conv2d(4, 6, 2, dilation=(1, 2), groups=2, bias=False)
        self.head = nn.Linear(42, 2)

    def forward(self, x: Tensor) -> Tensor:
        h = self.norm(functional.max_pool2d(self.first(x), 3, stride=(1, 2), padding=1)).relu()
        h = self.grouped(h + self.depthwise(h))
        pooled = functional.avg_pool2d(h, 2, padding=(1, 0))
        return self.head(torch.cat([pooled.flatten(1), h.mean((2, 3))], dim=-1))


def randomised(net: nn.Module) -> nn.Module:
    for key, tensor in net.state_dict().items():
        if key.endswith("running_var"):
            tensor.copy_(draw(*tensor.shape, low=0.5, high=2))
        elif tensor.is_floating_point():
            bound = 0.25 if tensor.shape[-1] > 20 else 1
            tensor.copy_(draw(*tensor.shape, low=-bound, high=bound))
    return net


def learn(net: nn.Module, x: Tensor, **options: bool) -> str:
    """The gradients of a batch's squared error."""
    net.zero_grad()
    output = net.train()(x, **options)
    y = draw(*output.shape)
    functional.mse_loss(output, y).backward()
    gradients = ((k, p.grad) for k, p in net.named_parameters() if p.grad is not None)
    return lines([("x", x), ("y", y), ("training", output)]) + lines(gradients, "grad:")


def network(name: str, net: nn.Module, x: Tensor, frozen: Iterable[str] = ()) -> str:
    state = net.state_dict()
    if not frozen:
        floats = {k: v.float() if v.is_floating_point() else v for k, v in state.items()}
        save_file(floats, FOLDER / f"{name}.safetensors")
    text = case(name, inference=net.eval()(x)) + lines(state.items(), "start:")
    for key in frozen:
        net.get_submodule(key).requires_grad_(False)
    return text + learn(net, x) + lines(net.named_buffers(), "end:")


def long_signal(net: nn.Module) -> str:
    """The last output of each block, and the block's mean, which no step can stay out of."""
    x = (torch.arange(2 * LONG_STEPS) ** 2 % 1009 / 512 - 1).reshape(1, LONG_STEPS, 2)
    with torch.no_grad():
        blocks = net.eval()(x).reshape(-1, LONG_BLOCK, 2)
    return case("long", last=blocks[:, -1], mean=blocks.mean(1))


def truncated(net: nn.Module) -> str:
    return "".join(
        case(f"piece_{i}") + learn(net, draw(BATCH, steps, 2), carry_state=i > 0)
        for i, steps in enumerate(PIECES)
    )


def image_with_ties() -> str:
    """Small whole numbers are exact in any order, so different patches tie for a maximum."""
    net, x = Image(), draw(BATCH, 2, 9, 10).round()
    randomised(net)
    net.first.weight.data.round_()
    net.state_dict()["first.bias"].copy_(torch.tensor([-4, 0, 1, -1]))
    windows = net.first(x).unfold(2, 3, 1).unfold(3, 3, 2).flatten(-2)
    assert ((windows == windows.amax(-1, keepdim=True)).sum(-1) > 1).double().mean() > 0.1
    return network("image", net, x)


def main() -> None:
    torch.set_default_dtype(torch.float64)
    torch.manual_seed(0)
    FOLDER.mkdir(exist_ok=True)
    series = randomised(Series())
    text = (
        long_signal(series)
        + network("series", series, draw(BATCH, 11, 2, low=-2, high=2))
        + truncated(series)
        + network("tokens", randomised(Tokens()), torch.randint(7, (BATCH, 5, 1)), ("gru", "lstm"))
        + network("signal", randomised(signal()), torch.randint(7, (BATCH, 3)))
        + image_with_ties()
    )
    (FOLDER / "networks.txt").write_text(text, newline="\n")


if __name__ == "__main__":
    main()
