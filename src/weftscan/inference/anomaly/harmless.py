"""Marks that operators have rejected again and again on a style, so that they no longer depart.

A reference models good cloth as one Gaussian, to which a stamp or a chalk mark stays as strange as
a hole, however many are among its images. So such marks are remembered one by one.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple, Self

import cv2
import numpy as np
from pydantic import BaseModel

from weftscan.imaging.arrays import Floats, Integers
from weftscan.imaging.boxes import window
from weftscan.inference.anomaly.cells import Cells
from weftscan.inference.anomaly.stored import StoredArray
from weftscan.inference.anomaly.views import SMEARS, SPECK_POWER, SPECKS, VIEWS, fuse

if TYPE_CHECKING:
    from weftscan.inference.anomaly.reference import Reference

FAINTEST = 0.7  # of the level: a fainter peak is neither remembered nor looked up
AROUND = 4  # cells on each side of a peak describe it
VIEW_WEIGHT, SHAPE_WEIGHT = 0.3, 0.6  # of logarithms, beside the features as a unit vector
REPEATS = 3  # like marks; fewer may be a slip, which must not hide that kind of defect
RADIUS = 0.55  # on real cloth, most repeats of a mark lay nearer, and nearly all defects further
MARGIN = 2  # cells beside a mark, which the network sees it from too
FADING = 1.5  # cells beyond those, over which that falls to a third
ENDLESS = 10_000  # cells: the span of a mark that ran right through its picture
LOCAL_VIEWS = [number for number, view in enumerate(VIEWS) if view not in SMEARS]
SMEARED = np.array([SMEARS.get(view, np.zeros(2))[::-1] // 2 for view in VIEWS])  # rows, columns


class Peaks(NamedTuple):
    """Cells that depart more than their neighbours, each with a description."""

    places: Integers  # (n, 2): row and column
    features: Floats  # (n, depth): the mean of the most departing cells around it
    views: Floats  # (n, views): the highest departure around it
    shapes: Floats  # (n, 2): how far those cells spread, down and across

    @classmethod
    def of(cls, departures: Floats, cells: Cells, reference: Reference) -> Self:
        strengths = fuse(departures).astype(np.float32)
        is_highest = strengths == cv2.dilate(strengths, np.ones((5, 5), np.uint8))
        places = np.argwhere(is_highest & (strengths >= FAINTEST * reference.level))
        offsets = np.indices((2 * AROUND + 1,) * 2).reshape(2, -1).T - AROUND
        near = places[:, None] + offsets
        inside = near.clip(0, np.subtract(strengths.shape, 1))
        rows, columns = inside[..., 0], inside[..., 1]
        features = cells.features[rows, columns]
        distances = np.linalg.norm(reference.whiten(features), axis=2) * (near == inside).all(2)
        weights = np.maximum(distances - distances.max(1, keepdims=True) / 2, 0) + 1e-9
        weights /= weights.sum(1, keepdims=True)
        variances = weights @ offsets**2 - (weights @ offsets) ** 2
        pooled = np.einsum("nc,ncd->nd", weights, features)
        return cls(
            places, pooled, departures[:, rows, columns].max(2).T, np.sqrt(variances.clip(0))
        )

    def traits(self) -> Floats:
        """The part of the descriptions that a reference doesn't whiten."""
        views = self.views.copy()
        views[:, SPECKS] **= 1 / SPECK_POWER
        return np.hstack([VIEW_WEIGHT * np.log1p(views), SHAPE_WEIGHT * np.log(self.shapes + 0.5)])


class Sighting(NamedTuple):
    """The peaks in one reviewed box."""

    features: Floats
    traits: Floats
    spans: Floats  # (n, 2): the rows and columns from each to the box's further side

    @classmethod
    def of(cls, peaks: Peaks, box: Floats, shape: tuple[int, ...]) -> Self:
        """`box` is in cells, in an image of `shape` cells."""
        rows, columns = window(box, 0.5)
        first, last = np.array([[rows.start, columns.start], [rows.stop - 1, columns.stop - 1]])
        own = ((first <= peaks.places) & (peaks.places <= last)).all(1)
        spans = np.maximum(peaks.places[own] - first, last - peaks.places[own])
        spans[:, (first <= 1) & (last >= np.subtract(shape, 2))] = ENDLESS
        return cls(peaks.features[own], peaks.traits()[own], spans)


