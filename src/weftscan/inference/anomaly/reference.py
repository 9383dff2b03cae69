"""A style's reference: what its good cloth is like, and how far from that it strays by itself."""

import base64
import io
from collections.abc import Sequence
from typing import Annotated, Any, Self

import cv2
import numpy as np
from pydantic import BaseModel, PlainSerializer, PlainValidator

from weftscan.imaging.arrays import Floats
from weftscan.inference.anomaly.cells import BORDER, FILTERS, INSIDE, SELVEDGE, ZONES, Cells

# The features are averaged over these windows of cells, and each window has a Gaussian of its own.
WINDOWS = {"cell": (1, 1), "patch": (3, 3), "row": (7, 1), "column": (1, 7)}
VIEWS = (*WINDOWS, *FILTERS)  # the ways in which a cell can depart from good cloth
SHADE = VIEWS.index("shade")
FUSION_POWER = 4  # between the views' mean and their highest

CELLS_FITTED = 40_000
RIDGE = 0.03
STRAY_SHARE = 0.005  # of the cells: the furthest are left out of a Gaussian, as they may be defects

USUAL_IMAGES = 0.8  # a view is scaled by this quantile of the images' peaks, whatever the rest hold
LEAST_SHADE = 0.03  # lamps and creases move the light by this much
RIM_ALLOWANCE, UNSEEN_SELVEDGE_ALLOWANCE = 1.15, 2.0

# Beyond the usual images, the logarithms of good peaks thin out about exponentially.
TAIL_SLOPE, TAIL_IMAGES = 0.13, 10  # what real fabrics have shown, and its weight against a style's
SUSPECT_PEAK = 2.0  # times the usual: such an image probably holds a defect
FEW_IMAGES_MARGIN = 1.3


def _read_array(value: Any) -> Floats:
    stored = isinstance(value, str)
    return np.asarray(np.load(io.BytesIO(base64.b64decode(value))) if stored else value, np.float32)


def _write_array(array: Floats) -> str:
    np.save(content := io.BytesIO(), array)
    return base64.b64encode(content.getvalue()).decode()


# In JSON it is a NumPy file in base64, which holds no pickle.
StoredArray = Annotated[Floats, PlainValidator(_read_array), PlainSerializer(_write_array)]


class Reference(BaseModel):
    """It is fitted without gradients, in a fraction of a second."""

    images: int
    means: StoredArray  # (windows, depth)
    whitenings: StoredArray  # (windows, depth, depth)
    medians: StoredArray  # (views,)
    spans: StoredArray  # (views, zones): from the median to a usual image's peak
    level: float  # the style's threshold: a departure of this much is a defect

    @classmethod
    def fit(cls, good: Sequence[Cells], budget: float) -> Self:
        """Fit it to images of good cloth, of which it will flag about the share `budget`.

        A few defects among them do no harm.
        """
        means, whitenings = zip(*(_fit_gaussian(good, w) for w in WINDOWS.values()), strict=True)
        raw = [_raw_views(cells, np.array(means), np.array(whitenings)) for cells in good]
        judged = [views[:, cells.judged][:, ::7] for views, cells in zip(raw, good, strict=True)]
        medians = np.median(np.hstack(judged), axis=1)
        reference = cls(
            images=len(good),
            means=np.array(means),
            whitenings=np.array(whitenings),
            medians=medians,
            spans=_spans(raw, good, medians),
            level=1,
        )
        peaks = [fuse(reference._scale(*pair)).max() for pair in zip(raw, good, strict=True)]
        reference.level = _level(np.array(peaks), budget)
        return reference

    def departures(self, cells: Cells) -> Floats:
        """(views, rows, columns): how far each cell departs, where 1 is a usual image's peak."""
        return self._scale(_raw_views(cells, self.means, self.whitenings), cells)

    def _scale(self, raw: Floats, cells: Cells) -> Floats:
        excess = np.maximum(raw - self.medians[:, None, None], 0)
        return np.asarray(excess * cells.judged / self.spans[:, cells.zones])


def fuse(departures: Floats) -> Floats:
    """One departure for each cell. Views that agree count for more than one alone."""
    return np.asarray(np.mean(departures**FUSION_POWER, axis=0) ** (1 / FUSION_POWER))


def _raw_views(cells: Cells, means: Floats, whitenings: Floats) -> Floats:
    distances = [
        _distances(_averaged(cells, window), mean, whitening)
        for window, mean, whitening in zip(WINDOWS.values(), means, whitenings, strict=True)
    ]
    distances[0] = cv2.GaussianBlur(distances[0], (3, 3), 0)  # a speck may lie between cells
    return np.concatenate([distances, cells.responses])


def _averaged(cells: Cells, window: tuple[int, int]) -> Floats:
    return cells.features if window == (1, 1) else cv2.blur(cells.features, window)


def _distances(features: Floats, mean: Floats, whitening: Floats) -> Floats:
    """Mahalanobis distances, which are near 1 on the cloth that the Gaussian was fitted to."""
    white = (features - mean) @ whitening
    return np.asarray(np.sqrt(np.einsum("...i,...i", white, white) / len(mean)))


def _fit_gaussian(good: Sequence[Cells], window: tuple[int, int]) -> tuple[Floats, Floats]:
    """The mean and the whitening matrix of the features in this window."""
    chosen = [cells.judged & (cells.zones == INSIDE) for cells in good]
    if sum(own.sum() for own in chosen) < 4 * good[0].features.shape[2]:  # very small images
        chosen = [cells.judged for cells in good]
    step = int(sum(own.sum() for own in chosen)) // CELLS_FITTED | 1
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
    inside = np.maximum(next(span for span in by_zone if span is not None), 1e-4)
    inside[SHADE] = max(inside[SHADE], LEAST_SHADE)
    spans = [inside]
    for zone, span in enumerate(by_zone[BORDER:], BORDER):
        if span is None:
            span = inside * (UNSEEN_SELVEDGE_ALLOWANCE if zone >= SELVEDGE else 1)
        spans.append(RIM_ALLOWANCE * np.maximum(span, inside))
    return np.column_stack(spans)


def _level(peaks: Floats, budget: float) -> float:
    """The departure that about `budget` of the good images will reach, from their highest."""
    usual = max(float(np.quantile(peaks, USUAL_IMAGES)), 0.5)
    beyond = np.log(peaks[(peaks > usual) & (peaks < SUSPECT_PEAK * usual)] / usual)
    slope = (beyond.sum() + TAIL_IMAGES * TAIL_SLOPE) / (len(beyond) + TAIL_IMAGES)
    rarity = max((1 - USUAL_IMAGES) / max(budget, 1e-4), 1)
    return round(float(usual * rarity**slope * np.exp(FEW_IMAGES_MARGIN / len(peaks))), 4)
