"""Choosing the images that a style is learned from: readable, fit to be judged, of one fabric."""

import hashlib
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from weftscan.common.errors import UserError
from weftscan.common.parallel import ordered_map
from weftscan.imaging import images
from weftscan.imaging.arrays import Floats, Integers, Pixels
from weftscan.imaging.depth import FULL_RANGE, eight_bit, extent
from weftscan.imaging.faults import TOO_BRIGHT, TOO_DARK, fault_in
from weftscan.imaging.look import departure, look_from
from weftscan.imaging.sources import read_source
from weftscan.imaging.view import View
from weftscan.inference.detector import Detector
from weftscan.inference.styles import Style

Image = Path | Pixels

FEWEST_IMAGES, ENOUGH_IMAGES, MOST_IMAGES = 5, 20, 80
MOST_MEGAPIXELS = 150  # with enough images, no more are taken: their scans are all held at once
MOST_STRAYS = 0.2  # of the images; more that look unlike the rest are another fabric
FEWEST_GREYS = 24  # a 16-bit image that the model reads in fewer has lost its faint defects

STRAY = "looks unlike the other images"
TOO_DEEP = (
    "uses a sliver of its 16 bits, and this model reads their full range; save it in 8 bits, or "
    "train on it with `weftscan run`"
)


@dataclass(frozen=True, eq=False)
class Candidate:
    """An image that could be read, without its pixels."""

    name: str
    image: Image
    sha256: str
    megapixels: float
    is_grey: bool
    view: View

    def pixels(self) -> Pixels:
        return read_source(self.image)


def screen(
    detector: Detector, given: Mapping[str, Image]
) -> tuple[list[Candidate], dict[str, str]]:
    """The first images that will do, each once; and by name, why others would not."""
    candidates, left_out = _read_enough(detector, given)
    require_enough(candidates, left_out)
    if not Style.of_views([candidate.view for candidate in candidates]).is_smooth:
        faults = {candidate.name: fault_in(candidate.view.spectrum) for candidate in candidates}
        left_out |= {name: cant_be_judged(fault) for name, fault in faults.items() if fault}
        candidates = [candidate for candidate in candidates if candidate.name not in left_out]
    left_out |= dict.fromkeys(_strays(candidates), STRAY)
    chosen = [candidate for candidate in candidates if candidate.name not in left_out]
    require_enough(chosen, left_out)
    return sorted(chosen, key=lambda candidate: candidate.sha256), left_out


def cant_be_judged(problem: str | None) -> str:
    return f"can't be judged ({problem})"


def require_enough(chosen: list[Candidate], left_out: Mapping[str, str]) -> None:
    """Refuse too few images, and say what was wrong with most of the others."""
    if len(chosen) >= FEWEST_IMAGES:
        return
    message = (
        f"A style takes at least {FEWEST_IMAGES} different images of good cloth, and "
        f"{ENOUGH_IMAGES} are better, but only {len(chosen)} can be used."
    )
    for reason, _ in Counter(left_out.values()).most_common(1):
        example = next(name for name, own in left_out.items() if own == reason)
        message += f" {len(left_out)} were left out. For example, {example} {reason}."
    raise UserError(message)


def _read_enough(
    detector: Detector, given: Mapping[str, Image]
) -> tuple[list[Candidate], dict[str, str]]:
    by_content: dict[str, Candidate] = {}
    left_out = {}
    read = ordered_map(lambda name: _read(detector, name, given[name]), given, detector.threads)
    for name, candidate in zip(given, read, strict=True):
        if isinstance(candidate, str):
            left_out[name] = candidate
            continue
        by_content.setdefault(candidate.sha256, candidate)
        is_full = sum(own.megapixels for own in by_content.values()) > MOST_MEGAPIXELS
        if len(by_content) >= (ENOUGH_IMAGES if is_full else MOST_IMAGES):
            break
    return list(by_content.values()), left_out


def _read(detector: Detector, name: str, image: Image) -> Candidate | str:
    """The image as a candidate, or the reason that it is none."""
    try:
        content = images.read_file(image) if isinstance(image, Path) else image.tobytes()
        pixels = images.decode(content) if isinstance(image, Path) else read_source(image)
    except images.UnreadableImage as error:
        return str(error)
    task = detector.bundle.task
    plain = images.with_channels(eight_bit(pixels, task.levels), task.channels)
    if pixels.dtype == np.uint16 and task.levels == FULL_RANGE:
        black, white = extent(plain)
        if white - black < FEWEST_GREYS:
            return TOO_DEEP
    view = View.of(plain)
    # Cloth may be too smooth to show a weave, but no style may be one of darkness or glare.
    if (fault := fault_in(view.spectrum)) in (TOO_DARK, TOO_BRIGHT):
        return cant_be_judged(fault)
    megapixels, sha256 = plain.shape[0] * plain.shape[1] / 1e6, hashlib.sha256(content).hexdigest()
    return Candidate(name, image, sha256, megapixels, images.is_grey(pixels), view)


def _strays(candidates: list[Candidate]) -> list[str]:
    """The few images that look unlike the rest. Many such are refused, as a second fabric."""
    views = [candidate.view for candidate in candidates]
    looks = np.array([look_from(view.spectrum) for view in views])
    groups = _linked_groups(looks, Style.of_views(views).tolerance)
    (main, size), *others = Counter(groups.tolist()).most_common()
    names = np.array([candidate.name for candidate in candidates])
    strays: list[str] = names[groups != main].tolist()
    if len(strays) > MOST_STRAYS * len(candidates):
        raise UserError(
            f"These images show more than one fabric: {size} look like {names[main]}, and "
            f"{len(strays)} don't, such as {names[others[0][0]]}. Give each fabric a folder and a "
            "name of its own."
        )
    return strays


def _linked_groups(looks: Floats, longest_link: float) -> Integers:
    """For each look, the first of those that it reaches by short links."""
    gaps = np.array([[departure(look, other[None]) for other in looks] for look in looks])
    linked, groups = np.minimum(gaps, gaps.T) <= longest_link, np.arange(len(looks))
    for _ in looks:
        groups = np.where(linked, groups, len(looks)).min(1)
    return groups
