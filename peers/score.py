"""Scores an exported ONNX model in Gymnasium, with nothing of ours but that file."""

import argparse
import json

import ale_py
import gymnasium
import numpy as np
import onnxruntime

gymnasium.register_envs(ale_py)

# ε, sticky actions, no-op frames, cap in frames, and whether FIRE is pressed for the agent.
PROTOCOLS = {
    "dqn-2015": (0.05, 0.0, 30, 18_000, False),
    "dopamine": (0.001, 0.25, 0, 108_000, False),
    "dqn-zoo": (0.001, 0.0, 30, 108_000, False),
    "nature": (0.05, 0.0, 30, 18_000, True),
    "sticky": (0.001, 0.25, 0, 108_000, True),
}
FIRE = 1


def play(
    path: str, protocol: str, games: int, seed: int, temperature: float = 0, rise_steps: int = 0
) -> tuple[list[int], int]:
    """Returns the scores, and the steps that were played. The temperature and its rise are those of breakout eval."""
    epsilon, sticky, noop_max, cap, auto_serve = PROTOCOLS[protocol]
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    network = onnxruntime.InferenceSession(path, options)
    metadata = network.get_modelmeta().custom_metadata_map
    game = metadata["game"].title().replace("_", "")
    frame_skip = int(metadata.get("frame_skip", "4").replace("unknown", "4"))
    env = gymnasium.make(
        f"ALE/{game}-v5", frameskip=1, repeat_action_probability=sticky, max_num_frames_per_episode=cap
    )
    env = gymnasium.wrappers.FrameStackObservation(gymnasium.wrappers.AtariPreprocessing(env, noop_max, frame_skip), 4)
    auto_serve &= "FIRE" in env.unwrapped.get_action_meanings()
    rng = np.random.default_rng(seed)

    scores, steps = [], 0
    for _ in range(games):
        frames, info = env.reset(seed=int(rng.integers(1 << 31)))
        score, lives, quiet_steps, done = 0, info["lives"] + 1, 0, False
        while not done:
            if auto_serve and info["lives"] < lives:
                action = FIRE
            elif rng.random() < epsilon:
                action = int(rng.integers(env.action_space.n))
            else:
                values = network.run(None, {"frames": frames[None]})[0]
                if temperature > 0:
                    # With Gumbel noise, the largest value is a draw from softmax(Q / temperature).
                    risen = temperature * (1 + quiet_steps / rise_steps if rise_steps else 1)
                    values = values + rng.gumbel(scale=risen, size=values.shape)
                action = int(values.argmax())
            lives = info["lives"]
            frames, reward, over, truncated, info = env.step(action)
            score, steps = score + int(reward), steps + 1
            quiet_steps = 0 if reward or info["lives"] < lives else quiet_steps + 1
            done = over or truncated
        scores.append(score)
    return scores, steps


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--protocol", choices=PROTOCOLS, default="dqn-2015")
    parser.add_argument("--games", type=int, default=30)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--temperature", type=float, default=0)
    parser.add_argument("--temperature-rise-steps", type=int, default=0)
    asked = parser.parse_args()
    played, taken = play(
        asked.model, asked.protocol, asked.games, asked.seed, asked.temperature, asked.temperature_rise_steps
    )
    error = np.std(played, ddof=1) / np.sqrt(len(played)) if len(played) > 1 else None
    print(json.dumps({"mean": np.mean(played), "standard_error": error, "scores": played, "steps": taken}))
