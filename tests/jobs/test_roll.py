import json

import numpy as np
import pytest
from helpers import stand_in_detector, write_image
from PIL import Image

from weftscan import UserError
from weftscan.imaging import images, strips
from weftscan.jobs.roll import grade_file, inspect_roll
from weftscan.params import load_params
from weftscan.rolls.camera import Camera
from weftscan.rolls.record import ModelUsed

RULES = load_params().grade
NAME = "<i>破洞</i>"


@pytest.fixture
def rows():
    pixels = np.random.default_rng(0).integers(190, 210, (1200, 200), np.uint8)
    pixels[995:1015, 50:60] = 0
    return pixels


@pytest.fixture
def run(tmp_path):
    def run(frames, camera=None, **options):
        detector = stand_in_detector()
        detector.bundle.task.classes = [NAME]
        model = ModelUsed(name="m version 3", method="m", bundle_id="1", synthetic=True, classes=[])
        camera = camera or Camera(5)
        return inspect_roll(frames, tmp_path / "out", detector, model, camera, RULES, **options)

    return run


def cut(rows, folder, name="f{}.png".format):
    for number in range(len(rows) // 100):
        write_image(folder / name(number + 1), rows[100 * number :][:100])
    return folder


def spans(record):
    return [(defect.y_mm / 5, defect.length_mm / 5) for defect in record.defects]


@pytest.mark.parametrize(
    "name",
    [
        "f{}.png".format,
        lambda n: f"cam2_{n:05d}_{1000 + 37 * n + n % 3}.png",
        lambda n: f"{1700000000 + 33 * n + n % 2}.PNG",
    ],
)
def test_frames_go_in_natural_order_and_a_missing_one_is_noticed(rows, run, tmp_path, name):
    folder = cut(rows, tmp_path / "in", name)
    assert spans(run(folder)[1]) == [(995, 20)]
    (folder / name(4)).unlink()
    (folder / name(7)).write_bytes(b"")
    assert spans(run(folder)[1]) == [(300, 100), (600, 100), (995, 20)]


def test_a_stray_picture_is_not_taken_for_a_frame(rows, run, tmp_path):
    write_image(cut(rows, tmp_path / "in") / "preview.png")
    with pytest.raises(UserError, match="preview"):
        run(tmp_path / "in")


@pytest.mark.parametrize("suffix", ["png", "tif", "bmp"])
def test_one_long_image_in_any_direction(rows, run, tmp_path, suffix, monkeypatch):
    monkeypatch.setattr(strips, "STRIP_PIXELS", 20_000)
    for way, seen in (("down", rows), ("up", rows[::-1]), ("left", rows.T[:, ::-1])):
        write_image(tmp_path / f"roll.{suffix}", seen)
        [defect] = run(tmp_path / f"roll.{suffix}", Camera(5, direction=way))[1].defects
        assert defect[2:] == (250, 4975, 50, 100)


@pytest.mark.parametrize(
    ("mode", "suffix"), [("RGBA", "png"), ("P", "png"), ("I;16", "tif"), ("RGB", "jpg")]
)
def test_strips_are_what_the_decoder_gives(tmp_path, mode, suffix):
    colours = np.random.default_rng(0).integers(0, 255, (60, 40, 3), np.uint8)
    Image.fromarray(colours).convert(mode).save(path := tmp_path / f"a.{suffix}")
    assert np.array_equal(
        np.vstack(list(strips.LongImage.open(path))), images.decode(path.read_bytes())
    )


def test_the_lost_end_of_a_long_image_is_uninspected(rows, run, tmp_path, monkeypatch):
    monkeypatch.setattr(strips, "STRIP_PIXELS", 20_000)
    write_image(path := tmp_path / "roll.png", rows)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    result, _ = run(path)
    assert (result.length_m, result.verdict) == (6, "incomplete")
    assert 3 <= result.uninspected_m <= 4


def test_review_keeps_a_gap_until_it_is_marked_inspected(rows, run, tmp_path):
    (cut(rows, tmp_path / "in") / "f2.png").unlink()
    first, _ = run(tmp_path / "in")
    listed = tmp_path / "out/defects.csv"
    header, gap, _ = listed.read_text("utf-8").splitlines()
    assert header == "label,score,x_mm,y_mm,width_mm,length_mm"
    written = json.loads((tmp_path / "out/grade.json").read_bytes())
    assert grade_file(listed, 6000, 1000, RULES, None).model_dump() == written
    assert (first.points, first.accepted) == (2, False)

    listed.write_text(header)
    assert grade_file(listed, 6000, 1000, RULES, None).verdict == "incomplete"
    listed.write_text(f"{header}\n{gap.replace('uninspected', 'Inspected')}")
    assert grade_file(listed, 6000, 1000, RULES, tmp_path / "reviewed").accepted
    assert "1 of the listed defects were removed" in (tmp_path / "reviewed/report.html").read_text()
    with pytest.raises(UserError, match="has been reviewed"):
        run(tmp_path / "in")


def test_the_report_with_5000_defects_in_a_browser(run, tmp_path, open_page):
    pixels = np.full((20_000, 400), 200, np.uint8)
    for top in range(10, 20_000, 40):
        pixels[top : top + 6].reshape(6, 10, 40)[:, :, 10:16] = 0
    write_image(tmp_path / "roll.png", pixels)
    assert run(tmp_path / "roll.png")[0].defects == 5000
    page = open_page(tmp_path / "out/report.html")
    text = page.locator("section, .verdict").all_inner_texts()
    for words in ("Rejected", NAME, "m version 3", "m/min", "too little good cloth", "75 mm"):
        assert words in "".join(text)
    page.locator(".map a").nth(4321).click()
    picture = page.locator(":target img")
    page.wait_for_function("document.querySelector('#d4322:target img').naturalWidth > 0")
    assert 0 <= picture.bounding_box()["y"] < page.viewport_size["height"]
    page.emulate_media(media="print")
    assert page.locator("figure:visible").count() == 120
