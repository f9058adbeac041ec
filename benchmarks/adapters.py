"""Does an agent make the same moves through our adapters as in the library that it was written for?

Each agent's move is a hash of all that it is told and of its own earlier turns, so any difference changes its games.
The libraries go in a virtual environment of their own, since Kaggle's pins the versions of many others.
"""

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import pyarrow.parquet as pq
from harness import Row

import ttt_fast

AGENTS = 50
# Later releases of Kaggle's have no tictactoe.
KAGGLE = {"connectx": "kaggle-environments", "tictactoe": "kaggle-environments==1.16.11"}
AGENT = """
import json, zlib
turns = []
def pick(told, legal):
    turns.append(told)
    return legal[zlib.crc32(json.dumps([{salt}, turns], sort_keys=True).encode()) % len(legal)]
def policy(observation, agent):
    told = {{name: [str(each.dtype), each.tolist()] for name, each in observation.items()}}
    return pick([told, agent], observation["action_mask"].nonzero()[0].tolist())
def act(obs, config):
    rules = [config.rows, config["columns"], config.inarow] if len(obs.board) > 9 else []
    told = [obs["board"], obs.mark, obs.step, obs.remainingOverageTime, config.actTimeout, config.episodeSteps, rules]
    return pick(told, [at for at in range(config.columns if rules else 9) if not obs.board[at]])
"""
IN_KAGGLE = """
from kaggle_environments import make
def play(file):
    steps = make({name!r}).run([file, file])
    return [step[ply % 2].action for ply, step in enumerate(steps[1:])]
"""
IN_PETTINGZOO = """
import importlib, runpy
def play(file):
    env, actions = importlib.import_module("pettingzoo.classic.{name}").env(), []
    env.reset()
    policies = {{agent: runpy.run_path(file)["policy"] for agent in env.agents}}
    while not env.last()[2]:
        actions.append(policies[env.agent_selection](env.last()[0], env.agent_selection))
        env.step(actions[-1])
    return actions
"""


def install(*packages: str) -> None:
    subprocess.run(["theirs/bin/pip", "install", "-q", *packages], check=True, capture_output=True)


def their_games(script: str, files: list[str]) -> list[list[int]]:
    script += f"import json; json.dump([play(file) for file in {files}], open('games.json', 'w'))"
    subprocess.run(["theirs/bin/python", "-c", script], check=True, capture_output=True)
    return json.loads(Path("games.json").read_text())


def our_game(bot: str, has_gravity: bool) -> list[int]:
    ttt_fast.simulate(bot, n=1, variant="gravity" if has_gravity else None, out="game.parquet", force=True)
    (game,) = pq.read_table("game.parquet").to_pylist()
    cells = [cell for name, cell in game.items() if name.startswith("move") and cell is not None]
    return [cell % 7 for cell in cells] if has_gravity else cells


def compared(name: str, package: str, script: str, bot: str) -> Row:
    files = [f"agent{salt}.py" for salt in range(AGENTS)]
    theirs = their_games(script.format(name=name), files)
    same = sum(our_game(file + bot, "connect" in name) == game for file, game in zip(files, theirs, strict=True))
    asking = f"from importlib.metadata import version; print(version({package!r}))"
    version = subprocess.check_output(["theirs/bin/python", "-c", asking], text=True).strip()
    return Row(f"`{name}`, in {package} {version}", f"{same} of {AGENTS}, with {sum(map(len, theirs))} moves")


def rows() -> Iterator[Row]:
    for salt in range(AGENTS):
        Path(f"agent{salt}.py").write_text(AGENT.format(salt=salt))
    subprocess.run([sys.executable, "-m", "venv", "theirs"], check=True)
    install("pettingzoo", "pygame-ce", "flask", "jsonschema", "requests", "pydantic")
    for name in ("tictactoe_v3", "connect_four_v3"):
        yield compared(name, "pettingzoo", IN_PETTINGZOO, ":policy via pettingzoo")
    for name, requirement in KAGGLE.items():
        install("--no-deps", requirement)
        yield compared(name, "kaggle-environments", IN_KAGGLE, " via kaggle")
