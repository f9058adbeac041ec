"""Rule text to a tree, with errors that point at the mistake."""

import difflib
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from typing import NamedTuple, NoReturn

from ttt_fast.errors import InputError, quoted, warn
from ttt_fast.game import Game
from ttt_fast.rules.score import MAX_TERMS, Score, Term, read_matches, read_weight
from ttt_fast.rules.syntax import (
    COMPARISONS,
    Cell,
    Chance,
    Condition,
    Evaluation,
    Gated,
    Item,
    Not,
    RuleList,
    Use,
    rules_in,
)
from ttt_fast.rules.vocabulary import ALIASES, LOOK_AHEAD, NAMED, RULES, Rule, rule_of

MAX_RULE_TEXT, MAX_DEPTH, MAX_CHANCES, MAX_DECIMALS = 10_000, 16, 8, 40
COUNTERS = ("gt", "lt")

_FUNCTION = r"\[\s*(?:[^][\n=]+?\.py|[\w.]+(?=:))(?::[\w.]+(?:\(.*?\))?)?\s*\]"  # [eval.py:value(a=1)]
_TOKEN = re.compile(
    r"""(?P<skip>[^\S\n]+|\#[^\n]*)
      | (?P<name>(?:minimax|forcing|mcts)[-_ \t]*[0-9][0-9_]*(?:,[0-9]{3}(?![0-9%.]))*
          | [a-z](?:[a-z_\- \t]*[a-z])?(?:[ \t]*%[ \t]*[0-9]+|[-_]?[0-9][0-9_]*)?)
      | (?P<percent>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]{1,3})?[ \t]*%)
      | (?P<number>[0-9]{1,9}(?![0-9]))
      | (?P<function>FUNCTION)
      | (?P<terms>\[(?:[^\]\#]|\#[^\n]*)*\]?)
      | (?P<comparison>[!<>=]=|[<>=])
      | (?P<mark>.|\n)""".replace("FUNCTION", _FUNCTION),
    re.VERBOSE | re.IGNORECASE,
)
_TERM = re.compile(r"\#[^\n]*|(?=[^\s,\]])(?P<matches>[^\s,=\#\]]*)(?:[ \t]*=[ \t]*(?P<weight>[^\s,\#\]]*))?")


def _squeezed(name: str) -> str:
    return re.sub(r"[-_\s]", "", name.lower())


_SPELLINGS = {_squeezed(name): name for name in (*RULES, *LOOK_AHEAD, *NAMED, *COUNTERS, "not")} | ALIASES


def _with_number(rule: Rule, digits: str) -> str:
    if "," in digits:
        raise InputError(f"a comma ends a rule: write {rule.name}-{digits.replace(',', '')}, or put a space after it")
    if not (0 < len(digits) < 20 and 1 <= int(digits) <= rule.most):
        raise InputError(f"{rule.pattern} needs a number from 1 to {rule.most:,} in place of {rule.letter}")
    return f"{rule.name}-{int(digits)}"


def known_name(text: str, among: Iterable[str]) -> str:
    """The proper spelling of `text`, which must be one of `among`, or one of those with its number."""
    spellings = {spelling: name for spelling, name in _SPELLINGS.items() if name in among}
    stem = _squeezed(text).rstrip("0123456789,")
    if stem in spellings and stem in LOOK_AHEAD and LOOK_AHEAD[stem].letter:
        return _with_number(LOOK_AHEAD[stem], _squeezed(text).removeprefix(stem))
    if _squeezed(text) in spellings:
        return spellings[_squeezed(text)]
    words = text.split()
    if len(words) > 1 and all(_squeezed(word) in spellings for word in words):
        hint = f"did you mean {quoted(', '.join(words))}?"
    elif near := difflib.get_close_matches(_squeezed(text), spellings, 1, 0.5):
        name = spellings[near[0]]
        hint = f"did you mean '{LOOK_AHEAD[name].pattern if name in LOOK_AHEAD else name}'?"
    else:
        hint = "`ttt strategies` lists the rules"
    raise InputError(f"unknown rule {quoted(text)}; {hint}")


