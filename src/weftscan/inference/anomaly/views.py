"""The views: the ways in which a cell can depart from good cloth."""

import numpy as np

from weftscan.imaging.arrays import Floats
from weftscan.inference.anomaly.cells import FILTERS, LINES

# The features are averaged over these windows of cells, and each window has a Gaussian of its own.
WINDOWS = {"cell": (1, 1), "patch": (3, 3), "row": (7, 1), "column": (1, 7)}
VIEWS = (*WINDOWS, *FILTERS)
SHADE = VIEWS.index("shade")
# The weave keeps the speck filters' peaks within narrow bounds, so a little more means a lot.
SPECKS, SPECK_POWER = [VIEWS.index("dark speck"), VIEWS.index("light speck")], 2.2
# The cells over which a view that averages along a line spreads even a speck.
SMEARS = {
    **{name: np.add(WINDOWS[name], 3) for name in ("row", "column")},
    **{name: np.array(size) // 2 + 3 for name, size in LINES.items()},
}


def fuse(departures: Floats) -> Floats:
    """One departure for each cell: the mean of the network's highest and the filters' highest.

    Different cloth fools the two, so a place counts most where they agree.
    """
    return np.asarray((departures[: len(WINDOWS)].max(0) + departures[len(WINDOWS) :].max(0)) / 2)
