"""What runs a network on tiles, and the default for CPUs."""

import math
import os
import queue
import sys
import threading
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from weftscan.common.errors import UserError
from weftscan.common.parallel import usable_cores
from weftscan.imaging.arrays import Floats, Pixels
from weftscan.inference.bundle import INT8_GRAPH
from weftscan.inference.result import Detections

MOST_CACHED = 128  # compiled graphs on disk
HELD_PIXELS = 8_000_000  # the tiles of all the compiled graphs in memory
OVERHEAD_PIXELS = 125_000  # what each graph costs besides its tile


class TileResult(NamedTuple):
    """What a network gives for one tile."""

    candidates: Detections  # in the tile's pixels
    mask: Floats | None  # (height, width): the chance that a pixel is part of a defect
    features: Floats | None = None  # (height / 16, width / 16, depth): what each cell is like

    @staticmethod
    def of(outputs: list[Any]) -> "TileResult":
        """Make one from a network's outputs for a batch of one tile."""
        boxes, scores, labels, *maps = (output[0] for output in outputs)
        by_dimensions = {values.ndim: values for values in maps}
        candidates = Detections(boxes, scores, labels)
        return TileResult(candidates, by_dimensions.get(2), by_dimensions.get(3))


class Runtime(Protocol):
    """Runs a network on one tile at a time, from any thread."""

    name: str
    is_exact: bool  # its scores are the same on any machine, to a few millionths
    lanes: int  # how many threads calling `run` keep it busy

    def run(self, tile: Pixels) -> TileResult: ...


class OpenVinoRuntime:
    """Runs an exported graph on the CPU.

    Each core takes whole tiles, which is faster than sharing one tile between cores.
    """

    _first_run = threading.Lock()
    _has_run = False

    def __init__(
        self, graph: Path, full_precision: bool = False, cache: Path | None = None
    ) -> None:
        """`cache` is a folder for compiled graphs, which saves later processes half a second."""
        self._core, self.lanes = import_openvino().Core(), usable_cores()
        self._config = {"NUM_STREAMS": str(self.lanes), "ENABLE_CPU_PINNING": "NO"}
        precision = self._core.get_property("CPU", "INFERENCE_PRECISION_HINT").get_type_name()
        if full_precision:
            precision = self._config["INFERENCE_PRECISION_HINT"] = "f32"
        if cache and _make_room(cache):
            self._config["CACHE_DIR"] = str(cache)
        try:
            self._graph = self._core.read_model(graph)
        except RuntimeError as error:
            raise UserError(f"{graph} is missing or damaged. Copy the bundle again.") from error
        self.name = f"OpenVINO {'int8' if graph.name == INT8_GRAPH else precision}"
        self.is_exact = precision == "f32"
        self._by_shape: dict[tuple[int, ...], queue.LifoQueue[Any]] = {}
        self._compiling = threading.Lock()

    def run(self, tile: Pixels) -> TileResult:
        # OpenVINO's bindings set themselves up on first use, and deadlock if two threads do it.
        if not OpenVinoRuntime._has_run:
            with OpenVinoRuntime._first_run:
                result = self._infer(tile)
                OpenVinoRuntime._has_run = True
                return result
        return self._infer(tile)

    def _infer(self, tile: Pixels) -> TileResult:
        idle = self._requests_for(tile.shape)
        request = idle.get()
        try:
            outputs = request.infer(tile[None], share_inputs=tile.flags.writeable)
            return TileResult.of(list(outputs.values()))
        finally:
            idle.put(request)

    def _requests_for(self, shape: tuple[int, ...]) -> queue.LifoQueue[Any]:
        """The idle requests of the graph for this size of tile, which is compiled on first use.

        One graph for any size is slower, and in int8 it is wrong.
        """
        with self._compiling:
            idle = self._by_shape.pop(shape, None)
            if idle is None:
                while self._held_pixels() > HELD_PIXELS:
                    del self._by_shape[next(iter(self._by_shape))]  # the longest unused
                self._graph.reshape([1, *shape])
                compiled = self._core.compile_model(self._graph, "CPU", self._config)
                idle = queue.LifoQueue()
                for _ in range(self.lanes):
                    idle.put(compiled.create_infer_request())
            self._by_shape[shape] = idle
            return idle

    def _held_pixels(self) -> int:
        return sum(math.prod(shape[:2]) + OVERHEAD_PIXELS for shape in self._by_shape)


def _make_room(cache: Path) -> bool:
    """Delete the oldest compiled graphs, and say whether the cache can be used."""
    try:
        cache.mkdir(parents=True, exist_ok=True)
        for blob in sorted(cache.glob("*.blob"), key=os.path.getmtime)[:-MOST_CACHED]:
            blob.unlink()
    except OSError:  # a read-only home only makes the start slower
        return False
    return True


def import_openvino() -> Any:
    """Import OpenVINO without its converter, which reports to Intel and has no switch."""
    converter = "openvino.tools.ovc"
    if "openvino" not in sys.modules:
        sys.modules[converter] = None  # type: ignore[assignment]
    import openvino

    if sys.modules.get(converter, True) is None:
        del sys.modules[converter]
    return openvino
