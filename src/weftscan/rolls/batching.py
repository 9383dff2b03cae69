"""Joining frames of a few rows, as a line-scan camera gives, into pieces that can be checked."""

from collections.abc import Iterator

import numpy as np

from weftscan.imaging.arrays import Pixels
from weftscan.rolls.steps import Piece

FEWEST_ROWS = 64


class Batcher:
    """Passes a frame of ordinary length straight on, and holds shorter ones back."""

    def __init__(self) -> None:
        self._held: list[Pixels] = []
        self._last_rows: Pixels | None = None

    @property
    def rows_held(self) -> int:
        return sum(map(len, self._held))

    def add(self, rows: Pixels) -> Iterator[Piece]:
        if self._held or len(rows) < FEWEST_ROWS:
            self._held.append(rows.copy())  # a camera reuses its buffer
            if self.rows_held < FEWEST_ROWS:
                return
            rows, self._held = np.vstack(self._held), []
        self._last_rows = rows[-FEWEST_ROWS:].copy()
        yield Piece(rows)

    def flush(self) -> Iterator[Piece]:
        """Give what is held, before a gap or at the end, filled up with the rows before it."""
        held, before = self._held, self._last_rows
        self._held, self._last_rows = [], None
        if held and before is not None:
            yield Piece(np.vstack([before, *held]), len(before))
        elif held:
            yield Piece(np.vstack(held))
