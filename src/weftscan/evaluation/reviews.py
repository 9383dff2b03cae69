"""What the search for unknown defects learns from reviews: harmless marks, and defects' names."""

from collections import defaultdict
from collections.abc import Callable, Iterator

import numpy as np

from weftscan.common.parallel import ordered_map
from weftscan.data.dataset import Dataset, Record
from weftscan.evaluation.references import MOST_EXAMPLES, in_cells
from weftscan.imaging.arrays import Floats
from weftscan.imaging.boxes import as_boxes, iou
from weftscan.inference.anomaly.cells import CELL, Cells
from weftscan.inference.anomaly.harmless import HarmlessMarks, Peaks, Sighting
from weftscan.inference.anomaly.naming import Examples, describe
from weftscan.inference.anomaly.reference import Reference
from weftscan.inference.anomaly.regions import find_regions
from weftscan.inference.detector import Detector
from weftscan.inference.scanning import Scan

MOST_REJECTED, MOST_DEFECTIVE = 400, 200  # images of a style


def learn_from_reviews(
    detector: Detector, dataset: Dataset, references: dict[str, Reference]
) -> Examples | None:
    """Give each reference its harmless marks, and return the confirmed defects as examples."""
    records = [r for r in dataset.records if r.split != "test" and not r.drawn]
    records.sort(key=lambda record: record.sha256)
    named = []
    for style, reference in references.items():
        cloth = _StyleCloth(detector, dataset, reference)
        own = [record for record in records if record.style == style]
        reference.harmless = cloth.harmless_marks(own)
        named += cloth.named_defects(own)
    if not named:
        return None
    return Examples(descriptions=np.array([d for d, _ in named]), labels=[k for _, k in named])


class _StyleCloth:
    """Looks at one style's images through its reference."""

    def __init__(self, detector: Detector, dataset: Dataset, reference: Reference) -> None:
        self._detector, self._dataset, self._reference = detector, dataset, reference

    def harmless_marks(self, records: list[Record]) -> HarmlessMarks | None:
        def in_boxes(kind: str) -> Callable[[Record, Scan, Cells], Iterator[Sighting]]:
            def sight(record: Record, _: Scan, cells: Cells) -> Iterator[Sighting]:
                peaks = Peaks.of(self._reference.departures(cells), cells, self._reference)
                for box in in_cells(getattr(record, kind), record, cells):
                    yield Sighting.of(peaks, box, cells.judged.shape)

            return sight

        if not (marked := [record for record in records if len(record.rejected)]):
            return None
        defective = [record for record in records if len(record.boxes)]
        rejected = self._collect(in_boxes("rejected"), marked[:MOST_REJECTED])
        defects = self._collect(in_boxes("boxes"), defective[:MOST_DEFECTIVE])
        return HarmlessMarks.fit(rejected, defects, self._reference)

    def named_defects(self, records: list[Record]) -> list[tuple[Floats, int]]:
        """The description and the label of the confirmed defects that the reference sees."""

        def sight(record: Record, scan: Scan, cells: Cells) -> Iterator[tuple[Floats, int]]:
            departures = self._reference.departures(cells)
            regions = find_regions(departures, self._reference.level, scan.pixels)
            places = as_boxes([region.box for region in regions])
            fits = iou(CELL * in_cells(record.boxes, record, cells), places)
            for fit, label in zip(fits, record.labels.tolist(), strict=True):
                if fit.any():
                    strongest = regions[np.flatnonzero(fit)[0]]
                    yield describe(strongest, cells, departures, self._reference), label

        by_class = defaultdict(list)
        for record in records:
            if record.roll and record.split == "train" and len(record.labels):
                by_class[record.labels[0]].append(record)
        return self._collect(sight, [r for own in by_class.values() for r in own[:MOST_EXAMPLES]])

    def _collect[Found](
        self, sight: Callable[[Record, Scan, Cells], Iterator[Found]], records: list[Record]
    ) -> list[Found]:
        def look(record: Record) -> list[Found]:
            scan = self._detector.scan(self._dataset.original(record))
            return list(sight(record, scan, scan.cells)) if scan and scan.cells else []

        return [one for own in ordered_map(look, records, self._detector.threads) for one in own]
