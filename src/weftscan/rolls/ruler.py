"""From one camera's rows to millimetres along the roll."""

from array import array
from bisect import bisect_left, bisect_right


class Ruler:
    """Rows are all as long, but an encoder may correct the count a little between two frames."""

    def __init__(self, mm_per_row: float, start_mm: float) -> None:
        self._mm_per_row = mm_per_row
        self._rows = array("d")  # at which a correction was made
        self._offsets_mm = array("d", [start_mm])  # before the first, and after each

    def slip(self, at_row: int, rows: int) -> None:
        offset = self._offsets_mm[-1] + rows * self._mm_per_row
        if self._rows and self._rows[-1] == at_row:
            self._offsets_mm[-1] = offset
        else:
            self._rows.append(at_row)
            self._offsets_mm.append(offset)

    def start_mm(self, row: float) -> float:
        """Where something that begins at this row begins."""
        return row * self._mm_per_row + self._offsets_mm[bisect_right(self._rows, row)]

    def stop_mm(self, row: float) -> float:
        """Where something that ends at this row ends."""
        return row * self._mm_per_row + self._offsets_mm[bisect_left(self._rows, row)]
