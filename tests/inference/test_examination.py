import cv2
import numpy as np
import pytest
from helpers import cloth, stand_in_detector

from weftscan import UserError
from weftscan.inference.bundle import Bundle
from weftscan.inference.examination import Examination
from weftscan.inference.styles import Style

HEIGHT, WIDTH = 256, 1600
ROWS, COLUMNS = np.arange(HEIGHT)[:, None], np.arange(WIDTH)


def noise(pixels, level, deviation):
    values = np.random.default_rng(0).normal(level, deviation, pixels.shape)
    return values.round().clip(0, 255).astype(np.uint8)


def blur(pixels):
    return cv2.GaussianBlur(pixels, (0, 0), 3)


FAULTS = [
    pytest.param(np.zeros_like, {"too dark"}, id="black"),
    pytest.param(lambda pixels: np.full_like(pixels, 255), {"too bright"}, id="white"),
    pytest.param(lambda pixels: noise(pixels, 18, 6), {"too dark"}, id="dark noise"),
    pytest.param(blur, {"out of focus", "no cloth in view"}, id="blur"),
    pytest.param(lambda pixels: noise(pixels, 130, 2), {"no cloth in view"}, id="table"),
]


def strip(*boxes, **options):
    """Cloth with a wandering edge near x = 150, on a white ground."""
    pixels = cloth(HEIGHT, WIDTH, *boxes, **options)
    return np.where(150 + 6 * np.sin(ROWS / 50) > COLUMNS, np.uint8(255), pixels)


def dyed(pixels):
    return (pixels[..., None] * [1, 0.8, 0.6]).astype(np.uint8)


def detector_for(channels=1, **styles):
    detector = stand_in_detector()
    detector.bundle.task.channels = channels
    detector.bundle.styles = {
        name: Style.of(np.atleast_3d(make(seed)) for seed in range(1, 5))
        for name, make in styles.items()
    }
    return detector


@pytest.fixture(scope="module")
def styled():
    return detector_for(
        fine=lambda seed: strip(seed=seed), coarse=lambda seed: strip(seed=seed, pitch=8)
    )


@pytest.fixture(params=["with styles", "without"])
def detector(request, styled):
    return styled if request.param == "with styles" else stand_in_detector()


@pytest.mark.parametrize(("fault", "reasons"), FAULTS)
def test_a_blind_camera_gives_a_problem_and_no_defects(detector, fault, reasons):
    line = detector.predict(fault(strip()), min_score=0.01).to_dict()
    assert (line["defective"], line["defects"]) == (True, [])
    assert line["problem"] in reasons


@pytest.mark.parametrize(("fault", "reasons"), FAULTS)
@pytest.mark.parametrize(
    "box", [(800, 0, 1600, 256), (0, 0, 800, 256), (600, 0, 1100, 256), (170, 150, 1600, 256)]
)
def test_a_blind_part_is_found_where_it_is_and_is_not_ground(detector, fault, reasons, box):
    x1, y1, x2, y2 = box
    pixels = strip()
    pixels[y1:y2, x1:x2] = fault(pixels[y1:y2, x1:x2])
    found = detector.examine(pixels[..., None])
    unseen = np.zeros(pixels.shape, bool)
    for (left, top, right, bottom), _ in found.blind:
        unseen[top:bottom, left:right] = True
    assert found.problem in reasons
    assert unseen[y1:y2, max(x1, 170) : x2].all()
    assert unseen.sum() < 1.5 * (x2 - x1) * (y2 - y1)


def test_lost_lines_are_blind_and_one_black_line_at_the_border_is_not(detector):
    assert detector.predict(strip((0, 100, WIDTH, 125))).problem == "too dark"
    assert detector.predict(strip((0, 0, WIDTH, 1), level=70)).problem is None


def test_a_defect_beside_a_blind_part_is_kept_for_a_roll(detector):
    raw = detector.inspect(strip((1000, 0, WIDTH, HEIGHT), (400, 50, 410, 60))[..., None])
    assert (raw.problem, raw.candidates.boxes.tolist()) == ("too dark", [[400, 50, 410, 60]])


@pytest.mark.parametrize("lamp", [1, 0.6])
def test_good_cloth_passes_under_a_dimmer_lamp(detector, lamp):
    line = detector.predict((strip() * lamp).astype(np.uint8)).to_dict()
    assert not line["defective"]
    assert "problem" not in line


def test_dark_ground_is_no_defect_and_one_just_inside_the_edge_is(detector):
    pixels = strip((165, 100, 175, 110))
    found = detector.predict(np.where(pixels == 255, noise(pixels, 20, 1), pixels))
    assert [defect.box for defect in found.defects] == [(165, 100, 175, 110)]


