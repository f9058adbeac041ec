"""The C header and the plots."""

import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import naive
import pytest
from helpers import ttt

import ttt_fast
from ttt_fast import InputError

PROGRAM = r"""
#include <stdio.h>
#include "player.h"
#include "player.h"
int main(void) {
    char board[64];
    int cells[TTT_CELLS], i, count;
    double chances[TTT_CELLS];
    puts(TTT_STRATEGY);
    while (scanf("%63s", board) == 1) {
        count = ttt_moves(board, cells, chances);
        if (count != ttt_moves(board, cells, NULL)) return 1;
        for (i = 0; i < count; i++) printf("%d:%.17g ", cells[i], chances[i]);
        puts("");
    }
    return 0;
}
"""


@pytest.mark.parametrize(
    ("compiler", "strategy", "start"),
    [
        ("cc -std=c99", '10%: random, weighted-parity # */ "\\ ??/ \u00e9 @k@', naive.State()),
        ("c++ -x c++ -std=c++11", "scan-win, corner", naive.State.empty(3, 4, 2, "O")),
    ],
)
def test_the_header_plays_the_strategy_in_every_position(compiler, strategy, start):
    if not shutil.which(compiler.split()[0]):
        pytest.skip(f"needs {compiler}")
    ttt_fast.export(strategy, to="c", out="player.h", **start.options)
    Path("main.c").write_text(PROGRAM)
    subprocess.run([*compiler.split(), "-Wall", "-Wextra", "-pedantic", "-Werror", "main.c", "-o", "main"], check=True)
    states = naive.reachable(start)
    boards = "\n".join([*(state.board for state in states), "X" * len(start.board), "X?", "X"])
    name, *answers = subprocess.run(
        ["./main"], input=boards, encoding="utf-8", capture_output=True, check=True
    ).stdout.splitlines()
    found = [{int(pair.split(":")[0]): float(pair.split(":")[1]) for pair in answer.split()} for answer in answers]
    assert name == strategy
    assert (
        found
        == [{} if naive.result(state) else pytest.approx(naive.moves(strategy, state)) for state in states] + [{}] * 3
    )


def test_an_export_replaces_nothing_without_force():
    Path("player.h").write_text("mine")
    assert "--force" in ttt("export", "win", "--to", "c", "--out", "player.h", status=2).stderr
    assert Path("player.h").read_text() == "mine"


@pytest.mark.parametrize(
    ("question", "words"),
    [
        (lambda: ttt_fast.simulate("win # $\\frac$ <b>", n=1000), "win # $\\frac$ <b>"),
        (lambda: ttt_fast.exact(by="opening"), "35.7%"),
        (lambda: ttt_fast.exact(by="length"), "moves played"),
        (lambda: ttt_fast.simulate(size="15x15", n=100, by="opening"), "the first 16"),
        (lambda: ttt_fast.best("X........"), "loss 6"),
        (lambda: ttt_fast.best("XXXOO...."), "X has won"),
        (lambda: ttt_fast.best(size="8x8", seconds=0.01), "unsettled"),
        (lambda: ttt_fast.best(against="random"), "best replies to random"),
        (lambda: ttt_fast.audit("weighted"), "move 4 is fatal"),
        (lambda: ttt_fast.tournament("random", "expert"), "1. expert"),
    ],
)
@pytest.mark.slow
def test_a_plot_is_labelled(question, words):
    ttt_fast.plot(question(), "plot.svg")
    assert words in " ".join(ElementTree.parse("plot.svg").getroot().itertext())


def test_a_plot_from_the_command():
    ttt("best", "--plot", "best.png")
    assert Path("best.png").read_bytes().startswith(b"\x89PNG")
    assert "--force" in ttt("simulate", "-n", "1T", "--plot", "best.png", status=2).stderr
    with pytest.raises(InputError, match="no plot of Enumeration"):
        ttt_fast.plot(ttt_fast.enumerate(), "tree.png")
