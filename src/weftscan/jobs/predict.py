"""Predicting over files, and the masks and drawings that are written for them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from weftscan.common.errors import UserError
from weftscan.common.files import digest, list_files, write_atomically
from weftscan.common.parallel import ordered_map
from weftscan.imaging import images
from weftscan.imaging.arrays import Pixels
from weftscan.imaging.depth import eight_bit
from weftscan.inference.detector import Detector, read_source
from weftscan.inference.result import Prediction
from weftscan.reports.drawing import PREDICTED, canvas, draw_box, tint


@dataclass(frozen=True)
class Job:
    image: Path
    name: Path  # under its input folder
    mask: Path | None
    drawing: Path | None


def plan_jobs(inputs: list[Path], masks: Path | None, drawings: Path | None) -> list[Job]:
    """Every image once, with targets that are safe to write."""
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


def run_jobs(
    detector: Detector, jobs: list[Job], min_score: float | None
) -> Iterator[Prediction | UserError]:
    """A result for each job, in order. An unreadable image gives its error, and the rest go on."""

    def run(job: Job) -> Prediction | UserError:
        try:
            pixels = read_source(job.image)
        except images.UnreadableImage as error:
            return error
        tinted = bool(job.drawing) and detector.bundle.preprocessing.gives_mask
        prediction = detector.predict(pixels, min_score=min_score, mask=bool(job.mask) or tinted)
        if job.mask and prediction.mask is not None:
            _write(job.mask, prediction.mask)
        if job.drawing:
            plain = eight_bit(pixels, detector.bundle.task.levels)
            _write(job.drawing, _draw(plain, prediction, tinted))
        return replace(prediction, image=str(job.image), mask=None)

    return ordered_map(run, jobs, detector.threads)


def _draw(pixels: Pixels, prediction: Prediction, tinted: bool) -> Pixels:
    picture = canvas(pixels)
    if tinted and prediction.mask is not None:
        tint(picture, prediction.mask, PREDICTED)
    for defect, box in zip(prediction.defects, prediction.detections.boxes, strict=True):
        draw_box(picture, box, f"{defect.label} {defect.score:.2f}", PREDICTED)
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
    """Put after an image's end, where decoders ignore it. It tells our files from labels."""
    return f"weftscan {digest(content)}".encode()


def _is_ours(path: Path) -> bool:
    content = path.read_bytes() if path.is_file() else b""
    return content.endswith(_signature(content[: -len(_signature(b""))]))


def _write(path: Path, pixels: Pixels) -> None:
    content = images.encode(pixels, path.suffix)
    write_atomically(path, content + _signature(content), durable=False)
