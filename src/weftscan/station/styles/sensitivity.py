"""Each style's sensitivity, and a preview of what another would flag."""

from itertools import pairwise
from typing import Any

from weftscan.rolls.camera import Camera
from weftscan.rolls.grading import points_of
from weftscan.rolls.inspector import RollInspector
from weftscan.rolls.threshold import choose_thresholds
from weftscan.station.errors import NotFound
from weftscan.station.models import Model
from weftscan.station.store.archive import Archive
from weftscan.station.store.cloth import Box, Cloth, Piece
from weftscan.station.store.database import now
from weftscan.station.store.rolls import Roll, Search

LOWEST, HIGHEST = 0.05, 0.99  # thresholds
PREVIEW_PIXELS = 30_000_000  # about a second of inspection, which the line has to spare
ROLLS_TRIED, MOST_CANDIDATES = 20, 200


class Sensitivity:
    """Thresholds by style, kept as odds beside the automatic one, so that they suit a new model."""

    def __init__(self, archive: Archive, camera: Camera, given: float | None) -> None:
        self._archive, self._camera, self._given = archive, camera, given
        self.chosen: dict[str, dict[str, Any]] = archive.db.fact("sensitivity", {})

    def automatic(self, model: Model) -> float:
        """The threshold of `weftscan roll`, with the same options."""
        return choose_thresholds(
            model.detector.bundle, self._camera, model.rules, self._given
        ).scored

    def threshold(self, model: Model, style: str | None) -> float:
        automatic = self.automatic(model)
        if style not in self.chosen:
            return automatic
        odds = _odds(automatic) * self.chosen[style]["odds"]
        return round(min(max(float(odds / (1 + odds)), LOWEST), HIGHEST), 4)

    def choose(self, model: Model, style: str, threshold: float | None, by: str) -> None:
        model.detector.bundle.require_style(style)
        with self._archive.db.lock:
            chosen = {name: own for name, own in self.chosen.items() if name != style}
            if threshold is not None:
                odds = _odds(threshold) / _odds(self.automatic(model))
                chosen[style] = {"odds": odds, "by": by, "at": now()}
            self._archive.db.set_fact("sensitivity", chosen)
            self.chosen = chosen

    def latest_cloth(self, style: str) -> tuple[Roll, Box] | None:
        """The end of the latest roll of a style whose cloth is still kept."""
        for roll in self._archive.rolls.find(Search(style=style), ROLLS_TRIED):
            if roll.has_cloth:
                left, _, right, end = self._archive.limits(roll)
                box = left, max(end - PREVIEW_PIXELS // (right - left), 0), right, end
                if self._archive.cloth(roll).places_in(box):
                    return roll, box
        return None

    def preview(self, model: Model, style: str) -> dict[str, Any]:
        """Inspect that cloth again, and list all that any threshold would flag on it."""
        bundle = model.detector.bundle
        bundle.require_style(style)
        assert bundle.thresholds is not None
        if not (found := self.latest_cloth(style)):
            raise NotFound(f"No cloth of {style} is kept. Run a few metres of it first.")
        roll, box = found
        cloth, scale = self._archive.cloth(roll), roll.camera
        camera = Camera(scale.mm_per_px, scale.mm_per_px_along, scale.direction)
        # In the log, its gaps would pass for the running roll's.
        inspector = RollInspector(
            model.detector, camera, model.rules, LOWEST, style=style, log=lambda _: None
        )
        pieces = _in_order(cloth, box)
        for piece in pieces:
            inspector.feed(camera.to_frame(piece.pixels))
        inspector.finish()
        origin = cloth.area_of(pieces[0].box)
        rows = sorted((row for row in inspector.defects if not row.is_gap), key=lambda r: -r.score)
        return {
            "roll": roll.id,
            "metres": round(inspector.length_mm / 1000, 2),
            "threshold": self.threshold(model, style),
            "automatic": self.automatic(model),
            "listed": bundle.thresholds.score,
            "lowest": LOWEST,
            "candidates": [
                {
                    "score": row.score,
                    "class": row.confirmed().label,
                    "points": points_of(row, model.rules),
                    "x_mm": round(row.x_mm + origin.x_mm, 2),
                    "y_mm": round(row.y_mm + origin.y_mm, 2),
                    "width_mm": row.width_mm,
                    "length_mm": row.length_mm,
                }
                for row in rows[:MOST_CANDIDATES]
            ],
        }


def _in_order(cloth: Cloth, box: Box) -> list[Piece]:
    """The last unbroken stretch that one camera saw of a box, cut where its frames had seams."""
    places = [place.box for place in cloth.places_in(box)]
    left, top, right, bottom = max(places, key=lambda place: place[3], default=box)
    starts: set[int] = set()
    for place in sorted(places, key=lambda place: -place[3]):
        if place[0] == left and place[3] >= top and (place[1] >= box[1] or not starts):
            top = min(top, place[1])
            starts.add(place[1])
    if (pixels := cloth.cut((left, top, right, bottom), lane=left)) is None:
        raise NotFound("That cloth has just been deleted to make room.")
    cuts = pairwise(sorted({*starts, bottom}))
    return [Piece(left, start, pixels[start - top : stop - top]) for start, stop in cuts]


def _odds(score: float) -> float:
    score = min(score, HIGHEST)
    return score / (1 - score)
