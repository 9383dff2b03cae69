"""From an operator's reviews to a data set."""

import shutil
import unicodedata
from collections import defaultdict

import numpy as np
import pytest
from helpers import cloth, ingest_settings, write_image
from hypothesis import given
from hypothesis import strategies as st
from reviewing import review

from weftscan import UserError
from weftscan.data.dataset import Dataset
from weftscan.data.synthetic.defects import FABRICS
from weftscan.formats.corrections import ReviewedPicture, mark_station, teaching_files
from weftscan.formats.labels import Size
from weftscan.formats.station import reviewed_part
from weftscan.imaging.boxes import window
from weftscan.steps.ingest import ingest

SLUB, STAMP, UNSEEN = (200, 300, 230, 310), (300, 900, 320, 920), (290, 310, 310, 330)


@pytest.fixture
def ingested(tmp_path):
    def run(*roots, **settings):
        summary = ingest(roots, tmp_path / "set", ingest_settings(**settings), 0)
        dataset = Dataset(tmp_path / "set")
        return dataset, [record for record in dataset.records if not record.drawn], summary

    return run


def roll(seed=0):
    pixels = cloth(1200, 500, SLUB, level=0, seed=seed)
    pixels[window(np.array(STAMP))], pixels[window(np.array(UNSEEN))] = 40, 255
    return pixels


@pytest.mark.parametrize("direction", ["down", "up", "right", "left"])
def test_reviews_become_labels_and_the_unreviewed_is_cut_away(tmp_path, ingested, direction):
    marks = [("=slub", SLUB, "confirmed"), ("hole", STAMP, "rejected"), ("hole", UNSEEN, None)]
    data = review(tmp_path / "station", "r1", roll(), marks, "twill", direction)
    write_image(data / "rolls/r1/good/frame.png")  # the station's own files are no data
    dataset, (slub, stamp), summary = ingested(data, unlabelled="good")
    assert (summary["defects"], summary["good"]) == ({"=slub": 1}, 1)
    assert (summary["styles"], slub.roll) == ({"twill": 2}, "r1")
    on_slub = dataset.pixels(slub)[window(slub.boxes[0])]
    assert on_slub.max() == 0
    assert on_slub.shape[:2] == ((30, 10) if direction in ("right", "left") else (10, 30))
    assert dataset.pixels(slub).max() < 255
    assert (dataset.pixels(stamp)[window(stamp.rejected[0])] == 40).all()
    assert not len(slub.rejected)


def test_a_review_that_touches_an_unreviewed_defect_waits_for_it(tmp_path, ingested):
    marks = [("slub", SLUB, "confirmed"), ("x", STAMP, "rejected"), ("x", (220, 0, 225, 500), None)]
    _, records, summary = ingested(review(tmp_path / "station", "r1", roll(), marks))
    assert (len(records), summary["defects"]) == (1, {})
    assert "review that too" in summary["problems"][0]["problem"]


corner = st.integers(0, 480)
box = st.builds(lambda x, y, w, h: (x, y, x + w, y + h), corner, corner, *[st.integers(1, 20)] * 2)


@given(box, st.lists(box, min_size=1, max_size=6))
def test_the_part_that_is_kept_shows_the_mark_and_nothing_unreviewed(mark, unreviewed):
    picture = ReviewedPicture(file="a.png", rejected=[mark], unreviewed=unreviewed)
    kept, part = np.zeros((500, 500), bool), reviewed_part(picture, Size(500, 500))
    if part is not None:
        kept[window(part)] = True
        assert kept[window(np.array(mark))].all()
        assert not any(kept[window(np.array(own), 16)].any() for own in unreviewed)
    is_far = all(max(abs(own[0] - mark[0]), abs(own[1] - mark[1])) > 170 for own in unreviewed)
    assert part is not None or not is_far or len(unreviewed) > 1


