"""Fitting each style's reference to a data set's good cloth, and collecting its named defects."""

from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from weftscan.common.parallel import ordered_map
from weftscan.data.dataset import Dataset, Record
from weftscan.imaging.arrays import Boxes, Floats
from weftscan.imaging.boxes import window
from weftscan.imaging.patching import patch_defects
from weftscan.inference.anomaly.cells import Cells
from weftscan.inference.anomaly.naming import Examples, describe
from weftscan.inference.anomaly.reference import Reference
from weftscan.inference.anomaly.regions import find_regions
from weftscan.inference.detector import Detector

MOST_IMAGES = 80  # of a style
ENOUGH_GOOD = 6  # with fewer good images, any number of labelled ones may be added
MOST_EXAMPLES = 60  # of a class, in a style
ENOUGH_VERDICTS, MOST_RAISED = 10, 1.2  # to move a style's level, and by how much at most


class _Sighting(NamedTuple):
    """The strongest place in an image that is known to be defective."""

    record: Record
    strength: float
    description: Floats


def fit_references(detector: Detector, dataset: Dataset, budget: float) -> dict[str, Reference]:
    """A reference for each style that has good cloth outside the test split."""
    by_style = defaultdict(list)
    for record in _usable(dataset):
        if record.is_located:
            by_style[record.style].append(record)
    references = {}
    for style, records in sorted(by_style.items()):
        # A rejected mark is no usual cloth: fitted to it, the level would rise above real defects.
        good = [record for record in records if record.is_good and not record.roll]
        # The cloth around labelled defects is good too, and shows other lots and selvedges.
        around = [record for record in records if not (record.is_good or record.roll)]
        chosen = (good + around[: len(good)] if len(good) >= ENOUGH_GOOD else records)[:MOST_IMAGES]
        cells = ordered_map(lambda r: _good_cells(detector, dataset, r), chosen, detector.threads)
        if found := [own for own in cells if own and own.judged.any()]:
            references[style] = Reference.fit(found, budget)
    return references


def learn_from_verdicts(
    detector: Detector, dataset: Dataset, references: dict[str, Reference]
) -> Examples | None:
    """Use the images that are known to be defective, but not where.

    Their strongest places move each style's level up into any gap below the defects that it finds,
    and those of a class's training images become the examples that name it.
    """

    def strongest(record: Record) -> _Sighting | None:
        reference, scan = references.get(record.style), detector.scan(dataset.original(record))
        if not (reference and scan and scan.cells and scan.cells.judged.any()):
            return None
        departures = reference.departures(scan.cells)
        regions = find_regions(departures, reference.level, scan.pixels)
        if not regions:
            return None
        description = describe(regions[0], scan.cells, departures, reference)
        return _Sighting(record, regions[0].strength, description)

    by_kind = defaultdict(list)
    for record in _usable(dataset):
        if not record.is_located:
            by_kind[record.style, record.verdict_label].append(record)
    records = [record for own in by_kind.values() for record in own[:MOST_EXAMPLES]]
    sightings = list(filter(None, ordered_map(strongest, records, detector.threads)))

    for style, reference in references.items():
        found = [s.strength for s in sightings if s.record.style == style and s.strength >= 1]
        if len(found) >= ENOUGH_VERDICTS:
            reference.level *= min(min(found) ** 0.5, MOST_RAISED)
    named = [
        (s.description, s.record.verdict_label)
        for s in sightings
        if s.record.split == "train" and s.record.verdict_label is not None
    ]
    if not named:
        return None
    return Examples(descriptions=np.array([d for d, _ in named]), labels=[k for _, k in named])


def in_cells(boxes: Boxes, record: Record, cells: Cells) -> Boxes:
    """An image's boxes, measured in its cells."""
    cells_a_pixel = np.divide(cells.judged.shape[::-1], (record.width, record.height))
    return np.asarray(boxes * np.tile(cells_a_pixel, 2))


def _usable(dataset: Dataset) -> list[Record]:
    """The real images outside the test split: good ones first, a station's last, else by hash."""
    records = [r for r in dataset.records if r.split != "test" and not r.drawn]
    return sorted(records, key=lambda r: (bool(r.roll), not r.is_good, r.sha256))


def _good_cells(detector: Detector, dataset: Dataset, record: Record) -> Cells | None:
    """An image's cells, with its labelled defects and rejected marks patched over and left out."""
    covered = patch_defects(dataset.original(record), np.vstack([record.boxes, record.rejected]))
    if covered is None:
        return None
    patched, patches = covered
    scan = detector.scan(patched)
    if scan is None or scan.cells is None:
        return None
    judged = scan.cells.judged.copy()
    for patch in in_cells(patches, record, scan.cells):
        judged[window(patch, 1)] = False
    return replace(scan.cells, judged=judged)
