"""The shapes of the faults that are drawn on held-out cloth, after how real ones look.

Training draws defects too, with other code and other shapes, so a score on these is no echo of it.
Each is made lying along x, from a yarn's width in pixels and the length that there is room for.
"""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from weftscan.imaging.arrays import Flags, Floats


@dataclass(frozen=True)
class Fault:
    """What a fault does to each pixel of a small window."""

    tone: Floats  # the change of brightness, at most 1 either way
    outline: Flags
    thickness: float  # pixels; the cloth's own variation is measured at this size
    contrast: float = (
        1.0  # a multiple of the strength; a long fault shows with less than a small one
    )
    cover: Floats | float = 0.0  # the share of the weave that it hides
    pull: Floats | float = 0.0  # how many rows away the cloth that shows here comes from


def speck(rng: Generator, yarn: float, room: int) -> Fault:
    """A nep: a few fibres balled up in the weave."""
    radius = yarn * rng.uniform(0.8, 1.3)
    y, x = _grid(5 * radius, 6 * radius)
    centres = rng.uniform(-1, 1, (3, 2)) * radius * [0.3, 0.7]
    fibres = [_bell(np.hypot(y - row, x - column), radius) for row, column in centres]
    body: Floats = np.stack(fibres).max(0)
    return Fault(body, body > 0.3, 2 * radius, 1.7, cover=0.6 * body)


def knot(rng: Generator, yarn: float, room: int) -> Fault:
    """A lump with a shadow and two short tails, which pushes the yarns beside it apart."""
    radius = yarn * rng.uniform(1.3, 2)
    y, x = _grid(9 * radius, 9 * radius)
    body = _bell(np.hypot(y, x / 1.3), radius)
    for angle in rng.uniform(0, 2 * np.pi, 2):
        along, aside = x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)
        tail = _bell(aside, yarn / 2) * _plateau(along - 2 * radius, 2 * radius, radius)
        body = np.maximum(body, 0.7 * tail)
    shadow = _bell(np.hypot(y - 1.4 * radius, x / 1.3), 0.7 * radius)
    pull = -0.5 * y * _bell(np.hypot(y, x), 2 * radius)
    return Fault(body - 0.4 * shadow, body > 0.3, 2 * radius, 2.0, cover=0.8 * body, pull=pull)


def slub(rng: Generator, yarn: float, room: int) -> Fault:
    """A stretch of yarn that swells like a spindle, with its twist showing."""
    length, width = yarn * rng.uniform(14, 32), yarn * rng.uniform(0.9, 1.4)
    y, x = _grid(8 * width, length)
    swell = np.cos(np.pi * x / length).clip(0)
    body = _bell(y, 0.5 + width * swell) * np.sqrt(swell)
    twist = 0.85 + 0.15 * np.cos(2 * (x + y) / yarn)
    pull = -0.6 * y * _bell(y, 2 * width) * swell
    return Fault(body * twist, body > 0.3, 2 * width, 1.4, cover=0.5 * body, pull=pull)


def missing_yarn(rng: Generator, yarn: float, room: int) -> Fault:
    """A gap that starts where a yarn broke and runs on. The yarns beside it lean in."""
    length = room * rng.uniform(0.4, 1)
    y, x = _grid(8 * yarn, length)
    run = _plateau(x, length / 2, 3 * yarn)
    gap = _bell(y, 0.6 * yarn) * run
    tone = gap * (0.8 + 0.2 * np.cos(x * np.pi / yarn)) - 0.25 * _bell(
        abs(y) - 1.5 * yarn, yarn / 2
    )
    pull = 0.4 * y * _bell(y, 2 * yarn) * run
    return Fault(tone * run, _bell(y, 1.2 * yarn) * run > 0.3, yarn, 0.45, 0.7 * gap, pull)


def double_yarn(rng: Generator, yarn: float, room: int) -> Fault:
    """Two yarns that weave as one, so that a row of the pattern shows twice."""
    length = room * rng.uniform(0.5, 1)
    y, x = _grid(10 * yarn, length)
    run = _plateau(x, length / 2, 6 * yarn)
    ridges = (_bell(y - 0.7 * yarn, 0.6 * yarn) + _bell(y + 0.7 * yarn, 0.6 * yarn)) * run
    pull = -np.sign(y) * 0.7 * yarn * _plateau(y, 4 * yarn, 2.5 * yarn) * run
    return Fault(ridges, (abs(y) < 1.7 * yarn) & (run > 0.3), 2 * yarn, 0.5, pull=pull)


