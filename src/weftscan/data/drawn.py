"""Held-out copies of good images with a drawn defect, to score a model where real ones are few."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache

import cv2
import numpy as np
from numpy.random import Generator

from weftscan.common.files import digest
from weftscan.data.dataset import DatasetWriter
from weftscan.data.faults import FAULTS, Fault
from weftscan.data.records import SPLITS, Record, Sample
from weftscan.imaging.arrays import Floats, Pixels
from weftscan.imaging.boxes import as_boxes
from weftscan.imaging.depth import Levels, eight_bit
from weftscan.imaging.ground import find_edges

FEWEST_REAL = 5  # defective groups in a split; with fewer, every style gets drawn defects too
STRENGTHS = {"faint": (7.0, 10.0), "plain": (12.0, 20.0)}  # times the cloth's own variation
LEAST_VARIATION = 0.008  # of the brightness; very even cloth would get defects that no one minds
MOST_CHANGE = 0.8  # of the way to black or white
LIGHT_SHARE = 0.25  # most faults are darker than the cloth
SELVEDGE = 0.03  # of the cloth's width, kept clear beside the ground
SMALLEST_CLOTH = 32  # pixels
YARN, YARNS_TO_A_SIDE = 2.5, 300  # a yarn is taken as 2.5 pixels wide, or more in a large frame


def add_drawn_defects(
    records: list[Record], writer: DatasetWriter, label: int, levels: Levels
) -> list[Record]:
    """Write each fault, faint and plain, for each style and split that lacks real defects."""

    @lru_cache(maxsize=1)
    def load(source: Record) -> tuple[Pixels, tuple[slice, slice]]:
        pixels = writer.original(source)
        return pixels, find_cloth(eight_bit(pixels, levels))

    drawn = []
    for sources in _in_need(records):
        # Each fault picks its image by hash, so new images change few of the drawings.
        jobs = [
            (
                min(sources, key=lambda r: digest(r.sha256, fault.__name__, strength)),
                fault,
                strength,
            )
            for fault in FAULTS
            for strength in STRENGTHS
        ]
        for source, fault, strength in sorted(jobs, key=lambda job: job[0].sha256):
            pixels, cloth = load(source)
            rng = np.random.default_rng(int(digest(source.sha256, fault.__name__, strength), 16))
            if sample := draw_fault(pixels, cloth, fault, rng.uniform(*STRENGTHS[strength]), rng):
                name = f"{source.name} (drawn {strength} {fault.__name__.replace('_', ' ')})"
                change = Sample(
                    sample.pixels - pixels, sample.boxes, np.array([label]), sample.mask
                )
                drawn.append(writer.add_drawn(source, name, change))
    return drawn


def find_cloth(pixels: Pixels) -> tuple[slice, slice]:
    """The rows and columns that are cloth throughout, clear of the ground and the selvedge."""
    edges = find_edges(pixels)
    clearance = SELVEDGE * edges.width
    start = edges.low.max() + clearance if edges.low.any() else 0
    stop = edges.high.min() - clearance if edges.high.min() < edges.across else edges.across
    across = slice(int(start), max(int(stop), 0))
    return (across, slice(None)) if edges.sideways else (slice(None), across)


def draw_fault(
    pixels: Pixels,
    cloth: tuple[slice, slice],
    make_fault: Callable[[Generator, float, int], Fault],
    strength: float,
    rng: Generator,
) -> Sample | None:
    """A copy of the image with one fault, along or across it. None if there is no room for it."""
    if min(pixels[cloth].shape[:2]) < SMALLEST_CLOTH:
        return None
    result, mask = pixels.copy(), np.zeros(pixels.shape[:2], np.uint8)
    canvas, marks = result[cloth], mask[cloth]
    if rng.random() < 0.5:
        canvas, marks = canvas.swapaxes(0, 1), marks.T
    yarn = max(YARN, min(pixels.shape[:2]) / YARNS_TO_A_SIDE)
    fault = make_fault(rng, yarn, marks.shape[1])
    place, part = _choose_place(marks.shape, fault.tone.shape, rng)

    patch = canvas[place].astype(np.float32)
    tone, cover, pull = (
        np.broadcast_to(layer, fault.tone.shape)[part].astype(np.float32)
        for layer in (fault.tone, fault.cover, fault.pull)
    )
    places = np.indices(tone.shape, np.float32)
    moved = cv2.remap(
        patch, places[1], places[0] + pull, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT
    )
    moved, ground = np.atleast_3d(moved), _blur(patch, 2 * yarn)
    variation = _variation(canvas, place, fault.thickness)
    change = _change(patch, strength * fault.contrast * variation, np.iinfo(pixels.dtype).max, rng)
    faulty = moved + cover[..., None] * (ground - moved) + tone[..., None] * change
    canvas[place] = faulty.round().clip(0, np.iinfo(pixels.dtype).max)
    marks[place] = fault.outline[part]

    x, y, width, height = cv2.boundingRect(mask)
    return Sample(result, as_boxes([x, y, x + width, y + height]), np.zeros(1, int), mask)


def _in_need(records: list[Record]) -> Iterator[list[Record]]:
    """The good images of each style and held-out split that has too few real defects."""
    for split in SPLITS[1:]:
        by_style = defaultdict(list)
        for record in records:
            if record.split == split:
                by_style[record.style].append(record)
        real = {r.group for own in by_style.values() for r in own if not r.is_good}
        for own in by_style.values():
            good = [record for record in own if record.is_good]
            if good and (len(good) == len(own) or len(real) < FEWEST_REAL):
                yield [record for record in good if not record.roll] or good


def _choose_place(
    room: tuple[int, ...], shape: tuple[int, ...], rng: Generator
) -> tuple[tuple[slice, ...], tuple[slice, ...]]:
    """A random window of the cloth, and the middle part of the fault that fits in it."""
    place, part = [], []
    for available, wanted in zip(room, shape, strict=True):
        size = min(available, wanted)
        start, cut = int(rng.integers(available - size + 1)), (wanted - size) // 2
        place.append(slice(start, start + size))
        part.append(slice(cut, cut + size))
    return tuple(place), tuple(part)


def _variation(cloth: Pixels, place: tuple[slice, ...], thickness: float) -> float:
    """How much the cloth around a place varies by itself, in details of this thickness."""
    margin = round(32 + 2 * thickness)
    around = cloth[tuple(slice(max(side.start - margin, 0), side.stop + margin) for side in place)]
    grey = around.mean(2, dtype=np.float32)
    detail = _blur(grey, thickness / 3) - _blur(grey, 2 * thickness)
    spread = 1.4826 * np.median(abs(detail))  # as a standard deviation, deaf to a print's edges
    # 16-bit cloth may be a sliver on a high pedestal, so its brightness says nothing.
    least = LEAST_VARIATION * grey.mean() if cloth.dtype == np.uint8 else 1
    return max(float(spread), float(least), 0.5)


def _change(patch: Floats, amount: float, white: int, rng: Generator) -> Floats:
    """What to add to each channel where the fault is strongest: toward black, or toward white."""
    colour = patch.mean((0, 1))
    darker, lighter = -colour, white - colour
    fitting = [way for way in (darker, lighter) if MOST_CHANGE * abs(way.mean()) >= amount]
    if len(fitting) == 2:
        way = lighter if rng.random() < LIGHT_SHARE else darker
    else:
        way = max(darker, lighter, key=lambda own: abs(own.mean()))
    return np.asarray(way * np.minimum(amount / abs(way.mean()), MOST_CHANGE))


def _blur(layer: Floats, sigma: float) -> Floats:
    return np.asarray(cv2.GaussianBlur(layer, (0, 0), sigma), layer.dtype).reshape(layer.shape)