class HarmlessMarks(BaseModel):
    """The peaks of harmless marks, and then those of the defects that are most like them."""

    harmless: int  # how many are of the marks
    features: StoredArray
    traits: StoredArray
    spans: StoredArray

    @classmethod
    def fit(
        cls, rejected: Sequence[Sighting], defects: Sequence[Sighting], reference: Reference
    ) -> Self | None:
        """Remember the rejected marks that recur, if any do."""
        seen = [sighting for sighting in rejected if len(sighting.spans)]
        if len(seen) < REPEATS:
            return None
        features, traits, spans = map(np.vstack, zip(*seen, *defects, strict=True))
        starts = np.cumsum([0, *(len(sighting.spans) for sighting in seen)])
        count, described = starts[-1], _describe(features, traits, reference)
        distances = _distances(described, described[:count])
        to_marks = np.minimum.reduceat(distances[:count], starts[:-1], axis=1)  # its own is 0
        recurs = (to_marks < RADIUS).sum(1) >= REPEATS
        if not recurs.any():
            return None
        kept = np.r_[recurs, distances[count:, recurs].min(1) < 2 * RADIUS]
        number = int(recurs.sum())
        return cls(harmless=number, features=features[kept], traits=traits[kept], spans=spans[kept])

    def quieten(self, departures: Floats, cells: Cells, reference: Reference) -> None:
        """Take from the departures, in place, what the harmless marks among them account for."""
        peaks = Peaks.of(departures, cells, reference)
        if not len(peaks.places):
            return
        known = _describe(self.features, self.traits, reference)
        distances = _distances(_describe(peaks.features, peaks.traits(), reference), known)
        nearest = distances.argmin(1)
        matches = [
            (peaks.places[peak], self.spans[nearest[peak]] + MARGIN, peaks.views[peak])
            for peak in np.flatnonzero((distances.min(1) < RADIUS) & (nearest < self.harmless))
        ]
        for place, span, views in [m for m in matches if _ends_within(departures, reference, *m)]:
            reach = span + SMEARED
            near = _around(place, reach.max(0) + 4 * FADING)
            rows, columns = (
                np.exp(-np.maximum(abs(own - place[axis]) - reach[:, axis, None], 0) / FADING)
                for axis, own in enumerate(_indices(near, departures.shape[1:]))
            )
            departures[:, *near] -= views[:, None, None] * rows[:, :, None] * columns[:, None]
        departures.clip(min=0, out=departures)


def _ends_within(
    departures: Floats, reference: Reference, place: Integers, span: Floats, views: Floats
) -> bool:
    """Whether a place ends where the mark did. A long defect may look like a short mark in part."""
    view = LOCAL_VIEWS[views[LOCAL_VIEWS].argmax()]
    outer, inner = _around(place, span + 2), _around(place, span)
    least = max(views[view] / 2, reference.level)
    return bool(
        (departures[view][outer] >= least).sum() == (departures[view][inner] >= least).sum()
    )


def _around(place: Integers, reach: Floats) -> tuple[slice, slice]:
    return window(np.r_[place - reach, place + reach + 1][[1, 0, 3, 2]])


def _indices(near: tuple[slice, slice], shape: tuple[int, ...]) -> list[Integers]:
    return [np.arange(*part.indices(side)) for part, side in zip(near, shape, strict=True)]


def _describe(features: Floats, traits: Floats, reference: Reference) -> Floats:
    white = reference.whiten(features)
    return np.hstack([white / (np.linalg.norm(white, axis=1, keepdims=True) + 1e-9), traits])


def _distances(first: Floats, second: Floats) -> Floats:
    squares = np.square(first).sum(1)[:, None] + np.square(second).sum(1) - 2 * first @ second.T
    return np.asarray(np.sqrt(squares.clip(0)))
