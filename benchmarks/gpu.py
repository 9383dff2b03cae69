"""Inference on a GPU: the network alone, from pixels and from files, and beside the CPU's verdicts.

python benchmarks/gpu.py BUNDLE [FOLDER]    # without FOLDER, on cloth like the sample's
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from folders import FOLDERS, write_cloth
from measuring import median_seconds

from weftscan.common.parallel import ordered_map
from weftscan.imaging import images
from weftscan.inference.detector import Detector
from weftscan.inference.tiling import cut_tile, plan_tiles
from weftscan.loading.bundles import open_bundle

MEGAPIXELS_TIMED = 400
MOST_FILES = 64


def measure(title: str, gpu: Detector, cpu: Detector, files: list[Path]) -> None:
    spec = gpu.bundle.preprocessing
    arrays = [images.decode(file.read_bytes()) for file in files]
    megapixels = sum(array[..., 0].size for array in arrays) / 1e6
    repeats = round(MEGAPIXELS_TIMED / megapixels) if spec.views else 1
    channels = gpu.bundle.task.channels
    scaled = [images.shrink(images.with_channels(a, channels), spec.scale) for a in arrays]
    tiles = [cut_tile(a, t, spec.multiple) for a in scaled for t in plan_tiles(*a.shape[:2], spec)]
    ways = {
        "the network alone": partial(ordered_map, gpu.runtime.run, tiles * repeats, gpu.threads),
        "from arrays": partial(gpu.predict_many, arrays * repeats),
        "from files": partial(gpu.predict_many, files * repeats),
    }
    speeds = (
        f"{name} {repeats * megapixels / median_seconds(lambda way=way: list(way()), 3):.0f}"
        for name, way in ways.items()
    )
    print(f"{title}, MP/s: {', '.join(speeds)}")
    pairs = list(zip(gpu.predict_many(files), cpu.predict_many(files), strict=True))
    same = sum(ours.defective == theirs.defective for ours, theirs in pairs)
    furthest = np.max([abs(ours.score - theirs.score) for ours, theirs in pairs])
    print(
        f"  the CPU's verdict on {same} of {len(files)}; scores within {furthest:.3f}", flush=True
    )


def run(bundle: Path, folder: Path | None = None) -> None:
    gpu, cpu = open_bundle(bundle, "cuda"), open_bundle(bundle, "cpu", exact=True)
    print(f"{gpu.bundle.method}, {gpu.runtime.name}, scale {gpu.bundle.preprocessing.scale}")
    if folder:
        measure(folder.name, gpu, cpu, sorted(folder.glob("*.*"))[:MOST_FILES])
        return
    with tempfile.TemporaryDirectory() as scratch:
        for (width, height), count in FOLDERS.items():
            files = write_cloth(Path(scratch), width, height, count)
            measure(f"{width} x {height}", gpu, cpu, files)


if __name__ == "__main__":
    run(*map(Path, sys.argv[1:]))
