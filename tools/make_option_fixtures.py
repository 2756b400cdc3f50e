"""Writes PyTorch's results for the layers' options to tests/signals/fixtures/options.txt.

The format is that of make_fixtures.py, and the networks mirror tests/signals/option_networks.hpp.
"""

import torch
from make_fixtures import case, draw, lines
from make_signal_fixtures import BATCH, FOLDER, learn, randomised
from torch import Tensor, nn
from torch.nn import functional


def side_by_side(*branches: Tensor) -> Tensor:
    return torch.cat([branch.flatten(1) for branch in branches], dim=1)


def mean_inside(x: Tensor, sides: tuple[int, ...], size: int, stride: int) -> Tensor:
    """TensorFlow's and ONNX's mean, which leaves uneven padding out of its divisor."""
    sums, counts = (
        functional.avg_pool2d(functional.pad(each, sides), size, stride)
        for each in (x, torch.ones_like(x))
    )
    return sums / counts


class Windows1d(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.same = nn.Conv1d(2, 4, 4, dilation=3, padding="same")
        self.up = nn.ConvTranspose1d(4, 2, 3, stride=2, padding=1, output_padding=1)
        self.wide = nn.ConvTranspose1d(4, 4, 2, dilation=3, output_padding=2, groups=4)
        self.cropped = nn.ConvTranspose1d(4, 1, 5, stride=2, bias=False)

    def forward(self, x: Tensor) -> Tensor:
        h = self.same(x).tanh()
        return side_by_side(
            functional.max_pool1d(h, 2, stride=3, padding=1, dilation=2, ceil_mode=True),
            functional.avg_pool1d(h, 4, stride=3, padding=1, ceil_mode=True),
            functional.avg_pool1d(h, 2, padding=1, ceil_mode=True, count_include_pad=False),
            self.up(h).tanh(),
            self.wide(h),
            self.cropped(h)[..., 1:-2],
            functional.interpolate(h, scale_factor=1.7),
            functional.interpolate(h, scale_factor=2.5, mode="linear"),
            functional.interpolate(h, size=4, mode="linear", align_corners=True),
        )


class Windows2d(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.same = nn.Conv2d(2, 4, 3, stride=2)
        self.uneven = nn.Conv2d(4, 2, 2)
        self.up = nn.ConvTranspose2d(
            4, 6, (2, 3), (2, 1), padding=(0, 2), output_padding=(1, 0), groups=2, dilation=(1, 2)
        )

    def forward(self, x: Tensor) -> Tensor:
        # TensorFlow's padding for 8 rows and 5 columns.
        h = self.same(functional.pad(x, (1, 1, 0, 1)))
        narrow = self.uneven(functional.pad(h, (0, 1, 2, 0)))
        return side_by_side(
            functional.max_pool2d(functional.pad(h, (0, 1, 0, 0), value=-torch.inf), 2),
            mean_inside(h, (1, 1, 0, 1), 3, 2),
            functional.avg_pool2d(h, (3, 4), stride=2, padding=(1, 0), ceil_mode=True),
            self.up(h),
            functional.interpolate(narrow, scale_factor=2),
            functional.interpolate(narrow, size=(3, 7), mode="bilinear"),
            functional.interpolate(
                narrow, scale_factor=(1.5, 2), mode="bilinear", align_corners=True
            ),
        )


class Norms(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.first = nn.Linear(5, 5)
        self.batch = nn.BatchNorm1d(6, affine=False)
        self.bare = nn.LayerNorm(5, elementwise_affine=False)
        self.unbiased = nn.LayerNorm(5, eps=0.1, bias=False)
        self.rms = nn.RMSNorm(5)
        self.bare_rms = nn.RMSNorm(5, eps=0.1, elementwise_affine=False)
        self.group = nn.GroupNorm(2, 6)
        self.instance = nn.InstanceNorm1d(6)
        self.mix = nn.Conv2d(2, 2, 1)
        self.image = nn.InstanceNorm2d(2, eps=0.1, affine=True)

    def forward(self, x: Tensor) -> Tensor:
        h = self.first(x)
        rows = (self.bare(h), self.unbiased(h), self.rms(h), self.bare_rms(h))
        image = self.image(self.mix(h.reshape(-1, 2, 3, 5)))
        return side_by_side(self.batch(h), *rows, self.group(h), self.instance(h), image)


class FixedLength(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.encoder = nn.GRU(6, 3, 2, bias=False, batch_first=True, bidirectional=True)
        self.decoder = nn.LSTM(6, 3, batch_first=True, bidirectional=True)
        self.plain = nn.LSTM(6, 3, bias=False, batch_first=True)

    def forward(self, x: Tensor) -> Tensor:
        encoded, state = self.encoder(x)
        decoded, (h, c) = self.decoder(encoded, (state[:2], state[2:]))
        return side_by_side(self.plain(decoded)[0], h.transpose(0, 1), c.transpose(0, 1))


class Primed(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.h0, self.c0 = nn.Parameter(torch.zeros(1, 3)), nn.Parameter(torch.zeros(1, 3))
        self.lstm = nn.LSTM(2, 3, batch_first=True)
        self.state = (torch.zeros(0), torch.zeros(0))

    def forward(self, x: Tensor, carry_state: bool = False) -> Tensor:
        h, c = (
            last.detach() if carry_state else first[:, None].expand(1, len(x), 3)
            for first, last in zip((self.h0, self.c0), self.state, strict=True)
        )
        y, self.state = self.lstm(x, (h, c))
        return y + 0 * (self.h0 + self.c0)  # So that a gradient of zero is listed too.


class BothWays(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.primed = Primed()
        self.gru = nn.GRU(3, 3, batch_first=True, bidirectional=True)

    def forward(self, x: Tensor) -> Tensor:
        y, h = self.gru(self.primed(x), torch.cat(self.primed.state))
        return side_by_side(y.mean(1), h.transpose(0, 1))


class ResetsBefore(nn.Module):
    """PyTorch's GRU has no such option, so this takes its tensors through ONNX's equations."""

    def __init__(self) -> None:
        super().__init__()
        self.h0 = nn.Parameter(torch.zeros(1, 3))
        self.gru = nn.GRU(2, 3)

    def forward(self, x: Tensor) -> Tensor:
        w_ih, w_hh, b_ih, b_hh = self.gru.parameters()
        h, outputs = self.h0, []
        for step in x.unbind(1):
            given = functional.linear(step, w_ih, b_ih) + b_hh
            r, z = (given[:, :6] + h @ w_hh[:6].T).sigmoid().chunk(2, 1)
            h = (1 - z) * (given[:, 6:] + (r * h) @ w_hh[6:].T).tanh() + z * h
            outputs.append(h)
        return torch.stack(outputs, 1)


def network(name: str, net: nn.Module, x: Tensor) -> str:
    randomised(net)
    shapes = ((key, torch.tensor(value.shape)) for key, value in net.named_parameters())
    text = case(name, inference=net.eval()(x)) + lines(net.state_dict().items(), "start:")
    return text + lines(shapes, "shape:") + learn(net, x) + lines(net.named_buffers(), "end:")


def main() -> None:
    torch.set_default_dtype(torch.float64)
    torch.manual_seed(0)
    primed = Primed()
    text = (
        network("windows_1d", Windows1d(), draw(BATCH, 2, 7))
        + network("windows_2d", Windows2d(), draw(BATCH, 2, 8, 5))
        + network("norms", Norms(), draw(BATCH, 6, 5))
        + network("fixed_length", FixedLength(), draw(BATCH, 5, 6))
        + network("both_ways", BothWays(), draw(BATCH, 5, 2))
        + network("primed", primed, draw(BATCH, 5, 2))
        + case("primed_again")
        + learn(primed, draw(BATCH, 2, 2), carry_state=True)
        + network("resets_before", ResetsBefore(), draw(BATCH, 4, 2))
    )
    (FOLDER / "options.txt").write_text(text, newline="\n")


if __name__ == "__main__":
    main()
