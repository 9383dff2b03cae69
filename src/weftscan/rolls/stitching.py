"""Stitching a roll's rows into overlapping windows. Only one window's rows are ever held."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from weftscan.imaging.arrays import Pixels
from weftscan.inference.tiling import Span


class Window(NamedTuple):
    rows: Pixels
    span: Span  # in the roll's rows
    next_start: int | None  # None before a gap


class Stitcher:
    """Gathers a roll's rows, as they come, into overlapping windows."""

    def __init__(self, length: int, overlap: int, start: int = 0) -> None:
        self._length, self._overlap = length, overlap
        self._held: Pixels | None = None
        self._start = self._own_start = self.end = start
        self._spare: list[Pixels] = []  # fresh memory takes longer to map than to fill

    @property
    def held_from(self) -> int:
        """The first row of the window that is being filled."""
        return self._start

    @property
    def owned_from(self) -> int:
        """The first row that no earlier window reports on."""
        return self._own_start

    def peek(self, start: int, stop: int) -> Window:
        """Some rows of the window that is being filled."""
        assert self._held is not None
        rows = self._held[start - self._start : stop - self._start]
        return Window(rows, Span(start, stop, start, stop), None)

    def add(self, rows: Pixels) -> Iterator[Window]:
        """Take rows, and give the windows that they fill. They are copied: a camera reuses them."""
        while len(rows):
            if self._held is None:
                self._held = self._buffer_for(rows)
            filled = self.end - self._start
            taken, rows = rows[: self._length - filled], rows[self._length - filled :]
            self._held[filled : filled + len(taken)] = taken
            self.end += len(taken)
            if self.end - self._start == self._length:
                full, seam = self._held, self.end - self._overlap // 2
                span = Span(self._start, self.end, self._own_start, seam)
                self._held = self._buffer_for(full)
                self._held[: self._overlap] = full[self._length - self._overlap :]
                self._start, self._own_start = self.end - self._overlap, seam
                yield Window(full[:], span, self._start)

    def cut(self, gap: int = 0) -> Iterator[Window]:
        """Give the rows that are held as a short window, and start afresh after `gap` rows."""
        if self._held is not None:
            span = Span(self._start, self.end, self._own_start, self.end)
            yield Window(self._held[: self.end - self._start], span, None if gap else self.end)
        self._held = None
        self._start = self._own_start = self.end = self.end + gap

    def recycle(self, window: Window) -> None:
        """Take back the memory of a window that nothing reads any more. Any thread may call it."""
        assert window.rows.base is not None
        self._spare.append(window.rows.base)

    def _buffer_for(self, rows: Pixels) -> Pixels:
        if self._spare:
            return self._spare.pop()
        return np.empty((self._length, *rows.shape[1:]), rows.dtype)
