"""From an open model and images of good cloth to the model's bundle with one more style."""

from collections.abc import Mapping
from dataclasses import dataclass

from weftscan.common.errors import UserError
from weftscan.inference.bundle import Bundle
from weftscan.inference.detector import Detector
from weftscan.inference.learning.fitting import fit_style, scan_all
from weftscan.inference.learning.screening import (
    Candidate,
    Image,
    cant_be_judged,
    require_enough,
    screen,
)
from weftscan.inference.styles import Style


@dataclass(frozen=True)
class Lesson:
    """A bundle with a style that it has just learned, and what became of the images."""

    bundle: Bundle
    style: str
    used: list[Candidate]
    left_out: dict[str, str]  # the reason, by the image's name
    suspects: list[str]  # used images that may hold a defect, the surest first

    @property
    def resembles(self) -> list[str]:
        """The other styles that this cloth passes as."""
        styles, own = self.bundle.styles, self.bundle.styles[self.style]
        return [name for name in styles if name != self.style and styles[name].resembles(own)]


def learn_style(
    detector: Detector, exact: Detector, name: str, images: Mapping[str, Image]
) -> Lesson:
    """Learn a style from named images, in place of any of that name. No argument is changed.

    `exact` runs the same model in float32, for which an int8 bundle has thresholds of its own.
    Images are read in order until there are enough, so the first should be a fair sample.
    """
    require_teachable(detector.bundle)
    chosen, left_out = screen(detector, images)
    bundle = detector.bundle.model_copy()
    bundle.styles = bundle.styles | {name: Style.of_views([own.view for own in chosen])}

    detector = detector.with_bundle(bundle)
    scans = scan_all(detector, name, chosen)
    for blind in (candidate for candidate in chosen if candidate not in scans):
        left_out[blind.name] = cant_be_judged(detector.examine(blind.pixels(), name).problem)
    used = list(scans)
    require_enough(used, left_out)
    bundle.thresholds, suspects = fit_style(bundle, name, scans)
    if bundle.runs_int8:
        del scans  # one precision's fill the memory enough
        exact = exact.with_bundle(bundle.as_float())
        bundle.float_thresholds, _ = fit_style(exact.bundle, name, scan_all(exact, name, used))

    seen = {*bundle.data.calibrated_on, *(candidate.sha256[:16] for candidate in used)}
    bundle.data = bundle.data.model_copy(update={"calibrated_on": sorted(seen)})
    return Lesson(bundle, name, used, left_out, suspects)


def require_teachable(bundle: Bundle) -> None:
    """Refuse a model that has no features to fit a reference to, or no thresholds."""
    if not bundle.preprocessing.gives_features:
        raise UserError(
            f"This {bundle.method} model finds only the classes that it was taught, so it can't "
            "learn a style from good cloth. Only a weftnet that this release has trained can: make "
            "one with `weftscan run DATA --methods weftnet`."
        )
    if bundle.thresholds is None:
        raise UserError("This model has no thresholds yet. Use the bundle from `evaluate`.")