def loose_end(rng: Generator, yarn: float, room: int) -> Fault:
    """A broken yarn that lies on the cloth in a sweep, ever more curled, and thins out."""
    along = np.linspace(0, 1, 60)
    heading = rng.uniform(-0.8, 0.8) + rng.choice([-1, 1]) * rng.uniform(0.6, 3) * along**3
    step = yarn * rng.uniform(20, 45) / len(along)
    path = np.cumsum(np.column_stack([np.sin(heading), np.cos(heading)]) * step, axis=0)
    path -= (path.min(0) + path.max(0)) / 2
    y, x = _grid(*(np.ptp(path, axis=0) + 5 * yarn))
    widths = yarn * (0.8 - 0.4 * along)
    dots = [_bell(np.hypot(y - r, x - c), w) for (r, c), w in zip(path, widths, strict=True)]
    body = np.max(dots, axis=0)
    return Fault(body, body > 0.3, 1.5 * yarn, 0.8, cover=0.8 * body)


def stain(rng: Generator, yarn: float, room: int) -> Fault:
    """A drop of oil that has crept along the yarns, further along some, and dried at its rim."""
    width = yarn * rng.uniform(4, 14)
    length = width * rng.uniform(1, 2)
    y, x = _grid(3 * width, 3 * length)
    creep_x = 1 + 0.12 * _ripple(rng, y.shape[0], yarn)[:, None]
    creep_y = 1 + 0.08 * _ripple(rng, y.shape[1], yarn)
    distance = abs(x / (length * creep_x)) ** 1.5 + abs(y / (width * creep_y)) ** 1.5
    body = _plateau(distance, 1.1, 0.4)
    return Fault(body * (0.75 + 0.3 * distance.clip(0, 1)), body > 0.3, width, 1.3)


def hole(rng: Generator, yarn: float, room: int) -> Fault:
    """A slit that gapes like an eye, with a few yarns left across it and the rest crowded back."""
    length = yarn * rng.uniform(8, 24)
    width = length * rng.uniform(0.15, 0.3)
    y, x = _grid(5 * width, 1.2 * length)
    gape = width * (1 - (2 * x / length) ** 2) * (1 + 0.15 * _ripple(rng, x.shape[1], yarn))
    opening = (gape - abs(y)).clip(0, 1)
    left = np.max([_bell(x - at, yarn / 3) for at in rng.uniform(-0.4, 0.4, 2) * length], axis=0)
    bare = opening * (1 - 0.8 * left)
    pull = -np.sign(y) * 0.6 * gape.clip(0) * _plateau(y, 2.5 * width, 1.5 * width)
    return Fault(bare, opening > 0.3, width, 3.0, cover=bare, pull=pull)


def bar(rng: Generator, yarn: float, room: int) -> Fault:
    """A stop mark: picks crowd at a sharp line across all the cloth, and then ease off."""
    width = yarn * rng.uniform(4, 12)
    y, _ = _grid(4 * width, room)
    past = y + width
    band = (past / yarn + 0.5).clip(0, 1) * _bell(past.clip(0), 1.2 * width)
    return Fault(band, band > 0.3, width, 0.8, pull=0.25 * past * band)


FAULTS: list[Callable[[Generator, float, int], Fault]] = [
    speck,
    knot,
    slub,
    missing_yarn,
    double_yarn,
    loose_end,
    stain,
    hole,
    bar,
]


def _grid(height: float, width: float) -> tuple[Floats, Floats]:
    """The row and column of each pixel of a window, from its centre."""
    rows, columns = np.indices((int(np.ceil(height)), int(np.ceil(width))), np.float32)
    return rows - rows.mean(), columns - columns.mean()


def _bell(distance: Floats, width: Floats | float) -> Floats:
    return np.asarray(np.exp(-((distance / width) ** 2)))


def _plateau(distance: Floats, reach: float, slope: float) -> Floats:
    """1 in the middle, falling to 0 at `reach` over the last `slope`."""
    return np.asarray(((reach - abs(distance)) / slope).clip(0, 1))


def _ripple(rng: Generator, length: int, yarn: float) -> Floats:
    """A value from -1 to 1 for each yarn, smoothly joined."""
    values = rng.uniform(-1, 1, (1, int(length / yarn) + 2))
    return np.asarray(cv2.resize(values, (length, 1))[0])
