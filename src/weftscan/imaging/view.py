"""What a frame shows, as far as can be told with no knowledge of its fabric."""

from dataclasses import dataclass

from weftscan.imaging.arrays import Pixels
from weftscan.imaging.blindness import BareArea, bare_areas
from weftscan.imaging.edges import Edges, Margin
from weftscan.imaging.ground import find_layout
from weftscan.imaging.spectrum import Spectrum


@dataclass(frozen=True, eq=False)
class View:
    """A frame's margins, the bare areas between them, and the spectrum of the rest."""

    margins: tuple[Margin | None, Margin | None]
    edges: Edges
    bare: list[BareArea]
    spectrum: Spectrum

    @staticmethod
    def of(pixels: Pixels, sideways: bool | None = None) -> View:
        """Look at an 8-bit frame. `sideways` says whether the cloth runs along x, if known."""
        survey, margins, sideways = find_layout(pixels, sideways)
        edges = Edges.between(*margins, pixels.shape, sideways)
        frame = pixels.swapaxes(0, 1) if sideways else pixels
        bare = bare_areas(frame, survey, edges) if survey else []
        start, stop = edges.span
        avoided = [(x1 - start, y1, x2 - start, y2) for x1, y1, x2, y2 in (a.box for a in bare)]
        spectrum = Spectrum.of(frame[:, start:stop], avoiding=avoided)
        return View(margins, edges, [a._replace(box=edges.in_frame(a.box)) for a in bare], spectrum)

    @property
    def ground_share(self) -> float:
        """How much of the frame's width is not cloth."""
        return 1 - self.edges.width / self.edges.across
