"""Names for the arrays that travel through weftscan."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[Any]  # (height, width, 1 or 3), RGB; uint8, or uint16 until `eight_bit`
Mask = NDArray[Any]  # uint8 (height, width): 0 is cloth, k + 1 is class k
Boxes = NDArray[np.floating[Any]]  # (n, 4): x1 y1 x2 y2, on the edges of pixels
Box = tuple[int, int, int, int]  # one of them, in whole pixels
Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]
