"""`weftscan predict`: from images to their predictions, masks, drawings and labels."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from weftscan.common.errors import UserError
from weftscan.common.files import digest, list_files, write_atomically
from weftscan.common.parallel import ordered_map
from weftscan.imaging import images
from weftscan.imaging.arrays import Pixels
from weftscan.imaging.depth import eight_bit
from weftscan.imaging.sources import read_source
from weftscan.inference.bundle import Bundle
from weftscan.inference.detector import Detector
from weftscan.inference.result import Prediction
from weftscan.reports.drawing import PREDICTED, canvas, draw_box, tint

if TYPE_CHECKING:
    from weftscan.formats.exports import Export, ExportFormat


@dataclass(frozen=True)
class Job:
    """An image, and where its mask and drawing go."""

    image: Path
    name: Path  # under its input folder
    mask: Path | None
    drawing: Path | None


def plan_jobs(inputs: list[Path], masks: Path | None, drawings: Path | None) -> list[Job]:
    """List every image once, with targets that are safe to write."""
    jobs: dict[Path, Job] = {}
    for given in inputs:
        if not given.exists():
            raise UserError(f"{given} does not exist. Give images, or folders of them.")
        found = [(given, Path(given.name))]
        if given.is_dir():
            found = [(given / name, name) for name in list_files(given) if images.is_image(name)]
        if not found:
            raise UserError(f"{given} holds no images. Give images, or folders of them.")
        for image, name in found:
            mask = masks and masks / name.with_suffix(".png")
            drawing = drawings and drawings / name.with_suffix(".jpg")
            jobs.setdefault(image.absolute(), Job(image, name, mask, drawing))
    if masks or drawings:
        _check_targets(list(jobs.values()))
    return list(jobs.values())


def plan_export(jobs: list[Job], kind: "ExportFormat", out: Path) -> "Export":
    """Prepare to write the predictions as labels, refusing now what would replace a file."""
    from weftscan.formats.exports import Export  # it loads every label format

    return Export(kind, out, [(job.image, job.name) for job in jobs])


def run_jobs(
    detector: Detector,
    jobs: list[Job],
    min_score: float | None = None,
    style: str | None = None,
    export: "Export | None" = None,
) -> Iterator[Prediction | UserError]:
    """Give a result for each job, in order. An unreadable image gives its error."""
    detector.bundle.require_style(style)
    # A model without masks has only filled boxes, which must not pass for outlines.
    has_outlines = detector.bundle.preprocessing.gives_mask

    def run(job: Job) -> Prediction | UserError:
        needs_mask = bool(job.mask or (has_outlines and (job.drawing or export)))
        try:
            with images.within_memory(job.image):
                prediction = detector.predict(
                    job.image, min_score=min_score, mask=needs_mask, style=style
                )
                _write_pictures(job, prediction, detector.bundle)
        except images.UnreadableImage as error:
            return error
        return prediction

    for job, result in zip(jobs, ordered_map(run, jobs, detector.threads), strict=True):
        if export and isinstance(result, Prediction):
            export.add(job.name, result.to_dict(), result.mask if has_outlines else None)
        yield result
    if export:
        export.write(detector.bundle.labels)


def _write_pictures(job: Job, prediction: Prediction, bundle: Bundle) -> None:
    if job.mask and prediction.problem:  # an empty mask would say that it is good cloth
        _write(job.mask, np.full((prediction.height, prediction.width), 255, np.uint8))
    elif job.mask and prediction.mask is not None:
        _write(job.mask, prediction.mask)
    if job.drawing:
        plain = eight_bit(read_source(job.image), bundle.task.levels)
        _write(job.drawing, _draw(plain, prediction, bundle.preprocessing.gives_mask))


def _draw(pixels: Pixels, prediction: Prediction, tinted: bool) -> Pixels:
    picture = canvas(pixels)
    if tinted and prediction.mask is not None:
        tint(picture, prediction.mask, PREDICTED)
    for defect, box in zip(prediction.defects, prediction.detections.boxes, strict=True):
        draw_box(picture, box, f"{defect.label} {defect.score:.2f}", PREDICTED)
    if prediction.problem:
        whole = np.array([0.0, 0.0, prediction.width, prediction.height])
        draw_box(picture, whole, f"not judged: {prediction.problem}", PREDICTED)
    return picture


def _check_targets(jobs: list[Job]) -> None:
    inputs = {job.image.resolve() for job in jobs}
    claimed: dict[Path, Path] = {}
    for job in jobs:
        for target in filter(None, (job.mask, job.drawing)):
            place = target.resolve()
            if place in inputs:
                raise UserError(f"{target} is one of the inputs. Write to another folder.")
            if place in claimed:
                raise UserError(
                    f"{claimed[place]} and {job.image} would both be written to {target}. "
                    "Give a folder that holds both, or predict them apart."
                )
            if place.exists() and not _is_ours(place):
                raise UserError(f"{target} exists, and may be a label. Write to another folder.")
            claimed[place] = job.image


def _signature(content: bytes) -> bytes:
    """A mark that tells our files from labels. Decoders ignore it after an image's end."""
    return f"weftscan {digest(content)}".encode()


def _is_ours(path: Path) -> bool:
    content = path.read_bytes() if path.is_file() else b""
    return content.endswith(_signature(content[: -len(_signature(b""))]))


def _write(path: Path, pixels: Pixels) -> None:
    content = images.encode(pixels, path.suffix)
    write_atomically(path, content + _signature(content), durable=False)
