"""Large defects that no model was taught, drawn on rolls made of AITEX's good strips.

python benchmarks/large_defects.py AITEX BUNDLE

Each fabric's strips are the frames of a roll, at 0.25 mm a pixel. A defect counts as found at its
size if one reported defect has both its sides within 15%, or 5 mm.
"""

import argparse
from collections import Counter
from pathlib import Path

import cv2
import numpy as np

import weftscan
from weftscan.imaging.ground import find_edges
from weftscan.imaging.sources import read_source
from weftscan.inference.detector import Detector
from weftscan.rolls.camera import Camera

MM_PER_PX, FRAMES = 0.25, 6
CENTRE = (2800, 700)  # across and along, in pixels: on the cloth of every fabric
# A width and a length in millimetres (None is the whole cloth), and what becomes of the pixels.
DEFECTS = {
    "dark hole, 30 mm": (30, 30, lambda cloth: 0 * cloth + 12),
    "light hole, 30 mm": (30, 30, lambda cloth: 0 * cloth + 250),
    "dark hole, 150 mm": (150, 150, lambda cloth: 0 * cloth + 12),
    "light hole, 150 mm": (150, 150, lambda cloth: 0 * cloth + 250),
    "stain, 200 x 100 mm, 20% darker": (200, 100, lambda cloth: 0.8 * cloth),
    "bar, 25 mm long, 30% darker": (None, 25, lambda cloth: 0.7 * cloth),
}


def inspect(detector: Detector, strips: list[np.ndarray], name: str) -> tuple[bool, str]:
    width, length, change = DEFECTS[name]
    roll = np.vstack(strips).astype(np.float32)
    cover = np.zeros(roll.shape[:2], np.float32)
    if width:
        cv2.ellipse(cover, (CENTRE, (width / MM_PER_PX, length / MM_PER_PX), 0), 1, cv2.FILLED)
    else:
        start, stop = find_edges(strips[CENTRE[1] // len(strips[0])]).span
        cover[CENTRE[1] - 100 :][: round(length / MM_PER_PX), start:stop] = 1
        width = (stop - start) * MM_PER_PX
    roll += cv2.GaussianBlur(cover, (0, 0), 2)[..., None] * (change(roll) - roll)
    roll += np.random.default_rng(0).normal(0, 1, roll.shape).astype(np.float32)

    inspector = weftscan.start_roll(detector, Camera(MM_PER_PX))
    for frame in np.split(roll.clip(0, 255).astype(np.uint8), len(strips)):
        inspector.feed(frame)
    inspector.finish()
    sizes = [(d.width_mm, d.length_mm) for d in inspector.defects if d.is_fault]
    found = any(np.allclose(size, (width, length), rtol=0.15, atol=5) for size in sizes)
    return found, "; ".join(
        f"{d.label} {d.width_mm:g} x {d.length_mm:g}" for d in inspector.defects
    )


def run(aitex: Path, bundle: Path) -> None:
    detector, found = weftscan.load(bundle), Counter()
    folders = sorted((aitex / "NoDefect_images").iterdir())
    for folder in folders:
        strips = [read_source(file)[..., :1] for file in sorted(folder.glob("*.png"))[:FRAMES]]
        for name in DEFECTS:
            is_found, reported = inspect(detector, strips, name)
            found[name] += is_found
            if not is_found:
                print(f"{folder.name}, {name}: {reported or 'nothing'}")
    for name in DEFECTS:
        print(f"{name}: found at its size on {found[name]} of {len(folders)} fabrics")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("aitex", type=Path)
    parser.add_argument("bundle", type=Path)
    run(**vars(parser.parse_args()))
