"""Writes PyTorch's results for tests/train/heads.hpp, whose networks and losses these mirror."""

import torch
from make_fixtures import TESTS, case, draw, lines
from torch import Tensor, nn
from torch.nn import functional

ROWS = 19


class Heads(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embed, self.actor, self.critic = nn.Linear(3, 4), nn.Linear(4, 2), nn.Linear(4, 1)

    def forward(self, x: Tensor, gain: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        h = (self.embed(x) * gain[:, None]).tanh()
        return self.actor(h).log_softmax(-1), self.critic(h)[:, 0], h


def randomised(net: nn.Module) -> nn.Module:
    with torch.no_grad():
        for parameter in net.parameters():
            parameter.copy_(draw(*parameter.shape))
    return net


def result(name: str, net: nn.Module, loss: Tensor, **inputs: Tensor) -> str:
    """The loss and its gradients, which are zero where it has none."""
    wanted = {f"grad:{key}": each for key, each in net.named_parameters()} | inputs
    gradients = torch.autograd.grad(
        loss, list(wanted.values()), retain_graph=True, materialize_grads=True
    )
    return case(name, loss=loss) + lines(zip(wanted, gradients, strict=True))


def heads() -> str:
    net = randomised(Heads())
    x, gain = draw(ROWS, 3).requires_grad_(), draw(ROWS, low=0.5, high=2).requires_grad_()
    actions = torch.randint(2, (ROWS,))
    chosen = functional.one_hot(actions).double()
    returns, advantage, outside = draw(ROWS), draw(ROWS), draw(ROWS, 4)
    log_p, value, h = net(x, gain)
    taken = (log_p * chosen).sum(-1)
    old = (taken.detach() + draw(ROWS, low=-0.4, high=0.4)).round(decimals=2)

    def clipped(clip: float) -> Tensor:
        ratio = (taken - old).exp()
        return -torch.minimum(ratio * advantage, ratio.clamp(1 - clip, 1 + clip) * advantage).mean()

    squared = functional.mse_loss(value, returns)
    spread = h.sum(-1)
    losses = {
        "sum": functional.nll_loss(log_p, actions)
        + 0.5 * squared
        - functional.l1_loss(value, returns),
        "outside": (h * outside).sum() + squared,
        "ppo": clipped(0.2) + 0.5 * squared,
        "ppo_narrow": clipped(0.05),
        "joint": ((value - returns) ** 2 * (-spread).exp() + spread * taken.detach()).mean(),
    }
    given = {"actions": actions.double(), "chosen": chosen, "returns": returns, "old": old}
    return (
        case("heads", x=x, gain=gain, advantage=advantage, outside=outside, **given)
        + lines([("log_p", log_p), ("value", value), ("h", h)])
        + lines(net.state_dict().items(), "state:")
        + "".join(result(name, net, loss, x=x, gain=gain) for name, loss in losses.items())
    )


def error_to_signal() -> str:
    net = randomised(nn.Sequential(nn.Linear(1, 3), nn.Tanh(), nn.Linear(3, 1)))
    dry, wet = draw(2, 9, 1), draw(2, 9, 1)

    def ratio(emphasis: float) -> Tensor:
        def filtered(x: Tensor) -> Tensor:
            return x - emphasis * functional.pad(x, (0, 0, 1, 0))[:, :-1]

        return (filtered(net(dry) - wet) ** 2).sum() / ((filtered(wet) ** 2).sum() + 1e-8)

    return (
        case("amplifier", dry=dry, wet=wet)
        + lines(net.state_dict().items(), "state:")
        + result("esr", net, ratio(0.85))
        + result("esr_half", net, ratio(0.5))
    )


def main() -> None:
    torch.set_default_dtype(torch.float64)
    torch.manual_seed(0)
    (TESTS / "train/fixtures/heads.txt").write_text(heads() + error_to_signal(), newline="\n")


if __name__ == "__main__":
    main()
