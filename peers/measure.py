"""Measures a peer under a run's settings, and prints JSON.

Usage: measure.py sb3|torch|tune RUN SCRATCH [THREADS [compile]]
"""

import copy
import json
import statistics
import sys
import time
import tomllib
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch

from network import Network, atari, gym_name

# The buffer's size changes no peer's speed, so it is the default run's throughout.
BUFFER, EPSILON, RATE = 2000, 0.1, 2.5e-4
TIMED_UPDATES = 100


class Settings:
    def __init__(self, run: Path) -> None:
        config = tomllib.loads((run / "config.toml").read_text())
        self.model, self.game = str(run / "model.safetensors"), str(config["game"])
        self.batch, self.period = int(config["batch_size"]), int(config["update_period_steps"])
        self.target_period = int(config["target_period_steps"])
        self.environments = min(self.period, 16)  # their actions are chosen in one batch


def median_ms(work: Callable[[], object], times: int) -> float:
    spans = []
    for _ in range(times + 5):
        start = time.perf_counter()
        work()
        spans.append(time.perf_counter() - start)
    return 1000 * statistics.median(spans[5:])


def seconds(work: Callable[[], object], times: int = 1) -> float:
    start = time.perf_counter()
    for _ in range(times):
        work()
    return time.perf_counter() - start


def measure_sb3(settings: Settings, scratch: Path) -> dict[str, float]:
    from stable_baselines3 import DQN
    from stable_baselines3.common.env_util import make_atari_env
    from stable_baselines3.common.vec_env import VecFrameStack

    def environments() -> VecFrameStack:
        return VecFrameStack(
            make_atari_env(f"{gym_name(settings.game)}NoFrameskip-v4", settings.environments, seed=0), 4
        )

    imported_at = time.time()
    model = DQN(
        "CnnPolicy",
        environments(),
        learning_rate=RATE,
        buffer_size=BUFFER,
        batch_size=settings.batch,
        train_freq=settings.period // settings.environments,
        target_update_interval=settings.target_period,
        learning_starts=BUFFER,
        exploration_initial_eps=EPSILON,
        exploration_final_eps=EPSILON,
        device="cpu",
    )
    model.learn(1)
    first_step_at = time.time()
    model.learn(BUFFER + 10 * settings.period, reset_num_timesteps=False)
    steps = TIMED_UPDATES * settings.period
    train = steps / seconds(lambda: model.learn(steps, reset_num_timesteps=False))
    observation = model.env.reset()[:1]
    model.save(scratch / "sb3.zip")
    model.save_replay_buffer(scratch / "buffer.pkl")

    def resume() -> None:
        model.replay_buffer = None
        resumed = DQN.load(scratch / "sb3.zip", environments())
        resumed.load_replay_buffer(scratch / "buffer.pkl")
        resumed.learn(1, reset_num_timesteps=False)

    return {
        "first_step_at": first_step_at,
        "train": train,
        "update": median_ms(lambda: model.train(1, settings.batch), 30),
        "action": median_ms(lambda: model.predict(observation, deterministic=True), 200),
        "resumed_at": imported_at + seconds(resume),
    }


class DoubleDQN:
    """A lean loop on our network: channels last throughout, fused Adam, and bytes in the buffer."""

    def __init__(self, settings: Settings, compiled: bool) -> None:
        torch.set_flush_denormal(True)
        self.settings = settings
        self.online = Network(settings.model).to(memory_format=torch.channels_last)
        self.target = copy.deepcopy(self.online)
        self.optimizer = torch.optim.Adam(self.online.parameters(), RATE, eps=1e-6, fused=True)
        self.loss = torch.compile(self.td_loss) if compiled else self.td_loss
        self.states = torch.zeros(BUFFER, 84, 84, 4, dtype=torch.uint8)
        self.actions = torch.zeros(BUFFER, 1, dtype=torch.long)
        self.rewards, self.discounts = torch.zeros(BUFFER), torch.zeros(BUFFER)
        self.envs = [atari(settings.game, noop_max=30) for _ in range(settings.environments)]
        self.observations = np.stack([env.reset(seed=i)[0] for i, env in enumerate(self.envs)])
        self.random, self.lives, self.steps = np.random.default_rng(0), [0] * len(self.envs), 0

    def best(self, states: torch.Tensor) -> list[int]:
        with torch.inference_mode():
            return [int(action) for action in self.online(states.permute(0, 3, 1, 2)).argmax(1).tolist()]

    def step(self, epsilon: float) -> None:
        """Plays one step in every environment."""
        first = self.steps % BUFFER
        states = self.states[first : first + len(self.envs)]
        states[:] = torch.from_numpy(self.observations).permute(0, 2, 3, 1)
        greedy = self.best(states) if epsilon < 1 else []
        for i, env in enumerate(self.envs):
            action = int(self.random.integers(self.online.actions)) if self.random.random() < epsilon else greedy[i]
            observation, reward, over, _, info = env.step(action)
            self.actions[first + i], self.rewards[first + i] = action, min(reward, 1)
            self.discounts[first + i] = 0.99 * (info["lives"] == self.lives[i])
            self.observations[i], self.lives[i] = env.reset()[0] if over else observation, info["lives"]
        self.steps += len(self.envs)

    def td_loss(self, states: torch.Tensor, following: torch.Tensor, slots: torch.Tensor) -> torch.Tensor:
        with torch.no_grad():
            value = self.target(following).gather(1, self.online(following).argmax(1, keepdim=True))[:, 0]
            goal = self.rewards[slots] + self.discounts[slots] * value
        return torch.nn.functional.huber_loss(self.online(states).gather(1, self.actions[slots])[:, 0], goal)

    def update(self) -> None:
        stride = len(self.envs)
        slots = (self.steps + torch.randint(BUFFER - stride, (self.settings.batch,))) % BUFFER
        states, following = (self.states[at].permute(0, 3, 1, 2) for at in (slots, (slots + stride) % BUFFER))
        self.optimizer.zero_grad()
        self.loss(states, following, slots).backward()
        self.optimizer.step()

    def train_period(self) -> None:
        for _ in range(self.settings.period // len(self.envs)):
            self.step(EPSILON)
        self.update()
        if self.steps % self.settings.target_period < self.settings.period:
            self.target.load_state_dict(self.online.state_dict())


def measure_torch(settings: Settings, compiled: bool, update_only: bool) -> dict[str, float]:
    agent = DoubleDQN(settings, compiled)
    agent.step(1)
    first_step_at = time.time()
    while agent.steps < BUFFER:
        agent.step(1)
    measured = {"first_step_at": first_step_at, "update": median_ms(agent.update, 30)}
    if update_only:
        return measured
    measured["train"] = TIMED_UPDATES * settings.period / seconds(agent.train_period, TIMED_UPDATES)
    measured["action"] = median_ms(lambda: agent.best(agent.states[:1]), 200)
    agent.states.random_(256)
    return measured | {"noise": median_ms(agent.update, 15)}


def main(peer: str, run: str, scratch: str, threads: str = "2", mode: str = "eager") -> None:
    torch.set_num_threads(int(threads))
    settings = Settings(Path(run))
    if peer == "sb3":
        print(json.dumps(measure_sb3(settings, Path(scratch))))
    else:
        print(json.dumps(measure_torch(settings, mode == "compile", peer == "tune")))


if __name__ == "__main__":
    main(*sys.argv[1:])
