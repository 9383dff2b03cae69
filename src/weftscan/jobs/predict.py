"""`weftscan predict`: from images and videos to their predictions, masks, drawings and labels."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from weftscan.common.console import note
from weftscan.common.errors import UserError
from weftscan.common.files import digest, list_files, write_atomically
from weftscan.common.parallel import ordered_map
from weftscan.imaging import images
from weftscan.imaging.arrays import Pixels
from weftscan.imaging.depth import eight_bit
from weftscan.imaging.sources import Source, read_source
from weftscan.imaging.video import Video, is_video
from weftscan.inference.bundle import Bundle
from weftscan.inference.detector import Detector
from weftscan.inference.result import Prediction
from weftscan.reports.drawing import PREDICTED, canvas, draw_box, tint

if TYPE_CHECKING:
    from weftscan.formats.exports import Export, ExportFormat

REMEDY = "Give images, videos, or folders of them."


@dataclass(frozen=True)
class Job:
    """An image, and where its mask and drawing go. A video has a folder for each."""

    image: Path
    name: Path  # under its input folder
    mask: Path | None
    drawing: Path | None
    frame: tuple[int, Pixels] | None = None  # one of a video's, with its number


@dataclass(frozen=True, eq=False)
class FramePrediction(Prediction):
    frame: int = 0  # in its video, counted from 0

    def to_dict(self) -> dict[str, Any]:
        return {"image": self.image, "frame": self.frame} | super().to_dict()


def plan_jobs(inputs: list[Path], masks: Path | None, drawings: Path | None) -> list[Job]:
    """List every image once, with targets that are safe to write."""
    jobs: dict[Path, Job] = {}
    for given in inputs:
        if not given.exists():
            raise UserError(f"{given} does not exist. {REMEDY}")
        found = [(given, Path(given.name))]
        if given.is_dir():
            names = (name for name in list_files(given) if images.is_image(name) or is_video(name))
            found = [(given / name, name) for name in names]
        if not found:
            raise UserError(f"{given} holds no images. {REMEDY}")
        for image, name in found:
            mask = masks and masks / name.with_suffix("" if is_video(name) else ".png")
            drawing = drawings and drawings / name.with_suffix("" if is_video(name) else ".jpg")
            jobs.setdefault(image.absolute(), Job(image, name, mask, drawing))
    if masks or drawings:
        _check_targets(list(jobs.values()))
    return list(jobs.values())


def plan_export(jobs: list[Job], kind: ExportFormat, out: Path) -> Export:
    """Prepare to write the predictions as labels, refusing now what would replace a file."""
    from weftscan.formats.exports import Export  # it loads every label format

    pictures = [(job.image, job.name) for job in jobs if not is_video(job.name)]
    if not pictures:
        raise UserError("--format labels images, and not videos. Save the frames as images first.")
    if len(pictures) < len(jobs):
        note("The videos are left out of the labels.")
    return Export(kind, out, pictures)


def run_jobs(
    detector: Detector,
    jobs: list[Job],
    min_score: float | None = None,
    style: str | None = None,
    export: Export | None = None,
) -> Iterator[Prediction | UserError]:
    """Give a result for each image and frame, in order. An unreadable one gives its error."""
    detector.bundle.require_style(style)
    # A model without masks has only filled boxes, which must not pass for outlines.
    has_outlines = detector.bundle.preprocessing.gives_mask

    def run(job: Job | UserError) -> tuple[Path | None, Prediction | UserError]:
        """The result, and the name under which it is exported."""
        if isinstance(job, UserError):
            return None, job
        needs_mask = bool(job.mask or (has_outlines and (job.drawing or export)))
        source = job.frame[1] if job.frame else job.image
        try:
            with images.within_memory(job.image):
                found = detector.predict(source, min_score=min_score, mask=needs_mask, style=style)
                _write_pictures(job, source, found, detector.bundle)
        except images.UnreadableImage as error:
            return None, error
        if job.frame:
            fields: dict[str, Any] = vars(found) | {"image": str(job.image)}
            return None, FramePrediction(**fields, frame=job.frame[0])
        return job.name, found

    each = (own for job in jobs for own in (_frames_of(job) if is_video(job.name) else [job]))
    for name, result in ordered_map(run, each, detector.threads):
        if export and name and isinstance(result, Prediction):
            export.add(name, result.to_dict(), result.mask if has_outlines else None)
        yield result
    if export:
        export.write(detector.bundle.labels)


def _frames_of(job: Job) -> Iterator[Job | UserError]:
    """A job for each frame of a video, and an error for each run of frames that are lost."""
    try:
        with Video(job.image) as video:
            number = 0
            for frame in video.frames():
                if isinstance(frame, int):
                    which = f"frames {number} to {number + frame - 1}"
                    yield UserError(f"{job.image} {images.CUT_SHORT}: {which} are lost.")
                else:
                    mask = job.mask and job.mask / f"{number:06}.png"
                    drawing = job.drawing and job.drawing / f"{number:06}.jpg"
                    yield replace(job, mask=mask, drawing=drawing, frame=(number, frame))
                number += frame if isinstance(frame, int) else 1
    except images.UnreadableImage as error:
        yield UserError(f"{job.image} {error}.")


def _write_pictures(job: Job, source: Source, prediction: Prediction, bundle: Bundle) -> None:
    if job.mask and prediction.problem:  # an empty mask would say that it is good cloth
        _write(job.mask, np.full((prediction.height, prediction.width), 255, np.uint8))
    elif job.mask and prediction.mask is not None:
        _write(job.mask, prediction.mask)
    if job.drawing:
        plain = eight_bit(read_source(source), bundle.task.levels)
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
            held = place.iterdir() if is_video(job.name) and place.is_dir() else [place]
            if place.exists() and not all(map(_is_ours, held)):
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
