"""`weftscan roll` and `weftscan grade`: from files to a folder with the list, grade and report."""

import time
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from weftscan.common.console import Progress, note
from weftscan.common.errors import UserError
from weftscan.common.files import output_folder, shown, write_json
from weftscan.imaging import images
from weftscan.imaging.arrays import Floats, Pixels
from weftscan.inference.detector import Detector, read_source
from weftscan.reports.drawing import PREDICTED, Closeup
from weftscan.reports.pages import data_uri
from weftscan.reports.roll_page import roll_page
from weftscan.rolls.camera import Camera
from weftscan.rolls.defects import UNINSPECTED, RollDefect, format_defects, read_defects
from weftscan.rolls.frames import FrameFolder, Lost
from weftscan.rolls.grading import Grade, grade
from weftscan.rolls.inspector import RollInspector
from weftscan.rolls.record import DEFECTS, ModelUsed, RollRecord
from weftscan.rolls.settings import GradeSettings
from weftscan.rolls.threshold import expect

PICTURE_SIDE, PICTURE_QUALITY = 144, 70  # 5,000 of them must still go by mail
SAME_LENGTH = 0.02


def inspect_roll(
    frames: Path,
    out: Path,
    detector: Detector,
    model: ModelUsed,
    camera: Camera,
    rules: GradeSettings,
    *,
    threshold: float | None = None,
    check_numbers: bool = True,
) -> tuple[Grade, RollRecord]:
    """Write `defects.csv`, `grade.json`, `report.html` and `inspection.json`."""
    _refuse_to_lose_review(out)
    # A file is read from its top, so a long image that runs upward is mirrored afterwards.
    mirrored = frames.is_file() and camera.direction == "up"
    as_read = replace(camera, direction="down") if mirrored else camera
    inspector = RollInspector(detector, as_read, rules, threshold, _photograph)
    with output_folder(out, "roll") as folder:
        started = time.perf_counter()
        if frames.is_file():
            length, cautions = _feed_image(frames, inspector)
        else:
            length, cautions = _feed_folder(frames, inspector, check_numbers)
        seconds = time.perf_counter() - started

        found = [(defect, inspector.pictures.get(defect)) for defect in inspector.defects]
        columns, width = (
            camera.cloth_columns(inspector.frame_columns),
            camera.cloth_width(inspector.frame_columns),
        )
        left, right = (round(edge * camera.mm_per_px, 2) for edge in (columns.start, columns.stop))
        if (rest := round(length - inspector.length_mm, 2)) > 0:
            start = round(inspector.length_mm, 2)
            found.append((RollDefect(UNINSPECTED, 1, left, start, right - left, rest), None))
        if mirrored:
            found = [(_from_the_end(defect, length), picture) for defect, picture in found]
        found.sort(key=lambda pair: (pair[0].y_mm, pair[0].x_mm))
        if width > (right - left) * (1 + SAME_LENGTH):
            cautions.append(f"The camera saw only {right - left:g} mm of the cloth's {width:g} mm.")
        defects = [defect for defect, _ in found]
        result = grade(defects, length, width, rules)
        record = RollRecord(
            roll=shown(frames.resolve().name),
            when=f"{datetime.now().astimezone():%Y-%m-%d %H:%M %Z}",
            model=model,
            expectation=expect(detector.bundle, inspector.threshold, camera, rules),
            mm_per_px=(camera.mm_per_px, camera.along),
            length_mm=length,
            seen_mm=(left, right),
            metres_per_minute=(result.length_m - result.uninspected_m) / seconds * 60,
            cautions=cautions,
            defects=defects,
            pictures=[data_uri("image/jpeg", jpeg) if jpeg else None for _, jpeg in found],
        )
        record.save(folder)
        (folder / DEFECTS).write_bytes(format_defects(defects))
        _write_grade(folder, defects, result, record)
    return result, record


def grade_file(
    path: Path, length_mm: float, width_mm: float, rules: GradeSettings, out: Path | None
) -> Grade:
    """With `out`, write `grade.json` and `report.html` for the reviewed list."""
    grade([], length_mm, width_mm, rules)  # a wrong size is named before any row is blamed for it
    defects, record = read_defects(path, length_mm), None
    if (path.parent / RollRecord.FILE).exists():
        record = RollRecord.load(path.parent)
        if abs(record.length_mm - length_mm) > SAME_LENGTH * length_mm:
            note(f"grade: the roll that was inspected there is {record.length_mm / 1000:g} m long")
        defects = record.with_its_gaps(defects)
    result = grade(defects, length_mm, width_mm, rules)
    if out:
        with output_folder(out, "grade") as folder:
            _write_grade(folder, defects, result, record)
    return result


def _write_grade(
    folder: Path, defects: list[RollDefect], result: Grade, record: RollRecord | None
) -> None:
    write_json(folder / "grade.json", result.model_dump())
    (folder / "report.html").write_text(roll_page(defects, result, record), "utf-8")


def _refuse_to_lose_review(out: Path) -> None:
    if (out / DEFECTS).exists() and (out / RollRecord.FILE).exists():
        as_written = format_defects(RollRecord.load(out).defects)
        if (out / DEFECTS).read_bytes() != as_written:
            raise UserError(f"{out / DEFECTS} has been reviewed. Name a new folder.")


def _feed_folder(folder: Path, inspector: RollInspector, check: bool) -> tuple[float, list[str]]:
    frames, done = FrameFolder(folder, check), 0
    with Progress("roll") as progress:
        for frame in frames:
            if isinstance(frame, Lost):
                inspector.skip(*frame)
            else:
                inspector.feed(frame)
                done += 1
            progress.update(done, len(frames.paths))
    inspector.finish()
    unchecked = "The frames' names don't count them, so a missing one would not be noticed."
    return inspector.length_mm, [] if frames.is_numbered or done == 1 else [unchecked]


def _feed_image(path: Path, inspector: RollInspector) -> tuple[float, list[str]]:
    from weftscan.imaging.strips import LongImage  # libvips takes a while to load

    if inspector.camera.overlap_px:
        raise UserError("One long image has no overlap. Leave out --overlap-px.")
    image = None if inspector.camera.is_sideways else LongImage.open(path)
    with Progress("roll") as progress:
        try:
            for done, strip in enumerate(image or [read_source(path)], 1):
                inspector.feed(strip)
                progress.update(done, image.height // image.strip_rows + 1 if image else 1)
        except images.UnreadableImage as error:
            if not inspector.frame_columns:
                raise UserError(f"{path} {error}." if image else str(error)) from error
            note(f"roll: {path} {error}. The rest is uninspected.")
    inspector.finish()
    return image.height * inspector.camera.along if image else inspector.length_mm, []


def _from_the_end(defect: RollDefect, length: float) -> RollDefect:
    return defect._replace(y_mm=max(0.0, round(length - defect.y_mm - defect.length_mm, 2)))


def _photograph(pixels: Pixels, box: Floats) -> bytes:
    view = Closeup(pixels, box, PICTURE_SIDE)
    view.draw(box[None], PREDICTED)
    return images.encode(view.picture, ".jpg", PICTURE_QUALITY)
