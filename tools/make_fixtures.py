"""Writes PyTorch's results to tests/layers/fixtures and tests/train/fixtures.

A line holds a name and its values, and `case` starts a new problem. PyTorch computes in double
precision, from inputs with two decimals. The networks mirror those of tests/layers/networks.hpp.
"""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

import torch
from make_metric_fixtures import line
from torch import Tensor, nn, optim
from torch.nn import functional

TESTS = Path(__file__).resolve().parent.parent / "tests"
WIDTH = 6
ROWS = 7
STEPS = 50


def draw(*shape: int, low: float = -1, high: float = 1) -> Tensor:
    return (low + (high - low) * torch.rand(shape)).round(decimals=2)


def lines(tensors: Iterable[tuple[str, Tensor]], prefix: str = "") -> str:
    return "".join(line(prefix + name, tensor.detach().numpy()) for name, tensor in tensors)


def case(name: str, **tensors: Tensor) -> str:
    return f"case {name}\n" + lines(tensors.items())


def square(bias: bool = True) -> nn.Linear:
    return nn.Linear(WIDTH, WIDTH, bias=bias)


class Residual(nn.Sequential):
    def forward(self, x: Tensor) -> Tensor:
        return x + super().forward(x)


class Scaler(nn.Module):
    def __init__(self, offset: str, inverse: bool = False) -> None:
        super().__init__()
        self.offset, self.inverse = offset, inverse
        self.register_buffer(offset, torch.zeros(WIDTH))
        self.register_buffer("scale", torch.ones(WIDTH))

    def scaled(self, x: Tensor) -> Tensor:
        return (x - self.get_buffer(self.offset)) / self.get_buffer("scale")

    def forward(self, x: Tensor) -> Tensor:
        if self.inverse:
            return x * self.get_buffer("scale") + self.get_buffer(self.offset)
        return self.scaled(x)


def activation_types() -> nn.Module:
    activations = (nn.ReLU(), nn.Sigmoid(), nn.Tanh(), nn.LeakyReLU(), nn.ELU())
    more = (nn.GELU(), nn.SiLU(), nn.Softplus())
    return nn.Sequential(*(Residual(square(), each) for each in activations + more))


