"""The rules and the questions again, slow and obvious. It shares only the parser with the product."""

import math
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, partial

from ttt_fast.game import Game
from ttt_fast.rules.parser import parse
from ttt_fast.rules.syntax import Cell, Chance, Gated, Not, RuleList

MAGIC = [2, 7, 6, 9, 5, 1, 4, 3, 8]
NOTHING = frozenset()


@cache
def all_lines(rows, columns, k):
    found = []
    for down, right in [(0, 1), (1, 0), (1, 1), (1, -1)]:
        runs = [[(r + i * down, c + i * right) for i in range(k)] for r in range(rows) for c in range(columns)]
        inside = [run for run in runs if all(0 <= r < rows and 0 <= c < columns for r, c in run)]
        found += sorted(([r * columns + c for r, c in run] for run in inside), key=min)
    return found


@cache
def lines_at(rows, columns, k, cell):
    return [line for line in all_lines(rows, columns, k) if cell in line]


@dataclass(frozen=True)
class State:
    rows: int = 3
    columns: int = 3
    k: int = 3
    board: str = "." * 9
    me: str = "X"
    variant: str | None = None

    @staticmethod
    def empty(rows=3, columns=3, k=3, first="X", variant=None):
        return State(rows, columns, k, "." * (rows * columns), first, variant)

    @property
    def you(self):
        return "O" if self.me == "X" else "X"

    @property
    def empties(self):
        return [cell for cell, mark in enumerate(self.board) if mark == "."]

    @property
    def open(self):
        """Those that may be played."""
        if self.variant != "gravity":
            return self.empties
        return [cell for cell in self.empties if self.board[cell + self.columns :][:1] != "."]

    @property
    def lines(self):
        return all_lines(self.rows, self.columns, self.k)

    @property
    def text(self):
        return "/".join(self.board[i : i + self.columns] for i in range(0, len(self.board), self.columns))

    @property
    def options(self):
        """The arguments that ask the product about this game."""
        first = self.me if self.board.count("X") == self.board.count("O") else self.you
        variant = {"variant": self.variant} if self.variant else {}
        return {"size": (self.rows, self.columns), "k": self.k, "first": first.lower(), **variant}

    def through(self, cell):
        return lines_at(self.rows, self.columns, self.k, cell)

    def play(self, cell):
        assert self.board[cell] == "."
        board = self.board[:cell] + self.me + self.board[cell + 1 :]
        return State(self.rows, self.columns, self.k, board, self.you, self.variant)


@cache
def result(state):
    for line in state.lines:
        if state.board[line[0]] != "." and len({state.board[cell] for cell in line}) == 1:
            return "xo"[(state.board[line[0]] == "O") != (state.variant == "misere")]
    return None if state.open else "draw"


def reachable(start):
    layer, found = {start}, []
    while layer:
        found += sorted(layer, key=lambda state: state.board)
        layer = {state.play(cell) for state in layer if not result(state) for cell in state.open}
    return found


def random_state(empty, marks, chance):
    """A game that goes on after that many random moves, or after as many as were possible."""
    state = empty
    for _ in range(marks):
        quiet = [cell for cell in state.open if not completes(state, state.me, cell)]
        if not quiet or len(state.empties) == 1:
            break
        state = state.play(chance.choice(quiet))
    return state


def images(rows, columns):
    grid = [[r * columns + c for c in range(columns)] for r in range(rows)]
    grids = [grid, grid[::-1], [row[::-1] for row in grid], [row[::-1] for row in grid[::-1]]]
    if rows == columns:
        grids += [list(zip(*each, strict=True)) for each in grids]
    return [[cell for row in each for cell in row] for each in grids]


def completes(state, mark, cell, lines=None):
    return any(all(state.board[c] == mark for c in line if c != cell) for line in lines or state.through(cell))


def new_threats(state, mark, cell):
    """The cells that would complete the threats that a mark on `cell` makes."""
    found = set()
    for line in state.through(cell):
        missing = [c for c in line if c != cell and state.board[c] != mark]
        if len(missing) == 1 and state.board[missing[0]] == ".":
            found.add(missing[0])
    return found