@pytest.mark.parametrize(("radius", "level"), [(70, 255), (300, 255), (300, 100)])
def test_a_hole_is_an_unknown_defect_even_if_it_is_longer_than_the_strip(detector, radius, level):
    found = detector.predict(cv2.circle(strip(), (900, 128), radius, level, -1), mask=True)
    [(label, _, box)] = found.defects
    expected = (900 - radius, max(128 - radius, 0), 900 + radius, min(128 + radius, HEIGHT))
    assert (found.problem, label, box) == (None, "unknown", pytest.approx(expected, abs=3))
    assert (found.mask[128, 900], found.mask[0, 900 - radius]) == (255, 0)


def test_a_hole_across_frames_is_one_defect_in_their_window():
    detector, pixels = stand_in_detector(), cloth(512, WIDTH)[..., None]
    cv2.circle(pixels, (900, 256), 200, 255, -1)
    first, second = (detector.examine(half) for half in np.split(pixels, 2))
    window = Examination.of_window([(first, slice(40, 256)), (second, slice(0, 256))])
    [box] = detector.inspect(pixels[40:], examination=window).candidates.boxes
    assert box == pytest.approx([700, 16, 1100, 416], abs=3)


def test_a_wide_stain_is_neither_ground_nor_blindness(detector):
    pixels = strip()
    pixels[:, 1000:] = pixels[:, 1000:] * 0.55
    found = detector.examine(pixels[..., None])
    assert (found.problem, found.edges.high.min()) == (None, WIDTH)


def test_a_pattern_with_black_motifs_is_good_cloth():
    def spotted(seed):
        return cloth(
            HEIGHT, WIDTH, *((x, 50, x + 130, 190) for x in range(60, 1400, 300)), seed=seed
        )

    for detector in (stand_in_detector(), detector_for(spotted=spotted)):
        found = detector.examine(spotted(0)[..., None])
        assert (found.problem, found.holes) == (None, [])


def test_the_style_is_picked_by_look_or_checked_if_named(styled):
    assert styled.predict(strip(pitch=8)).to_dict()["style"] == "coarse"
    assert styled.predict(strip(), style="fine").problem is None
    assert styled.predict(strip(), style="coarse").problem == "unknown style or resolution"
    with pytest.raises(UserError, match=r"no style 'silk'\. Choose from fine, coarse"):
        styled.predict(strip(), style="silk")


@pytest.mark.parametrize("zoom", [0.5, 2.5])
def test_another_resolution_is_a_problem(styled, zoom):
    found = styled.predict(cv2.resize(strip(), None, fx=zoom, fy=zoom))
    assert (found.problem, found.style) == ("unknown style or resolution", None)


@pytest.mark.parametrize("stretch", [0.6, 3])
def test_another_speed_of_the_line_is_the_same_style(styled, stretch):
    stretched = cv2.resize(strip(pitch=8), None, fx=1, fy=stretch, interpolation=cv2.INTER_CUBIC)
    assert styled.predict(stretched).style == "coarse"


def test_each_page_of_a_tiff_is_judged_apart(detector):
    pages = [strip(), strip((400, 50, 410, 60), seed=1), np.zeros((HEIGHT, WIDTH), np.uint8)]
    two, three = (cv2.imencodemulti(".tiff", pages[:count])[1].tobytes() for count in (2, 3))
    assert [defect.box for defect in detector.predict(two).defects] == [(400, 306, 410, 316)]
    assert detector.predict(three).problem == "too dark"


def test_missing_colour_is_a_problem():
    detector = detector_for(channels=3, tan=lambda seed: dyed(strip(seed=seed)))
    assert detector.predict(dyed(strip())).problem is None
    assert detector.predict(strip()).problem == "no colour"


def test_a_blind_frame_among_a_styles_images_does_not_become_familiar():
    def mostly_good(seed):
        return blur(strip()) if seed == 1 else strip(seed=seed)

    assert detector_for(plain=mostly_good).predict(blur(strip(seed=7))).problem


def test_cloth_whose_weave_never_shows_is_judged_once_it_is_a_style():
    def smooth(seed):
        return np.random.default_rng(seed).integers(148, 153, (200, 200), np.uint8)

    assert stand_in_detector().predict(smooth(0)).problem == "no cloth in view"
    detector = detector_for(satin=smooth)
    assert detector.predict(smooth(0)).problem is None
    assert detector.predict(smooth(0) // 20).problem == "too dark"


def test_styles_are_stored_with_the_bundle(styled, tmp_path):
    styled.bundle.save(tmp_path)
    loaded = styled.with_bundle(Bundle.load(tmp_path))
    assert loaded.predict(strip(pitch=8)).style == "coarse"
    fine, coarse = loaded.bundle.styles.values()
    assert fine.resembles(styled.bundle.styles["fine"])
    assert not fine.resembles(coarse)
