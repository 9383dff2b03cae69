"""What runs a network on tiles, and the default for CPUs."""

import os
import sys
import threading
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from weftscan.common.parallel import usable_cores
from weftscan.imaging.arrays import Floats, Pixels
from weftscan.inference.bundle import INT8_GRAPH, LOOK_GRAPHS
from weftscan.inference.graphs import Graph
from weftscan.inference.result import Detections

MOST_CACHED = 128  # compiled graphs on disk


class TileResult(NamedTuple):
    """What a network gives for one tile."""

    candidates: Detections  # in the tile's pixels
    mask: Floats | None  # (height, width): the chance that a pixel is part of a defect
    features: Floats | None = None  # (height / 16, width / 16, depth): what each cell is like

    @staticmethod
    def of(outputs: list[Any]) -> TileResult:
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

    def look(self, window: Pixels) -> TileResult:
        """Run the second graph, which only a bundle with views has."""


class OpenVinoRuntime:
    """Runs a bundle's exported graphs on the CPU.

    Each core takes whole tiles, which is faster than sharing one tile between cores.
    """

    def __init__(
        self,
        graph: Path,
        full_precision: bool = False,
        cache: Path | None = None,
        lanes: int | None = None,
        fuse: bool = False,
    ) -> None:
        """`cache` is a folder for compiled graphs, which saves later processes half a second.

        With fewer `lanes` than cores, several cores share each tile. With `fuse`, OpenVINO joins
        neighbouring operations, which then round otherwise in a graph for any size.
        """
        core, self.lanes = import_openvino().Core(), lanes or usable_cores()
        config = {"NUM_STREAMS": str(self.lanes), "ENABLE_CPU_PINNING": "NO"}
        config["INFERENCE_NUM_THREADS"] = str(self.lanes)  # in a pod it would count the node's
        if not fuse:
            config["SNIPPETS_MODE"] = "DISABLE"
        precision = core.get_property("CPU", "INFERENCE_PRECISION_HINT").get_type_name()
        if full_precision:
            precision = config["INFERENCE_PRECISION_HINT"] = "f32"
        if cache and _make_room(cache):
            config["CACHE_DIR"] = str(cache)
        self.name = f"OpenVINO {'int8' if graph.name == INT8_GRAPH else precision}"
        self.is_exact = precision == "f32"
        self._scan = Graph(core, graph, config, self.lanes)
        # Most images need no second look, so that graph is read when one first does.
        self._open_look = partial(Graph, core, graph.with_name(LOOK_GRAPHS[graph.name]), config)
        self._look: Graph | None = None
        self._opening = threading.Lock()

    def run(self, tile: Pixels) -> TileResult:
        return TileResult.of(self._scan.run(tile))

    def look(self, window: Pixels) -> TileResult:
        with self._opening:
            self._look = self._look or self._open_look(self.lanes)
        return TileResult.of(self._look.run(window))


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
