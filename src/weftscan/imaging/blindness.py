"""The parts of a frame that show no cloth where there should be some: blind spots and holes."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from weftscan.imaging.arrays import Box, Flags, Floats, Pixels
from weftscan.imaging.boxes import as_boxes, intersections
from weftscan.imaging.edges import Edges
from weftscan.imaging.faults import BLACK, DIM, NO_CLOTH, OUT_OF_FOCUS, WHITE, fault_at, fault_in
from weftscan.imaging.holes import hole_in
from weftscan.imaging.spectrum import Spectrum
from weftscan.imaging.survey import ACROSS, ALONG, CELL, LEVEL, ROW_STEP, Survey, runs

DARK_SHARE = 0.3  # of the cloth's level
BARE_SHARE = 0.6  # of the cloth's texture; a cell with less may be bare
NOISE_TEXTURE = 8  # grey levels: the most that a camera's noise gives a bare cell
SMALLEST_AREA = np.ones((2, 5), np.uint8)  # in cells: 72 by 80 pixels
SMALLEST_BAR = np.ones((1, 15), np.uint8)  # or 36 by 240
NEIGHBOURS = np.ones((3, 3), np.uint8)
SMALLEST_GAP = np.ones((1, 3), np.uint8)  # a narrower one doesn't part two areas

DARK_STRIPES = 3  # so many dark runs of rows are a pattern
FEWEST_DEAD_ROWS = 2  # sampled ones; turning an image often leaves one black line at its border
DEAD_ROW_SHARE = 0.1  # of the other rows' texture
DEAD_ROW_STEP = 0.5  # grey levels

SAME_SHADE = 0.12  # cloth out of focus keeps its grey level to within this share
NARROWEST_BLUR = 9  # cells


class BareArea(NamedTuple):
    """A place between the cloth's edges where no weave shows."""

    box: Box
    reason: str
    is_hole: bool  # a hole or an opaque stain, and no fault of the camera
    share: float  # of the frame
    is_lost_rows: bool = False  # which no pattern explains


def bare_areas(frame: Pixels, survey: Survey, edges: Edges) -> list[BareArea]:
    """The bare areas of a frame in which the cloth runs down."""
    on_cloth = _cells_on_cloth(survey, edges)
    if not on_cloth.any():
        return []
    areas = []
    for suspect in _suspect_cells(survey, on_cloth):
        count, numbers, stats, _ = cv2.connectedComponentsWithStats(suspect, connectivity=4)
        for number in range(1, count):
            bounds = stats[number, :4].tolist()
            if area := _confirm(frame, survey, numbers == number, bounds, on_cloth):
                areas.append(area)
    spots = [area for area in areas if not area.is_hole]
    spots += [
        rows
        for rows in _dead_rows(survey, edges)
        if not any(_covers(spot.box, rows.box) for spot in spots)
    ]
    blind = as_boxes([spot.box for spot in spots])
    # What touches a blind spot is a piece of it.
    holes = [a for a in areas if a.is_hole and not intersections(as_boxes(a.box), blind).any()]
    return spots + holes


def _covers(box: Box, other: Box) -> bool:
    """Whether a box holds another, give or take a cell at the sides."""
    holds_columns = box[0] <= other[0] + CELL and box[2] >= other[2] - CELL
    return holds_columns and box[1] <= other[1] and box[3] >= other[3]


def _cells_on_cloth(survey: Survey, edges: Edges) -> Flags:
    _, bands, count = survey.cells.shape
    rows = ((np.arange(bands) + 0.5) * survey.band_height).astype(int)
    lefts = np.arange(count) * CELL
    return np.asarray((edges.low[rows, None] <= lefts) & (lefts + CELL <= edges.high[rows, None]))


def _suspect_cells(survey: Survey, on_cloth: Flags) -> Iterator[Pixels]:
    """Maps of the large patches of cells that are dark, white, or much smoother than the cloth."""
    level, texture = survey.cells[LEVEL], survey.cells[ACROSS] + survey.cells[ALONG]
    white = on_cloth & (level > WHITE)
    usual_level = _high(level[on_cloth])
    dark = on_cloth & (level < min(DIM, max(BLACK, DARK_SHARE * usual_level)))
    lit = on_cloth & ~dark & ~white
    # Cloth in a shadow or under a stain is smoother only as far as it is darker.
    shade = (level / max(usual_level, 1)).clip(0.5, 1)
    usual_texture = _high(texture[lit])
    least_texture = min(BARE_SHARE * usual_texture, max(NOISE_TEXTURE, usual_texture / 4))
    smooth = lit & (texture < shade * least_texture)
    # A dark or white patch takes in the cells on its rim that it mostly fills.
    mostly_dark, mostly_white = (
        level < 2 * DARK_SHARE * usual_level,
        level > (usual_level + WHITE) / 2,
    )
    for suspect, rim in ((dark, mostly_dark), (white, mostly_white), (smooth, None)):
        if np.count_nonzero(suspect) < SMALLEST_AREA.size // 2:
            continue
        cells = cv2.morphologyEx(suspect.view(np.uint8), cv2.MORPH_CLOSE, SMALLEST_GAP)
        if rim is not None:
            cells[(cv2.dilate(cells, NEIGHBOURS) > 0) & rim & on_cloth] = 1
            smooth &= cells == 0
        large = _opened(cells, SMALLEST_AREA) | _opened(cells, SMALLEST_BAR)
        if large.any():
            yield large


