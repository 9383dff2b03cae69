"""What runs a network on tiles, and the default for CPUs."""

import os
import queue
import sys
import threading
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from weftscan.common.errors import UserError
from weftscan.common.parallel import usable_cores
from weftscan.data.arrays import Floats, Pixels
from weftscan.inference.bundle import INT8_GRAPH
from weftscan.inference.result import Detections

OUTPUTS = ("boxes", "scores", "labels", "mask")  # a graph's, in order; `mask` is optional
MOST_CACHED = 32


class TileResult(NamedTuple):
    candidates: Detections  # in the tile's pixels
    mask: Floats | None  # (height, width): the chance that a pixel is part of a defect

    @staticmethod
    def of(outputs: list[Any]) -> "TileResult":
        """From a network's outputs for a batch of one tile."""
        boxes, scores, labels, *mask = (output[0] for output in outputs)
        return TileResult(Detections(boxes, scores, labels), mask[0] if mask else None)


class Runtime(Protocol):
    name: str
    is_exact: bool  # its scores are the same on any machine, to a few millionths
    lanes: int  # how many threads calling `run` keep it busy

    def run(self, tile: Pixels) -> TileResult: ...


class OpenVinoRuntime:
    """Each core takes whole tiles, which is faster than sharing one tile between cores."""

    _first_run = threading.Lock()
    _has_run = False

    def __init__(
        self, graph: Path, full_precision: bool = False, cache: Path | None = None
    ) -> None:
        """`cache` is a folder for the compiled graph, which saves later processes a second."""
        config = {"NUM_STREAMS": str(usable_cores()), "ENABLE_CPU_PINNING": "NO"}
        if full_precision:
            config["INFERENCE_PRECISION_HINT"] = "f32"
        if cache and _make_room(cache):
            config["CACHE_DIR"] = str(cache)
        try:
            model = import_openvino().Core().compile_model(graph, "CPU", config)
        except RuntimeError as error:
            raise UserError(f"{graph} is missing or damaged. Copy the bundle again.") from error
        precision = model.get_property("INFERENCE_PRECISION_HINT").get_type_name()
        self.name = f"OpenVINO {'int8' if graph.name == INT8_GRAPH else precision}"
        self.is_exact = precision == "f32"
        self.lanes = usable_cores()
        self._idle: queue.LifoQueue[Any] = queue.LifoQueue()
        for _ in range(self.lanes):
            self._idle.put(model.create_infer_request())

    def run(self, tile: Pixels) -> TileResult:
        # OpenVINO's bindings set themselves up on first use, and deadlock if two threads do it.
        if not OpenVinoRuntime._has_run:
            with OpenVinoRuntime._first_run:
                result = self._infer(tile)
                OpenVinoRuntime._has_run = True
                return result
        return self._infer(tile)

    def _infer(self, tile: Pixels) -> TileResult:
        request = self._idle.get()
        try:
            return TileResult.of(
                list(request.infer(tile[None], share_inputs=tile.flags.writeable).values())
            )
        finally:
            self._idle.put(request)


def _make_room(cache: Path) -> bool:
    try:
        cache.mkdir(parents=True, exist_ok=True)
        for blob in sorted(cache.glob("*.blob"), key=os.path.getmtime)[:-MOST_CACHED]:
            blob.unlink()
    except OSError:  # a read-only home only makes the start slower
        return False
    return True


def import_openvino() -> Any:
    """OpenVINO's converter reports its own import to Intel, and has no switch. We skip it."""
    converter = "openvino.tools.ovc"
    if "openvino" not in sys.modules:
        sys.modules[converter] = None  # type: ignore[assignment]
    import openvino

    if sys.modules.get(converter, True) is None:
        del sys.modules[converter]
    return openvino
