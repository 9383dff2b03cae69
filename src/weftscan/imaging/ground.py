"""Finding the ground beside the cloth, whether it is white, dark or textured.

Ground reaches a border of the frame all along it, ends in a sharp step, has another texture than
the cloth, and doesn't come back further in, as a pattern's stripes do.
"""

import math
from typing import NamedTuple

import numpy as np

from weftscan.imaging.arrays import Flags, Floats, Integers, Pixels
from weftscan.imaging.edges import Edges, Margin
from weftscan.imaging.faults import DIM, WHITE, fault_in
from weftscan.imaging.spectrum import PATCH, Spectrum, texture_gap
from weftscan.imaging.survey import ACROSS, ALONG, BAND_ROWS, CELL, LEVEL, SMALLEST, Survey, runs

STRIP = 2.5  # a frame this many times as wide as it is long can only lie across the cloth

# Features are the logarithms of a survey's planes, after adding these grey levels.
OFFSETS = np.array([10, 1, 1], np.float32)[:, None, None]
STEP = np.array([0.2, 0.45, 0.45])  # one feature changes at least this much at an edge
LEAST_SPREAD = np.array([0.08, 0.12, 0.12])
SMOOTH = 1.5  # grey levels between neighbouring pixels; cloth has more

FEWEST_BANDS = 4  # in which ground must show, where it is not all along the frame
CLOTH_RUN = 2  # cells in a row that end the ground; a loose thread fills fewer
SEARCH = 2 * CELL  # pixels on each side of a rough edge in which the exact one lies
FAR_SHADE = 0.55
BORDER = 4  # columns that must be ground, or the cloth goes on beyond it
CLOTH_LIKENESS = 0.6  # a column is cloth from here, which leaves out thin fringe
LEAST_SHADE = 0.1  # of the grey level: the least that it changes across an edge
RULED_JUMP, RULED_LEAK = 0.6, 0.06  # of the step in level: in one column, and in the one before
FRINGE = 3  # pixels inside the mean edge that are still ragged
STEEPEST = 0.25  # pixels across for each along; a steeper dent is a hole in the edge
OTHER_TEXTURE = 0.45  # the least `texture_gap` between cloth and a ground that has a grain
WIDEST_GRAINY = 0.4  # of the frame; such a ground is told from the cloth by being the lesser part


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
    features = np.log(survey.cells + OFFSETS)
    cloth = _typical_cloth(survey.cells, features)
    if cloth is None:
        return Layout(survey, (None, None), sideways)
    first = _margin(frame, survey, features, *cloth)
    second = _margin(frame[:, ::-1], survey.mirrored(), features[..., ::-1], *cloth)
    return Layout(survey, (first, second), sideways)


