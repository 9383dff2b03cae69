"""A style's reference: what its good cloth is like, and how far from that it strays by itself."""

from collections.abc import Sequence
from typing import Self

import cv2
import numpy as np
from pydantic import BaseModel

from weftscan.imaging.arrays import Flags, Floats
from weftscan.inference.anomaly.cells import BORDER, INSIDE, LINES, SELVEDGE, ZONES, Cells
from weftscan.inference.anomaly.harmless import HarmlessMarks
from weftscan.inference.anomaly.stored import StoredArray
from weftscan.inference.anomaly.views import SPECK_POWER, SPECKS, VIEWS, WINDOWS, fuse

# Stripes and creases differ from piece to piece, so these views go by each image's own level too.
SELF_SCALED = [VIEWS.index(name) for name in ("row", "column", "spot", *LINES)]
OWN_QUANTILE, OWN_LIMITS = 0.85, (0.3, 4.0)
OWN_CELLS = (700, 2000)  # in an image of fewer, a defect would set that level; in more, it can't

# BLAS gives a larger product to threads of its own, which spin while ours have the cores.
CELLS_AT_ONCE = 96

CELLS_FITTED = 40_000
RIDGE = 0.03
STRAY_SHARE = 0.005  # of the cells: the furthest are left out of a Gaussian, as they may be defects

USUAL_IMAGES = 0.8  # a view is scaled by this quantile of the images' peaks, whatever the rest hold
# Lint and lamps show this much on any cloth, however smooth it is.
LEAST_SPANS = {"dark speck": 0.015, "light speck": 0.015, "shade": 0.03}
RIM_ALLOWANCE, UNSEEN_SELVEDGE_ALLOWANCE = 1.15, 2.0
FRINGE_CELLS, FRINGE_ALLOWANCE = 3, 1.6  # plain filters take the ragged fringe for marks

# Beyond the usual images, the logarithms of good peaks thin out about exponentially.
TAIL_SLOPE, TAIL_IMAGES = 0.13, 10  # what real fabrics have shown, and its weight against a style's
SUSPECT_PEAK = 2.0  # times the usual: such an image probably holds a defect
FEW_IMAGES_MARGIN = 1.3


class Reference(BaseModel):
    """A model of one style's good cloth. It is fitted without gradients, in under a second."""

    images: int
    means: StoredArray  # (windows, depth)
    whitenings: StoredArray  # (windows, depth, depth)
    own_levels: StoredArray  # of the self-scaled views, in a usual image
    medians: StoredArray  # (views,)
    spans: StoredArray  # (views, zones): from the median to a usual image's peak
    level: float  # the style's threshold: a departure of this much is a defect
    class_odds: float = 1.0  # on a learned style, the taught classes' odds are divided by this
    harmless: HarmlessMarks | None = None  # what operators have rejected on this cloth

    @classmethod
    def fit(cls, good: Sequence[Cells], budget: float) -> Self:
        """Fit it to images of good cloth, of which it will flag about the share `budget`.

        A few defects among them do no harm.
        """
        means, whitenings = zip(*(_fit_gaussian(good, w) for w in WINDOWS.values()), strict=True)
        raw = [_raw_views(cells, np.array(means), np.array(whitenings)) for cells in good]
        own_levels = np.median([_own_levels(*pair) for pair in zip(raw, good, strict=True)], axis=0)
        raw = [_self_scaled(*pair, own_levels) for pair in zip(raw, good, strict=True)]
        inner = [views[:, own][:, ::7] for views, own in zip(raw, _inner(good), strict=True)]
        medians = np.median(np.hstack(inner), axis=1)
        reference = cls(
            images=len(good),
            means=np.array(means),
            whitenings=np.array(whitenings),
            own_levels=own_levels,
            medians=medians,
            spans=_spans(raw, good, medians),
            level=1,
        )
        peaks = [fuse(reference._scale(*pair)).max() for pair in zip(raw, good, strict=True)]
        reference.level = _level(np.array(peaks), budget)
        return reference

    def departures(self, cells: Cells) -> Floats:
        """(views, rows, columns): how far each cell departs, where 1 is a usual image's peak."""
        raw = _raw_views(cells, self.means, self.whitenings)
        departures = self._scale(_self_scaled(raw, cells, self.own_levels), cells)
        if self.harmless:
            self.harmless.quieten(departures, cells, self)
        return departures

    def whiten(self, features: Floats) -> Floats:
        """Cells' features, on axes along which good cloth's have mean 0 and variance 1."""
        return np.asarray((features - self.means[0]) @ self.whitenings[0])

    def _scale(self, raw: Floats, cells: Cells) -> Floats:
        excess = np.maximum(raw - self.medians[:, None, None], 0)
        departures = np.asarray(excess * cells.judged / self.spans[:, cells.zones])
        departures[SPECKS] **= SPECK_POWER
        return departures


