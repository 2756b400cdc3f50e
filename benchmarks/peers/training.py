"""The steps of benchmarks/signals/tautnn_training.cpp in PyTorch, as lines for --peers."""

from collections.abc import Iterator

import torch
from python_peers import random_values, training
from torch import nn
from torch.nn import functional


def drawn(model: nn.Module) -> nn.Module:
    """With the weights of tiny::draw_weights."""
    tensors = [item for item in model.state_dict().items() if item[1].is_floating_point()]
    for seed, (key, tensor) in enumerate(tensors):
        is_matrix = tensor.dim() > 1
        scale = (5 / tensor[0].numel()) ** 0.5 if is_matrix else 0.1
        centre = not is_matrix and key.endswith(("weight", "running_var"))
        tensor.copy_(random_values(tensor.shape, seed, scale) + int(centre))
    return model


def depthwise_cnn() -> nn.Module:
    convolutions = [nn.Conv2d(3, 16, 3, 2, 1)]
    for inputs, outputs, stride in (16, 32, 1), (32, 64, 2):
        convolutions += [
            nn.Conv2d(inputs, inputs, 3, stride, 1, groups=inputs),
            nn.Conv2d(inputs, outputs, 1),
        ]
    layers: list[nn.Module] = []
    for conv in convolutions:
        layers += [conv, nn.BatchNorm2d(conv.out_channels), nn.ReLU(inplace=True)]
    return nn.Sequential(*layers, nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(64, 10))


class Block(nn.Module):
    def __init__(self, channels: int, dilation: int) -> None:
        super().__init__()
        self.conv = nn.Conv1d(channels, channels, 3, dilation=dilation)
        self.input_mixin = nn.Conv1d(1, channels, 1, bias=False)
        self.layer1x1 = nn.Conv1d(channels, channels, 1)

    def forward(self, x: torch.Tensor, signal: torch.Tensor) -> torch.Tensor:
        padded = functional.pad(x, (2 * self.conv.dilation[0], 0))
        return torch.tanh(self.conv(padded) + self.input_mixin(signal))


class WaveNet(nn.Module):
    """amp::Standard, over [batch, 1, steps]."""

    head_scale: torch.Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("head_scale", torch.zeros(1))
        self.wide_input = nn.Conv1d(1, 16, 1, bias=False)
        self.wide = nn.ModuleList(Block(16, 2**octave) for octave in range(10))
        self.wide_head = nn.Conv1d(16, 8, 1, bias=False)
        self.narrow_input = nn.Conv1d(16, 8, 1, bias=False)
        self.narrow = nn.ModuleList(Block(8, 2**octave) for octave in range(10))
        self.head = nn.Conv1d(8, 1, 1)

    def forward(self, signal: torch.Tensor) -> torch.Tensor:
        x, skip = self.wide_input(signal), None
        for block in [*self.wide, *self.narrow]:
            if block is self.narrow[0]:
                x, skip = self.narrow_input(x), self.wide_head(skip)
            z = block(x, signal)
            skip = z if skip is None else skip + z
            if block is not self.narrow[-1]:
                x = x + block.layer1x1(z)
        return self.head_scale * self.head(skip)


def lines() -> Iterator[str]:
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    images = random_values((32, 3, 64, 64), 1000)
    for order in torch.contiguous_format, torch.channels_last:
        model = drawn(depthwise_cnn()).to(memory_format=order)
        batch = images.contiguous(memory_format=order), torch.arange(32) % 10
        row = "Training step, batch 32"
        yield training("Depthwise CNN", row, model, functional.cross_entropy, batch, 2)

    batch = random_values((4, 1, 8192), 1000), random_values((4, 1, 8192), 1001)
    row = "Training step, 4 x 8192 samples"
    yield training("Standard WaveNet", row, drawn(WaveNet()), functional.mse_loss, batch, 2)


if __name__ == "__main__":
    print(*lines(), sep="\n")