def forks(state, mark, cells):
    return [cell for cell in cells if len(new_threats(state, mark, cell)) >= 2]


def blocks_fork(state, cell, their_forks):
    after, completing = state.play(cell), new_threats(state, state.me, cell)
    return not forks(after, state.you, completing or [c for c in their_forks if c != cell])


@cache
def verdict(state, cell):
    """(1, 0 or -1 for the mover; plies)"""
    after = state.play(cell)
    if result(after):
        return {state.me.lower(): 1, "draw": 0}.get(result(after), -1), 1
    value, plies = max((verdict(after, reply) for reply in after.open), key=standing)
    return -value, plies + 1


def standing(found):
    return found[0], -found[0] * found[1]


@cache
def seen_ahead(state, cell, depth):
    """As `verdict`, where all that is not a win or a loss within `depth` moves is (0, 0)."""
    if completes(state, state.me, cell):
        return -1 if state.variant == "misere" else 1, 1
    after = state.play(cell)
    if depth == 1 or not after.open:
        return 0, 0
    value, plies = max((seen_ahead(after, reply, depth - 1) for reply in after.open), key=standing)
    return -value, (plies + 1) * abs(value)


@cache
def wins_by_threats(state, cell, own_moves):
    if completes(state, state.me, cell):
        return True
    if own_moves == 1 or (not state.variant and not new_threats(state, state.me, cell)):
        return False
    after = state.play(cell)
    if not any(completes(after, state.me, reply) for reply in after.open):
        return False
    if any(completes(after, after.me, reply) for reply in after.open):
        return False
    block, *others = (reply for reply in after.open if completes(after, state.me, reply))
    blocked = after.play(block)
    return bool(others) or any(wins_by_threats(blocked, next_cell, own_moves - 1) for next_cell in blocked.open)


def potential(state, cell):
    marks = [[state.board[c] for c in line] for line in state.through(cell)]
    own = sum(10 * 3 ** line.count(state.me) for line in marks if state.you not in line)
    return own + sum(9 * 3 ** line.count(state.you) for line in marks if state.me not in line)


def matches(state, cell, kind, what):
    """How often a term of `score[...]` matches."""
    if kind == "cell":
        return cell == int(what)
    if kind == "column":
        return cell % state.columns + 1 == int(what)
    if kind in ("mine", "theirs"):
        own, other = (state.me, state.you) if kind == "mine" else (state.you, state.me)
        lines = [[state.board[c] for c in line] for line in state.through(cell)]
        return sum(line.count(own) == int(what) and other not in line for line in lines)

    def place(down, right, steps):
        row, column = cell // state.columns + down * steps, cell % state.columns + right * steps
        if not (0 <= row < state.rows and 0 <= column < state.columns):
            return "|"
        return {state.me: "X", state.you: "O", ".": "."}[state.board[row * state.columns + column]] if steps else "*"

    def lies(down, right):
        return what == "".join(place(down, right, at - what.index("*")) for at in range(len(what)))

    return sum(lies(down, right) or lies(-down, -right) for down, right in [(0, 1), (1, 0), (1, 1), (1, -1)])


def score(terms, state, cell):
    summed = (term for term in terms if term.kind != "temperature")
    return sum(Fraction(term.weight) * matches(state, cell, term.kind, term.matches) for term in summed)


def board_sum(terms, state, chooser):
    """The terms of `minimax-D[...]`."""
    other = "XO".replace(chooser, "")
    lines = Counter(
        (marks.count(chooser), marks.count(other)) for marks in ([state.board[c] for c in line] for line in state.lines)
    )
    counts = {
        "mine": lambda n: lines[n, 0],
        "theirs": lambda n: lines[0, n],
        "column": lambda n: state.board[n - 1 :: state.columns].count(chooser) * (n <= state.columns),
        "cell": lambda n: {chooser: 1, other: -1, ".": 0}[state.board[n]],
    }
    return sum(Fraction(term.weight) * counts[term.kind](int(term.matches)) for term in terms)


