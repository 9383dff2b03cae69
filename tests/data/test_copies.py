"""Both errors count: a copy that is missed, and different cloth that is merged."""

import numpy as np
import pytest
from helpers import write_image, write_text
from PIL import Image, ImageEnhance, ImageOps
from scipy.ndimage import gaussian_filter

from weftscan import UserError
from weftscan.data.copies.content import Suggestions, find_links
from weftscan.data.copies.pairs import connect
from weftscan.data.copies.signatures import alike_pairs
from weftscan.data.copies.traces import Trace, Traces
from weftscan.data.synthetic.defects import FABRICS, photograph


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


def turned(picture, degrees):
    return picture.rotate(degrees, Image.Resampling.BILINEAR)


CHANGES = {
    "turned": lambda picture: turned(picture, 12),
    "turned and flipped": lambda picture: ImageOps.mirror(turned(picture, 143)),
    "turned on grey": lambda picture: picture.rotate(-30, expand=True, fillcolor=(114,) * 3),
    "cropped": lambda picture: picture.crop((70, 20, 250, 190)),
    "cropped and enlarged": lambda picture: picture.crop((9, 50, 200, 240)).resize((256, 256)),
    "turned and shrunk": lambda picture: turned(picture, 65).resize((170, 170)),
    "stretched": lambda picture: picture.resize((320, 180)),
}


def links(pictures):
    """The group of each picture, by content alone."""
    images = [np.atleast_3d(picture) for picture in pictures]
    traces = Traces(len(images))
    for pixels in images:
        traces.append(Trace.of(pixels))
    found = find_links(traces, Suggestions.among(traces), len(images), images.__getitem__)
    return connect(len(images), found.copies).tolist()


@pytest.mark.parametrize("fabric", FABRICS)
def test_turned_cropped_and_rescaled_copies_are_found_by_content(fabric):
    rng = np.random.default_rng(0)
    pieces = [Image.fromarray(photograph(256, 256, [], rng, fabric).pixels) for _ in CHANGES]
    copies = [change(piece) for change, piece in zip(CHANGES.values(), pieces, strict=True)]
    assert links([*pieces, *copies]) == 2 * list(range(len(CHANGES)))


def marked(seed, what):
    """A piece of its own, with something that every other piece has too."""
    y, x = np.mgrid[:160, :160]
    pixels, same = (
        130 + np.random.default_rng(seed).normal(0, 4, x.shape),
        np.random.default_rng(99),
    )
    if what == "checks":
        pixels += 50 * ((x // 11 + y // 11) % 2)
    if what == "print":
        pixels += 60 * (gaussian_filter(same.normal(size=x.shape), 8) > 0)
    if what == "caption":
        pixels[10:34, 10:110] = same.choice([40, 220], (8, 25)).repeat(3, 0).repeat(4, 1)
    picture = Image.fromarray(pixels.astype(np.uint8))
    return turned(picture, 15) if what == "black corners" else picture


@pytest.mark.parametrize("what", ["nothing", "checks", "print", "caption", "black corners"])
def test_pieces_that_share_something_stay_apart_and_a_copy_among_them_is_found(what):
    pieces = [marked(seed, what) for seed in range(10)]
    assert links([*pieces, ImageOps.flip(pieces[3])]) == [*range(10), 3]


def test_blank_and_tiny_images_are_no_copies():
    shapes = [(64, 64), (64, 64), (1, 1), (3, 900), (900, 9)]
    blanks = [np.full(shape, 40 * n, np.uint8) for n, shape in enumerate(shapes)]
    assert links(blanks) == [*range(5)]


def test_signatures_are_found_among_thousands():
    rng = np.random.default_rng(0)
    signs = rng.random((3000, 1024)) < 0.5
    blurred = signs[:100] ^ (rng.random((100, 1024)) < 0.18)
    pairs = alike_pairs([np.packbits(row).tobytes() for row in (*signs, *blurred)])[0]
    assert sorted(pairs.tolist()) == [[n, 3000 + n] for n in range(100)]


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
