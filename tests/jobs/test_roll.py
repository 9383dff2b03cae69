import json

import numpy as np
import pytest
from bundles import write_dummy_bundle
from feed_helpers import film, write_video
from helpers import cloth, snapshot, stand_in_detector, write_image
from PIL import Image

from weftscan import UserError
from weftscan.imaging import images, strips
from weftscan.imaging.video import Video
from weftscan.jobs.grade import grade_file
from weftscan.jobs.roll import inspect_roll
from weftscan.loading.references import OpenModel
from weftscan.params import load_params
from weftscan.rolls.camera import Camera, side_by_side
from weftscan.rolls.order import Order

RULES = load_params().grade
NAME = "<i>污渍</i>"


@pytest.fixture
def rows():
    return cloth(1200, 200, (50, 995, 60, 1015), pitch=5.37)


@pytest.fixture
def run(tmp_path):
    def run(frames, camera=None, out="out", rules=RULES, **options):
        model = OpenModel(stand_in_detector(), bundle, "m version 3")
        model.detector.bundle.task.classes = [NAME]
        return inspect_roll(frames, tmp_path / out, model, camera or Camera(5), rules, **options)

    bundle = write_dummy_bundle(tmp_path / "bundle")
    return run


def report(folder):
    return (folder / "report.html").read_text("utf-8")


