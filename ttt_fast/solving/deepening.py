"""Perfect play on one large position, within a time limit. All that it reports is proved."""

from collections.abc import Generator, Iterator
from functools import partial
from itertools import cycle

from ttt_fast.game import Cells, Position
from ttt_fast.kernels.incremental.scorer import new_scorer, score_cells
from ttt_fast.kernels.lookahead.line_sums import potentials
from ttt_fast.lazy import lazy
from ttt_fast.rules.parser import parse
from ttt_fast.rules.syntax import Use
from ttt_fast.rules.vocabulary import TUNED_SCORE
from ttt_fast.runtime import progress
from ttt_fast.runtime.stopwatch import Stopwatch
from ttt_fast.solving.searches import A_PASS, Searcher, SearchTables, Threats
from ttt_fast.solving.verdicts import Enough, Verdict, Verdicts, winning_game

_SECONDS_A_TURN, _STEPS_A_CALL = 0.01, 2000
# With more open cells than this, there is no hope of settling every move. So the search ends soon after it has a win.
_FEW_PLACES, _SHARE_AFTER_A_WIN, _LEAST_SECONDS_AFTER_A_WIN = 64, 0.05, 0.2
_PLACES_WORTH_SYMMETRY = 20
_UNSETTLED, _WIN, _LOSS = Verdict(None, None), Verdict("win", None), Verdict("loss", None)

Answer = Generator[None, None, bool]  # a search that yields to be paused, and at last returns yes or no