def _raw_views(cells: Cells, means: Floats, whitenings: Floats) -> Floats:
    distances = [
        _distances(_averaged(cells, window), mean, whitening)
        for window, mean, whitening in zip(WINDOWS.values(), means, whitenings, strict=True)
    ]
    distances[0][:] = cv2.GaussianBlur(distances[0], (3, 3), 0)  # a speck may lie between cells
    return np.concatenate([distances, cells.responses])


def _own_levels(raw: Floats, cells: Cells) -> Floats:
    return np.quantile(raw[SELF_SCALED][:, cells.judged][:, ::3], OWN_QUANTILE, axis=1) + 1e-9


def _self_scaled(raw: Floats, cells: Cells, usual: Floats) -> Floats:
    """Divide the self-scaled views, in place, by how restless this image is beside a usual one."""
    if trust := np.interp(cells.judged.sum(), OWN_CELLS, (0, 1)):
        restlessness = (_own_levels(raw, cells) / usual).clip(*OWN_LIMITS)
        raw[SELF_SCALED] /= (restlessness**trust)[:, None, None]
    return raw


def _averaged(cells: Cells, window: tuple[int, int]) -> Floats:
    if window == (1, 1):
        return cells.features
    across, down = (np.full(side, 1 / side, np.float32) for side in window)
    return np.asarray(cv2.sepFilter2D(cells.features, -1, across, down))  # twice as quick as `blur`


def _distances(features: Floats, mean: Floats, whitening: Floats) -> Floats:
    """Mahalanobis distances, which are near 1 on the cloth that the Gaussian was fitted to."""
    pieces = np.array_split(features, -(-features.shape[-2] // CELLS_AT_ONCE), axis=-2)
    whites = ((piece - mean) @ whitening for piece in pieces)
    squares = np.concatenate([np.einsum("...i,...i", white, white) for white in whites], axis=-1)
    return np.asarray(np.sqrt(squares / len(mean)))


def _inner(good: Sequence[Cells]) -> list[Flags]:
    """Each image's cells that lie away from its border and the ground, or all if those are few."""
    inner = [cells.judged & (cells.zones == INSIDE) for cells in good]
    is_enough = sum(own.sum() for own in inner) >= 4 * good[0].features.shape[2]
    return inner if is_enough else [cells.judged for cells in good]


def _fit_gaussian(good: Sequence[Cells], window: tuple[int, int]) -> tuple[Floats, Floats]:
    """The mean and the whitening matrix of the features in this window."""
    chosen = _inner(good)
    step = int(sum(own.sum() for own in chosen)) // CELLS_FITTED | 1  # odd, to vary the column
    rows = np.vstack(
        [_averaged(c, window)[own][::step] for c, own in zip(good, chosen, strict=True)]
    )
    for _ in range(3):
        covariance = np.cov(rows.T)
        covariance += (RIDGE * covariance.diagonal().mean() + 1e-9) * np.eye(len(covariance))
        mean = rows.mean(0)
        whitening = np.linalg.inv(np.linalg.cholesky(covariance)).T.astype(np.float32)
        distances = _distances(rows, mean, whitening)
        rows = rows[distances <= np.quantile(distances, 1 - STRAY_SHARE)]
    return mean, whitening


def _spans(raw: list[Floats], good: Sequence[Cells], medians: Floats) -> Floats:
    """How far above its median each view reaches in a usual image, in each zone."""

    def usual_peak(zone: int) -> Floats | None:
        places = ((views, c.judged & (c.zones == zone)) for views, c in zip(raw, good, strict=True))
        peaks = [views[:, own].max(1) for views, own in places if own.any()]
        return np.quantile(peaks, USUAL_IMAGES, axis=0) - medians if peaks else None

    by_zone = list(map(usual_peak, range(ZONES)))
    least = [LEAST_SPANS.get(view, 1e-4) for view in VIEWS]
    inside = np.maximum(next(span for span in by_zone if span is not None), least)
    spans = [inside]
    for zone, span in enumerate(by_zone[BORDER:], BORDER):
        if span is None:
            span = inside * (UNSEEN_SELVEDGE_ALLOWANCE if zone >= SELVEDGE else 1)
        spans.append(RIM_ALLOWANCE * np.maximum(span, inside))
    table = np.column_stack(spans)
    table[len(WINDOWS) :, SELVEDGE : SELVEDGE + FRINGE_CELLS] *= FRINGE_ALLOWANCE
    return table


def _level(peaks: Floats, budget: float) -> float:
    """The departure that about `budget` of the good images will reach, from their highest."""
    usual = max(float(np.quantile(peaks, USUAL_IMAGES)), 0.5)
    beyond = np.log(peaks[(peaks > usual) & (peaks < SUSPECT_PEAK * usual)] / usual)
    slope = (beyond.sum() + TAIL_IMAGES * TAIL_SLOPE) / (len(beyond) + TAIL_IMAGES)
    rarity = max((1 - USUAL_IMAGES) / max(budget, 1e-4), 1)
    return round(float(usual * rarity**slope * np.exp(FEW_IMAGES_MARGIN / len(peaks))), 4)
