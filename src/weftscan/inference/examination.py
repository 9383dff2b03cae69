"""The checks before the network: where the cloth is, its style, and what can't be judged."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from weftscan.imaging import boxes as box_ops
from weftscan.imaging.arrays import Box, Boxes, Flags, Pixels
from weftscan.imaging.blindness import BareArea
from weftscan.imaging.edges import Edges, Margin
from weftscan.imaging.faults import BLACK, OUT_OF_FOCUS, TOO_DARK, WHITE, fault_at, fault_in
from weftscan.imaging.spectrum import Spectrum
from weftscan.imaging.view import View
from weftscan.inference.styles import Style, closest_style

NO_COLOUR = "no colour"
UNKNOWN_STYLE = "unknown style or resolution"

DIMMEST_LAMP = 0.35  # of a style's level

# A ruled margin is a blind part of the camera if it is wider than these shares of the frame.
WIDEST_RULED = 1 / 3
WIDEST_RULED_LONG, LONG = 1 / 8, 400  # if it is ruled for more than so many pixels
WIDEST_DEAD = 0.03  # if it is pure black, or unlike the other margin or its style's
WANDER = 0.12  # beyond the widest ground of its style
PURE_BLACK = 5  # grey levels
OTHER_GROUND = 60

PATTERN_AREAS = 4  # so many bare areas, in cloth of no known style, are a pattern
PATTERN_GROWTH = 2  # a bare area up to this many times a style's own is its pattern


class BlindSpot(NamedTuple):
    """A part of a frame that can't be judged."""

    box: Box
    reason: str


@dataclass(frozen=True, eq=False)
class Examination:
    """What the checks found in a frame. Positions are in its own pixels."""

    edges: Edges
    style: str | None = None
    blind: list[BlindSpot] = field(default_factory=list)
    holes: list[Box] = field(default_factory=list)  # large bare areas that are defects

    @property
    def problem(self) -> str | None:
        """The reason for the largest blind spot, if there is one."""
        if not self.blind:
            return None
        sizes = box_ops.areas(box_ops.as_boxes([spot.box for spot in self.blind]))
        return self.blind[sizes.argmax()].reason

    @property
    def is_all_blind(self) -> bool:
        return any(spot.box == self.edges.frame for spot in self.blind)

    def can_judge(self, boxes: Boxes) -> Flags:
        """Which boxes lie mainly on cloth that could be seen."""
        blind = box_ops.as_boxes([spot.box for spot in self.blind])
        hidden = box_ops.intersections(boxes, blind).max(1, initial=0)
        is_seen = hidden <= box_ops.areas(boxes) / 2
        return np.asarray(is_seen & (self.edges.share_on_cloth(boxes) >= 0.5))

    @staticmethod
    def of_window(parts: Sequence[tuple[Examination, slice]]) -> Examination:
        """The examination of a window made of these frames' rows, one after another.

        Where the cloth runs sideways, the slices are of columns.
        """
        first = parts[0][0].edges
        low = np.concatenate([part.edges.low[rows] for part, rows in parts])
        high = np.concatenate([part.edges.high[rows] for part, rows in parts])
        blind, holes, offset = [], [], 0
        for part, rows in parts:
            start, stop, _ = rows.indices(len(part.edges.low))
            for box, reason in [*part.blind, *((hole, None) for hole in part.holes)]:
                x1, y1, x2, y2 = first.in_frame(box)
                y1, y2 = max(y1, start) - start + offset, min(y2, stop) - start + offset
                if y1 < y2 and reason:
                    blind.append(BlindSpot(first.in_frame((x1, y1, x2, y2)), reason))
                elif y1 < y2:
                    holes.append(first.in_frame((x1, y1, x2, y2)))
            offset += stop - start
        styled = [(len(part.edges.low[rows]), part.style) for part, rows in parts if part.style]
        style = max(styled)[1] if styled else None
        return Examination(replace(first, low=low, high=high), style, blind, holes)


def examine(
    pixels: Pixels, styles: Mapping[str, Style], sideways: bool | None = None
) -> Examination:
    """Check an 8-bit frame, which must look like one of the styles if any are given."""
    view = View.of(pixels, sideways)
    name = closest_style(view.spectrum, styles)
    style = None if name is None else styles[name]

    reason = _fault(view.spectrum, style)
    if styles and not style and not reason:
        reason = _why_unknown(view.spectrum, styles.values())
    if reason:
        edges = Edges.between(None, None, pixels.shape, view.edges.sideways)
        return Examination(edges, None, [BlindSpot(edges.frame, reason)])

    edges, blind = _without_blind_margins(view, style, pixels.shape)
    bare = _beyond_the_pattern(view.bare, style)
    blind += [BlindSpot(area.box, area.reason) for area in bare if not area.is_hole]
    return Examination(edges, name, blind, [area.box for area in bare if area.is_hole])


def _fault(spectrum: Spectrum, style: Style | None) -> str | None:
    """Why the whole frame can't be judged, given the style that it looks like."""
    fault = fault_in(spectrum)
    if style is None:
        return fault
    if spectrum.level < DIMMEST_LAMP * style.level:
        return TOO_DARK
    if style.is_coloured and spectrum.colourfulness == 0:
        return NO_COLOUR
    return None if style.is_smooth and BLACK <= spectrum.level <= WHITE else fault


def _why_unknown(spectrum: Spectrum, styles: Iterable[Style]) -> str:
    """The likeliest reason that cloth looks like none of the styles."""
    lost_colour = spectrum.colourfulness == 0 and all(style.is_coloured for style in styles)
    return NO_COLOUR if lost_colour else UNKNOWN_STYLE


def _without_blind_margins(
    view: View, style: Style | None, shape: tuple[int, ...]
) -> tuple[Edges, list[BlindSpot]]:
    """The cloth's edges, and the margins that are a blind part of the camera instead of ground."""
    first, second = view.margins
    edges, blind = view.edges, []
    length = len(edges.low)
    if first and _is_blind(first, view.margins[1], view, style):
        box = (0, 0, int(edges.low.max()), length)
        blind.append(BlindSpot(edges.in_frame(box), fault_at(first.level)))
        first = None
    if second and _is_blind(second, view.margins[0], view, style):
        box = (int(edges.high.min()), 0, edges.across, length)
        blind.append(BlindSpot(edges.in_frame(box), fault_at(second.level)))
        second = None
    return Edges.between(first, second, shape, edges.sideways) if blind else edges, blind


def _is_blind(margin: Margin, opposite: Margin | None, view: View, style: Style | None) -> bool:
    if not margin.is_ruled:
        return False
    if opposite and opposite.is_ruled and abs(opposite.level - margin.level) < OTHER_GROUND:
        return False  # the same ground on both sides
    share = float(margin.depths.mean()) / view.edges.across
    if style and style.has_ruled_edges:
        return view.ground_share > style.ground_share + WANDER
    is_wider = style is not None and view.ground_share > style.ground_share + WANDER
    if opposite or is_wider or margin.level < PURE_BLACK:
        return share > WIDEST_DEAD
    return share > (WIDEST_RULED_LONG if len(margin.depths) > LONG else WIDEST_RULED)


def _beyond_the_pattern(bare: list[BareArea], style: Style | None) -> list[BareArea]:
    """The bare areas that are no part of the cloth's own pattern."""
    if style:
        return [area for area in bare if area.share > PATTERN_GROWTH * style.bare_share]
    motifs = [area for area in bare if area.reason != OUT_OF_FOCUS and not area.is_lost_rows]
    return [area for area in bare if area not in motifs] if len(motifs) >= PATTERN_AREAS else bare
