"""Writes PyTorch's results for the functions of a forward() to tests/ops/fixtures.

The format is that of make_fixtures.py, and the networks mirror tests/ops/networks.hpp. Each gives
its results side by side, and starts with parameters, whose gradients have come through every op.
"""

import torch
from make_fixtures import TESTS, case, draw, lines
from torch import Tensor, nn
from torch.nn import functional

ROWS = 3


def joined(*parts: Tensor) -> Tensor:
    return torch.cat([part.reshape(ROWS, -1) for part in parts], dim=-1)


def parameter(*shape: int) -> nn.Parameter:
    return nn.Parameter(torch.zeros(shape))


class Elementwise(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.row, self.column, self.grid = parameter(5), parameter(3, 1), parameter(1, 3, 5)
        self.number, self.hidden = parameter(), parameter(5)
        self.register_buffer("offset", torch.zeros(5))
        self.prelu = nn.PReLU(3)

    def forward(self, x: Tensor) -> Tensor:
        h = (x - self.get_buffer("offset")) * self.row.exp() + self.grid
        g = h * self.column / (2 + self.number)
        size = h.abs() + 0.5
        return joined(
            1 / size.sqrt() - size.log() * (3 * g).sin() + (20 * h).cos(),
            g.erf() + size**g + h**2 - h**3 + 2**g + h**4 * 0.1,
            torch.where(((h > 0) & (g <= 0.1)) | (x == 0.25), -h, g * (h != g)),
            h.clamp(-0.5, 0.75) + g.clamp(-size * 0.1, self.row) + h.maximum(g) - g.minimum(x * 0),
            # Ties share a gradient, and a detached value takes none.
            h.minimum(h * 1) * (g * self.hidden).detach() + h * h[..., 1:2],
            functional.relu6(4 * h) + functional.hardswish(3 * h) + functional.mish(h),
            functional.hardsigmoid(3 * h) + self.prelu(g),
        )


class Shapes(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.gain, self.token = parameter(4, 1, 1), parameter(1, 1, 3, 5)
        self.conv = nn.Conv2d(4, 4, 1)

    def forward(self, x: Tensor) -> Tensor:
        p = x * self.gain
        c = self.conv(p)
        filter_, gate = c.chunk(2, 1)
        left, middle, right = p.split([2, 1, 2], -1)
        token = self.token.expand(ROWS, -1, -1, -1)
        return joined(
            filter_.tanh() * gate.sigmoid(),
            left * middle + right,
            c[:, :, -2:, [4, 1]],
            p[:, 1::2].flip(2)[..., 3],
            torch.cat([token, c[:, 3:], p[:, :1]], 1),
            torch.stack([c[:, 0, 1], p[:, -1, 2]], 2),
            c.permute(0, 2, 3, 1)[:, 0] + p.permute(0, 3, 2, 1).reshape(ROWS, -1, 5, 4)[:, 1],
            self.conv(p.reshape(ROWS, 5, 3, 4).permute(0, 3, 1, 2))[:, 2].transpose(1, 2),
            functional.pad(c[:, :2], (1, 2, 2, 0), mode="reflect"),
            functional.pad(p[:, :1], (2, 1, 0, 2), mode="replicate"),
            functional.pad(c[:, :, 0], (0, 1, 1, 0), value=-1.5),
        )


class Reductions(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.gain, self.weight = parameter(3, 2, 4), parameter(5, 4)
        self.vector, self.left = parameter(4), parameter(3, 2)
        self.conv = nn.Conv2d(3, 3, 1)

    def forward(self, x: Tensor) -> Tensor:
        p = x * self.gain
        c = self.conv(p)
        return joined(
            (p * self.vector).sum(-1),
            (p * p).mean((1, 2)),
            (c * c.mean((2, 3), keepdim=True).sigmoid()).sum(1),
            p.relu().amax(-1),
            c.amax((1, 3)),
            p.argmax(1) + c.argmax(2, keepdim=True)[:, 0],
            c.softmax(1) + p.log_softmax(2),
            p @ self.weight.transpose(0, 1) * self.weight.mean(),
            p @ self.vector,
            p @ c.transpose(-1, -2),
            p[:, :1].transpose(2, 3) @ c,
            self.left @ p[:, 0],
        )


class Picks(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.gain, self.conv = parameter(3, 4), nn.Conv1d(3, 2, 1)

    def forward(self, x: Tensor) -> Tensor:
        p = x * self.gain
        c = self.conv(p)
        return joined(
            p[..., [2, 0, 2, -3, 2]] * self.gain[:, [1]].expand(-1, 5),
            c.index_select(1, torch.tensor([1, 1, 0])),
            c[..., 1:2].expand(ROWS, 2, 3),
            (9 * p).trunc() * p + (9 * x).floor() * self.gain,
        )


class Attention(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.position, self.queries = parameter(5, 8), parameter(2, 8)
        self.embed = nn.Linear(3, 8)
        self.layers = nn.ModuleList(
            [
                nn.TransformerEncoderLayer(8, 2, 6, 0, batch_first=True),
                nn.TransformerEncoderLayer(8, 4, 6, 0, "gelu", batch_first=True, norm_first=True),
            ]
        )
        self.pool = nn.MultiheadAttention(8, 2, bias=False, batch_first=True)

    def forward(self, x: Tensor) -> Tensor:
        h = self.layers[0](self.embed(x) + self.position)
        g = self.layers[1](h, nn.Transformer.generate_square_subsequent_mask(5))
        return self.pool(self.queries.expand(ROWS, -1, -1), g, h)[0]


class Series(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.table, self.head = nn.Embedding(4, 2), nn.Linear(6, 6)

    def forward(self, x: Tensor) -> Tensor:
        numbers = x[..., :2]
        h = self.head(torch.cat([numbers, self.table(x[..., 2:].long()).flatten(2)], -1))
        h = h - 0.95 * functional.pad(h, (0, 0, 3, 0))[:, :-3]
        looked_up = self.table(numbers.argmax(-1)).sum(-1, keepdim=True)
        return h.unflatten(2, (2, 3)).transpose(2, 3).amax(-1) + looked_up


class Pooled(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.series = Series()

    def forward(self, x: Tensor) -> Tensor:
        h = self.series(x)
        return joined(h.sum(1), h.mean(1), h.amax(1), h.argmax(1), h[:, -1])


def network_case(name: str, net: nn.Module, x: Tensor) -> str:
    for tensor in net.state_dict().values():
        tensor.copy_(draw(*tensor.shape or (1,)).reshape(tensor.shape))
    output = net(x)
    y = draw(*output.shape)
    functional.mse_loss(output, y).backward()
    gradients = ((k, p.grad) for k, p in net.named_parameters() if p.grad is not None)
    return (
        case(name, x=x, y=y, output=output)
        + lines(net.state_dict().items(), "start:")
        + lines(gradients, "grad:")
    )


def main() -> None:
    torch.set_default_dtype(torch.float64)
    torch.manual_seed(0)
    numbers = draw(ROWS, 3, 5)
    numbers[0, 0] = 0.25
    series = torch.cat([draw(ROWS, 7, 2), torch.randint(4, (ROWS, 7, 2))], -1)
    text = (
        network_case("elementwise", Elementwise(), numbers)
        + network_case("shapes", Shapes(), draw(ROWS, 4, 3, 5))
        + network_case("reductions", Reductions(), draw(ROWS, 3, 2, 4))
        + network_case("attention", Attention(), draw(ROWS, 5, 3))
        + network_case("series", Series(), series)
        + network_case("pooled", Pooled(), series)
        + network_case("picks", Picks(), draw(ROWS, 3, 4))
    )
    (TESTS / "ops" / "fixtures" / "networks.txt").write_text(text)


if __name__ == "__main__":
    main()
