"""A position: the marks on a board, and whose turn it is."""

from dataclasses import dataclass

from ttt_fast.errors import InputError, check_choice
from ttt_fast.game.game import Cells, Game, cells_of, line_masks, mask_of, symmetries
from ttt_fast.lazy import lazy

X, O = 0, 1  # noqa: E741
EMPTY = 2  # the owner of an open cell
SIDES = ("x", "o")
OUTCOMES = ("x", "draw", "o")  # an outcome is an index into this, and every triple of counts or odds has its order
DRAW = 1
NO_MOVE = -1  # in a record of games: the game was already over
TIE = 1e-13  # odds that differ by less are equal but for rounding


@dataclass(frozen=True)
class Position:
    game: Game
    marks: tuple[int, int] = (0, 0)  # X's and O's cells, a bit for each
    first: int = X

    def __str__(self) -> str:
        flat, width = self.flat, self.game.columns
        return "/".join(flat[i : i + width] for i in range(0, len(flat), width))

    @property
    def flat(self) -> str:
        x, o = self.marks
        return "".join("X" if (x >> cell) & 1 else "O" if (o >> cell) & 1 else "." for cell in range(self.game.cells))

    @property
    def ply(self) -> int:
        """The number of moves made."""
        return (self.marks[X] | self.marks[O]).bit_count()

    @property
    def mover(self) -> int:
        return (self.first + self.ply) % 2

    @lazy
    def open_cells(self) -> Cells:
        return tuple(cells_of(((1 << self.game.cells) - 1) & ~(self.marks[X] | self.marks[O])))

    @lazy
    def result(self) -> str | None:
        """One of OUTCOMES, or None while the game goes on."""
        for side in (X, O):
            if self.whole_lines(side):
                return SIDES[side]
        return None if self.open_cells else "draw"

    def whole_lines(self, side: int) -> list[int]:
        """The lines that `side` has completed, as bitboards."""
        return [line for line in line_masks(self.game) if not line & ~self.marks[side]]

    def play(self, cell: int) -> "Position":
        if self.result:
            raise InputError(f"cell {cell} is played after the game is over")
        if not 0 <= cell < self.game.cells:
            raise InputError(f"there is no cell {cell}: cells are numbered 0 to {self.game.cells - 1}")
        if cell not in self.open_cells:
            raise InputError(f"cell {cell} is already taken")
        x, o = self.marks
        return Position(self.game, (x, o | (1 << cell)) if self.mover == O else (x | (1 << cell), o), self.first)

    def open_lines(self, side: int) -> list[int]:
        """The lines that `side` can still make, each as a mask of the places it lacks. Place i is open_cells[i]."""
        place = {cell: i for i, cell in enumerate(self.open_cells)}
        free = (line for line in line_masks(self.game) if not line & self.marks[1 - side])
        return sorted({mask_of(place[cell] for cell in cells_of(line & ~self.marks[side])) for line in free})

    def open_symmetries(self) -> list[Cells]:
        """The symmetries that leave this position unchanged, each as the place that each place goes to.

        The identity is first.
        """
        place = {cell: i for i, cell in enumerate(self.open_cells)}
        return [
            tuple(place[image[cell]] for cell in self.open_cells)
            for image in symmetries(self.game)
            if all(mask_of(image[cell] for cell in cells_of(marks)) == marks for marks in self.marks)
        ]


def win_for(side: int) -> int:
    """The outcome in which `side` wins."""
    return 2 * side


def read_sides(side: str) -> tuple[int, ...]:
    check_choice("the side", side, (*SIDES, "both"))
    return (X, O) if side == "both" else (SIDES.index(side),)


def check_goes_on(start: Position) -> None:
    if start.result:
        ending = "a draw" if start.result == "draw" else f"{start.result.upper()} has won"
        raise InputError(f"the game on {start} is over: {ending}")