def _high(values: Floats) -> float:
    """A value that a fifth of them exceed, which is the cloth's even if most of it is hidden."""
    some = np.sort(values[:: 1 + len(values) // 300])
    return float(some[len(some) * 4 // 5]) if len(some) else 0


def _opened(cells: Pixels, shape: Pixels) -> Pixels:
    """The cells that some placing of the shape covers while it covers no others."""
    fits = cv2.erode(cells, shape, anchor=(0, 0), borderType=cv2.BORDER_CONSTANT, borderValue=0)
    return cv2.dilate(fits, shape, anchor=(shape.shape[1] - 1, shape.shape[0] - 1))


def _confirm(
    frame: Pixels, survey: Survey, cells: Flags, bounds: list[int], on_cloth: Flags
) -> BareArea | None:
    """The area of these cells, unless a closer look finds a weave there after all."""
    left, top, columns, bands = bounds
    texture = survey.cells[ACROSS] + survey.cells[ALONG]
    rows, lefts = np.nonzero(cells & (texture <= np.median(texture[cells])))  # clear of the rim
    centres = np.column_stack([(lefts + 0.5) * CELL, (rows + 0.5) * survey.band_height])
    reason = fault_in(Spectrum.around(frame, centres))
    if reason is None:
        return None
    # A cell on the rim is partly bare, so the box takes in one more on each side.
    box = (
        max(left - 1, 0) * CELL,
        int(max(top - 1, 0) * survey.band_height),
        survey.width if left + columns + 2 > cells.shape[1] else (left + columns + 1) * CELL,
        min(round((top + bands + 1) * survey.band_height), survey.height),
    )
    level, share = float(np.median(survey.cells[LEVEL][cells])), float(cells.mean())
    around = cv2.dilate(cells.view(np.uint8), np.ones((5, 5), np.uint8)).view(bool)
    around &= on_cloth & ~cells
    shade = float(np.median(survey.cells[LEVEL][around])) if around.any() else level
    if abs(level - shade) < SAME_SHADE * shade:
        if columns < NARROWEST_BLUR and box[0] > 0 and box[2] < survey.width:
            return None  # a tuft of fibres, or a smooth selvedge
        return BareArea(box, OUT_OF_FOCUS if reason == NO_CLOTH else reason, False, share)
    reason = NO_CLOTH if reason == OUT_OF_FOCUS else reason
    hole = hole_in(frame, box, level, shade, cloth_width=int(on_cloth.sum(1).max()) * CELL)
    return BareArea(hole or box, reason, hole is not None, share)


def _dead_rows(survey: Survey, edges: Edges) -> list[BareArea]:
    """Runs of rows with nothing in them, such as lines that the camera lost."""
    start, stop = edges.span
    levels, steps = (
        cv2.reduce(plane[:, start:stop], 1, cv2.REDUCE_SUM, dtype=cv2.CV_32S)[:, 0] / (stop - start)
        for plane in survey.row_planes
    )
    dead = steps < min(DEAD_ROW_STEP, DEAD_ROW_SHARE * steps.max())
    dark = levels < min(2 * BLACK, DARK_SHARE * levels.max())
    if dark.any() and len(runs(dark)) < DARK_STRIPES:
        dead |= dark
    if not dead.any():
        return []
    areas = []
    for first, after in runs(dead).tolist():
        if after - first < FEWEST_DEAD_ROWS:
            continue
        top, bottom = survey.rows[[first, after - 1]].tolist()
        box = (start, max(top - ROW_STEP, 0), stop, min(bottom + ROW_STEP + 1, survey.height))
        reason = fault_at(float(levels[first:after].mean()))
        areas.append(BareArea(box, reason, False, float(after - first) / len(steps), True))
    return areas
