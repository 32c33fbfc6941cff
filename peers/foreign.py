"""Networks that only ONNX can carry, exported as docs/scoring.md says, for parity.py."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import torch
from stable_baselines3 import PPO
from torch import nn
from torch.nn import functional

from strangers import Values, convolutions, stacked_breakout


@dataclass
class Export:
    path: Path
    values: Values  # of a stack of uint8 frames with the channels first
    flags: str = ""
    whole_screen: bool = False


def export(net: nn.Module, example: torch.Tensor, path: Path) -> Path:
    torch.onnx.export(net.eval(), example, path, dynamo=False)
    return path


def actor(folder: Path, frames: torch.Tensor) -> Export:
    policy = PPO("CnnPolicy", stacked_breakout(), seed=0).policy
    policy.forward = lambda frames: policy.get_distribution(frames).distribution.logits
    lively(policy, lambda: policy(frames), policy.action_net)
    return Export(export(policy, torch.zeros(1, 4, 84, 84, dtype=torch.uint8), folder / "ppo.onnx"), policy)


class NoisyLinear(nn.Linear):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__(inputs, outputs)
        self.weight_sigma = nn.Parameter(torch.full_like(self.weight, 0.01))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        noise = self.weight_sigma * torch.randn_like(self.weight) if self.training else 0
        return functional.linear(x, self.weight + noise, self.bias)


class Rainbow(nn.Module):
    """Noisy, duelling and categorical. It takes pixels from 0 to 1."""

    def __init__(self) -> None:
        super().__init__()
        self.encoder = nn.Sequential(*convolutions())
        self.advantages = nn.Sequential(NoisyLinear(3136, 256), nn.ReLU(), NoisyLinear(256, 4 * 51))
        self.value = nn.Sequential(NoisyLinear(3136, 256), nn.ReLU(), NoisyLinear(256, 51))
        self.register_buffer("support", torch.linspace(-10, 10, 51))

    def forward(self, frames: torch.Tensor) -> torch.Tensor:
        features = self.encoder(frames)
        advantages = self.advantages(features).view(-1, 4, 51)
        logits = self.value(features).view(-1, 1, 51) + advantages - advantages.mean(1, keepdim=True)
        return (logits.softmax(2) * self.support).sum(2)


class Cropping(nn.Module):
    """Takes two whole screens with the channels last, and cuts off the score."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(nn.Conv2d(2, 8, 8, 4), nn.ELU(), nn.Flatten(), nn.Linear(8 * 19 * 19, 4))

    def forward(self, screens: torch.Tensor) -> torch.Tensor:
        field = screens.permute(0, 3, 1, 2)[:, :, 34:194].float() / 255
        values: torch.Tensor = self.layers(functional.interpolate(field, (80, 80), mode="bilinear"))
        return values


def lively(net: nn.Module, values: Callable[[], torch.Tensor], last: nn.Module) -> None:
    """Centres an untrained network's outputs on a real state, so that its action changes with the frames."""
    seen = []
    hook = last.register_forward_hook(lambda _layer, _input, output: seen.append(output))
    with torch.no_grad():
        net.eval()
        values()
        last.bias -= seen[0][0]
        last.bias *= 100
        last.weight *= 100
    hook.remove()


def exports(folder: Path, frames: torch.Tensor, screens: torch.Tensor) -> list[Export]:
    """frames and screens are one state, as an observation and as whole screens."""
    torch.manual_seed(0)
    rainbow, cropping = Rainbow(), Cropping()

    def rainbow_values(stack: torch.Tensor) -> torch.Tensor:
        return rainbow.forward(stack / 255)

    def cropping_values(stack: torch.Tensor) -> torch.Tensor:
        return cropping.forward(stack[:, -2:].permute(0, 2, 3, 1))

    lively(rainbow, lambda: rainbow_values(frames), rainbow.advantages[2])
    lively(cropping, lambda: cropping_values(screens), cropping.layers[3])
    whole = torch.zeros(1, 210, 160, 2, dtype=torch.uint8)
    return [
        actor(folder, frames),
        Export(export(rainbow, torch.zeros(1, 4, 84, 84), folder / "rainbow.onnx"), rainbow_values, "--pixels 0-1"),
        Export(export(cropping, whole, folder / "cropping.onnx"), cropping_values, whole_screen=True),
    ]