@cache
def minimax(terms, depth, chooser, state, cell):
    """With no pruning. For the chooser: (1, moves to spare) for a win, (-1, their negative) for a loss, or (0, sum)."""
    after = state.play(cell)
    if completes(state, state.me, cell):
        sign = 1 if (state.me == chooser) != (state.variant == "misere") else -1
        return sign, sign * depth
    if depth == 1 or not after.open:
        return 0, board_sum(terms, after, chooser) if after.open else 0
    return (max if after.me == chooser else min)(minimax(terms, depth - 1, chooser, after, c) for c in after.open)


def weighed(use, state):
    """What a rule with terms makes of a cell."""
    if use.name == "score":
        return partial(score, use.score.terms, state)
    return partial(minimax, use.score.terms, int(use.name.partition("-")[2]), state.me, state)


def uct(root, playouts, chance):
    """One move of `mcts`. A node is the moves that lead to it."""
    visits, totals = Counter(), Counter()

    def bound(node):
        return totals[node] / visits[node] + 0.7 * math.sqrt(math.log(visits[node[:-1]]) / visits[node])

    for _ in range(playouts):
        state, node = root, ()
        while not result(state) and (visits[node] or not node):
            children = [(*node, cell) for cell in chance.sample(state.open, len(state.open))]
            node = next((child for child in children if not visits[child]), None) or max(children, key=bound)
            state = state.play(node[-1])
        while not result(state):
            state = state.play(chance.choice(state.open))
        for depth in range(len(node) + 1):
            visits[node[:depth]] += 1
            totals[node[:depth]] += (result(state) != "draw") * (-1) ** (depth + (result(state) == root.me.lower()))
    return chance.choice(most([c for c in root.open if visits[c,]], lambda c: (visits[c,], totals[c,])))


def most(given, score):
    scores = {cell: score(cell) for cell in given}
    highest = max(scores.values(), default=None)
    return [cell for cell in given if scores[cell] == highest]


