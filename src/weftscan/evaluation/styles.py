"""Recording how each style of a data set looks."""

import math
from dataclasses import replace

from weftscan.common.parallel import ordered_map, usable_cores
from weftscan.data.dataset import Dataset, Record
from weftscan.imaging.boxes import as_boxes, intersections
from weftscan.imaging.view import View
from weftscan.inference.styles import Style

MOST_IMAGES = 500  # of each style


def describe_styles(dataset: Dataset) -> dict[str, Style]:
    """Each style's record, from the images outside the test split that show good cloth.

    A style that has none is left out, so its cloth is unknown to the model and never passes.
    """
    by_style: dict[str, list[Record]] = {}
    for record in dataset.records:
        if record.split != "test" and record.is_located and not record.drawn:
            by_style.setdefault(record.style, []).append(record)
    return {name: _describe(dataset, records) for name, records in sorted(by_style.items())}


def _describe(dataset: Dataset, records: list[Record]) -> Style:
    def view_of(record: Record) -> View:
        view = View.of(dataset.pixels(record))
        # A labelled hole is no part of the cloth's pattern.
        bare = [a for a in view.bare if not intersections(as_boxes(a.box), record.boxes).any()]
        return replace(view, bare=bare)

    chosen = records[:: math.ceil(len(records) / MOST_IMAGES)]
    return Style.of_views(list(ordered_map(view_of, chosen, usable_cores())))