class ActivationFunctions(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.first, self.mix = square(), square()

    def forward(self, x: Tensor) -> Tensor:
        h = self.first(x)
        y = h.relu()
        y = self.mix(y) + h.sigmoid()
        y = self.mix(y) + h.tanh()
        y = self.mix(y) + functional.leaky_relu(h, 0.2)
        y = self.mix(y) + functional.elu(h, 0.5)
        y = self.mix(y) + functional.gelu(h)
        y = self.mix(y) + functional.silu(h)
        y = self.mix(y) + functional.softplus(h)
        y = self.mix(y) + h.softmax(-1)
        return self.mix(y) + h.log_softmax(-1)


def normalised() -> nn.Sequential:
    return nn.Sequential(
        Scaler("mean"),
        nn.BatchNorm1d(WIDTH),
        square(),
        Scaler("min"),
        nn.BatchNorm1d(WIDTH, eps=0.01, momentum=0.3),
        nn.ReLU(),
        square(bias=False),
        nn.LayerNorm(WIDTH),
        nn.Dropout(0),
        Scaler("min", inverse=True),
        square(),
        Scaler("mean", inverse=True),
    )


class Gate(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.gate = square()

    def forward(self, x: Tensor) -> Tensor:
        return x * self.gate(x).sigmoid()


class Branches(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.shared, self.unused = square(), square()
        self.blocks = nn.ModuleList([square(), square()])
        self.gates = nn.ModuleList([Gate(), Gate()])
        self.body = nn.Sequential(nn.Sequential(square(), nn.ReLU()), square(), Gate())
        self.norm = nn.BatchNorm1d(WIDTH)
        self.head = nn.Linear(3 * WIDTH, WIDTH)

    def forward(self, x: Tensor) -> Tensor:
        before = self.shared(x)
        h = before.relu() - before
        h = self.norm(h + h)
        for block in self.blocks:
            h = h + self.shared(block(h).tanh())
        for gate in self.gates:
            h = h - gate(self.norm(h))
        h = h.tanh()
        h = h * h
        return self.head(torch.cat([h, self.body(before), h], dim=-1))


def rank_two() -> nn.Module:
    softmaxes = Residual(square(), nn.Softmax(-1)), nn.LogSoftmax(-1)
    return nn.Sequential(square(), nn.LayerNorm(WIDTH, eps=0.1), square(bias=False), *softmaxes)


def network(
    name: str, net: nn.Module, sample: tuple[int, ...] = (WIDTH,), frozen: Iterable[str] = ()
) -> str:
    """Inference, then one step of SGD on the squared error of a batch, then inference again."""
    for key, tensor in net.state_dict().items():
        if key.endswith(("running_var", "scale")):
            tensor.copy_(draw(*tensor.shape, low=0.5, high=2))
        elif tensor.is_floating_point():
            bound = 0.5 if tensor.dim() == 2 else 1
            tensor.copy_(draw(*tensor.shape, low=-bound, high=bound))
    x, y = draw(ROWS, *sample, low=-2, high=2), draw(ROWS, *sample)
    text = case(name, x=x, y=y, inference=net.eval()(x))
    text += lines(net.state_dict().items(), "start:")

    net.train()
    for key in frozen:
        net.get_submodule(key).eval().requires_grad_(False)
    output, last = net(x), list(net.children())[-1]
    compared = last.scaled if isinstance(last, Scaler) else nn.Identity()
    loss = functional.mse_loss(compared(output), compared(y))
    loss.backward()
    text += lines([("training", output), ("loss", loss)])
    text += lines(((k, p.grad) for k, p in net.named_parameters() if p.grad is not None), "grad:")
    optim.SGD(net.parameters(), lr=0.01, weight_decay=0.5).step()
    # The optimizers' own fixtures cover the parameters that have a gradient.
    stepped = {key for key, p in net.named_parameters() if p.grad is not None}
    text += lines(((k, v) for k, v in net.state_dict().items() if k not in stepped), "end:")
    return text + lines([("stepped", net.eval()(x))])


def networks() -> str:
    return (
        network("activation_types", activation_types())
        + network("activation_functions", ActivationFunctions())
        + network("normalised", normalised())
        + network("frozen", normalised(), frozen=("4", "6", "7"))
        + network("branches", Branches())
        + network("rank_two", rank_two(), sample=(2, WIDTH))
    )


def loss(name: str, function: Callable[..., Tensor], prediction: Tensor, target: Tensor) -> str:
    prediction = prediction.clone().requires_grad_()
    value = function(prediction, target)
    (gradient,) = torch.autograd.grad(value, prediction)
    first = function(prediction[:1], target[:1])
    return case(
        name, prediction=prediction, target=target, loss=value, gradient=gradient, first=first
    )


def losses() -> str:
    scores, values = draw(5, 3, low=-3, high=3), draw(5, 3)
    values[0, 0] = scores[0, 0]  # The kink of the absolute error.
    chances, soft = draw(5, 3, low=0.01, high=0.99), draw(5, 3, low=0)
    soft[:3] = soft[:3].round()
    saturated, extreme = draw(5, 3, low=0).round(), scores * 100
    classes, weight = torch.tensor([2, 0, 1, 1, 2]), torch.tensor([0.5, 2, 3])
    logits, entropy = functional.binary_cross_entropy_with_logits, functional.cross_entropy
    log_chances = scores.log_softmax(-1).round(decimals=2)
    cases: list[tuple[str, Callable[..., Tensor], Tensor, Tensor]] = [
        ("mse", functional.mse_loss, scores, values),
        ("l1", functional.l1_loss, scores, values),
        ("huber", functional.huber_loss, scores, values),
        ("huber_delta", partial(functional.huber_loss, delta=2.5), scores, values),
        ("bce", functional.binary_cross_entropy, chances, soft),
        ("bce_saturated", functional.binary_cross_entropy, saturated, soft),
        ("logits", logits, scores, soft),
        ("logits_extreme", logits, extreme, soft),
        ("logits_one_weight", partial(logits, pos_weight=torch.tensor(4.0)), scores, soft),
        ("logits_weights", partial(logits, pos_weight=weight), scores, soft),
        ("entropy", entropy, scores, classes),
        ("entropy_extreme", entropy, extreme, classes),
        ("entropy_weights", partial(entropy, weight=weight), scores, classes),
        ("entropy_smoothing", partial(entropy, label_smoothing=0.2), scores, classes),
        ("entropy_both", partial(entropy, weight=weight, label_smoothing=0.2), scores, classes),
        ("nll", functional.nll_loss, log_chances, classes),
        ("nll_weights", partial(functional.nll_loss, weight=weight), log_chances, classes),
    ]
    return "".join(loss(*each) for each in cases)


def optimizers() -> str:
    """Linear(3, 1) on five batches in turn, with its parameters after each step."""
    x, y, start = draw(5, 4, 3, low=-2, high=2), draw(5, 4, 1, low=-2, high=2), draw(4)

    def run(
        name: str,
        make: Callable[..., optim.Optimizer],
        clip: Callable | None = None,
        loss_scale: float = 1,
        steps: int = STEPS,
        halfway: dict[str, Any] | None = None,
    ) -> str:
        net = nn.Linear(3, 1)
        nn.utils.vector_to_parameters(start.clone(), net.parameters())
        optimizer, path = make(net.parameters()), []
        for step in range(steps):
            if halfway and step == steps // 2:
                optimizer.param_groups[0].update(halfway)
            optimizer.zero_grad()
            (functional.mse_loss(net(x[step % len(x)]), y[step % len(y)]) * loss_scale).backward()
            if clip:
                clip(net.parameters())
            optimizer.step()
            path.append(nn.utils.parameters_to_vector(net.parameters()))
        return case(name, path=torch.stack(path))

    sgd, rmsprop = partial(optim.SGD, lr=0.05), optim.RMSprop
    adam: dict[str, Any] = {"lr": 0.05, "betas": (0.8, 0.9), "eps": 0.01, "weight_decay": 0.1}
    clip_faint = partial(nn.utils.clip_grad_norm_, max_norm=1e-6)
    return (
        case("problem", x=x, y=y, weight=start[:3], bias=start[3:])
        + run("sgd", optim.SGD)
        + run("sgd_momentum", partial(sgd, momentum=0.9, dampening=0.3, weight_decay=0.1))
        + run("sgd_nesterov", partial(sgd, momentum=0.8, weight_decay=0.1, nesterov=True))
        + run("adam", optim.Adam)
        + run("adam_options", partial(optim.Adam, **adam))
        + run("adamw", optim.AdamW)
        + run("adamw_options", partial(optim.AdamW, **adam))
        + run("rmsprop", rmsprop)
        + run("rmsprop_options", partial(rmsprop, lr=0.02, alpha=0.9, eps=0.01, weight_decay=0.1))
        + run("rmsprop_centered", partial(rmsprop, lr=0.002, momentum=0.7, centered=True))
        + run("clip_norm", sgd, partial(nn.utils.clip_grad_norm_, max_norm=2))
        + run("clip_value", sgd, partial(nn.utils.clip_grad_value_, clip_value=0.5))
        + run("sgd_only_dampening", partial(sgd, dampening=0.3))
        + run("adam_long", optim.Adam, steps=3 * STEPS)
        + run("adam_new_betas", partial(optim.Adam, lr=0.05), halfway={"betas": (0.5, 0.8)})
        # Only beside faint gradients does a default eps count.
        + run("adam_faint", optim.Adam, loss_scale=1e-8)
        + run("adamw_faint", optim.AdamW, loss_scale=1e-8)
        + run("rmsprop_faint", rmsprop, loss_scale=1e-8)
        + run("clip_norm_faint", partial(optim.SGD, lr=1e5), clip_faint, loss_scale=1e-6)
    )


def schedules() -> str:
    """The learning rate after each epoch, from 0.5."""
    falling = (torch.linspace(2, 0, STEPS).clamp(min=1.4) + draw(STEPS) / 10).round(decimals=2)

    def run(name: str, make: Callable, **options: float) -> str:
        optimizer = optim.SGD(square().parameters(), lr=0.5)
        schedule, rates = make(optimizer, **options), []
        for value in falling.tolist():
            optimizer.step()
            schedule.step(*([value] if make is plateau else []))
            rates.append(optimizer.param_groups[0]["lr"])
        return case(name, rates=torch.tensor(rates))

    step, cosine = optim.lr_scheduler.StepLR, optim.lr_scheduler.CosineAnnealingLR
    plateau = optim.lr_scheduler.ReduceLROnPlateau
    return (
        case("problem", losses=falling)
        + run("step", step, step_size=20)
        + run("step_gamma", step, step_size=3, gamma=0.8)
        + run("cosine", cosine, T_max=STEPS)
        + run("cosine_past_its_end", cosine, T_max=15, eta_min=0.1)
        + run("plateau", plateau)
        + run("plateau_cooldown", plateau, factor=0.7, patience=1, threshold=0.1, cooldown=2)
        + run("plateau_floor", plateau, factor=0.5, patience=0, min_lr=0.01)
        + run("plateau_eps", plateau, factor=0.5, patience=0, eps=0.02)
    )


def main() -> None:
    torch.set_default_dtype(torch.float64)
    folders = {networks: "layers", losses: "train", optimizers: "train", schedules: "train"}
    for make, folder in folders.items():
        torch.manual_seed(0)
        path = TESTS / folder / "fixtures" / f"{make.__name__}.txt"
        path.parent.mkdir(exist_ok=True)
        path.write_text(make(), newline="\n")


if __name__ == "__main__":
    main()
