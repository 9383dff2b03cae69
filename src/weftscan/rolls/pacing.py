"""Telling where a frame lies on the roll: by its turn, or by an encoder."""

from collections.abc import Iterator

from weftscan.imaging.arrays import Pixels
from weftscan.imaging.motion import Trace, travel
from weftscan.imaging.repeats import REPEATED, TREMBLE, Likeness, RepeatWatch
from weftscan.rolls.batching import FEWEST_ROWS, Batcher
from weftscan.rolls.gaps import ENCODER_JUMPED, ENCODER_STUCK, INTERRUPTED
from weftscan.rolls.odometer import STRIDE_MM, Odometer
from weftscan.rolls.steps import Piece, Skipped, Standing, Step

FALLING = "The encoder's position falls as the cloth goes on. Give it with the other sign."
STUCK_FRAMES = 10  # that show other cloth at one position; a PLC's count may lag by a few


class InTurn:
    """Each frame follows the one before, unless it shows the same cloth."""

    def __init__(self, overlap: int = 0) -> None:
        self.is_standing = False
        self._overlap = overlap
        self._batcher, self._repeats = Batcher(), RepeatWatch()
        self._stood = 0

    @property
    def rows_held(self) -> int:
        return self._batcher.rows_held

    def add(self, rows: Pixels) -> Iterator[Step]:
        for piece in [Piece(rows)] if self._overlap else self._batcher.add(rows):
            likeness = self._repeats.compare(piece.rows)
            self.is_standing = likeness is Likeness.STILL
            if self.is_standing:
                self._stood += len(piece.rows) - self._overlap
                yield Standing(piece.rows, gap_if_blind=len(piece.rows) - self._overlap)
            elif likeness is Likeness.FROZEN:
                yield piece._replace(doubt=REPEATED)
            else:
                yield piece._replace(stood=self._stood)
                self._stood = 0

    def lose(self, rows: int, reason: str) -> Iterator[Step]:
        yield from self.finish()
        self._stood = 0
        yield Skipped(rows, reason)

    def finish(self) -> Iterator[Step]:
        return self._batcher.flush()


class ByEncoder:
    """Each frame lies where the encoder says. The picture must move when the encoder does."""

    def __init__(self, along: float, resume_at_mm: float | None = None) -> None:
        self._along = along
        self._last = None if resume_at_mm is None else resume_at_mm / along
        self._odometer = Odometer(along, FALLING, self._last)
        self._odometer.reason = None if resume_at_mm is None else INTERRUPTED
        self._short_frames, self._repeats = InTurn(), RepeatWatch()
        self._changed_at = 0.0  # the position at which the picture last changed
        self._moved: tuple[float, Trace] | None = None  # and the frame at which the position did
        self._stuck = self._lost_rows = 0

    @property
    def is_standing(self) -> bool:
        return self._odometer.is_standing and not self._stuck

    @property
    def rows_held(self) -> int:
        return self._odometer.rows_held + self._short_frames.rows_held

    @property
    def end_mm(self) -> float:
        """The encoder's position at the end of the foremost frame."""
        odometer = self._odometer
        return ((odometer.origin or 0) + odometer.covered + odometer.rows_held) * self._along

    def add(self, rows: Pixels, position_mm: float) -> Iterator[Step]:
        position = position_mm / self._along
        longest_step_back = 2 * max(len(rows), STRIDE_MM / self._along)
        if self._last is not None and position < self._last - longest_step_back:  # it was reset
            yield from self._batched(self._odometer.restart(position, len(rows), ENCODER_JUMPED))
        self._last, self._lost_rows = position, 0
        doubt = self._doubt(rows, position) if len(rows) >= FEWEST_ROWS else None
        if doubt == ENCODER_STUCK:
            yield from self._odometer.finish()
            yield Standing(rows, doubt, gap_if_clear=0 if self._stuck % STUCK_FRAMES else len(rows))
        else:
            yield from self._batched(self._odometer.place(rows, position, doubt))

    def lose(self, rows: int, reason: str) -> Iterator[Step]:
        """The next position tells how much was lost, so `rows` counts only at the roll's end."""
        self._odometer.reason = reason
        self._lost_rows += rows
        return iter(())

    def finish(self) -> Iterator[Step]:
        reason = self._odometer.reason
        yield from self._batched(self._odometer.finish())
        yield from self._short_frames.finish()
        if reason and self._lost_rows:
            yield Skipped(self._lost_rows, reason)

    def _doubt(self, rows: Pixels, position: float) -> str | None:
        """How the picture and the encoder disagree, if they do."""
        if self._repeats.compare(rows) is not Likeness.NEW:
            return REPEATED if abs(position - self._changed_at) > 2 * TREMBLE else None
        self._changed_at, trace = position, Trace(rows)
        if self._moved is None or abs(position - self._moved[0]) > TREMBLE:
            self._moved, self._stuck = (position, trace), 0
        elif travel(self._moved[1], trace) is None:
            self._stuck += 1
        return ENCODER_STUCK if self._stuck >= STUCK_FRAMES else None

    def _batched(self, steps: Iterator[Step]) -> Iterator[Step]:
        """Pass steps on, with frames of a few rows joined."""
        for step in steps:
            if isinstance(step, Piece) and len(step.rows) < FEWEST_ROWS:
                for joined in self._short_frames.add(step.rows[step.borrowed :]):
                    if isinstance(joined, Standing):  # though the encoder has moved
                        yield Piece(joined.rows, doubt=REPEATED)
                    else:
                        yield joined._replace(stood=0) if isinstance(joined, Piece) else joined
                continue
            if isinstance(step, Piece | Skipped):
                yield from self._short_frames.finish()
            yield step
