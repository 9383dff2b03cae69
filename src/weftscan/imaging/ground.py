"""Finding the ground beside the cloth, whether it is white, dark or textured.

Ground reaches a border of the frame all along it, ends in a sharp step, has another texture than
the cloth, and doesn't come back further in, as a pattern's stripes do.
"""

from typing import NamedTuple

import numpy as np

from weftscan.imaging import outline
from weftscan.imaging.arrays import Flags, Floats, Integers, Pixels
from weftscan.imaging.edges import Edges, Margin
from weftscan.imaging.faults import DIM, WHITE, fault_in
from weftscan.imaging.outline import LEAST_SHADE, STEP, Contrast, centre_and_spread
from weftscan.imaging.spectrum import PATCH, Spectrum, texture_gap
from weftscan.imaging.survey import (
    ACROSS,
    ALONG,
    BAND_ROWS,
    CELL,
    LEVEL,
    OFFSETS,
    SMALLEST,
    Survey,
    features_of,
    runs,
)

STRIP = 2.5  # a frame this many times as wide as it is long can only lie across the cloth

LEAST_SPREAD = np.array([0.08, 0.12, 0.12])  # of the three features
SMOOTH = 1.5  # grey levels between neighbouring pixels; cloth has more

BORDER = 4  # columns that must be ground, or else the cloth goes on beyond a dark mark
FEWEST_BANDS = 4  # in which ground must show, where it is not all along the frame
OTHER_TEXTURE = 0.45  # the least `texture_gap` between cloth and a ground that has a grain
WIDEST_GRAINY = 0.4  # of the frame; such a ground is told from the cloth by being the lesser part
FEW_PATCHES = 16


class Layout(NamedTuple):
    """A frame's margins, with the survey that found them. Both are turned if it runs sideways."""

    survey: Survey | None  # None for a very small frame
    margins: tuple[Margin | None, Margin | None]
    sideways: bool


def find_edges(pixels: Pixels, sideways: bool | None = None) -> Edges:
    """The cloth's edges in an 8-bit frame. `sideways` says whether the cloth runs along x."""
    layout = find_layout(pixels, sideways)
    return Edges.between(*layout.margins, pixels.shape, layout.sideways)


def find_layout(pixels: Pixels, sideways: bool | None = None) -> Layout:
    height, width = pixels.shape[:2]
    if min(height, width) < SMALLEST:
        return Layout(None, (None, None), bool(sideways))
    if sideways is not None:
        return _layout(pixels, sideways)
    likely = _layout(pixels, height > width)
    if any(likely.margins) or max(height, width) > STRIP * min(height, width):
        return likely
    other = _layout(pixels, not likely.sideways)
    # A ruled band along the frame's longer side is more likely lines that the camera lost.
    is_edge = any(margin and not margin.is_ruled for margin in other.margins)
    return other if is_edge else likely


def _layout(pixels: Pixels, sideways: bool) -> Layout:
    frame = pixels.swapaxes(0, 1) if sideways else pixels
    survey = Survey.of(frame)
    features = features_of(survey.cells)
    cloth = _typical_cloth(survey.cells, features)
    if cloth is None:
        return Layout(survey, (None, None), sideways)
    first = _margin(frame, survey, features, *cloth)
    second = _margin(frame[:, ::-1], survey.mirrored(), features[..., ::-1], *cloth)
    return Layout(survey, (first, second), sideways)


