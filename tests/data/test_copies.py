"""Both errors count: a copy that is missed, and different cloth that is merged."""

import numpy as np
import pytest
from helpers import write_image, write_text
from PIL import Image, ImageEnhance

from weftscan import UserError
from weftscan.data.copies import connect, copy_pairs, signature
from weftscan.data.synthetic.defects import photograph


def cloth(seed):
    return photograph(160, 192, [], np.random.default_rng(seed)).pixels


def add(data, name, picture):
    write_image(data / name, np.array(picture))
    write_text((data / name).with_suffix(".txt"), "0 0.5 0.5 0.1 0.1")


def test_changed_copies_share_a_group_and_other_cloth_does_not(data, read):
    for seed in range(14):
        picture = Image.fromarray(cloth(seed))
        add(data, f"{seed}/original.png", picture)
        add(data, f"{seed}/turned.png", picture.transpose(seed % 7))
        add(data, f"{seed}/smaller.png", picture.resize((130, 110)))
        add(data, f"{seed}/brighter.png", ImageEnhance.Brightness(picture).enhance(1.15))
        add(data, f"{seed}/recompressed.jpg", picture)
    records = read()[1].values()
    assert len({(r.name.split("/")[0], r.group, r.split) for r in records}) == 14
    assert len({record.group for record in records}) == 14


@pytest.mark.parametrize("pattern", ["plain", "stripes", "checks"])
def test_captures_of_one_pattern_in_one_position_stay_apart(pattern):
    y, x = np.mgrid[:128, :128]
    shade = {"plain": 0 * x, "stripes": x // 9 % 2, "checks": (x // 11 + y // 11) % 2}[pattern]
    noise = np.random.default_rng(0).normal(0, 4, (60, 128, 128))
    captures = list((100 + 50 * shade + noise).astype(np.uint8)[..., None])
    signatures = [signature(one) for one in (*captures, captures[0][::-1])]
    groups = connect(61, copy_pairs(signatures))
    assert groups[0] == groups[60]
    assert len(set(groups)) > 30


def test_copies_are_found_among_thousands():
    rng = np.random.default_rng(0)
    signs = rng.random((3000, 1024)) < 0.5
    blurred = signs[:100] ^ (rng.random((100, 1024)) < 0.18)
    groups = connect(3100, copy_pairs([np.packbits(row).tobytes() for row in (*signs, *blurred)]))
    assert np.array_equal(groups[:100], groups[3000:])
    assert len(set(groups)) == 3000


def test_a_training_twin_of_a_held_out_image_is_dropped_and_reported(data, read):
    for seed, split in enumerate(["train", "valid", "test"]):
        add(data, f"{split}/{seed}.png", cloth(seed))
    add(data, "train/twin.jpg", cloth(1)[:, ::-1])
    summary, _ = read()
    assert summary["splits"] == {"train": 1, "val": 1, "test": 1}
    [leak] = summary["problems"]
    assert leak["file"] == "train/twin.jpg"
    assert "valid/1.png" in leak["problem"]


def test_a_lone_test_folder_is_split_anew_by_roll(data, read):
    for number in range(24):
        add(data, f"test/roll{number // 4}_{number}.png", cloth(number))
    summary, records = read(group_by=r"roll(\d+)_")
    assert summary["splits"] == {"train": 16, "val": 4, "test": 4}
    assert len({(name[:10], record.split) for name, record in records.items()}) == 6
    with pytest.raises(UserError, match="matches no image"):
        read(group_by="lot")
