"""How many changed and renamed copies are recognised, and how many different images are merged.

python benchmarks/copies.py [FOLDER...]    # each of different images; with none, generated cloth

Each original is searched with one copy, so that no copy is found by way of another.
"""

import sys
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

import cv2
import numpy as np

from weftscan.data.copies.content import Suggestions, find_links
from weftscan.data.copies.pairs import connect
from weftscan.data.copies.traces import Trace, Traces
from weftscan.data.synthetic.cloth import Fabric
from weftscan.imaging import images
from weftscan.imaging.arrays import Pixels
from weftscan.imaging.sources import read_source

CHANGED, QUALITY = 30, 85  # originals of each set, and the JPEG quality of their copies
FABRICS, PIECES = 30, 2


def turn(pixels: Pixels, rng: np.random.Generator, most: float) -> Pixels:
    height, width = pixels.shape[:2]
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), rng.uniform(-most, most), 1)
    return cv2.warpAffine(pixels, matrix, (width, height))


def crop(pixels: Pixels, rng: np.random.Generator, side: float) -> Pixels:
    size = (side * np.array(pixels.shape[:2])).astype(int)
    top, left = rng.integers(pixels.shape[:2] - size + 1)
    return pixels[top : top + size[0], left : left + size[1]]


def resize(pixels: Pixels, across: float, down: float) -> Pixels:
    how = cv2.INTER_AREA if max(across, down) <= 1 else cv2.INTER_LINEAR
    return cv2.resize(pixels, None, fx=across, fy=down, interpolation=how)


def overlap(pixels: Pixels, share: float) -> tuple[Pixels, Pixels]:
    width = int(pixels.shape[1] / (2 - share))
    return pixels[:, :width], pixels[:, -width:]


CHANGES: dict[str, Callable[[Pixels, np.random.Generator], tuple[Pixels, Pixels]]] = {
    "flipped and halved": lambda p, rng: (p, resize(p[::-1], 0.5, 0.5)),
    "stretched": lambda p, rng: (p, resize(p, 0.6, 0.9)),
    "turned up to 15°": lambda p, rng: (p, turn(p, rng, 15)),
    "any turn, flipped": lambda p, rng: (p, turn(p, rng, 180)[::-1]),
    "3/4 of each side, enlarged": lambda p, rng: (p, resize(crop(p, rng, 0.75), 4 / 3, 4 / 3)),
    "1/2 of each side": lambda p, rng: (p, crop(p, rng, 0.5)),
    "overlapping by 1/2": lambda p, rng: overlap(p, 0.5),
    "overlapping by 1/4": lambda p, rng: overlap(p, 0.25),
    "cropped, turned, shrunk": lambda p, rng: (
        p,
        resize(turn(crop(p, rng, 0.8), rng, 30), 0.7, 0.7),
    ),
}


def generated() -> Iterator[Pixels]:
    """Pieces of random fabrics, cut side by side."""
    for seed in range(FABRICS):
        rng = np.random.default_rng(seed)
        fabric = Fabric.random(rng)
        whole = fabric.photograph(fabric.weave(512, 512 * PIECES, seed), rng)
        yield from np.hsplit(whole, PIECES)


def groups_of(pictures: list[Pixels]) -> tuple[list[int], int]:
    """Each picture's group by content, and the number of retakes that were found."""
    traces = Traces(len(pictures))
    for pixels in pictures:
        traces.append(Trace.of(pixels))
    links = find_links(traces, Suggestions.among(traces), len(pictures), pictures.__getitem__)
    return connect(len(pictures), links.copies).tolist(), len(np.unique(links.retakes))


def measure(name: str, originals: list[Pixels]) -> None:
    groups, retaken = groups_of(originals)
    sizes = Counter(groups)
    print(f"{name}: {len(originals)} images make {len(sizes)} groups; {retaken} have retakes")
    alone = [pixels for pixels, group in zip(originals, groups, strict=True) if sizes[group] == 1]
    chosen, rng = alone[:: max(1, len(alone) // CHANGED)][:CHANGED], np.random.default_rng(0)
    for change, make in CHANGES.items():
        pictures = []
        for first, second in (make(pixels, rng) for pixels in chosen):
            copy = images.encode(np.ascontiguousarray(second), ".jpg", QUALITY)
            pictures += [np.ascontiguousarray(first), images.decode(copy)]
        groups = groups_of(pictures)[0]
        found = sum(a == b for a, b in zip(groups[::2], groups[1::2], strict=True))
        merged = len(pictures) - found - len(set(groups))
        print(f"  {change}: {found} of {len(chosen)} found, {merged} wrongly merged", flush=True)


if __name__ == "__main__":
    for folder in map(Path, sys.argv[1:]):
        files = sorted(filter(images.is_image, folder.rglob("*")))
        measure(folder.name, [images.with_channels(read_source(file), 1) for file in files])
    if not sys.argv[1:]:
        measure("generated", [images.with_channels(pixels, 1) for pixels in generated()])
