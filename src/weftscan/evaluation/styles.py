"""Recording how each style of a data set looks."""

import math

from weftscan.common.parallel import ordered_map, usable_cores
from weftscan.data.dataset import Dataset, Record
from weftscan.imaging.view import View
from weftscan.inference.styles import Style

MOST_IMAGES = 500  # of each style


def describe_styles(dataset: Dataset) -> dict[str, Style]:
    """Each style's record, from images outside the test split wherever it has any."""
    by_style: dict[str, list[Record]] = {}
    for record in dataset.records:
        if not record.drawn:
            by_style.setdefault(record.style, []).append(record)
    return {name: _describe(dataset, records) for name, records in sorted(by_style.items())}


def _describe(dataset: Dataset, records: list[Record]) -> Style:
    seen = [record for record in records if record.split != "test"] or records
    chosen = seen[:: math.ceil(len(seen) / MOST_IMAGES)]
    views = ordered_map(lambda record: View.of(dataset.pixels(record)), chosen, usable_cores())
    return Style.of_views(list(views))