class DeepeningSolver:
    """Three kinds of search take short turns, and share the verdicts that they find.

    One deepens a ply at a time, and finds how many plies the quick wins and losses take. One searches to the end, and
    finds draws. One tries only threats, and finds long wins and losses; the variants must do without it.

    Each is a generator that yields after a little work, so that it can be paused. Of moves that are mirror images,
    only the canonical one is searched.
    """

    def __init__(self, position: Position, tables: SearchTables) -> None:
        self._position, self._tables, self._places = position, tables, len(position.open_cells)
        self._searcher = Searcher(position, tables)
        self._canonical = {cell: position.mirror_images(cell)[0] for cell in self._best_first()}
        at_once = Verdict("win" if position.game.line_worth > 0 else "loss", 1)
        self._verdicts = {
            cell: at_once if self._searcher.go_to((cell,)) else _UNSETTLED for cell in self._canonical.values()
        }
        self._threat_lines: dict[int, Cells] = {}
        self._lines: dict[tuple[int, Verdict], Cells] = {}  # for mirror images to share
        deepen, to_the_end, wins, losses = (
            self._deepen(),
            self._search_to_the_end(),
            *map(self._search_threats, (_WIN, _LOSS)),
        )
        # Most of the turns go to the search that is likeliest to settle a move.
        if self._places > _FEW_PLACES:
            self._turns = cycle([*[deepen, wins, losses, wins, wins] * 2, to_the_end])
        else:
            self._turns = cycle([deepen, *[to_the_end] * 3, deepen, *[to_the_end] * 4, wins, losses])

    def solve(self, seconds: float, is_enough: Enough | None = None) -> Verdicts:
        deadline = seconds
        with Stopwatch() as stopwatch, progress.timed_task("Searching", seconds) as show:
            while True:
                self._take_turn(stopwatch, min(_SECONDS_A_TURN, seconds / 8))
                elapsed = stopwatch.seconds()
                show(elapsed)
                verdicts = {cell: self._verdicts[canonical] for cell, canonical in self._canonical.items()}
                if self._places > _FEW_PLACES and any(verdict.value == "win" for verdict in verdicts.values()):
                    deadline = min(deadline, elapsed + max(_SHARE_AFTER_A_WIN * seconds, _LEAST_SECONDS_AFTER_A_WIN))
                all_settled = all(verdict.plies for verdict in verdicts.values())
                if elapsed >= deadline or all_settled or (is_enough and is_enough(verdicts)):
                    return verdicts

    def _take_turn(self, stopwatch: Stopwatch, seconds: float) -> None:
        """Runs the next search for that long. It goes on from there at its next turn."""
        ends = stopwatch.seconds() + seconds
        for _ in next(self._turns):
            if stopwatch.seconds() > ends:
                break

    def continuation(self, cell: int) -> Cells:
        canonical = self._canonical[cell]
        verdict = self._verdicts[canonical]
        if (canonical, verdict) not in self._lines:
            self._lines[canonical, verdict] = self._find_line(canonical, verdict)
        return self._position.turned(self._lines[canonical, verdict], cell)

    def _find_line(self, cell: int, verdict: Verdict) -> Cells:
        if cell in self._threat_lines and not verdict.plies:
            return self._threat_lines[cell]
        # The winner wins by the last ply that can end the game in its favour.
        last = self._places if self._verdict_at(self._places).value == verdict.value else self._places - 1
        wins, moves_after = partial(self._searcher.wins, self._winner(verdict)), self._searcher.moves_after
        return winning_game(wins, moves_after, cell, verdict.value == "win", verdict.plies or last, bool(verdict.plies))

    def _best_first(self) -> list[int]:
        """By the scores of `tuned` in the game that it was tuned for, else by `potential`, and then by centrality."""
        position, search = self._position, self._searcher.search
        game = position.game
        self._searcher.go_to((), potentials(game.k))
        scores = game.line_worth * search.move_scores.array[: game.cells]
        if game.k == 5 and game.marks_never_harm and game.cells > _FEW_PLACES:
            rule = parse(TUNED_SCORE, game).items[0]
            assert isinstance(rule, Use)
            assert rule.score
            scorer = new_scorer(game, rule.score.weights(game))
            score_cells(search.board, scorer, position.ply, search.scratch)
            scores = scorer.scores.array
        return sorted(position.legal_moves, key=lambda cell: (-scores[cell], game.distance_from_center(cell)))

    def _winner(self, verdict: Verdict) -> int:
        return self._position.mover if verdict.value == "win" else 1 - self._position.mover

    def _verdict_at(self, plies: int) -> Verdict:
        """Each ply can end the game for only one side."""
        return Verdict("win" if (plies % 2 == 1) == (self._position.game.line_worth > 0) else "loss", plies)

    def _deepen(self) -> Iterator[None]:
        """Asks of each move whether it wins or loses in 2 plies, then in 3, and so on."""
        searcher = Searcher(self._position, self._tables)
        for plies in range(2, self._places + 1):
            verdict = self._verdict_at(plies)
            cells = [cell for cell, known in self._verdicts.items() if _would_be_news(known, verdict)]
            if cells and self._position.game.marks_never_harm:
                # One question may answer for all the moves. If the position is no win, no move wins; and if not even
                # a pass loses, no move does.
                for_all = A_PASS if verdict.value == "loss" else ()
                if not (yield from self._ask(searcher, for_all, verdict)):
                    continue
            for cell in cells:
                if (yield from self._ask(searcher, (cell,), verdict)):
                    self._verdicts[cell] = verdict

    def _search_to_the_end(self) -> Iterator[None]:
        """Settles one move after another. One that neither loses nor wins is a draw."""
        searcher = Searcher(self._position, self._tables)
        for cell in self._verdicts:
            for verdict in (_LOSS, _WIN):
                if (yield from self._holds_at_the_end(searcher, cell, verdict)):
                    self._verdicts[cell] = verdict
            if self._verdicts[cell] == _UNSETTLED:
                self._verdicts[cell] = Verdict("draw", self._places)

    def _holds_at_the_end(self, searcher: Searcher, cell: int, verdict: Verdict) -> Answer:
        """Whether the move wins, or loses, however long that takes. False if it is settled already.

        The kernels know nothing of symmetry. So where the move leaves a large symmetric position, the replies are
        asked about here, one of each set of mirror images.
        """
        if self._verdicts[cell] != _UNSETTLED:
            return False
        after = self._position.play(cell)
        if self._places <= _PLACES_WORTH_SYMMETRY or len(after.symmetries) == 1:
            return (yield from self._ask(searcher, (cell,), verdict))
        for reply in dict.fromkeys(after.mirror_images(each)[0] for each in searcher.moves_after((cell,))):
            holds = yield from self._ask(searcher, (cell, reply), verdict)
            if verdict == _LOSS and holds:  # one winning reply makes the move a loss
                return True
            if verdict == _WIN and not holds:  # a win must hold against every reply
                return False
        return verdict == _WIN

    def _ask(self, searcher: Searcher, line: Cells, verdict: Verdict) -> Answer:
        """Whether the position's mover has that verdict after the moves of `line`.

        It gives up, and says False, if another search finds out as much about the line's first move meanwhile.
        """
        is_about_all_moves = line in ((), A_PASS)
        answer = searcher.begin(line, self._winner(verdict), verdict.plies or self._places)
        yield
        while is_about_all_moves or _would_be_news(self._verdicts[line[0]], verdict):
            if answer is None:
                answer = searcher.go_on()
            if answer is not None:
                return answer
            yield
        return False

    @lazy
    def _threats(self) -> Threats:
        return Threats(self._position, self._tables)

    def _search_threats(self, verdict: Verdict) -> Iterator[None]:
        """First for any win, or for the loss that a pass would bring. Then for each move, the promising ones most."""
        if not self._position.game.marks_never_harm:
            return
        first, winner = () if verdict == _WIN else A_PASS, self._winner(verdict)
        while (proof := self._threats.work_on(first, winner, _STEPS_A_CALL)) is None:
            yield
        if not proof:
            return
        if verdict == _WIN:
            self._record(verdict, proof.line)
        else:  # a move outside the proof's zone is no better than the pass
            for cell in self._canonical.keys() - proof.zone:  # a move that wins at once has its verdict already
                self._record(verdict, (cell, *proof.line))
        given_up = set()
        while cells := [cell for cell, known in self._verdicts.items() if known == _UNSETTLED and cell not in given_up]:
            for rank, cell in enumerate(cells):
                if self._verdicts[cell] == _UNSETTLED:
                    proof = self._threats.work_on((cell,), winner, _STEPS_A_CALL * (8 if rank < 5 else 1) // 2)
                    if proof:
                        self._record(verdict, (cell, *proof.line))
                    elif proof is not None:
                        given_up.add(cell)
                yield

    def _record(self, verdict: Verdict, line: Cells) -> None:
        canonical = self._canonical[line[0]]
        if self._verdicts[canonical] == _UNSETTLED:
            self._verdicts[canonical], self._threat_lines[canonical] = verdict, self._position.turned(line, canonical)


def _would_be_news(known: Verdict, verdict: Verdict) -> bool:
    """Whether the verdict says more than is known: it settles the move, or gives its win or loss a length."""
    return known in (_UNSETTLED, Verdict(verdict.value, None)) and known != verdict