def test_an_undo_takes_the_label_back_also_from_an_older_download(tmp_path, ingested):
    data = review(tmp_path / "station", "r1", roll(), [("slub", SLUB, "confirmed")])
    for name in teaching_files(data):
        (tmp_path / "download" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(data / name, tmp_path / "download" / name)
    assert ingested(tmp_path / "download")[2]["defects"] == {"slub": 1}
    review(data, "r1", roll(), [("slub", SLUB, None), ("x", STAMP, "rejected")])
    summary = ingested(data, tmp_path / "download")[2]
    assert (summary["images"], summary["defects"]) == (1, {})
    assert len(list((data / "reviewed-rolls/r1").glob("*.png"))) == 1


def test_a_roll_stays_in_one_split_and_the_first_corrections_are_trained_on(tmp_path, ingested):
    for number in range(8):
        write_image(tmp_path / f"good/{number}.png", cloth(200, 200, seed=100 + number))

    def splits(rolls, marks):
        for number in range(rolls):
            places = [(100, 300 * n + 100, 120, 300 * n + 110) for n in range(marks)]
            pixels = cloth(1600, 250, seed=number)
            review(tmp_path / "s", f"r{number}", pixels, [("x", at, "rejected") for at in places])
        found = defaultdict(set)
        for record in ingested(tmp_path / "good", tmp_path / "s")[1]:
            found[record.roll].add(record.split)
        assert found.pop("") == {"train", "val", "test"}
        return found

    assert splits(2, 4) == {"r0": {"train"}, "r1": {"train"}}
    before, after = splits(8, 4), splits(8, 5)
    assert before == after
    assert set(map(tuple, after.values())) == {("train",), ("val",), ("test",)}


def test_a_roll_of_cloth_that_is_in_the_data_moves_none_of_it(tmp_path, ingested):
    frames = [FABRICS[0].weave(300, 300, number) for number in range(12)]
    frames = [FABRICS[0].photograph(own, np.random.default_rng(0)) for own in frames]
    for number, frame in enumerate(frames):
        write_image(tmp_path / f"good/{number}.png", frame)
    before = {record.name: record.split for record in ingested(tmp_path / "good")[1]}
    marks = [("x", (140, 300 * n + 140, 160, 300 * n + 160), "rejected") for n in range(12)]
    station = review(tmp_path / "station", "r1", np.vstack(frames), marks)
    _, records, summary = ingested(tmp_path / "good", station)
    assert {record.name: record.split for record in records if not record.roll} == before
    assert [record.split for record in records if record.roll] == ["train"] * 8
    assert len(summary["problems"]) == 4  # the twins of the held-out images


def test_the_styles_that_a_station_learned_come_through(tmp_path, ingested):
    data = review(tmp_path / "station", "r1", roll(), [("x", STAMP, "rejected")], "Köper 2")
    write_image(data / "learned-styles/denim/0.png", cloth(200, 200, pitch=9))
    as_macos_spells_it = unicodedata.normalize("NFD", "Köper 2")
    write_image(data / f"learned-styles/{as_macos_spells_it}/0.png", cloth(200, 200, seed=1))
    assert ingested(data)[2]["styles"] == {"denim": 1, "Köper 2": 2}


def test_folders_that_would_be_misread_are_refused(tmp_path, ingested):
    data = review(tmp_path / "mill/station", "r1", roll(), [("slub", SLUB, "confirmed")])
    mark_station(tmp_path / "new")
    for root, cause in (
        (data.parent, "DATA of its own"),
        (data / "reviewed-rolls/r1", "whole data folder"),
        (tmp_path / "new", "no reviews yet"),
    ):
        with pytest.raises(UserError, match=cause):
            ingested(root, unlabelled="good")
    listed = data / "reviewed-rolls/r1/reviews.json"
    listed.write_text(listed.read_text().replace('"file": "', '"file": "../'))
    with pytest.raises(UserError, match="damaged"):
        ingested(data)
