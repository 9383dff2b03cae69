"""Naming what departs, by the most similar defect that was filed or reviewed under a name."""

import numpy as np
from pydantic import BaseModel

from weftscan.imaging.arrays import Floats
from weftscan.inference.anomaly.cells import CELL, Cells
from weftscan.inference.anomaly.reference import Reference
from weftscan.inference.anomaly.regions import Region
from weftscan.inference.anomaly.stored import StoredArray

SIZE_WEIGHT = 0.15  # of a doubling of a side, beside differences between unit vectors
FURTHEST = 1.0  # a defect further than this from every example stays unknown


class Examples(BaseModel):
    """Defects whose class is known: from the folder that they lie in, or from an operator."""

    descriptions: StoredArray  # (examples, length), from `describe`
    labels: list[int]

    @staticmethod
    def joined(*parts: Examples | None) -> Examples | None:
        """The examples of all the parts that there are."""
        if not (present := list(filter(None, parts))):
            return None
        descriptions = np.vstack([part.descriptions for part in present])
        labels = [label for part in present for label in part.labels]
        return Examples(descriptions=descriptions, labels=labels)

    def name(self, description: Floats) -> int | None:
        """The label of the nearest example, unless none is near."""
        distances = np.linalg.norm(self.descriptions - description, axis=1)
        return self.labels[distances.argmin()] if distances.min() <= FURTHEST else None


def describe(region: Region, cells: Cells, departures: Floats, reference: Reference) -> Floats:
    """Describe a defect by the features at its peak, the views that see it, and its size."""
    row, column = region.peak
    near = slice(max(row - 1, 0), row + 2), slice(max(column - 1, 0), column + 2)
    features = cells.features[near].mean((0, 1)) - reference.means[0]
    views = departures[:, *near].max((1, 2))
    size = np.log2(np.maximum(region.box[2:] - region.box[:2], CELL))
    return np.concatenate([_unit(features), _unit(views), SIZE_WEIGHT * size])


def _unit(vector: Floats) -> Floats:
    return np.asarray(vector / (np.linalg.norm(vector) + 1e-9))