def rule(name, state, given):
    rows, columns, board = state.rows, state.columns, state.board
    corners = {0: len(board) - 1, columns - 1: len(board) - columns}
    corners |= {far: near for near, far in corners.items()}

    def touching(cell):
        near = [
            c
            for c in range(len(board))
            if max(abs(c // columns - cell // columns), abs(c % columns - cell % columns)) == 1
        ]
        return sum(board[c] == state.you for c in near)

    def scan(mark):
        return [c for line in state.lines for c in line if c in given and completes(state, mark, c, [line])][:1]

    def block_fork():
        theirs = forks(state, state.you, state.empties)
        return [c for c in given if theirs and blocks_fork(state, c, theirs)]

    def forcing():
        found = ([c for c in given if wins_by_threats(state, c, moves)] for moves in range(1, int(number) + 1))
        return next(filter(None, found), [])

    if name[-1].isdigit():
        name, number = name.split("-")
    return {
        "potential": lambda: most(given, lambda c: potential(state, c)),
        "forcing": forcing,
        "minimax": lambda: most(given, lambda c: standing(seen_ahead(state, c, int(number)))),
        "random": lambda: given,
        "win": lambda: [c for c in given if completes(state, state.me, c)],
        "block": lambda: [c for c in given if completes(state, state.you, c)],
        "scan-win": lambda: scan(state.me),
        "scan-block": lambda: scan(state.you),
        "highest": lambda: most(given, lambda c: len(state.through(c))),
        "lowest": lambda: most(given, lambda c: -len(state.through(c))),
        "liveliest": lambda: most(
            given, lambda c: sum(all(board[i] != state.you for i in line) for line in state.through(c))
        ),
        "nearest": lambda: most([c for c in given if touching(c)], touching),
        "center": lambda: [
            c for c in given if abs(c // columns - (rows - 1) / 2) < 1 and abs(c % columns - (columns - 1) / 2) < 1
        ],
        "corner": lambda: [c for c in given if c in corners],
        "edge": lambda: [
            c for c in given if c not in corners and (c // columns in (0, rows - 1) or c % columns in (0, columns - 1))
        ],
        "opposite-corner": lambda: [c for c in given if c in corners and board[corners[c]] == state.you],
        "first": lambda: sorted(given)[:1],
        "last": lambda: sorted(given)[-1:],
        "threat": lambda: [c for c in given if new_threats(state, state.me, c)],
        "fork": lambda: forks(state, state.me, given),
        "their-fork": lambda: forks(state, state.you, given),
        "block-fork": block_fork,
        "even": lambda: [c for c in given if MAGIC[c] % 2 == 0],
        "odd": lambda: [c for c in given if MAGIC[c] % 2 == 1],
        "optimal": lambda: most(given, lambda c: verdict(state, c)[0]),
        "perfect": lambda: most(given, lambda c: standing(verdict(state, c))),
    }[name]()


def rules_behind(name, state):
    """The equally likely rules that a name stands for here."""
    if name == "rand%2" or (name.endswith("parity") and state.you not in state.board):
        return ["even", "odd"]
    if name.endswith("parity"):
        total = sum(MAGIC[cell] for cell, mark in enumerate(state.board) if mark == state.you)
        return [["even", "odd"][(total + (name == "reverse-parity")) % 2]]
    return [name]


def offers(item, state):
    """{set of cells: its chance}"""
    found, given = Counter(), frozenset(state.open)
    if isinstance(item, RuleList):
        found[NOTHING] = Fraction(1)
        for each in item.items:
            if waiting := found.pop(NOTHING, 0):
                found.update({cells: waiting * chance for cells, chance in offers(each, state).items()})
    elif isinstance(item, Cell):
        found[given & {item.number}] = 1
    elif isinstance(item, Not):
        found.update({given - cells: chance for cells, chance in offers(item.inner, state).items()})
    elif isinstance(item, Gated):
        passes = gate_chance(item.gate, state)
        found.update({cells: passes * chance for cells, chance in offers(item.inner, state).items()})
        found[NOTHING] += 1 - passes
    else:
        names = rules_behind(item.name, state)
        for cells, chance in (offers(item.inner, state) if item.inner else {given: 1}).items():
            for name in names:
                kept = most(cells, weighed(item, state)) if item.score else rule(name, state, cells)
                found[frozenset(kept)] += Fraction(chance, len(names))
    return found


def gate_chance(gate, state):
    if isinstance(gate, Chance):
        return Fraction(gate.percent) / 100
    move = 1 + (len(state.board) - len(state.empties) if gate.counter == "gt" else state.board.count(state.me))
    signs = {"=": [0], "!=": [-1, 1], "<": [-1], "<=": [-1, 0], ">": [1], ">=": [0, 1]}[gate.comparison]
    return int((move > gate.number) - (move < gate.number) in signs)


parsed = cache(parse)


@cache
def moves(text, state):
    """{cell: its chance}"""
    chances = Counter()
    for cells, chance in offers(parsed(text, Game(state.rows, state.columns, state.k)), state).items():
        for cell in cells or state.open:
            chances[cell] += Fraction(chance, len(cells or state.open))
    return dict(+chances)


def mixed(weighted):
    weighted = list(weighted)
    return tuple(sum(chance * each[outcome] for chance, each in weighted) for outcome in range(3))


def certain(state):
    return tuple(Fraction(result(state) == outcome) for outcome in ("x", "draw", "o"))


@cache
def odds(x, o, state):
    if result(state):
        return certain(state)
    return mixed(
        (chance, odds(x, o, state.play(cell))) for cell, chance in moves(x if state.me == "X" else o, state).items()
    )


@cache
def game_counts(state):
    return certain(state) if result(state) else mixed((1, game_counts(state.play(cell))) for cell in state.open)


def games(x, o, state):
    """Every game that can be played: (moves, result, chance)."""
    if result(state):
        yield (), result(state), 1
        return
    for cell, chance in moves(x if state.me == "X" else o, state).items():
        for rest, outcome, later in games(x, o, state.play(cell)):
            yield (cell, *rest), outcome, float(chance) * later