def _typical_cloth(cells: Floats, features: Floats) -> tuple[Floats, Floats] | None:
    """The median and the spread of the cloth's features, from the middle of the frame if it can."""
    level = cells[LEVEL]
    woven = (cells[ACROSS] + cells[ALONG] > 2 * SMOOTH) & (level < WHITE)
    lit = woven & (level > DIM)
    count = level.shape[1]
    middle = abs(np.arange(count) - count / 2) < 0.3 * count
    for chosen in (lit & middle, lit, woven):
        if chosen.mean() > 0.1:
            sample = features[:, chosen]
            return _centre_and_spread(sample[:, :: 1 + sample.shape[1] // 200])
    return None


def _centre_and_spread(features: Floats) -> tuple[Floats, Floats]:
    ordered, count = np.sort(features), features.shape[1]
    return ordered[:, count // 2], (ordered[:, 5 * count // 6] - ordered[:, count // 6]) / 2


def _margin(
    frame: Pixels, survey: Survey, features: Floats, cloth: Floats, cloth_spread: Floats
) -> Margin | None:
    """The ground at the left border, if there is any."""
    border = features[:, :, 0]
    differs = (abs(border.T - cloth) > STEP).any(1)
    if differs.sum() < min(FEWEST_BANDS, len(differs) / 2):
        return None
    ground, ground_spread = _centre_and_spread(
        border if differs.mean() > 0.5 else border[:, differs]
    )
    if (abs(cloth - ground) < STEP).all():
        return None
    variance = cloth_spread**2 + ground_spread**2 + LEAST_SPREAD**2
    is_cloth = _likeness(features, ground, cloth, variance) > 0.5
    if abs(cloth[LEVEL] - ground[LEVEL]) > FAR_SHADE:
        # Cloth that is out of focus beside a white or dark ground is still not that ground.
        is_cloth |= (features[LEVEL] - ground[LEVEL]) / (cloth[LEVEL] - ground[LEVEL]) > 0.75
    solid = is_cloth[:, : 1 - CLOTH_RUN] & is_cloth[:, CLOTH_RUN - 1 :]
    rough = _steady(solid.argmax(1), solid.any(1))
    if not _runs_along(rough) or _has_stripes(is_cloth, rough):
        return None
    rim = survey.columns[:, rough > 0, :BORDER].mean(2, keepdims=True) / BAND_ROWS
    if _likeness(np.log(rim + OFFSETS), ground, cloth, variance).mean() > 0.5:
        return None
    found = _exact_edge(survey, rough * CELL, variance)
    if found is None:
        return None
    depths, is_ruled = found
    if is_ruled and (rough == 0).mean() > 0.1:
        return None  # ground that comes into view does so at a slant
    margin = frame[:, : max(int(np.median(depths)), 1)]
    level = math.exp(ground[LEVEL]) - float(OFFSETS[LEVEL, 0, 0])
    if not _is_ground(margin, frame[:, margin.shape[1] :], ground, cloth):
        return None
    centres = (np.arange(len(depths)) + 0.5) * survey.band_height
    outline = _without_dents(depths, STEEPEST * survey.band_height)
    by_row = np.interp(np.arange(survey.height) + 0.5, centres, outline + FRINGE * (outline > 0))
    return Margin(by_row, level, is_ruled)


def _likeness(features: Floats, ground: Floats, cloth: Floats, variance: Floats) -> Floats:
    """0 for features like the ground's and 1 for the cloth's, trusting the steadiest most."""
    weights = (cloth - ground) / variance
    weights /= weights @ (cloth - ground)
    return np.asarray(np.einsum("i,ijk->jk", weights, features) - weights @ ground)


def _steady(depths: Integers, known: Flags) -> Integers:
    """Each band's median with its neighbours. A band with no cloth takes theirs."""
    if not known.any():
        return np.zeros_like(depths)
    bands = np.arange(len(depths))
    filled = np.interp(bands, bands[known], depths[known]).astype(int)
    if len(filled) < 3:
        return filled
    padded = np.concatenate([filled[1:2], filled, filled[-2:-1]])
    return np.sort([padded[:-2], filled, padded[2:]], axis=0)[1]


def _runs_along(rough: Integers) -> bool:
    """Whether a margin lasts the whole frame, or narrows gently to nothing as the cloth wanders."""
    shows = rough > 0
    if shows.mean() > 0.9:
        return True
    ends = shows[1:] != shows[:-1]
    return bool(shows.sum() >= FEWEST_BANDS and (np.abs(np.diff(rough))[ends] <= 1).all())


def _has_stripes(is_cloth: Flags, rough: Integers) -> bool:
    """Whether what lies at the border comes back, along the whole frame, in two more places."""
    like_ground = is_cloth[:, rough.max() + CLOTH_RUN :].mean(0) < 0.3
    run = max(1, int(np.median(rough)) // 2)  # a stripe inside is no narrower than one cut short
    starts, stops = runs(like_ground).T
    inner = stops < len(like_ground)  # not the ground beyond the other edge
    return bool(np.count_nonzero(inner & (stops - starts >= run)) >= 2)


def _exact_edge(survey: Survey, rough: Integers, variance: Floats) -> tuple[Floats, bool] | None:
    """Each band's edge and whether they are ruled, or None if there is no sharp step."""
    near = _columns_around(survey, rough, SEARCH)
    shows = rough > 0
    outside, inside = (
        _centre_and_spread(np.log(part[:, shows].mean(2) + OFFSETS[..., 0]))[0]
        for part in (near[..., : CELL // 2], near[..., -CELL:])
    )
    if (abs(inside - outside) < STEP).all():
        return None
    likeness = _likeness(np.log(near + OFFSETS), outside, inside, variance).clip(0, 1)
    last_outside = np.cumsum(CLOTH_LIKENESS - likeness, axis=1).argmax(1)
    depths = np.where(shows, rough - SEARCH + last_outside + 1, 0).clip(0)
    is_sharp = _changes_shade(survey, depths)
    if is_sharp[shows].mean() < 1 / 3:
        return None
    depths = _steady(depths, is_sharp | ~shows)
    if not depths.any():
        return None
    return depths.astype(float), _is_ruled(survey, depths)


def _changes_shade(survey: Survey, depths: Integers) -> Flags:
    """The bands whose grey level changes at the edge, as it doesn't where cloth goes out of focus."""
    levels = _columns_around(survey, depths, SEARCH)[LEVEL]
    shades = levels.reshape(len(depths), -1, CELL).mean(2)
    return np.asarray(np.ptp(shades, axis=1) > LEAST_SHADE * shades.mean(1))


def _columns_around(survey: Survey, places: Integers, reach: int) -> Floats:
    """(3 planes, bands, 2 * reach): the columns on both sides of each band's place."""
    columns = (places[:, None] + np.arange(-reach, reach)).clip(0, survey.width - 1)
    return survey.columns[:, np.arange(len(places))[:, None], columns] / np.float32(BAND_ROWS)


def _is_ruled(survey: Survey, depths: Integers) -> bool:
    """Whether the level jumps between the same two columns in every band. No lens is so sharp."""
    bands = np.flatnonzero(depths)
    middle = int(np.sort(depths[bands])[len(bands) // 2])
    levels = _columns_around(survey, np.full_like(depths, middle), CELL)[LEVEL, bands]
    step = levels[:, -CELL // 2 :].mean(1) - levels[:, : CELL // 2].mean(1)
    jumps = np.diff(levels, axis=1).T @ step / max(step @ step, 1)
    best = int(jumps.argmax())
    return bool(jumps[best] > RULED_JUMP and (best == 0 or jumps[best - 1] < RULED_LEAK))


def _is_ground(margin: Pixels, rest: Pixels, ground: Floats, cloth: Floats) -> bool:
    """Whether a margin is something else than cloth of another shade."""
    steps = np.exp(ground[[ACROSS, ALONG]]).mean() - 1
    change = ground - cloth
    is_dark = ground[LEVEL] < math.log(DIM + OFFSETS[LEVEL, 0, 0])
    # Cloth under a stain is smoother only as far as it is darker.
    shade = 0 if is_dark else min(change[LEVEL], 0) / 2
    is_smoother = change[[ACROSS, ALONG]].mean() - shade < -STEP[ACROSS]
    is_narrow = margin.shape[1] < PATCH
    if is_narrow or (is_smoother and steps < SMOOTH / 2):
        return bool(is_smoother and steps < 2 * SMOOTH)
    spectrum = Spectrum.of(margin, 20)
    if fault_in(spectrum) and (is_smoother or is_dark):
        return True
    is_lesser = margin.shape[1] < WIDEST_GRAINY * (margin.shape[1] + rest.shape[1])
    return is_lesser and texture_gap(spectrum, Spectrum.of(rest, 20)) > OTHER_TEXTURE


def _without_dents(depths: Floats, slope: float) -> Floats:
    """Bridge each place where the edge turns steeply inward and comes back."""
    ramp = slope * np.arange(len(depths))
    from_before = np.minimum.accumulate(depths - ramp) + ramp
    from_after = np.minimum.accumulate((depths + ramp)[::-1])[::-1] - ramp
    return np.maximum(from_before, from_after)
