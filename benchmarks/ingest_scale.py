"""Time and memory of `ingest`, and memory of `train`, as a set of 512 x 512 JPEG files grows.

python benchmarks/ingest_scale.py [COUNT...] [--ingest-only]

100,000 images take 12 GB of scratch space.
"""

import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from measuring import WEFTSCAN, process_cost

from weftscan.data.synthetic.cloth import Fabric

SIDE, WEAVES, TRAINING_STEPS = 512, 20, 100


def write_images(folder: Path, numbers: range) -> None:
    """Each has a grain of its own. A fifth have a defect, and every tenth is a turned copy."""
    rng = np.random.default_rng(numbers.start)
    weaves = [
        replace(Fabric.random(rng), fuzz=0, streaks=0, wobble=0)
        .weave(SIDE, SIDE, 0)
        .clip(0, 255)
        .mean(2)
        .astype(np.uint8)
        for _ in range(WEAVES)
    ]
    pixels = weaves[0]
    for number in numbers:
        if number % 10 == 9:
            turn = cv2.getRotationMatrix2D((SIDE / 2, SIDE / 2), rng.uniform(0, 360), 1)
            pixels = cv2.warpAffine(pixels, turn, (SIDE, SIDE))
        else:
            grain = cv2.resize(rng.integers(0, 24, (200, 200), np.uint8), (SIDE, SIDE))
            pixels = cv2.add(weaves[number % WEAVES], grain)
        label = ""
        if number % 5 == 0:
            x, y = rng.integers(30, SIDE - 30, 2).tolist()
            cv2.circle(pixels, (x, y), 12, 20, cv2.FILLED)
            label = f"{number % 3} {x / SIDE} {y / SIDE} {25 / SIDE} {25 / SIDE}"
        cv2.imwrite(f"{folder}/images/{number}.jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, 75])
        (folder / f"labels/{number}.txt").write_text(label)


def measure(root: Path, counts: list[int], ingest_only: bool) -> None:
    for part in ("images", "labels"):
        (root / "data" / part).mkdir(parents=True)
    for start, count in zip([0, *counts], counts, strict=False):
        middle = (start + count) // 2
        with ProcessPoolExecutor() as pool:
            halves = (range(start, middle), range(middle, count))
            list(pool.map(write_images, [root / "data"] * 2, halves))
        ingest = process_cost(*WEFTSCAN, "ingest", "data", "--out", "set", cwd=root)
        groups = {line.split(",")[2] for line in (root / "set/splits.csv").open()}
        print(f"{count} images in {len(groups) - 1} groups: ingest {ingest}", flush=True)
        if ingest_only:
            continue
        for step in ("augment", "cluster"):
            print(f"  {step}", process_cost(*WEFTSCAN, step, "set", "--out", step, cwd=root))
        inputs = ["--augmented=augment", "--priors=cluster", f"--set=train.steps={TRAINING_STEPS}"]
        print("  train", process_cost(*WEFTSCAN, "train", "set", *inputs, "--out=model", cwd=root))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        counts = sorted(int(word) for word in sys.argv[1:] if word != "--ingest-only")
        measure(Path(scratch), counts or [10_000, 100_000], "--ingest-only" in sys.argv)
