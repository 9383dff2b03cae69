"""One exported graph, compiled by OpenVINO for the sizes of tile that it meets."""

import math
import queue
import threading
from collections import Counter
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from weftscan.common.errors import UserError
from weftscan.imaging.arrays import Pixels

Shape = tuple[int, ...]
Requests = queue.LifoQueue[Any]  # the idle ones of a compiled graph

ANY_SIZE = -1
HELD_PIXELS = 8_000_000  # the tiles of all the sizes that have a graph of their own
OVERHEAD_PIXELS = 125_000  # what each graph costs besides its tile, in memory and in a call's time
# The graph for any size is a little slower. Over so many pixels it loses what compiling takes.
PIXELS_TO_EARN_A_GRAPH = 50_000_000
MOST_BESIDE_SHARED = 3  # sizes; or a station's memory would grow for hours, as more earn a graph
TOLERANCE = 1e-4


class Graph:
    """Runs a graph on one tile at a time, from any thread.

    The first size of tile, and any that keeps coming, is compiled apart. The others share one
    graph, if that gives the same numbers.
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
        with self._compiling:
            idle = self._requests_for(tile.shape)
        return _infer_with(idle, tile)

    def _requests_for(self, shape: Shape) -> Requests:
        if self._by_shape and shape not in self._by_shape:
            self._pixels_run[shape] += _cost(shape)
            if self._pixels_run[shape] < PIXELS_TO_EARN_A_GRAPH and self._shared:
                return self._shared
            del self._pixels_run[shape]
            while self._is_full:
                del self._by_shape[next(iter(self._by_shape))]
        idle = self._by_shape.pop(shape) if shape in self._by_shape else self._compile(shape)
        self._by_shape[shape] = idle
        return idle

    @property
    def _is_full(self) -> bool:
        is_enough = len(self._by_shape) >= MOST_BESIDE_SHARED and self._shared is not None
        return is_enough or sum(map(_cost, self._by_shape)) > HELD_PIXELS

    @cached_property
    def _shared(self) -> Requests | None:
        """The graph for any size, or None if it is wrong, as OpenVINO makes some in int8."""
        shape, own = next(iter(self._by_shape.items()))
        shared = self._compile((ANY_SIZE, ANY_SIZE, shape[2]))
        noise = np.random.default_rng(0).integers(64, 192, shape, np.uint8)
        pairs = zip(_infer_with(own, noise), _infer_with(shared, noise), strict=True)
        agree = (a.shape == b.shape and np.allclose(a, b, TOLERANCE, TOLERANCE) for a, b in pairs)
        return shared if all(agree) else None

    def _compile(self, shape: Shape) -> Requests:
        self._model.reshape([1, *shape])
        compiled = self._core.compile_model(self._model, "CPU", self._config)
        idle: Requests = queue.LifoQueue()
        for _ in range(self._lanes):
            idle.put(compiled.create_infer_request())
        return idle


def _infer_with(idle: Requests, tile: Pixels) -> list[Any]:
    request = idle.get()
    try:
        return list(request.infer(tile[None], share_inputs=tile.flags.writeable).values())
    finally:
        idle.put(request)


def _cost(shape: Shape) -> int:
    return math.prod(shape[:2]) + OVERHEAD_PIXELS