def _typical_cloth(cells: Floats, features: Floats) -> tuple[Floats, Floats] | None:
    """The median and the spread of the cloth's features, from the middle of the frame if it can."""
    count = cells.shape[2]
    middle = slice(count // 5, count - count // 5, 1 + cells[0].size // 500)
    for part, darkest in ((middle, DIM), (slice(None), DIM), (slice(None), 0)):
        level, across, along = cells[..., part]
        woven = (across + along > 2 * SMOOTH) & (level > darkest) & (level < WHITE)
        if np.count_nonzero(woven) > woven.size / 8:
            return centre_and_spread(features[..., part][:, woven])
    return None


def _margin(
    frame: Pixels, survey: Survey, features: Floats, cloth: Floats, cloth_spread: Floats
) -> Margin | None:
    """The ground at the left border, if there is any."""
    contrast = _contrast_at_border(features, cloth, cloth_spread)
    if contrast is None:
        return None
    likeness = contrast.likeness(features)
    rough = _rough_depths(features, likeness, contrast)
    if not _runs_along(rough) or _has_stripes(likeness, rough):
        return None
    border = survey.columns[:, rough > 0, :BORDER].mean(2, keepdims=True) / BAND_ROWS
    if contrast.likeness(features_of(border)).mean() > 0.5:
        return None
    depths = outline.exact_depths(survey, rough * CELL, contrast.variance)
    if not depths.any():
        return None
    is_ruled = outline.is_ruled(survey, depths)
    if is_ruled and not _lasts(rough > 0):
        return None  # ground that comes into view does so at a slant
    depth = max(int(np.sort(depths)[len(depths) // 2]), 1)
    if not _is_ground(frame[:, :depth], frame[:, depth:], contrast):
        return None
    level = float(np.exp(contrast.ground[LEVEL]) - OFFSETS[LEVEL])
    return Margin(outline.depth_by_row(survey, depths), level, is_ruled)


def _contrast_at_border(features: Floats, cloth: Floats, cloth_spread: Floats) -> Contrast | None:
    """How the cells at the border differ from the cloth, if they do by more than the light."""
    border = features[:, :, 0]
    differs = np.asarray((abs(border.T - cloth) > STEP).any(1))
    count = np.count_nonzero(differs)
    if count < min(FEWEST_BANDS, len(differs) / 2):
        return None
    ground, spread = centre_and_spread(border[:, differs])
    contrast = Contrast(ground, cloth, cloth_spread**2 + spread**2 + LEAST_SPREAD**2)
    if not contrast.is_clear:
        return None
    if contrast.is_far_shade:
        return contrast
    # Light and focus change slowly across a frame. This saves following them cell by cell.
    level = features[LEVEL, :, : round(WIDEST_GRAINY * features.shape[2]) + 3].mean(0)
    is_smooth = ground[ACROSS] < cloth[ACROSS] - 2 * STEP[ACROSS]
    return contrast if is_smooth or abs(level[3:] - level[:-3]).max() > LEAST_SHADE else None


def _rough_depths(features: Floats, likeness: Floats, contrast: Contrast) -> Integers:
    """The number of cells before the cloth in each band."""
    is_cloth = likeness > 0.5
    ground, shade = contrast.ground, contrast.cloth[LEVEL] - contrast.ground[LEVEL]
    if ground[ACROSS] < np.log1p(SMOOTH) and abs(shade) > STEP[LEVEL]:
        # Cloth that is out of focus beside a plain ground is as smooth, but keeps its own level.
        is_cloth |= (features[LEVEL] - ground[LEVEL]) / shade > 0.75
    solid = is_cloth[:, :-1] & is_cloth[:, 1:]  # a loose thread fills only one cell
    return outline.steady(solid.argmax(1) * CELL, np.asarray(solid.any(1))) // CELL


def _lasts(shows: Flags) -> bool:
    return int(np.count_nonzero(shows)) > 0.9 * len(shows)


def _runs_along(rough: Integers) -> bool:
    """Whether a margin lasts the whole frame, or narrows gently to nothing as the cloth wanders."""
    shows = rough > 0
    if _lasts(shows):
        return True
    ends = shows[1:] != shows[:-1]
    return bool(shows.sum() >= FEWEST_BANDS and (np.abs(np.diff(rough))[ends] <= 1).all())


def _has_stripes(likeness: Floats, rough: Integers) -> bool:
    """Whether what lies at the border comes back, along the whole frame, in two more places."""
    like_ground = (likeness[:, rough.max() + 1 :] < 0.3).sum(0) > 0.7 * len(rough)
    if not like_ground.any():
        return False
    starts, stops = runs(like_ground).T
    inner = stops < len(like_ground)  # and not the ground beyond the other edge
    as_wide = stops - starts >= rough.min() // 2  # the border may cut a stripe, but not widen it
    return int(np.count_nonzero(inner & as_wide)) >= 2


def _is_ground(margin: Pixels, rest: Pixels, contrast: Contrast) -> bool:
    """Whether a margin is something else than cloth of another shade."""
    level, *steps = np.exp(contrast.ground) - OFFSETS
    change = contrast.ground - contrast.cloth
    # Cloth under a stain is smoother only as far as it is darker.
    shade = 0 if level < DIM else min(change[LEVEL], 0) / 2
    is_smoother = bool((change[ACROSS] + change[ALONG]) / 2 - shade < -STEP[ACROSS])
    if is_smoother and (sum(steps) < SMOOTH or change[ACROSS] - 2 * shade < -2 * STEP[ACROSS]):
        return True
    if margin.shape[1] < PATCH:
        return is_smoother and sum(steps) < 4 * SMOOTH
    spectrum = Spectrum.of(margin, FEW_PATCHES)
    if fault_in(spectrum) and (is_smoother or level < DIM):
        return True
    is_lesser = margin.shape[1] < WIDEST_GRAINY * (margin.shape[1] + rest.shape[1])
    return is_lesser and texture_gap(spectrum, Spectrum.of(rest, FEW_PATCHES)) > OTHER_TEXTURE
