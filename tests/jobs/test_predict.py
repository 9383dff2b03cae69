import csv

import numpy as np
import pytest
from helpers import ingest_settings, stand_in_detector, write_image
from PIL import Image

from weftscan import UserError
from weftscan.data.dataset import Dataset
from weftscan.formats.exports import Export
from weftscan.jobs.predict import plan_jobs, run_jobs
from weftscan.steps.ingest import ingest


@pytest.fixture
def folder(tmp_path):
    pixels = np.full((40, 50), 200, np.uint8)
    pixels[10:20, 10:30] = 0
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
    write_image(folder / "=布 1.png")
    detector, out = stand_in_detector(), tmp_path / "labels"
    detector.bundle.task.classes = ["=破洞, big"]
    jobs = plan_jobs([folder], None, None)
    sources = [(job.image, job.name) for job in jobs]
    export = Export(kind, out, sources)
    for job, result in zip(jobs, run_jobs(detector, jobs, None), strict=True):
        export.add(job.name, result.to_dict())
    export.write(detector.bundle.task.classes)

    summary = ingest(out, tmp_path / "dataset", ingest_settings(), 0)
    assert (summary["good"], summary["defects"], summary["problems"]) == (1, {"=破洞, big": 2}, [])
    boxes = [record.boxes.tolist() for record in Dataset(tmp_path / "dataset").records]
    assert sorted(boxes) == [[], [[10, 10, 30, 20]], [[10, 10, 30, 20]]]
    with pytest.raises(UserError, match="may hold corrections"):
        Export(kind, out, sources)
    if kind == "csv":
        cells = csv.reader((out / "predictions.csv").read_text().splitlines())
        assert not any(cell.startswith("=") for row in cells for cell in row)
