"""Public sets as trials of learning from good cloth alone.

In each fabric, every other good image is learnt from. The rest, and all defects, are only scored.
"""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from weftscan.imaging import images
from weftscan.imaging.arrays import Flags
from weftscan.imaging.boxes import window

NEAR = 16  # pixels: a score this close to a defect is the defect's


class Defective(NamedTuple):
    image: Path
    place: Callable[[], Flags] | None  # None where nobody marked it

    def near_defect(self, shape: tuple[int, ...]) -> Flags:
        if self.place is None:
            return np.ones(shape[:2], bool)
        return cv2.dilate(self.place().view(np.uint8), np.ones((2 * NEAR + 1,) * 2, np.uint8)) > 0


class Fabric(NamedTuple):
    name: str
    learnt: list[Path]
    good: list[Path]
    defective: list[Defective]


def aitex(root: Path) -> Iterator[Fabric]:
    """Whole strips, with their ground and selvedges. A name's last two digits are its fabric."""
    for folder in sorted((root / "aitex/NoDefect_images").iterdir()):
        good = sorted(folder.glob("*.png"))
        name, defective = good[0].stem[-2:], []
        for image in sorted((root / "aitex/Defect_images").rglob(f"*_{name}.png")):
            masks = sorted((root / "aitex/Mask_images").rglob(f"{image.stem}_mask*"))
            if masks and _marked(masks).any():
                defective.append(Defective(image, lambda masks=masks: _marked(masks)))
        yield Fabric(name, good[::2], good[1::2], defective)


def tilda(root: Path, splits: tuple[str, ...] = ("valid", "test")) -> Iterator[Fabric]:
    for name in ("c1r1", "c1r3"):
        good = sorted((root / "tilda-good/good").glob(f"{name}*"))
        files = [f for split in splits for f in (root / "tilda" / split).glob(f"images/{name}*")]
        defective = [Defective(file, lambda file=file: _boxed(file)) for file in sorted(files)]
        yield Fabric(name, good[::2], good[1::2], defective)


def mill(root: Path) -> Iterator[Fabric]:
    """Camera 2. Frames of one time are much alike, so the good ones are dealt out by time."""
    frames = sorted((root / "mill").glob("*/*_2_*.jpg"))
    good = [frame for frame in frames if frame.parent.name == "正常"]
    times = sorted({frame.name[:6] for frame in good})[::2]
    yield Fabric(
        "mill",
        [frame for frame in good if frame.name[:6] in times],
        [frame for frame in good if frame.name[:6] not in times],
        [Defective(frame, None) for frame in frames if frame not in good],
    )


def mill_alternate(root: Path) -> Iterator[Fabric]:
    """The same with every other good frame, so that every time is learnt from."""
    [by_time] = mill(root)
    good = sorted(by_time.learnt + by_time.good)
    yield Fabric("mill-alternate", good[::2], good[1::2], by_time.defective)


SETS: dict[str, Callable[[Path], Iterator[Fabric]]] = {
    "aitex": aitex,
    "tilda": tilda,
    "mill": mill,
    "mill-alternate": mill_alternate,
}


def summarise(scores: list[tuple[list[float], list[float]]], threshold: float | None) -> str:
    """The measures, from each fabric's scores of good images and of defects."""
    good, defects = (np.concatenate(side) for side in zip(*scores, strict=True))
    above = sum(score > max(own) for own, found in scores for score in found)
    wins = [
        np.mean((np.sign(score - np.array(own)) + 1) / 2)
        for own, found in scores
        for score in found
    ]
    line = f"above every good image {above} of {len(defects)} ({above / len(defects):.0%})"
    line += f", AUROC {np.mean(wins):.3f}"
    if threshold is not None:
        found, flagged = (defects >= threshold).sum(), (good >= threshold).sum()
        line += f"; found {found} ({found / len(defects):.0%}), flagged {flagged} of {len(good)}"
    return line


def _marked(masks: list[Path]) -> Flags:
    return np.any([images.decode(mask.read_bytes())[..., 0] > 127 for mask in masks], axis=0)


def _boxed(image: Path) -> Flags:
    marked = np.zeros(images.decode(image.read_bytes()).shape[:2], bool)
    rows = np.loadtxt(image.parents[1] / "labels" / f"{image.stem}.txt", ndmin=2).reshape(-1, 5)
    for x, y, width, height in rows[:, 1:] * np.tile(marked.shape[::-1], 2):
        marked[window(np.array([x - width / 2, y - height / 2, x + width / 2, y + height / 2]))] = 1
    return marked
