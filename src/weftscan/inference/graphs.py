"""One exported graph, compiled by OpenVINO for the sizes of tile that it meets."""

import math
import queue
import threading
from collections import Counter
from pathlib import Path
from typing import Any

from weftscan.common.errors import UserError
from weftscan.imaging.arrays import Pixels

Shape = tuple[int, ...]
Requests = queue.LifoQueue[Any]  # the idle ones of a compiled graph

ANY_SIZE: Shape = (-1, -1)
HELD_PIXELS = 8_000_000  # the tiles of all the sizes that have a graph of their own
OVERHEAD_PIXELS = 125_000  # what each graph costs besides its tile, in memory and in a call's time
# The graph for any size is a little slower. Over so many pixels it loses what compiling takes.
PIXELS_TO_EARN_A_GRAPH = 50_000_000


class Graph:
    """Runs a graph on one tile at a time, from any thread.

    The first size of tile, and any that keeps coming, is compiled apart. The others share one
    graph, which gives the same numbers.
    """

    _first_run = threading.Lock()
    _has_run = False

    def __init__(self, core: Any, path: Path, config: dict[str, str], lanes: int) -> None:
        try:
            self._model = core.read_model(path)
        except RuntimeError as error:
            raise UserError(f"{path} is missing or damaged. Copy the bundle again.") from error
        self._core, self._config, self._lanes = core, config, lanes
        self._by_shape: dict[Shape, Requests] = {}  # the longest unused first
        self._pixels_run: Counter[Shape] = Counter()
        self._compiling = threading.Lock()

    def run(self, tile: Pixels) -> list[Any]:
        """The graph's outputs for a batch of this one tile."""
        # OpenVINO's bindings set themselves up on first use, and deadlock if two threads do it.
        if not Graph._has_run:
            with Graph._first_run:
                outputs = self._infer(tile)
                Graph._has_run = True
                return outputs
        return self._infer(tile)

    def _infer(self, tile: Pixels) -> list[Any]:
        idle = self._requests_for(tile.shape)
        request = idle.get()
        try:
            return list(request.infer(tile[None], share_inputs=tile.flags.writeable).values())
        finally:
            idle.put(request)

    def _requests_for(self, shape: Shape) -> Requests:
        with self._compiling:
            if self._by_shape and shape not in self._by_shape:
                self._pixels_run[shape] += _cost(shape)
                if self._pixels_run[shape] < PIXELS_TO_EARN_A_GRAPH:
                    shape = (*ANY_SIZE, shape[2])
            idle = self._by_shape.pop(shape) if shape in self._by_shape else self._compile(shape)
            self._by_shape[shape] = idle
            return idle

    def _compile(self, shape: Shape) -> Requests:
        while sum(map(_cost, self._by_shape)) > HELD_PIXELS:
            del self._by_shape[next(iter(self._by_shape))]
        del self._pixels_run[shape]
        self._model.reshape([1, *shape])
        compiled = self._core.compile_model(self._model, "CPU", self._config)
        idle: Requests = queue.LifoQueue()
        for _ in range(self._lanes):
            idle.put(compiled.create_infer_request())
        return idle


def _cost(shape: Shape) -> int:
    return math.prod(shape[:2]) + OVERHEAD_PIXELS
