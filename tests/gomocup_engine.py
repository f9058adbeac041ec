"""A strict engine for the Gomocup protocol. It exits with 9 at any breach, and takes the first open cell.

Its arguments are habits of real engines, or faults.
"""

import os
import re
import sys
import time

habits, size, stones, info, has_just_moved = set(sys.argv[1:]), None, {}, {}, False


def say(*lines):
    end = "\r" if "cr" in habits else "\r\n"
    sys.stdout.write("".join(line + end for line in lines))
    sys.stdout.flush()


def require(condition, what):
    if not condition:
        print(what, file=sys.stderr)
        sys.exit(9)


def lines():
    with open("heard", "a") as log:
        for line in sys.stdin.buffer:
            require(line.endswith(b"\r\n"), "no CRLF")
            print(line.decode().strip(), file=log, flush=True)
            yield line.decode().strip()


def place(text):
    x, y, field = map(int, re.fullmatch(r"(\d+),(\d+),([12])", text).groups())
    require(x < size[0] and y < size[1] and (x, y) not in stones, f"bad stone {text}")
    stones[x, y] = field


def move():
    global has_just_moved
    require({"timeout_turn", "timeout_match", "time_left", "rule"} <= info.keys(), "INFO is missing")
    own = list(stones.values()).count(1)
    require(len(stones) - 2 * own in (0, 1), "it is not its turn")
    x, y = next((x, y) for y in range(size[1]) for x in range(size[0]) if (x, y) not in stones)
    if "chatters" in habits:
        say("MESSAGE thinking", "", "DEBUG 1,1", *["DEBUG " + "x" * 1000] * 100)
    if "suggests" in habits:
        say(f"SUGGEST {x},{y}")
        require(next(commands) == f"PLAY {x},{y}", "no PLAY")
    if "slow" in habits:
        time.sleep(info["timeout_turn"] / 1000 + 0.1)
    if "hangs" in habits:
        time.sleep(1000)
    if "crashes" in habits:
        os._exit(3)
    say(
        "ERROR no idea"
        if "errs" in habits
        else "99,99"
        if "strays" in habits
        else f"{x},{y}" + " 17 nodes" * ("adds" in habits)
    )
    stones[x, y], has_just_moved = 1, True


commands = lines()
for command in commands:
    word, _, rest = command.partition(" ")
    if has_just_moved and "drops" in habits:  # as Rapfi does
        has_just_moved = False
        say(*(f"ERROR Unknown command: {each}" for each in rest.split()))
    elif word in ("START", "RECTSTART"):
        size = [int(each) for each in rest.split(",")] * 2
        say("ERROR unsupported size" if "refuses" in habits else "OK")
    elif word == "END":
        break
    elif word == "INFO":
        key, value = rest.split()
        info[key] = int(value)
    elif word == "RESTART" and not habits & {"old", "mute"}:
        stones.clear()
        time.sleep(0.8 if "slow" in habits else 0)
        say("OK")
    elif word == "BEGIN":
        require(size and not stones, "BEGIN in the middle of a game")
        move()
    elif word == "TURN":
        place(f"{rest},2")
        move()
    elif word == "BOARD":
        require(not stones, "BOARD in the middle of a game")
        for stone in iter(commands.__next__, "DONE"):
            place(stone)
        move()
    else:
        require(word == "RESTART", f"unknown command {command}")
        say(*["UNKNOWN"] * ("mute" not in habits))
