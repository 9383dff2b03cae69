"""Defects drawn on held-out good cloth, and sets that have no boxes."""

from collections import Counter

import numpy as np
import pytest
from helpers import cloth, mask, write_image
from PIL import Image

from weftscan import UserError
from weftscan.data.dataset import Dataset
from weftscan.data.drawn import draw_fault, find_cloth
from weftscan.data.faults import FAULTS
from weftscan.data.sufficiency import has_enough_boxes, require_enough_images


def write_good(data, count, convert=np.asarray):
    for number in range(count):
        write_image(data / f"good/{number}.png", convert(cloth(128, 160, seed=number)))


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_shows_within_its_outline_and_leaves_the_ground_alone(fault):
    pixels = cloth(200, 400)[..., None].copy()
    pixels[:, :150] = 255
    for seed in range(4):
        sample = draw_fault(pixels, find_cloth(pixels), fault, 15, np.random.default_rng(seed))
        change, marked = np.abs(sample.pixels[..., 0] - pixels[..., 0].astype(int)), sample.mask > 0
        rows, columns = np.nonzero(marked)
        box = [columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]
        assert sample.boxes.tolist() == [box]
        assert change[marked].mean() > 5 + 5 * change[~marked].mean()
        assert not change[:, :150].any()


@pytest.mark.parametrize(
    "convert",
    [
        np.asarray,
        lambda grey: grey.astype(np.uint16) * 16,
        lambda g: np.dstack([g, g // 2, g // 3]),
    ],
)
def test_good_cloth_alone_gets_held_out_drawn_defects(data, read, tmp_path, convert):
    write_good(data, 6, convert)
    summary, records = read()
    dataset = Dataset(tmp_path / "out")
    require_enough_images(dataset)
    drawn = [record for record in dataset.records if record.drawn]
    assert Counter(record.split for record in drawn) == {"val": 18, "test": 18}
    for record in drawn:
        source = records[record.name.split(" (drawn")[0]]
        assert (record.group, record.split) == (source.group, source.split)
        assert dataset.info.labels[record.labels[0]] == "unknown"
        changed = dataset.original(record) != np.atleast_3d(Image.open(data / source.name))
        assert changed.any(2)[dataset.mask(record) == record.labels[0] + 1].mean() > 0.8
        assert not changed.any(2).all()

    assert (summary["images"], summary["defects"], sum(summary["splits"].values())) == (6, {}, 6)
    assert (dataset.info.classes, dataset.info.has_masks) == ([], False)
    assert not has_enough_boxes(dataset)
    for table in ("splits.csv", "split-history.csv"):
        assert len((dataset.folder / table).read_text().splitlines()) == 1 + 6
    assert "drawn, not real" in (dataset.folder / "data.html").read_text()


def test_drawn_defects_stay_the_same_when_training_images_are_added(data, read):
    write_good(data, 3)
    before = {record.sha256 for record in read()[1].values() if record.drawn}
    write_good(data, 4)
    assert {record.sha256 for record in read()[1].values() if record.drawn} == before
    assert len(before) == 36


def test_nothing_is_drawn_where_real_defects_are_enough(data, read):
    for number in range(30):
        write_image(data / f"{number}.png")
        write_image(data / f"{number}_mask.png", mask(255 if number < 24 else 0))
    assert not any(r.drawn for r in read(val=0.3, test=0.3, style_by="png")[1].values())


def test_verdicts_with_no_good_cloth_are_refused(data, read, tmp_path):
    for number in range(6):
        write_image(data / f"defective/{number}.png")
    read()
    with pytest.raises(UserError, match="no good cloth to learn from"):
        require_enough_images(Dataset(tmp_path / "out"))
