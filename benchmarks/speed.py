"""Time prediction and clustering as users call them. Run it on an idle machine.

python benchmarks/speed.py WORKSPACE [METHOD]
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

import weftscan
from weftscan.data import images
from weftscan.data.synthetic.defects import photograph

FOLDERS = {(512, 512): 200, (2446, 1000): 20, (4096, 256): 50}  # width and height: images
REPEATS = 3
BOXES = 100_000


def median_seconds(work: Callable[[], object]) -> float:
    durations = []
    for _ in range(REPEATS):
        started = time.perf_counter()
        work()
        durations.append(time.perf_counter() - started)
    return statistics.median(durations)


def command(*arguments: object) -> float:
    line = [sys.executable, "-m", "weftscan", *map(str, arguments)]
    return median_seconds(partial(subprocess.run, line, check=True, capture_output=True))


def time_prediction(workspace: Path, method: str, scratch: Path) -> None:
    detector = weftscan.load(method, workspace=workspace)
    where = ("--workspace", workspace, "--model")
    print(f"{method}, {detector.runtime.name}, scale {detector.bundle.preprocessing.scale}")
    for (width, height), count in FOLDERS.items():
        cloth = photograph(height, width, [0, 3], np.random.default_rng(0)).pixels
        content = images.encode(images.with_channels(cloth, detector.bundle.task.channels), ".jpg")
        folder = scratch / f"{width}x{height}"
        folder.mkdir()
        paths = [folder / f"{number}.jpg" for number in range(count)]
        for path in paths:
            path.write_bytes(content)
        ways = {
            "predict_many": median_seconds(lambda paths=paths: list(detector.predict_many(paths))),
            "predict": median_seconds(lambda paths=paths: list(map(detector.predict, paths))),
            "command": command("predict", folder, *where, method),
        }
        megapixels = count * width * height / 1e6
        print(
            folder.name, *(f"{way} {megapixels / s:.0f} MP/s" for way, s in ways.items()), sep="; "
        )
    for reference in (method, "champion"):
        seconds = command("predict", scratch / "512x512/0.jpg", *where, reference)
        print(f"one image, whole process, --model {reference}: {seconds:.2f} s")


def time_clustering(scratch: Path) -> None:
    rng = np.random.default_rng(0)
    labels = rng.integers(30, size=BOXES)
    sizes = rng.lognormal(rng.normal(4, 1, (30, 2))[labels], 0.5) + 1
    entries = [
        {"defect_name": f"class {label}", "bbox": [0, 0, *size]}
        for label, size in zip(labels, sizes.tolist(), strict=True)
    ]
    (scratch / "boxes.json").write_text(json.dumps(entries))
    seconds = command("cluster", scratch / "boxes.json", "--out", scratch / "priors")
    print(f"cluster, {BOXES} boxes in 30 classes, whole process: {seconds:.1f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        time_prediction(Path(sys.argv[1]), [*sys.argv[2:], "weftnet"][0], Path(temporary))
        time_clustering(Path(temporary))