def parse(text: str, game: Game, load: Callable[[str], Evaluation] | None = None) -> RuleList:
    """The strategy in `text`, with named strategies spelled out. Rules that `game` cannot use are refused.

    `load` gives the evaluation that text such as `eval.py:value` names.
    """
    if len(text) > MAX_RULE_TEXT:
        raise InputError(f"the strategy is too long; the limit is {MAX_RULE_TEXT:,} characters")
    return _Parser(re.sub(r"\r\n?", "\n", text), game, load).rule_list(opener=None, depth=0)


def item_starts(text: str) -> list[int]:
    """Where each item of the outermost list begins. The text need not be all rules."""
    starts, depth, is_between = [], 0, True
    for token in _TOKEN.finditer(text):
        if token[0] in (",", "\n"):
            is_between = is_between or not depth
        elif token.lastgroup != "skip":
            if is_between:
                starts.append(token.start())
            is_between = False
            depth += (token[0] in "({") - (token[0] in ")}")
    return starts


class _Token(NamedTuple):
    kind: str
    text: str
    at: int


class _Parser:
    def __init__(self, text: str, game: Game, load: Callable[[str], Evaluation] | None) -> None:
        self.text, self.game, self.load, self.chances = text, game, load, 0
        found = (_Token(str(match.lastgroup), match[0], match.start()) for match in _TOKEN.finditer(text))
        self.ahead = [*(token for token in found if token.kind != "skip"), _Token("end", "", len(text))][::-1]

    def rule_list(self, opener: _Token | None, depth: int) -> RuleList:
        closer = {"(": ")", "{": "}"}[opener.text] if opener else ""
        items = []
        while (token := self.ahead[-1]).text != closer:
            if opener and token.kind == "end":
                self.fail(opener, f"this '{opener.text}' is never closed")
            if token.text in (",", "\n"):
                self.ahead.pop()
                continue
            items.append(self.item(depth))
            if self.ahead[-1].text not in (",", "\n", closer, ""):
                self.expected(self.ahead[-1], f"a comma or '{closer}'" if closer else "a comma")
        if not items:
            self.expected(token, "a rule")
        self.ahead.pop()
        return RuleList(tuple(items))

    def item(self, depth: int) -> Item:
        token = self.ahead.pop()
        if depth > MAX_DEPTH:
            self.fail(token, f"rules nest too deep; the limit is {MAX_DEPTH}")
        if token.text == "{":
            return self.rule_list(token, depth + 1)
        if token.kind == "percent":
            return self.gated(self.chance(token), depth)
        if token.kind == "number":
            if self.ahead[-1].text == ":":
                self.fail(token, f"a chance needs its percent sign, as in {token.text}%: random")
            if int(token.text) >= self.game.cells:
                self.fail(token, f"a {self.game.size} board has cells 0 to {self.game.cells - 1}, not {token.text}")
            return Cell(int(token.text))
        if token.kind != "name":
            self.expected(token, "a rule")
        with self.pointing_at(token):
            name = known_name(token.text, _SPELLINGS.values())
        if name in COUNTERS:
            return self.gated(self.condition(name), depth)
        brackets = self.ahead[-1].kind if name.startswith("minimax") else None
        score = self.score(self.ahead.pop(), name != "score") if name == "score" or brackets == "terms" else None
        evaluation = self.evaluation(self.ahead.pop()) if brackets == "function" else None
        if name == "potential" and self.ahead[-1].text == "(" and self.ahead[-2].kind == "number":
            warn("numbers in potential(...) are cells to choose from. For weights, use score[...]")
        inner = self.rule_list(self.ahead.pop(), depth + 1) if self.ahead[-1].text == "(" else None
        if name == "not":
            return Not(inner or self.expected(self.ahead[-1], "'(' after not"))
        if name in NAMED and inner:
            self.fail(token, f"'{name}' is a whole strategy, and only a rule takes (...)")
        use = parse(NAMED[name].rules, NAMED[name].game) if name in NAMED else Use(name, inner, score, evaluation)
        for rule in rules_in(use) if name in NAMED else [rule_of(name)]:
            if misfit := rule.misfit(self.game):
                self.fail(token, misfit)
            self.count_chances(token, int(rule.tosses_coin))
        return use

    def evaluation(self, token: _Token) -> Evaluation:
        with self.pointing_at(token):
            if not self.load:
                raise InputError("a compiled evaluation cannot be used here")
            return self.load(token.text[1:-1].strip())

    def score(self, token: _Token, of_board: bool) -> Score:
        if token.kind != "terms":
            self.expected(token, "its terms, as in score[mine2=10 theirs2=9]")
        if not _TERM.sub("", token.text[1:]).endswith("]"):
            self.fail(token, "this '[' is never closed")
        terms: list[Term] = []
        for found in _TERM.finditer(token.text, 1):
            if found["matches"] is not None:
                terms.append(self.term(token, found, terms, of_board))
        if not terms:
            self.fail(token, "[...] needs a term, such as mine2=10")
        score = Score(tuple(terms), of_board)
        with self.pointing_at(token):
            idle = score.idle_terms(self.game)
        if idle:
            names = ", ".join(term.name for term in idle)
            warn(f"on {self.game}, these terms fit no line or are rounded to 0, and so count for nothing: {names}")
        return score

    def term(self, token: _Token, found: re.Match[str], earlier: list[Term], of_board: bool) -> Term:
        with self.pointing_at(token._replace(at=token.at + found.start())):
            if found["weight"] is None:
                hint = "Name a function as in [eval.py:value]" if ":" in found[0] else "A space or a comma ends a term"
                raise InputError(f"expected TERM=WEIGHT, found {quoted(found[0])}. {hint}")
            kind, matches = read_matches(found["matches"], self.game)
            if of_board and kind in ("shape", "temperature"):
                raise InputError(f"minimax takes mineN, theirsN, columnN and cells' numbers. Only score takes a {kind}")
            if len(earlier) == MAX_TERMS:
                raise InputError(f"too many terms; the limit is {MAX_TERMS}")
            if kind == "temperature" and any(term.kind == kind for term in earlier):
                raise InputError("the temperature is given twice")
        with self.pointing_at(token._replace(at=token.at + found.start("weight"))):
            return Term(kind, matches, read_weight(found["weight"], kind))

    def gated(self, gate: Condition | Chance, depth: int) -> Gated:
        colon = self.ahead.pop()
        if colon.text != ":":
            self.expected(colon, f"':' after {gate}")
        while self.ahead[-1].text == "\n":
            self.ahead.pop()
        return Gated(gate, self.item(depth + 1))

    def condition(self, counter: str) -> Condition:
        comparison = self.ahead.pop()
        if comparison.kind != "comparison":
            self.expected(comparison, f"one of {' '.join(COMPARISONS)} after {counter}")
        number = self.ahead.pop()
        if number.kind != "number":
            self.expected(number, "a move number")
        return Condition(counter, comparison.text.replace("==", "="), int(number.text))

    def chance(self, token: _Token) -> Chance:
        digits = token.text.rstrip("% \t")
        if Decimal(digits) > 100:
            self.fail(token, "a chance is at most 100%")
        if len(f"{Decimal(digits):f}".partition(".")[2]) > MAX_DECIMALS:
            self.fail(token, f"a chance has at most {MAX_DECIMALS} decimal places")
        self.count_chances(token, 1)
        return Chance(Decimal(digits))

    def count_chances(self, token: _Token, more: int) -> None:
        self.chances += more
        if self.chances > MAX_CHANCES:
            self.fail(token, f"too many chances; the limit is {MAX_CHANCES}, with rand%2, parity and reverse-parity")

    def expected(self, token: _Token, wanted: str) -> NoReturn:
        if token.kind in ("terms", "function"):
            takers = "score and minimax-D take weights" if token.kind == "terms" else "minimax-D takes a function"
            self.fail(token, f"expected {wanted}, found {quoted(token.text)}. Only {takers} in [...]")
        found = {"": "the end", "\n": "the end of the line"}.get(token.text, quoted(token.text))
        self.fail(token, f"expected {wanted}, found {found}")

    @contextmanager
    def pointing_at(self, token: _Token) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.fail(token, str(error))

    def fail(self, token: _Token, message: str) -> NoReturn:
        before = self.text[: token.at].split("\n")
        line, column = self.text.split("\n")[len(before) - 1], len(before[-1])
        left = max(column - 60, 0)
        shown = "".join(letter if letter.isprintable() else " " for letter in line[left : column + 40])
        raise InputError(
            f"line {len(before)}, column {column + 1}: {message}\n  {shown}\n  {' ' * (column - left)}^"
        ) from None
