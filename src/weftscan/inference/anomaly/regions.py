"""From a map of departures to the places that depart, each with a box."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from weftscan.imaging import boxes as box_ops
from weftscan.imaging.arrays import Flags, Floats, Pixels
from weftscan.inference.anomaly.cells import CELL
from weftscan.inference.anomaly.views import SHADE, SMEARS, VIEWS, fuse

GROWN_TO = 0.7  # of the level: a defect takes in the cells around it down to this
FAINTEST = 0.4  # of the level: a fainter place is not even a candidate
MOST_FAINT = 12  # candidates below the level, for each megapixel
EXTENT = 0.45  # of a view's peak: a defect reaches as far as that view stays above it
HALO_CELLS, HALO_SHARE = 8, 0.3  # a place this near a defect and this much fainter is its halo
BROAD_CELLS, BROAD_SHADE = 12, 2.0  # a mark with so many cells of this shade is outlined by it
SMALL_CELLS = 5  # a box of at most this side is tightened to the pixels that stand out
STANDS_OUT = 6.5  # times the median difference on the cloth around it


class Region(NamedTuple):
    """One place that departs from good cloth."""

    box: Floats  # in the working scale's pixels
    strength: float  # its departure over the style's level
    peak: tuple[int, int]  # the row and column of its most departing cell
    is_broad: bool  # it differs in shade over a wide area


def find_regions(departures: Floats, level: float, pixels: Pixels) -> list[Region]:
    """The places that reach the level, and the strongest of those that don't, strongest first."""
    strengths = fuse(departures) / level
    regions: list[Region] = []
    explained = np.zeros(strengths.shape, np.float32)  # by the halos of stronger places
    most_faint = MOST_FAINT * max(1, round(strengths.size * CELL**2 / 1e6))
    for least, most in ((GROWN_TO, None), (FAINTEST, most_faint)):
        for peak, place, members in _components(strengths, least)[:most]:
            strength = float(strengths[peak])
            if (least < GROWN_TO <= strength) or strength < explained[peak]:
                continue
            regions.append(_outline(departures, pixels, peak, place, members, strength))
            halo = box_ops.window(regions[-1].box / CELL, HALO_CELLS)
            explained[halo] = np.maximum(explained[halo], HALO_SHARE * strength)
    return regions


Place = tuple[slice, slice]


def _components(strengths: Floats, least: float) -> list[tuple[tuple[int, int], Place, Flags]]:
    """The groups of cells at or above `least`, strongest first: peak, window, and cells in it."""
    marked = (strengths >= least).view(np.uint8)
    if not marked.any():
        return []
    bridged = cv2.dilate(marked, np.ones((3, 3), np.uint8))
    _, numbers, stats, _ = cv2.connectedComponentsWithStats(bridged)
    found = []
    for number, (left, top, width, height, _) in enumerate(stats[1:].tolist(), 1):
        place = slice(top, top + height), slice(left, left + width)
        members = numbers[place] == number
        row, column = divmod(int((strengths[place] * members).argmax()), width)
        found.append(((top + row, left + column), place, members))
    return sorted(found, key=lambda component: -strengths[component[0]])


def _outline(
    departures: Floats,
    pixels: Pixels,
    peak: tuple[int, int],
    place: Place,
    members: Flags,
    strength: float,
) -> Region:
    views = departures[:, *place] * members
    peaks = views.max((1, 2))
    shaded = views[SHADE] >= max(EXTENT * peaks[SHADE], BROAD_SHADE)
    is_broad = bool(shaded.sum() >= BROAD_CELLS)
    left, top, width, height = (
        cv2.boundingRect(shaded.view(np.uint8)) if is_broad else _extent(views)
    )
    left, top = left + place[1].start, top + place[0].start
    box = CELL * np.array([left, top, left + width, top + height], np.float32)
    if strength >= GROWN_TO and (is_broad or max(width, height) <= SMALL_CELLS):
        box = _tighten(box, pixels, blur=4.0 if is_broad else 1.8)
    return Region(box, strength, peak, is_broad)


def _extent(views: Floats) -> Sequence[int]:
    """The cells that a place spans, by the strongest view that does more than smear a speck."""
    peaks = views.max((1, 2))
    for view in np.argsort(-peaks).tolist():
        extent = cv2.boundingRect((views[view] >= EXTENT * peaks[view]).view(np.uint8))
        smear = SMEARS.get(VIEWS[view])
        if smear is None or extent[2 + smear.argmax()] > smear.max():
            break
    return extent


def _tighten(box: Floats, pixels: Pixels, blur: float) -> Floats:
    """Shrink a box of whole cells to the pixels that differ from the cloth around it, if any do."""
    rows, columns = box_ops.window(box, 2 * CELL)
    origin = np.array([columns.start, rows.start] * 2)
    piece = np.atleast_3d(cv2.GaussianBlur(pixels[rows, columns].astype(np.float32), (0, 0), blur))
    inner = box_ops.window(box - origin, CELL / 2)
    around = np.ones(piece.shape[:2], bool)
    around[inner] = False
    if not around.any():
        return box
    reach = (2 * min(around.shape) + 1,) * 2  # the light changes along a bar across the roll
    weights = around.astype(np.float32)
    cloth = np.atleast_3d(cv2.blur(piece * weights[..., None], reach))
    differences = np.abs(piece - cloth / (cv2.blur(weights, reach)[..., None] + 1e-9)).mean(2)
    highest = np.quantile(differences[inner], 0.998 if blur < 2 else 0.9)
    if highest < STANDS_OUT * np.median(differences[around]):
        return box
    left, top, width, height = cv2.boundingRect((differences[inner] >= highest / 2).view(np.uint8))
    left, top = left + inner[1].start, top + inner[0].start
    return np.asarray(np.add(origin, [left, top, left + width, top + height]), np.float32)
