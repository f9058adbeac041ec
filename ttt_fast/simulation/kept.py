"""Games that wait on disk until it is known which of them count."""

import os
import pickle
import threading
from typing import IO

from ttt_fast.simulation.loops import Record


class KeptGames:
    """After Ctrl-C, one thread reads them while another may still be adding."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._lock = file, threading.Lock()

    def add(self, record: Record) -> int:
        """Gives its offset."""
        with self._lock:
            offset = self._file.seek(0, os.SEEK_END)
            pickle.dump(record, self._file)
            return offset

    def read(self, offset: int) -> Record:
        with self._lock:
            self._file.seek(offset)
            return Record(*pickle.load(self._file))
