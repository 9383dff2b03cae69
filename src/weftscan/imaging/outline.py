"""Tracing the line between the ground at a frame's left border and the cloth.

Depths are measured from that border, with one for each band of a survey.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from weftscan.imaging.arrays import Flags, Floats, Integers
from weftscan.imaging.survey import CELL, LEVEL, Survey, features_of

STEP = np.array([0.2, 0.45, 0.45])  # one of the three features changes this much at an edge
LEAST_SHADE = 0.1  # of the grey level: the least that it steps at an edge
FAR_SHADE, FAR_SHADE_WEIGHT = 0.55, 12  # a level this far from the cloth's counts so much more

SEARCH = 2 * CELL  # pixels on each side of a rough edge in which the exact one lies
CLOTH_LIKENESS = 0.6  # a column is cloth from here, which leaves out thin fringe
FRINGE = 3  # pixels inside the mean edge that are still ragged
STEEPEST = 0.25  # pixels across for each one along; a steeper dent is a hole in the edge
STEEPEST_END = 6  # pixels for each band, where an edge is continued beyond the last one

# Of the step in level at a ruled edge: the least in one column, and the most in the one before.
RULED_JUMP, RULED_LEAK = 0.6, 0.06


class Contrast(NamedTuple):
    """The typical features of the ground and of the cloth, and how much each varies."""

    ground: Floats
    cloth: Floats
    variance: Floats

    @property
    def is_clear(self) -> bool:
        return bool((abs(self.cloth - self.ground) > STEP).any())

    @property
    def is_far_shade(self) -> bool:
        return bool(abs(self.cloth[LEVEL] - self.ground[LEVEL]) > FAR_SHADE)

    def likeness(self, features: Floats) -> Floats:
        """0 for features like the ground's and 1 for the cloth's. The steadiest count most."""
        weights = (self.cloth - self.ground) / self.variance
        if self.is_far_shade:
            # Then fluff on the ground is not cloth, and cloth out of focus is not ground.
            weights[LEVEL] *= FAR_SHADE_WEIGHT
        weights /= weights @ (self.cloth - self.ground)
        return np.asarray(np.einsum("i,ijk->jk", weights, features) - weights @ self.ground)


def centre_and_spread(features: Floats) -> tuple[Floats, Floats]:
    """The median and the robust deviation of each row."""
    ordered, count = np.sort(features), features.shape[1]
    return ordered[:, count // 2], (ordered[:, 5 * count // 6] - ordered[:, count // 6]) / 2


def steady(depths: Integers, known: Flags) -> Integers:
    """Each depth's median with its neighbours. Those that aren't known are interpolated first."""
    if not known.any():
        return np.zeros_like(depths)
    if not known.all():
        bands = np.arange(len(depths))
        depths = np.interp(bands, bands[known], depths[known]).astype(int)
    padded = _extended(depths)
    return np.asarray(np.sort([padded[:-2], depths, padded[2:]], axis=0)[1])


def _extended(depths: NDArray[Any]) -> NDArray[Any]:
    """The depths with one more at each end, which continues the slant of the bands before it."""
    if len(depths) < 3:
        return np.pad(depths, 1, "edge")
    values = depths.tolist()
    first, last = (
        max(near + 2 * min(max(near - far, -STEEPEST_END), STEEPEST_END), 0)
        for near, far in ((values[1], values[2]), (values[-2], values[-3]))
    )
    return np.concatenate([[first], depths, [last]])


def exact_depths(survey: Survey, rough: Integers, variance: Floats) -> Integers:
    """The depths to the pixel, from rough ones. They are 0 if there is no sharp step near those."""
    shows = rough > 0
    near = survey.columns_around(rough, SEARCH)
    ends = np.stack([near[:, shows, : CELL // 2].mean(2), near[:, shows, -CELL:].mean(2)], axis=1)
    outside, inside = np.sort(features_of(ends))[..., shows.sum() // 2].T
    contrast = Contrast(outside, inside, variance)
    if not contrast.is_clear:
        return np.zeros_like(rough)
    likeness = contrast.likeness(features_of(near)).clip(0, 1)
    last_outside = np.cumsum(CLOTH_LIKENESS - likeness, axis=1).argmax(1)
    depths = np.where(shows, rough - SEARCH + last_outside + 1, 0).clip(0)

    # Where cloth only goes out of focus, its texture changes and its grey level doesn't.
    levels = survey.columns_around(depths, SEARCH)[LEVEL]
    if not _changes_shade(levels[shows].mean(0)):
        return np.zeros_like(rough)
    return steady(depths, _changes_shade(levels) | ~shows)


def _changes_shade(levels: Floats) -> Flags:
    shades = levels.reshape(*levels.shape[:-1], -1, CELL // 2).sum(-1)
    return np.asarray(
        abs(shades[..., 1:] - shades[..., :-1]).max(-1) > LEAST_SHADE * shades.mean(-1)
    )


def is_ruled(survey: Survey, depths: Integers) -> bool:
    """Whether the level jumps between the same two columns in every band. No lens is so sharp."""
    shown = np.sort(depths[depths > 0])
    if shown[len(shown) * 3 // 4] - shown[len(shown) // 4] > CELL:
        return False
    middle = np.full_like(depths, shown[len(shown) // 2])
    levels = survey.columns_around(middle, CELL)[LEVEL, depths > 0]
    steps = levels[:, -CELL // 2 :].mean(1) - levels[:, : CELL // 2].mean(1)
    jumps = steps @ np.diff(levels, axis=1) / np.maximum(steps @ steps, 1)  # as shares of the step
    best = int(jumps.argmax())
    return bool(jumps[best] > RULED_JUMP and (best == 0 or jumps[best - 1] < RULED_LEAK))


def depth_by_row(survey: Survey, depths: Integers) -> Floats:
    """The depth in each row of the frame, past the fringe and with dents bridged."""
    bands = np.arange(len(depths))
    # The outer envelope from each direction. A step is kept, as one of them follows it.
    ramp = STEEPEST * survey.band_height * bands
    from_before = np.minimum.accumulate(depths - ramp) + ramp
    from_after = np.minimum.accumulate((depths + ramp)[::-1])[::-1] - ramp
    outline = np.maximum(from_before, from_after) + np.where(depths > 0, FRINGE, 0)
    centres = (np.arange(-1, len(depths) + 1) + 0.5) * survey.band_height
    return np.asarray(np.interp(np.arange(survey.height) + 0.5, centres, _extended(outline)))
