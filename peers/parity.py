"""Checks breakout against Gymnasium, PyTorch, ONNX Runtime, ale-py and TensorBoard. Usage: parity.py BREAKOUT"""

import csv
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import onnx
import onnxruntime
import torch
from stable_baselines3.common.atari_wrappers import MaxAndSkipEnv, WarpFrame
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from foreign import Export, exports
from network import Network, atari, bare_breakout
from score import play
from strangers import Values, playable, unplayable

STEP = np.dtype([("first", "?"), ("last", "?"), ("action", "u1"), ("q", "<f4", 4), ("frames", "u1", (4, 84, 84))])
HEADS = (
    "--head paper",
    "--head paper --head-layers 3 --head-width 72",
    "--head linear --head-layers 2",
    "--head duelling",
    "--head categorical --learning-rate 3e-3",
)
# A categorical Q-value is a mean of returns from -10 to 10. However small it is, float32 rounds it at their size.
RETURNS_ROUNDING = float(np.spacing(np.float32(10)))


def run(*command: object) -> bytes:
    return subprocess.run([str(word) for word in command], check=True, stdout=subprocess.PIPE).stdout


def report(passed: bool, finding: str) -> bool:
    print("ok  " if passed else "FAIL", finding)
    return passed


def check_observations(steps: np.ndarray) -> bool:
    env = atari("breakout", noop_max=0)
    worst = compared = 0
    for step in steps:
        if step["first"]:
            env.reset(seed=0)
        theirs, _, over, _, _ = env.step(int(step["action"]))
        if over != step["last"]:
            return report(False, "a game ends at another step than in Gymnasium")
        # When a game ends within a step, Gymnasium shows screens from the step before.
        if not over:
            worst = max(worst, int(np.abs(theirs[-1].astype(int) - step["frames"][-1]).max()))
            compared += 1
    return report(
        worst <= 1 and compared > 500, f"{compared} observations are within {worst} grey level of Gymnasium's"
    )


def observe(model: Path) -> np.ndarray:
    return np.frombuffer(run("go", "run", "./peers/observations", model), STEP)


def check_values(steps: np.ndarray, values: Values, whose: str, rounding: float = 0) -> bool:
    with torch.no_grad():
        theirs = values(torch.from_numpy(steps["frames"].copy())).numpy()
    largest = float(np.abs(theirs).max())
    gap = float(np.abs(theirs - steps["q"]).max())
    finding = f"Q-values are within {gap / largest:.1e} of ours, relative to the largest: {whose}"
    return report(gap < 1e-5 * largest + rounding, finding)


def export_onnx(program: str, model: object, path: Path) -> Values:
    run(program, "export", model, "--out", path)
    onnx.checker.check_model(path, full_check=True)
    session = onnxruntime.InferenceSession(path)
    return lambda frames: torch.from_numpy(session.run(None, {"frames": frames.numpy()})[0])


def check_strangers(program: str, folder: Path) -> list[bool]:
    passed = []
    for path, values in playable(folder).items():
        ours = path.with_name(path.name + ".safetensors")
        scale = ["--pixels", "0-255"] if path.name == "duelling.pth" else []
        run(program, "export", path, "--game", "breakout", "--out", ours, *scale)
        passed.append(check_values(observe(ours), values, f"PyTorch on {path.name}"))
    for path, cause in unplayable(folder).items():
        said = subprocess.run([program, "eval", path], check=False, capture_output=True, text=True)
        passed.append(
            report(said.returncode == 1 and cause in said.stderr, said.stderr.split(f"{folder}/")[-1].split("\n")[0])
        )
    return passed


def check_wrappers(steps: np.ndarray) -> bool:
    """Stable-Baselines3 and CleanRL take the maximum of two screens in colour, and we take it in grey."""
    env = WarpFrame(MaxAndSkipEnv(bare_breakout()))
    gaps = []
    for step in steps:
        if step["first"]:
            env.reset(seed=0)
        theirs, _, over, _, _ = env.step(int(step["action"]))
        if not over:
            gaps.append(np.abs(theirs[..., 0].astype(int) - step["frames"][-1]))
    return report(np.max(gaps) <= 1, f"Stable-Baselines3's frames are within {np.max(gaps)} grey level of ours")


def check_trace(program: str, folder: Path, flags: str, **variant: int) -> bool:
    trace = folder / "trace.jsonl"
    scores = json.loads(run(program, "eval", *flags.split(), "--games", 5, "--trace", trace, "--json"))["scores"]
    lines: list[dict[str, Any]] = [json.loads(line) for line in trace.read_text().splitlines()]
    env = bare_breakout(**variant)
    ale = env.unwrapped.ale
    actions = ale.getLegalActionSet() if variant.get("full_action_space") else ale.getMinimalActionSet()
    cap = 18_000 if "dqn-2015" in flags else 108_000
    replayed, agreed = [], True
    for game in range(len(scores)):
        env.reset()
        frame = score = 0
        for line in (line for line in lines if line["game"] == game):
            score += sum(ale.act(actions[0]) for _ in range(line["frame"] - frame))
            frame = min(line["frame"] + 4, cap)
            reward = sum(ale.act(actions[line["action"]]) for _ in range(frame - line["frame"]))
            agreed &= (reward, ale.lives()) == (line["reward"], line["lives"])
            score += reward
        agreed &= ale.game_over() or frame == cap
        replayed.append(score)
    return report(
        agreed and replayed == scores and sum(scores) > 0,
        f"a trace of {len(lines)} steps replays in ale-py to {replayed}: {flags}",
    )


