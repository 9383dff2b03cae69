"""A style is one fabric as one camera sees it. A bundle records how each of its styles looked."""

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Self

import numpy as np
from pydantic import BaseModel

from weftscan.imaging.arrays import Floats, Pixels
from weftscan.imaging.faults import BLACK, WHITE, fault_in
from weftscan.imaging.look import Look, departure, distances, look_from, warp_look_from
from weftscan.imaging.spectrum import Spectrum
from weftscan.imaging.view import View

MOST_LOOKS = 200  # kept for a style
SAME_LOOK = 0.07  # two images of one fabric are about this far apart

# Real cloth left out of its style lay within 0.16 of it, and most other fabrics 0.3 to 1.3 away.
LEAST_TOLERANCE = 0.22
MOST_TOLERANCE = 0.5
SPREADS_TOLERATED = 2

# Real cloth at other speeds lay within 0.13 of its style, and at other resolutions beyond 0.23.
WARP_TOLERANCE = 0.15
CLEAR_WEAVE = 0.5  # the least that `Spectrum.rings` gives for the peaks of one ring

COLOURED = 0.01  # the least `Spectrum.colourfulness` that compression can't take away


class Style(BaseModel):
    """How a style's images looked, by which others are told to be of it and fit to be judged."""

    images: int  # how many it was made from
    looks: list[list[float]]  # enough of theirs that each has one nearby
    warp_looks: list[list[float]] = []  # the same across the cloth alone, if its weave is clear
    tolerance: float  # an image further than this from all of them is not of this style
    level: float  # the grey level of its darker images
    is_coloured: bool
    is_smooth: bool  # its weave doesn't show, so the lack of one is no fault
    ground_share: float  # the most of a frame's width that was not cloth
    has_ruled_edges: bool  # such as padding leaves
    bare_share: float  # of a frame: the size of its pattern's areas in which no weave shows

    @classmethod
    def of(cls, images: Iterable[Pixels]) -> Self:
        """The style of one or more 8-bit images, at full size and with the model's channels."""
        return cls.of_views([View.of(pixels) for pixels in images])

    @classmethod
    def of_views(cls, views: Sequence[View]) -> Self:
        # A few blind frames among the images must not make blindness look familiar.
        clear = [view for view in views if not fault_in(view.spectrum)]
        lit = [view for view in views if BLACK <= view.spectrum.level <= WHITE]
        is_smooth = len(clear) < 0.8 * len(lit)
        views = (lit if is_smooth else clear) or views
        looks = np.array([look_from(view.spectrum) for view in views])
        bare = [max((area.share for area in view.bare), default=0) for view in views]
        ruled = [any(side and side.is_ruled for side in view.margins) for view in views]
        is_patterned = np.count_nonzero(bare) > len(views) / 3
        return cls(
            images=len(views),
            looks=_spanning(looks),
            warp_looks=_clear_warp_looks(views),
            tolerance=round(_tolerance(looks), 3),
            level=round(np.percentile([view.spectrum.level for view in views], 5), 1),
            is_coloured=min(view.spectrum.colourfulness for view in views) > COLOURED,
            is_smooth=is_smooth,
            ground_share=round(max(view.ground_share for view in views), 3),
            has_ruled_edges=sum(ruled) > len(views) / 10,
            bare_share=round(np.percentile(bare, 90), 4) if is_patterned else 0,
        )

    @cached_property
    def _table(self) -> Floats:
        return np.array(self.looks, np.float32)

    def distance(self, look: Look) -> float:
        """How far a look is from the nearest of this style's."""
        return math.sqrt(np.square(self._table - look).sum(1).min())

    def departure(self, look: Look) -> float:
        """How far a look lies outside this style, where 1 is the most that is tolerated."""
        return departure(look, self._table) / self.tolerance

    def warp_distance(self, warp_look: Look) -> float:
        """How far a look across the cloth is from the nearest of this style's."""
        known = np.reshape(self.warp_looks, (-1, len(warp_look)))
        return float(np.linalg.norm(known - warp_look, axis=1).min(initial=np.inf))

    def resembles(self, other: Style) -> bool:
        """Whether most of another style's cloth would pass as this style."""
        return bool(np.median([self.departure(look) for look in other._table]) <= 1)


def closest_style(spectrum: Spectrum, styles: Mapping[str, Style]) -> str | None:
    """The name of the nearest style that this cloth could be, at its usual speed or another."""
    look = look_from(spectrum)
    for name in sorted(styles, key=lambda name: styles[name].distance(look)):
        if styles[name].departure(look) <= 1:
            return name
    warp_look = warp_look_from(spectrum)
    gaps = {name: style.warp_distance(warp_look) for name, style in styles.items()}
    alike = [name for name, gap in gaps.items() if gap <= WARP_TOLERANCE]
    return min(alike, key=gaps.__getitem__, default=None)


def _clear_warp_looks(views: Sequence[View]) -> list[list[float]]:
    """The looks across the cloth, if its warp shows clearly enough to tell it by."""
    looks = np.array([warp_look_from(view.spectrum) for view in views])
    is_steady = np.median(distances(looks, np.median(looks, axis=0)[None])) < WARP_TOLERANCE
    is_clear = np.median([view.spectrum.rings()[1].max() for view in views]) > CLEAR_WEAVE
    return _spanning(looks) if is_steady and is_clear else []


def _spanning(looks: Floats) -> list[list[float]]:
    """A few looks that leave none of the others far away, chosen furthest first."""
    chosen = [0]
    gaps = distances(looks[:1], looks)[0]
    while gaps.max() > SAME_LOOK and len(chosen) < MOST_LOOKS:
        chosen.append(int(gaps.argmax()))
        gaps = np.minimum(gaps, distances(looks[chosen[-1:]], looks)[0])
    return [[round(value, 3) for value in look] for look in looks[chosen].tolist()]


def _tolerance(looks: Floats) -> float:
    """More where the images themselves lie far from their nearest neighbours."""
    if len(looks) < 2:
        return LEAST_TOLERANCE
    nearest = np.sort(distances(looks, looks), axis=1)[:, 1]
    spread = np.percentile(nearest, 95)
    return float(np.clip(SPREADS_TOLERATED * spread, LEAST_TOLERANCE, MOST_TOLERANCE))
