"""`weftscan roll`: from a roll's frames to a folder with its list, grade and report."""

import os
import time
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from weftscan.common.console import Progress
from weftscan.common.errors import UserError
from weftscan.common.files import digest, shown
from weftscan.imaging import images
from weftscan.imaging.arrays import Floats, Pixels
from weftscan.jobs.results import results_folder, write_grade
from weftscan.loading.references import OpenModel
from weftscan.reports.drawing import PREDICTED, Closeup
from weftscan.reports.pages import data_uri
from weftscan.rolls.camera import Camera
from weftscan.rolls.defects import RollDefect, format_defects
from weftscan.rolls.frames import FrameFiles, abreast
from weftscan.rolls.gaps import UNREADABLE
from weftscan.rolls.grading import Grade, grade
from weftscan.rolls.inspector import RollInspector
from weftscan.rolls.order import Order
from weftscan.rolls.record import DEFECTS, ModelUsed, RollRecord
from weftscan.rolls.settings import GradeSettings
from weftscan.rolls.threshold import expect

if TYPE_CHECKING:
    from weftscan.imaging.strips import LongImage

PICTURE_SIDE, PICTURE_QUALITY = 144, 70  # 5,000 of them must still go by mail
UNCOUNTED = "The frames' names don't count them, so a missing one would not be noticed."
NO_OVERLAP = "The video's frames don't overlap, so cloth between two of them would not be noticed."


def inspect_roll(
    sources: Path | Sequence[Path],
    out: Path,
    model: OpenModel,
    cameras: Camera | Sequence[Camera],
    rules: GradeSettings,
    *,
    threshold: float | None = None,
    style: str | None = None,
    check_numbers: bool = True,
    order: Order | None = None,
) -> tuple[Grade, RollRecord]:
    """Write `defects.csv`, `grade.json`, `report.html` and `inspection.json`.

    Several sources are cameras side by side.
    """
    sources = [sources] if isinstance(sources, Path) else sources
    cameras = [cameras] if isinstance(cameras, Camera) else cameras
    source, camera = sources[0], cameras[0]
    if len({path.resolve() for path in sources}) < len(sources):
        raise UserError("A source is given twice. Give each camera's frames once.")
    _refuse_to_lose_review(out)
    files = [FrameFiles(path, check_numbers) for path in sources]
    long_image = _open_long_image(source, camera) if len(sources) == 1 else None
    # A file is read from its top, so a long image that runs upward is mirrored afterwards.
    is_mirrored = long_image is not None and camera.direction == "up"
    as_read = replace(camera, direction="down") if is_mirrored else cameras
    inspector = RollInspector(model.detector, as_read, rules, threshold, photograph, style)

    with results_folder(out, "roll", _fingerprint(files[0].paths[0])) as folder:
        started = time.perf_counter()
        with images.within_memory(source), Progress("roll") as progress:
            if long_image:
                _feed_strips(long_image, source, inspector, progress)
            else:
                _feed_frames(files, cameras, inspector, progress)
            inspector.finish()
        seconds = time.perf_counter() - started

        rows, pictures = _rows_in_order(inspector, is_mirrored)
        result = grade(rows, *inspector.extent, rules)
        inspected_m = result.inspected_m2 / inspector.seen.width * 1000
        record = RollRecord(
            roll=shown(source.resolve().name),
            when=f"{datetime.now().astimezone():%Y-%m-%d %H:%M %Z}",
            model=describe(model),
            expectation=expect(model.detector.bundle, inspector.thresholds, camera, rules),
            mm_per_px=(camera.mm_per_px, camera.along),
            length_mm=inspector.length_mm,
            seen_mm=inspector.view_mm,
            cloth_width_mm=inspector.seen.width,
            styles=tuple(inspector.styles),
            metres_per_minute=inspected_m / seconds * 60,
            cautions=_cautions(files, inspector),
            defects=rows,
            pictures=[data_uri("image/jpeg", jpeg) if jpeg else None for jpeg in pictures],
        )
        record.save(folder)
        (folder / DEFECTS).write_bytes(format_defects(rows))
        write_grade(folder, rows, result, record, order)
    return result, record


def _refuse_to_lose_review(out: Path) -> None:
    if (out / DEFECTS).exists() and (out / RollRecord.FILE).exists():
        as_written = format_defects(RollRecord.load(out).defects)
        if (out / DEFECTS).read_bytes() != as_written:
            raise UserError(f"{out / DEFECTS} has been reviewed. Name a new folder.")


def _fingerprint(first_frame: Path) -> str:
    """Tells this roll from others, even from the next that a camera writes to the same folder."""
    status = first_frame.stat() if first_frame.exists() else first_frame.lstat()
    return digest(os.fsencode(first_frame.resolve()), f"{status.st_size} {status.st_mtime_ns}")


def _open_long_image(source: Path, camera: Camera) -> LongImage | None:
    """The source as strips, if it is one image that can be read so."""
    if source.is_dir() or camera.is_sideways:
        return None
    from weftscan.imaging.strips import LongImage  # libvips takes a while to load

    image = LongImage.open(source)
    if image and camera.overlap_px:
        raise UserError("One long image has no overlap. Leave out --overlap-px.")
    return image


def _feed_frames(
    files: list[FrameFiles], cameras: Sequence[Camera], inspector: RollInspector, progress: Progress
) -> None:
    for item in abreast(files, cameras):
        inspector.take(item)
        progress.update(files[0].done, files[0].total)


def _cautions(files: list[FrameFiles], inspector: RollInspector) -> list[str]:
    is_uncounted = any(own.would_miss_a_loss for own in files)
    return [UNCOUNTED] * is_uncounted + [NO_OVERLAP] * inspector.lacks_overlap


def _feed_strips(
    image: LongImage, path: Path, inspector: RollInspector, progress: Progress
) -> None:
    rows_read = 0
    try:
        for strip in image:
            inspector.feed(strip)
            rows_read += len(strip)
            progress.update(rows_read, image.height)
    except images.UnreadableImage as error:
        if not rows_read:
            raise UserError(f"{path} {error}.") from error
        inspector.skip_rows(f"{path} {error}.", image.height - rows_read, UNREADABLE)


def _rows_in_order(
    inspector: RollInspector, is_mirrored: bool
) -> tuple[list[RollDefect], list[bytes | None]]:
    """The list from the roll's start, and each row's picture."""
    pairs = []
    for row in inspector.defects:
        from_the_end = max(0.0, round(inspector.length_mm - row.y_mm - row.length_mm, 2))
        placed = row._replace(y_mm=from_the_end) if is_mirrored else row
        pairs.append((placed, inspector.pictures.get(row)))
    pairs.sort(key=lambda pair: (pair[0].y_mm, pair[0].x_mm))
    return [row for row, _ in pairs], [picture for _, picture in pairs]


def describe(model: OpenModel) -> ModelUsed:
    bundle = model.detector.bundle
    return ModelUsed(
        name=model.name,
        method=bundle.method,
        bundle_id=model.bundle_id,
        synthetic=bundle.data.synthetic,
        classes=bundle.task.classes,
    )


def photograph(pixels: Pixels, box: Floats) -> bytes:
    """The small picture of a defect that the report shows."""
    view = Closeup(pixels, box, PICTURE_SIDE)
    view.draw(box[None], PREDICTED)
    return images.encode(view.picture, ".jpg", PICTURE_QUALITY)