def whole_screens() -> gymnasium.Env:
    return gymnasium.wrappers.AtariPreprocessing(bare_breakout(), noop_max=0, screen_size=(160, 210))


def shrink(screens: np.ndarray) -> np.ndarray:
    """The mean over each pixel's area. OpenCV rounds a few the other way, which could tip an action."""
    rows, columns = (np.repeat(np.eye(size), 84, 0).reshape(84, size, size).sum(1) for size in (210, 160))
    return np.floor(rows @ screens @ columns.T / (210 * 160) + 0.5).astype(np.uint8)


def check_onnx_agents(program: str, folder: Path) -> list[bool]:
    screens = np.stack([whole_screens().reset(seed=0)[0]] * 4)[None]
    agents = exports(folder, torch.from_numpy(shrink(screens)), torch.from_numpy(screens))
    return [passed for agent in agents for passed in check_onnx_agent(program, folder, agent)]


def check_onnx_agent(program: str, folder: Path, agent: Export) -> list[bool]:
    """Follows our game in Gymnasium, and asks PyTorch for each action."""
    flags, trace = f"{agent.path} --game breakout {agent.flags}".strip(), folder / "greedy.jsonl"
    rules = "--protocol nature --epsilon 0 --max-noop-frames 0 --max-frames 4000 --games 1"
    run(program, "eval", *flags.split(), *rules.split(), "--trace", trace)
    env = whole_screens()
    first, info = env.reset(seed=0)
    frames, serving, ours, theirs = [first] * 4, True, [], []
    for line in map(json.loads, trace.read_text().splitlines()):
        if not serving:
            stack = np.stack(frames) if agent.whole_screen else shrink(np.stack(frames))
            with torch.no_grad():
                theirs.append(int(agent.values(torch.from_numpy(stack)[None]).argmax()))
            ours.append(line["action"])
        lives = info["lives"]
        frame, _, _, _, info = env.step(line["action"])
        frames, serving = [frame] * 4 if serving else [*frames[1:], frame], info["lives"] < lives
    same = sum(a == b for a, b in zip(ours, theirs, strict=True))
    finding = (
        f"{agent.path.name} picks PyTorch's action at {same} of {len(ours)} steps, and uses {len(set(ours))} actions"
    )
    return [
        report(same == len(ours) and len(set(ours)) > 1, finding),
        check_trace(program, folder, f"{flags} --protocol dqn-2015"),
    ]


def check_score(program: str, folder: Path) -> bool:
    games, path = 30, folder / "builtin.onnx"
    export_onnx(program, "builtin", path)
    ours = json.loads(run(program, "eval", "builtin", "--protocol", "dqn-2015", "--games", games, "--json"))["scores"]
    theirs, _ = play(str(path), "dqn-2015", games, seed=0)
    error = np.sqrt((np.var(ours, ddof=1) + np.var(theirs, ddof=1)) / games)
    return report(
        abs(np.mean(ours) - np.mean(theirs)) < 2 * error,
        f"the built-in agent scores {np.mean(theirs):.0f} in Gymnasium and {np.mean(ours):.0f} here, ± {2 * error:.0f}",
    )


def check_events(folder: Path) -> bool:
    events = EventAccumulator(str(folder)).Reload()
    with (folder / "episodes.csv").open() as file:
        rows = list(csv.DictReader(file))
    agreed = len(events.Scalars("steps_per_second")) == len(rows)
    for tag in ("score", "loss", "epsilon", "mean_q", "live_features"):
        theirs = [(event.step, event.value) for event in events.Scalars(tag)]
        ours = [(int(row["steps"]), float(row[tag])) for row in rows if row[tag]]
        agreed &= len(theirs) == len(ours) and bool(np.allclose(theirs, ours, rtol=1e-5, atol=0))
    return report(agreed, f"TensorBoard reads the {len(rows)} episodes of a paused and resumed run")


def main(program: str) -> int:
    passed = []
    with tempfile.TemporaryDirectory() as scratch:
        for i, head in enumerate(HEADS):
            folder = Path(scratch, str(i))
            settings = f"{head} --episodes 4 --episode-steps 500 --warmup-steps 600 --test-games 1".split()
            run(program, "train", "--out", folder, "--stop-after", 1111, *settings)
            run(program, "train", "--resume", folder)
            model = folder / "model.safetensors"
            steps = observe(model)
            rounding = RETURNS_ROUNDING if "categorical" in head else 0
            exported = export_onnx(program, model, folder / "q.onnx")
            passed.append(check_values(steps, Network(str(model)), f"PyTorch, {head}", rounding))
            passed.append(check_values(steps, exported, f"ONNX Runtime, {head}", rounding))
        passed += [check_observations(steps), check_wrappers(steps), check_events(folder)]
        passed += check_strangers(program, folder)
        passed += check_onnx_agents(program, folder)
        passed.append(check_trace(program, folder, "random"))
        passed.append(check_trace(program, folder, "builtin --protocol dqn-2015"))
        variant = "random --mode 4 --difficulty 1 --full-actions"
        passed.append(check_trace(program, folder, variant, mode=4, difficulty=1, full_action_space=True))
        passed.append(check_score(program, folder))
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
