"""A bot's answers so far, by board or by game. Equal answers are kept once."""

import numpy as np

from ttt_fast.bots.questions import Answer
from ttt_fast.kernels.base.keys import ABSENT, KeyIndex, Words


class Memo:
    def __init__(self, width: int) -> None:
        self._keys = KeyIndex(width)
        self._number_at = np.zeros(0, np.int32)  # [key]: its answer's
        self._answers: list[Answer] = []
        self._numbers: dict[Answer, int] = {}

    def __len__(self) -> int:
        return len(self._keys)

    def new_among(self, keys: Words) -> Words:
        """Where each new key first stands."""
        new = np.flatnonzero(self._keys.find(keys) == ABSENT)
        return new[np.unique(KeyIndex(keys.shape[1], len(new)).add(keys[new]), return_index=True)[1]]

    def add(self, keys: Words, answers: list[Answer]) -> None:
        for answer in dict.fromkeys(answers):
            if answer not in self._numbers:
                self._numbers[answer] = len(self._answers)
                self._answers.append(answer)
        at = self._keys.add(keys)
        if len(self._keys) > len(self._number_at):
            self._number_at = np.resize(self._number_at, self._keys.room)
        self._number_at[at] = list(map(self._numbers.__getitem__, answers))

    def recall(self, keys: Words) -> tuple[list[Answer], Words]:
        """Their different answers, and which is each key's."""
        numbers, at = np.unique(self._number_at[self._keys.find(keys)], return_inverse=True)
        return [self._answers[number] for number in numbers.tolist()], at
