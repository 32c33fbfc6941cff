"""Saves models as other libraries do, for parity.py."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import save_file
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.env_util import make_atari_env
from stable_baselines3.common.vec_env import VecFrameStack
from torch import nn

Values = Callable[[torch.Tensor], torch.Tensor]


def stacked_breakout(frames: int = 4) -> VecFrameStack:
    return VecFrameStack(make_atari_env("BreakoutNoFrameskip-v4", seed=0), frames)


def save_dqn(path: Path, frames: int = 4, **options: Any) -> Values:  # noqa: ANN401
    model = DQN("CnnPolicy", stacked_breakout(frames), buffer_size=200, learning_starts=40, policy_kwargs=options)
    model.learn(100)  # so that the online network is not the target
    model.save(path)
    values: Values = model.q_net
    return values


def convolutions() -> list[nn.Module]:
    layers: list[nn.Module] = []
    for sizes in ((4, 32, 8, 4), (32, 64, 4, 2), (64, 64, 3, 1)):
        layers += [nn.Conv2d(*sizes), nn.ReLU()]
    return [*layers, nn.Flatten()]


def sequential_dqn() -> nn.Module:
    """The layers of Nature DQN, in the places where CleanRL has them."""
    return nn.ModuleDict(
        {"network": nn.Sequential(*convolutions(), nn.Linear(3136, 512), nn.ReLU(), nn.Linear(512, 4))}
    )


class Duelling(nn.Module):
    """Has names of its own, streams of unlike depths and widths, and pixels from 0 to 255."""

    def __init__(self) -> None:
        super().__init__()
        self.body = nn.Sequential(*convolutions(), nn.Linear(3136, 96), nn.ReLU())
        self.val = nn.Sequential(nn.Linear(96, 20), nn.ReLU(), nn.Linear(20, 1))
        self.adv = nn.Sequential(nn.Linear(96, 40), nn.ReLU(), nn.Linear(40, 24), nn.ReLU(), nn.Linear(24, 4))

    def forward(self, frames: torch.Tensor) -> torch.Tensor:
        features = self.body(frames.float())
        advantages: torch.Tensor = self.adv(features)
        return advantages - advantages.mean(1, keepdim=True) + self.val(features)


def save_with_optimiser(path: Path) -> Values:
    online, target = Duelling(), Duelling()
    adam = torch.optim.Adam(online.parameters())
    online(torch.ones(1, 4, 84, 84)).sum().backward()
    adam.step()
    torch.save({"target": target.state_dict(), "net": online.state_dict(), "optimizer": adam.state_dict()}, path)
    return online


def playable(folder: Path) -> dict[Path, Values]:
    """Each file, with the function that gives its Q-values in PyTorch."""
    network = sequential_dqn().half()
    torch.save(network.state_dict(), folder / "half.pt")
    network.float()
    torch.save(network.state_dict(), folder / "dqn.cleanrl_model")
    save_file(network.state_dict(), folder / "bare.safetensors")
    network.to(memory_format=torch.channels_last)
    torch.save({"model": network.state_dict(), "step": 7}, folder / "channels-last.pt", pickle_protocol=4)
    names = ("half.pt", "dqn.cleanrl_model", "bare.safetensors", "channels-last.pt")
    files: dict[Path, Values] = {folder / name: lambda frames: network["network"](frames / 255) for name in names}
    files[folder / "sb3.zip"] = save_dqn(folder / "sb3.zip")
    files[folder / "sb3-deeper.zip"] = save_dqn(folder / "sb3-deeper.zip", net_arch=[512])
    files[folder / "sb3-narrowing.zip"] = save_dqn(folder / "sb3-narrowing.zip", net_arch=[256, 64])
    files[folder / "duelling.pth"] = save_with_optimiser(folder / "duelling.pth")
    return files


def unplayable(folder: Path) -> dict[Path, str]:
    """Each file, with words that its refusal must have."""
    PPO("CnnPolicy", stacked_breakout()).save(folder / "ppo.zip")
    DQN("MlpPolicy", "CartPole-v1").save(folder / "mlp.zip")
    save_dqn(folder / "unstacked.zip", frames=1)
    save_dqn(folder / "tanh.zip", net_arch=[512], activation_fn=nn.Tanh)
    torch.save(sequential_dqn(), folder / "whole.pt")
    torch.save(sequential_dqn().state_dict(), folder / "old.pt", _use_new_zipfile_serialization=False)
    causes = {
        "ppo.zip": "PPO",
        "mlp.zip": "MlpPolicy",
        "unstacked.zip": "stack of 1 frame",
        "tanh.zip": "Tanh",
        "whole.pt": "state_dict",
        "old.pt": "before 1.6",
    }
    return {folder / name: cause for name, cause in causes.items()}
