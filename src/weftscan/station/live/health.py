"""The line's speed and its lamps, followed from frame to frame."""

import statistics
import time
from collections import deque

SPEED_OVER_S = 3.0
LONGEST_PAUSE_S = 120  # between two frames of cloth that moves, as on a loom
STEADY_FRAMES = 15  # a lamp is judged by the median of so many
MOST_DRIFT = 0.15  # from its level at the roll's start
DIMMEST, BRIGHTEST = 0.8, 1.6  # beside its style's darker images; one lamp may dim over many rolls


class Speed:
    """Metres a minute, over the last few seconds or the last two frames."""

    def __init__(self) -> None:
        self.m_per_min = 0.0
        self._steps: deque[tuple[float, float]] = deque()  # when the roll grew, and by how much

    def advance(self, mm: float) -> None:
        """Take what the roll has grown by since the last call, which may be nothing."""
        now, steps = time.monotonic(), self._steps
        if mm:
            if steps and not self.m_per_min and now - steps[-1][0] > LONGEST_PAUSE_S:
                steps.clear()
            steps.append((now, mm))
        while len(steps) > 2 and steps[1][0] < now - SPEED_OVER_S:
            steps.popleft()
        if len(steps) < 2:
            self.m_per_min = 0.0
        elif mm:
            moved = sum(step for _, step in steps) - steps[0][1]
            self.m_per_min = moved / 1000 / max(now - steps[0][0], SPEED_OVER_S / 10) * 60
        elif now - steps[-1][0] > max(2 * (steps[-1][0] - steps[-2][0]), SPEED_OVER_S / 2):
            self.m_per_min = 0.0


class Lamp:
    """One camera's light. It is given as a share of the level at which the style was learnt."""

    def __init__(self) -> None:
        self.drift: float | None = None  # as a share: -0.2 is a fifth darker
        self._style: str | None = None
        self._at_start: float | None = None
        self._latest: deque[float] = deque(maxlen=STEADY_FRAMES)

    @property
    def has_drifted(self) -> bool:
        return abs(self.drift or 0) > MOST_DRIFT

    def add(self, level: float | None, style: str | None) -> None:
        if not level:
            return
        if style != self._style:
            self._style, self._at_start, self.drift = style, None, None
            self._latest.clear()
        self._latest.append(level)
        if len(self._latest) == STEADY_FRAMES:
            now = statistics.median(self._latest)
            self._at_start = self._at_start or now
            usual = self._at_start if DIMMEST <= now <= BRIGHTEST else 1
            self.drift = round(now / usual - 1, 3)
