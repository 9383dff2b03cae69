"""Settling close calls in float32. Half precision differs by machine, so it can't decide them."""

from collections.abc import Callable
from typing import NamedTuple

from weftscan.imaging.arrays import Pixels
from weftscan.inference.joining import distinct
from weftscan.inference.result import Detections
from weftscan.inference.runtime import Runtime, TileResult

# How near the threshold a score is taken again. Half precision moves a taught class's by up to
# 0.04, and an anomaly's, which magnifies the features' least varying directions, by 0.15.
CLOSE_CALL, CLOSE_ANOMALY = 0.08, 0.16


class CloseCalls(NamedTuple):
    """A runtime, and an exact one for the scores that it puts near a threshold."""

    runtime: Runtime
    exact: Callable[[], Runtime] | None = None
    threshold: float | None = None

    def settled(
        self, work: Callable[[Runtime, Pixels], TileResult]
    ) -> Callable[[Pixels], TileResult]:
        """Work on a tile, and again exactly if it gives a close call."""

        def run(tile: Pixels) -> TileResult:
            result = work(self.runtime, tile)
            if self.exact and self.is_close(distinct(result.candidates), CLOSE_CALL):
                return work(self.exact(), tile)
            return result

        return run

    def is_close(self, found: Detections, margin: float) -> bool:
        threshold = self.threshold
        return threshold is not None and bool((abs(found.scores - threshold) < margin).any())
