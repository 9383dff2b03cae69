"""Keeping what the cameras see of a running roll: its cloth, and a picture of each defect."""

import itertools
import time
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from weftscan.imaging.depth import Levels, eight_bit
from weftscan.rolls.continuity import SeamWatch
from weftscan.rolls.events import Event
from weftscan.rolls.lane import PlacedRows
from weftscan.station.area import Area
from weftscan.station.store.cloth import STRIP_ROWS, Cloth, Piece
from weftscan.station.store.pictures import LONGEST, MARGIN, Framing, Shot, frame, shoot

STRIP_PIXELS = 2_000_000  # small frames share a file, until it has so many
LONGEST_WAIT_S = 1.0


class Filming:
    """Takes rows and events on the inspection's thread, and gives what is to be stored."""

    def __init__(self, cloth: Cloth, levels: Levels, keeps_cloth: bool) -> None:
        self.cloth, self._levels, self._keeps_cloth = cloth, levels, keeps_cloth
        self._seams: dict[int, SeamWatch] = defaultdict(SeamWatch)
        self._latest: dict[int, Piece] = {}  # by camera
        self._unsaved: dict[int, list[Piece]] = defaultdict(list)
        self._saved_at = time.monotonic()
        self._shown: dict[int, Framing] = {}  # what each open defect's picture covers

    def add(self, placed: PlacedRows) -> Piece:
        left, top, *_ = self.cloth.box_of(Area(placed.x_mm, placed.y_mm, 0, 0))
        # The station's sources never use a frame's memory again, so the rows need no copy.
        pixels = eight_bit(np.ascontiguousarray(placed.rows), self._levels)
        before = self._latest.get(placed.camera)
        runs_on = self._seams[placed.camera].runs_on(pixels)
        run = before.run if before and before.box[3] == top and runs_on else top
        piece = self._latest[placed.camera] = Piece(left, top, pixels, run)
        self.cloth.hold(piece)
        if self._keeps_cloth:
            self._unsaved[placed.camera].append(piece)
        return piece

    def forget_before(self, judged_mm: float) -> None:
        """Let go of the rows that no picture can need any more."""
        judged = self.cloth.box_of(Area(0, judged_mm, 0, 0))[1]
        self.cloth.forget_before(judged - LONGEST - 2 * MARGIN)

    def shot_for(self, event: Event) -> Shot | None:
        """A picture when a defect opens, and a better one when it closes or outgrows pictures."""
        is_over = event.kind in ("closed", "withdrawn")
        before = self._shown.pop(event.id, None) if is_over else self._shown.get(event.id)
        area, held = Area(*event.defect[2:6]), self.cloth.held
        if event.defect.is_gap or event.kind == "withdrawn" or not held:
            return None
        _, top, _, bottom = self.cloth.box_of(area)
        is_final = is_over or bottom - top >= LONGEST
        if before and (not is_final or max(top - MARGIN, 0) < held[0].top):
            return None
        framing = frame(self.cloth, area)
        if framing is None or framing == before:
            return None
        if not is_over:
            self._shown[event.id] = framing
        return shoot(self.cloth, event.id, area, framing)

    def strips(self, is_last: bool = False) -> Iterator[Piece]:
        """The cloth that is due to be written."""
        sizes = (piece.pixels.size for pieces in self._unsaved.values() for piece in pieces)
        has_waited = time.monotonic() > self._saved_at + LONGEST_WAIT_S
        if is_last or has_waited or sum(sizes) >= STRIP_PIXELS:
            for pieces in self._unsaved.values():
                yield from _joined(pieces)
            self._unsaved.clear()
            self._saved_at = time.monotonic()


def _joined(pieces: list[Piece]) -> Iterator[Piece]:
    """One camera's pieces as strips, each without a seam and short enough for one file."""
    for _, run in itertools.groupby(pieces, lambda piece: piece.run):
        first, *rest = run
        pixels = np.vstack([own.pixels for own in (first, *rest)]) if rest else first.pixels
        for row in range(0, len(pixels), STRIP_ROWS):
            yield Piece(first.left, first.top + row, pixels[row : row + STRIP_ROWS], first.run)
