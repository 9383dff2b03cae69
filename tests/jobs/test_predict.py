import csv

import numpy as np
import pytest
from feed_helpers import write_video
from helpers import cloth, ingest_settings, stand_in_detector, write_image
from PIL import Image

from weftscan import UserError
from weftscan.data.dataset import Dataset
from weftscan.jobs.predict import plan_export, plan_jobs, run_jobs
from weftscan.steps.ingest import ingest


@pytest.fixture
def folder(tmp_path):
    pixels = cloth(40, 50, (10, 10, 30, 20))
    for name in ("left/a.png", "right/a.png"):
        write_image(tmp_path / "in" / name, pixels)
    return tmp_path / "in"


def test_files_mirror_the_folder_and_may_be_written_again(folder, tmp_path):
    for _ in range(2):
        jobs = plan_jobs([folder], tmp_path / "masks", tmp_path / "drawn")
        assert [r.defective for r in run_jobs(stand_in_detector(), jobs, None)] == [True, True]
    mask = np.array(Image.open(tmp_path / "masks/right/a.png"))
    assert np.array_equal(mask, np.where(np.array(Image.open(folder / "right/a.png")), 0, 255))
    assert Image.open(tmp_path / "drawn/left/a.jpg").size == (50, 40)


def test_no_image_in_a_folder_is_passed_over(tmp_path):
    good, holed = (Image.fromarray(cloth(64, 96, *boxes)) for boxes in ([], [(10, 12, 30, 24)]))
    for name, kind in (("a.avif", "AVIF"), ("b.jfif", "JPEG"), ("c.pgm", "PPM")):
        holed.save(tmp_path / name, kind)
    good.save(tmp_path / "d.tif", save_all=True, append_images=[holed])
    (tmp_path / "e.heic").write_bytes(b"\0\0\0\x18ftypheic")
    *read, unread = run_jobs(stand_in_detector(), plan_jobs([tmp_path], None, None))
    assert [result.defects[0].box[1] for result in read] == [12, 12, 12, 64 + 12]
    assert "e.heic is of a type that can't be read" in str(unread)


def test_the_mask_of_an_image_that_cannot_be_judged_shows_no_good_cloth(tmp_path):
    write_image(tmp_path / "a.png", np.zeros((40, 50), np.uint8))
    jobs = plan_jobs([tmp_path / "a.png"], tmp_path / "masks", tmp_path / "drawn")
    assert [result.problem for result in run_jobs(stand_in_detector(), jobs)] == ["too dark"]
    assert np.array(Image.open(tmp_path / "masks/a.png")).min() == 255


def test_running_out_of_memory_loses_only_that_image(folder, monkeypatch):
    detector = stand_in_detector()
    monkeypatch.setattr(detector.runtime, "run", lambda tile: np.empty(1 << 60, np.uint8))
    results = list(run_jobs(detector, plan_jobs([folder], None, None)))
    assert ["a.png is too large for the memory" in str(error) for error in results] == [True] * 2


def test_each_frame_of_a_video_gets_a_line_and_a_mask(tmp_path):
    video = write_video(tmp_path / "a.avi", [cloth(64, 96), cloth(64, 96, (16, 8, 32, 24))])
    (tmp_path / "b.mp4").write_text("no video")
    for _ in range(2):
        jobs = plan_jobs([video, tmp_path / "b.mp4"], tmp_path / "masks", None)
        *frames, error = run_jobs(stand_in_detector(), jobs)
    lines = [frame.to_dict() for frame in frames]
    assert [(line["image"], line["frame"]) for line in lines] == [(str(video), 0), (str(video), 1)]
    assert [[d["box"] for d in line["defects"]] for line in lines] == [[], [[16, 8, 32, 24]]]
    assert np.array(Image.open(tmp_path / "masks/a/000001.png")).sum() == 255 * 16 * 16
    assert "b.mp4 is no video" in str(error)
    write_image(tmp_path / "masks/a/000000.png")
    with pytest.raises(UserError, match="may be a label"):
        plan_jobs([video], tmp_path / "masks", None)


def test_unsafe_targets_are_refused(folder, tmp_path):
    with pytest.raises(UserError, match="one of the inputs"):
        plan_jobs([folder], folder, None)
    with pytest.raises(UserError, match="both be written"):
        plan_jobs([folder / "left", folder / "right"], tmp_path / "out", None)
    write_image(tmp_path / "labels/left/a.png")
    with pytest.raises(UserError, match="may be a label"):
        plan_jobs([folder], tmp_path / "labels", None)


@pytest.mark.parametrize("kind", ["labelme", "coco", "tianchi", "csv"])
def test_exported_predictions_are_ingested_again(folder, tmp_path, kind):
    write_image(folder / "=布 1.png", cloth(40, 50))
    write_image(folder / "blind.png", np.zeros((40, 50), np.uint8))  # it must not become good cloth
    detector, out = stand_in_detector(), tmp_path / "labels"
    detector.bundle.task.classes = ["=破洞, big"]
    jobs = plan_jobs([folder], None, None)
    assert len(list(run_jobs(detector, jobs, export=plan_export(jobs, kind, out)))) == 4

    summary = ingest(out, tmp_path / "dataset", ingest_settings(), 0)
    assert (summary["good"], summary["defects"], summary["problems"]) == (1, {"=破洞, big": 2}, [])
    boxes = [record.boxes.tolist() for record in Dataset(tmp_path / "dataset").records]
    assert sorted(boxes) == [[], [[10, 10, 30, 20]], [[10, 10, 30, 20]]]
    with pytest.raises(UserError, match="may hold corrections"):
        plan_export(jobs, kind, out)
    if kind == "csv":
        cells = csv.reader((out / "predictions.csv").read_text().splitlines())
        assert not any(cell.startswith("=") for row in cells for cell in row)