def cut(rows, folder):
    for number in range(len(rows) // 100):
        write_image(folder / f"f{number + 1}.png", rows[100 * number :][:100])
    return folder


def spans(record):
    return [(defect.y_mm / 5, defect.length_mm / 5) for defect in record.defects]


def test_frames_go_in_natural_order_and_a_missing_one_is_noticed(rows, run, tmp_path):
    folder = cut(rows, tmp_path / "in")
    assert spans(run(folder)[1]) == [(995, 20)]
    (folder / "f4.png").unlink()
    (folder / "f7.png").write_bytes(b"")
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
        [defect] = run(tmp_path / f"roll.{suffix}", Camera(5, direction=way), way)[1].defects
        assert defect[2:6] == (250, 4975, 50, 100)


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


def test_each_page_of_a_tiff_is_a_frame(rows, run, tmp_path):
    def save(path, pages):
        first, *others = map(Image.fromarray, pages)
        path.parent.mkdir(exist_ok=True)
        first.save(path, save_all=True, append_images=others)

    pages = np.split(rows, 12)
    save(tmp_path / "roll.tif", pages)
    assert spans(run(tmp_path / "roll.tif")[1]) == [(995, 20)]
    for number in (0, 1, 3):
        save(tmp_path / f"in/f{number}.tif", pages[3 * number :][:3])
    assert spans(run(tmp_path / "in", out="folder")[1]) == [(600, 300), (995, 20)]
    content = (tmp_path / "roll.tif").read_bytes()
    (tmp_path / "cut.tif").write_bytes(content[: len(content) // 2])
    assert run(tmp_path / "cut.tif", out="cut")[0].verdict == "incomplete"


def test_a_frame_of_a_type_that_cannot_be_read_is_a_gap(rows, run, tmp_path):
    folder = cut(rows, tmp_path / "in")
    (folder / "f12.png").rename(folder / "f12.heic")
    assert run(folder)[0].uninspected_reasons == {"unreadable frames": 0.5}


@pytest.mark.parametrize(("name", "codec"), [("a.avi", "MJPG"), ("布:1.mp4", "mp4v")])
def test_a_video_has_the_cloths_length_and_a_lost_end_is_uninspected(
    rows, run, tmp_path, name, codec
):
    path = write_video(tmp_path / f"new{name[-4:]}", film(rows, range(0, 1001, 20)), codec)
    path = path.rename(tmp_path / name)
    result, record = run(path)
    assert (result.length_m, result.uninspected_m, spans(record)) == (6, 0, [(995, 20)])
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    if codec == "mp4v":  # its index lay at the end
        with pytest.raises(UserError, match="cut short"):
            run(path, out="cut")
    else:
        cut, _ = run(path, out="cut")
        assert (cut.length_m, cut.uninspected_m) == pytest.approx((6, 2.5), abs=0.6)


def test_frames_that_a_reader_passes_over_are_noticed_by_their_times(rows, tmp_path):
    path = write_video(tmp_path / "a.mkv", film(rows, range(0, 1000, 20)), "mp4v")
    content, tenth = bytearray(path.read_bytes()), path.stat().st_size // 10
    content[4 * tenth : 5 * tenth] = bytes(tenth)
    path.write_bytes(content[: 9 * tenth])
    with Video(path) as video:
        sizes = [item if isinstance(item, int) else 0 for item in video.frames()]
    assert (np.count_nonzero(sizes), sum(size or 1 for size in sizes)) == (2, 50)


def test_several_folders_are_cameras_side_by_side(run, tmp_path):
    rows = cloth(1200, 360, (170, 995, 190, 1015), pitch=5.37)
    folders = [cut(rows[:, left : left + 200], tmp_path / str(left)) for left in (0, 160)]
    (folders[1] / "f3.png").unlink()
    result, record = run(folders, side_by_side(Camera(5), 2, overlap_mm=200))
    assert [row[2:6] for row in record.defects] == [(800, 1000, 1000, 500), (850, 4975, 100, 100)]
    assert (result.width_mm, bool(record.pictures[1])) == (1800, True)


def regrade(tmp_path, length=6000, width=1000, out=None):
    return grade_file(tmp_path / "out/defects.csv", length, width, RULES, out).grade


def test_review_keeps_a_gap_until_it_is_marked_inspected(rows, run, tmp_path):
    (cut(rows, tmp_path / "in") / "f2.png").unlink()
    first, _ = run(tmp_path / "in")
    listed = tmp_path / "out/defects.csv"
    header, gap, _ = listed.read_text("utf-8").splitlines()
    assert header == "label,score,x_mm,y_mm,width_mm,length_mm"
    assert regrade(tmp_path).model_dump() == json.loads((tmp_path / "out/grade.json").read_bytes())
    assert (first.points, first.accepted) == (2, False)

    listed.write_text(header)
    assert regrade(tmp_path).uninspected_reasons == {"missing frames": 0.5}
    listed.write_text(f"{header}\ninspected,1,0,500,1000,10")
    assert regrade(tmp_path).uninspected_m == 0.49
    listed.write_text(f"{header}\n{gap.replace('uninspected', 'Inspected')}")
    assert regrade(tmp_path, out=tmp_path / "reviewed").accepted
    assert "1 of the listed defects were removed" in report(tmp_path / "reviewed")
    with pytest.raises(UserError, match="has been reviewed"):
        run(tmp_path / "in")


def test_a_stated_size_dilutes_no_grade(rows, run, tmp_path):
    strict = RULES.model_copy(update={"limit": 20})
    seen, _ = run(cut(rows, tmp_path / "in"), rules=strict)
    assert (seen.verdict, seen.points_per_100_m2) == ("rejected", 33.33)
    listed = tmp_path / "out/defects.csv"
    longer = grade_file(listed, 600_000, 1000, strict, tmp_path / "longer").grade
    wider = grade_file(listed, 6000, 1800, strict, None).grade
    assert wider == run(tmp_path / "in", Camera(5, width_mm=1800), rules=strict)[0]
    for result, unseen in ((longer, 594), (wider, 4.8)):
        assert (result.verdict, result.points_per_100_m2) == ("incomplete", 33.33)
        assert result.uninspected_m2 == unseen
    assert "past the last frame" in report(tmp_path / "longer")
    assert "4.80 m² of 10.80 m² was not inspected" in report(tmp_path / "out")
    assert regrade(tmp_path, 6040, 1800).length_m == 6  # a size that was only rounded up


def test_the_report_says_when_a_list_has_no_inspection_beside_it(rows, run, tmp_path):
    run(cut(rows, tmp_path / "in"))
    assert "no inspection beside it" not in report(tmp_path / "out")
    (tmp_path / "out/inspection.json").unlink()
    regrade(tmp_path, out=tmp_path / "alone")
    assert "no inspection beside it" in report(tmp_path / "alone")


def test_the_report_has_the_buyers_details_and_none_of_ours(rows, run, tmp_path):
    order = Order(roll="R-17", customer="<b>Müller</b>", lot=" 7\u00a0A ")
    _, record = run(cut(rows, tmp_path / "in"), order=order)
    for ours in (record.model.bundle_id[:12], "m/min", "pinhole", "破洞", "<b>Müller"):
        assert ours not in report(tmp_path / "out")
    rules = RULES.model_copy(update={"smallest_mm": 101})
    grade_file(tmp_path / "out/defects.csv", 6000, 1000, rules, tmp_path / "b", Order(order="4711"))
    for words in ("R-17", "Müller", "<dd>7 A<", "4711", "under 101 mm", "This roll has 1."):
        assert words in report(tmp_path / "b")
    assert "污渍" not in report(tmp_path / "b")


def test_doubtful_defects_are_shown_and_hold_the_verdict_until_reviewed(rows, run, tmp_path):
    rows[200:220, 50:60] = 30  # it scores 0.6
    result, record = run(cut(rows, tmp_path / "in"), threshold=0.8)
    assert (result.verdict, result.points, result.points_with_doubtful) == ("incomplete", 2, 4)
    assert record.pictures[0] in report(tmp_path / "out").split('id="doubtful"')[1]
    listed = tmp_path / "out/defects.csv"
    header, doubtful, sure = listed.read_text("utf-8").splitlines()
    listed.write_text(f"{header}\n{doubtful.removeprefix('doubtful: ')}\n{sure}", "utf-8")
    assert regrade(tmp_path, out=tmp_path / "real").verdict == "rejected"
    assert "the review confirmed 1 and removed or changed 0" in report(tmp_path / "real")
    listed.write_text(f"{header}\n{sure}", "utf-8")
    assert regrade(tmp_path).verdict == "accepted"


def test_one_rolls_results_are_never_replaced_by_anothers(rows, run, tmp_path):
    run(cut(rows, tmp_path / "a"))
    run(cut(rows[::-1], tmp_path / "b"), out="other")
    for _ in range(2):
        regrade(tmp_path, out=tmp_path / "reviewed")
    cut(rows[::-1], tmp_path / "a")  # the camera's next roll, in the same folder
    before = snapshot(tmp_path)
    for frames in ("a", "b"):
        with pytest.raises(UserError, match="another roll's"):
            run(tmp_path / frames)
    with pytest.raises(UserError, match="another roll's"):
        grade_file(tmp_path / "other/defects.csv", 6000, 1000, RULES, tmp_path / "reviewed")
    assert snapshot(tmp_path) == before


@pytest.mark.slow
def test_the_report_with_5000_defects_in_a_browser(run, tmp_path, open_page):
    pixels = cloth(20_000, 400, pitch=5.37)
    for top in range(10, 20_000, 40):
        pixels[top : top + 6].reshape(6, 10, 40)[:, :, 10:16] = 0
    write_image(tmp_path / "roll.png", pixels)
    assert run(tmp_path / "roll.png")[0].defects == 5000
    page = open_page(tmp_path / "out/report.html")
    text = page.locator("section, .verdict").all_inner_texts()
    for words in ("Rejected", NAME, "m version 3", "too little good cloth", "75 mm"):
        assert words in "".join(text)
    page.locator(".map a").nth(4321).click()
    picture = page.locator(":target img")
    page.wait_for_function("document.querySelector('#d4322:target img').naturalWidth > 0")
    assert 0 <= picture.bounding_box()["y"] < page.viewport_size["height"]
    page.emulate_media(media="print")
    assert page.locator("figure:visible").count() == 120
