"""Our network in PyTorch, and Breakout in Gymnasium."""

import ale_py
import gymnasium
import torch
from safetensors import safe_open
from torch import nn

gymnasium.register_envs(ale_py)


class Network(nn.Module):
    """The network in a model.safetensors, built from that file alone."""

    def __init__(self, path: str) -> None:
        super().__init__()
        with safe_open(path, "pt") as file:
            metadata = file.metadata()
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        self.paper = metadata["head"] == "paper"
        self.duelling = metadata["head"] == "duelling"
        self.categorical = metadata["head"] == "categorical"
        self.actions = int(metadata["actions"])
        self.conv1 = nn.Conv2d(4, 32, 8, 4)
        self.conv2 = nn.Conv2d(32, 64, 4, 2)
        self.conv3 = nn.Conv2d(64, 64, 3, 1)
        self.head = nn.ModuleDict()
        while (name := f"head.{len(self.head) + 1}.weight") in tensors:
            outputs, inputs = tensors[name].shape
            self.head[str(len(self.head) + 1)] = nn.Linear(inputs, outputs, bias=not self.paper)
        self.load_state_dict(tensors)

    def forward(self, frames: torch.Tensor) -> torch.Tensor:
        x = frames.float() / 255
        for conv in (self.conv1, self.conv2, self.conv3):
            x = conv(x).relu_()
        first, *rest = self.head.values()
        x = first(x.flatten(1)).relu_()
        if self.paper:
            x = x.unflatten(1, (self.actions, -1))
            for layer in rest:
                x = layer(x).relu()
            return x.mean(-1)
        for layer in rest[:-1]:
            x = layer(x).relu()
        x = rest[-1](x)
        if self.duelling:
            advantages, value = x[:, :-1], x[:, -1:]
            return value + advantages - advantages.mean(-1, keepdim=True)
        if self.categorical:
            rows = x.unflatten(1, (self.actions + 1, -1))
            advantages, value = rows[:, :-1], rows[:, -1:]
            return (value + advantages - advantages.mean(1, keepdim=True)).softmax(-1) @ torch.linspace(-10, 10, 51)
        return x


def bare_breakout(**variant: int) -> gymnasium.Env:
    return gymnasium.make("ALE/Breakout-v5", frameskip=1, repeat_action_probability=0, **variant)


def gym_name(game: str) -> str:
    return game.title().replace("_", "")


def atari(game: str, noop_max: int) -> gymnasium.Env:
    bare = gymnasium.make(f"ALE/{gym_name(game)}-v5", frameskip=1, repeat_action_probability=0)
    return gymnasium.wrappers.FrameStackObservation(gymnasium.wrappers.AtariPreprocessing(bare, noop_max=noop_max), 4)
