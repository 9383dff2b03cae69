"""A TIFF gives the picture that its tags describe, however its samples are stored."""

import io

import numpy as np
import pytest
import tifffile
from helpers import cloth, stand_in_detector, write_text
from PIL import Image, ImageSequence

from weftscan import UserError
from weftscan.data.dataset import Dataset
from weftscan.formats.mask_files import _interpret as interpret_mask
from weftscan.imaging import images, tiff
from weftscan.imaging.depth import FULL_RANGE, eight_bit
from weftscan.imaging.sources import read_source
from weftscan.imaging.strips import LongImage

HOLE = (20, 10, 30, 30)
GREY = cloth(48, 64, HOLE)
COLOUR = np.dstack([GREY, GREY // 2, 255 - GREY])
DEPTHS = {
    "uint8": lambda values: values,
    "uint16": lambda values: values * np.uint16(257),
    "int8": lambda values: (values.astype(int) - 128).astype(np.int8),
    "int16": lambda values: (values.astype(int) * 257 - 32768).astype(np.int16),
    "uint32": lambda values: values * np.uint32(0x01010101),
    "float16": lambda values: (values / 255).astype(np.float16),
    "float32": lambda values: (values / 255).astype(np.float32),
    "float64": lambda values: values.astype(float),
}


def saved(samples, tags=(), **options):
    content = io.BytesIO()
    extratags = [(code, kind, 1, value) for code, kind, value in tags]
    tifffile.imwrite(content, samples, extratags=extratags, **options)
    return content.getvalue()


def assert_shows(source, expected, within=0):
    seen = eight_bit(read_source(source), FULL_RANGE)
    assert seen.shape == np.atleast_3d(expected).shape
    assert abs(seen.astype(int) - np.atleast_3d(expected)).max() <= within


@pytest.mark.parametrize("depth", DEPTHS)
def test_each_way_of_storing_gives_the_same_picture(depth):
    store, half = DEPTHS[depth], np.full_like(GREY, 128)
    assert_shows(saved(store(GREY), byteorder=">", bigtiff=True), GREY)
    assert_shows(saved(store(GREY), compression="lzw", predictor=True, tile=(32, 32)), GREY)
    assert_shows(saved(store(255 - GREY), photometric="miniswhite"), GREY)
    assert_shows(saved(store(COLOUR), photometric="rgb", compression="packbits"), COLOUR)
    assert_shows(saved(store(COLOUR), photometric="minisblack", planarconfig="contig"), COLOUR)
    planes = store(COLOUR).transpose(2, 0, 1)
    assert_shows(saved(planes, photometric="rgb", planarconfig="separate"), COLOUR)
    inks = store(np.dstack([255 - COLOUR, 0 * GREY]))
    assert_shows(saved(inks, photometric="separated"), COLOUR)
    for pixels, kind in ((GREY, "minisblack"), (COLOUR, "rgb")):
        straight, multiplied = (store(np.dstack([own, half])) for own in (pixels, pixels // 2))
        assert_shows(saved(straight, photometric=kind, extrasamples=["unassalpha"]), pixels)
        assert_shows(saved(multiplied, photometric=kind, extrasamples=["assocalpha"]), pixels, 2)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_orientation_is_obeyed_at_every_depth_as_pillow_does_at_8_bits(orientation):
    tags = [(274, "H", orientation)]
    expected = np.array(Image.open(io.BytesIO(saved(GREY, tags, compression="zlib"))))
    for store in DEPTHS.values():
        assert_shows(saved(store(GREY), tags), expected)


@pytest.mark.parametrize("bits", [1, 2, 4, 10, 12, 14])
def test_packed_samples_reach_from_black_to_white(bits):
    top = 2**bits - 1
    values = np.tile([0, top // 3, top, top, 0, 0, top, 0], (2, 1))
    packed = np.packbits(values[..., None] >> np.arange(bits)[::-1] & 1).reshape(2, -1)
    for kind, expected in (("minisblack", values), ("miniswhite", top - values)):
        content = io.BytesIO(saved(packed, photometric=kind))
        with tifffile.TiffFile(content, mode="r+b") as file:
            file.pages.first.tags["BitsPerSample"].overwrite(bits)
            file.pages.first.tags["ImageWidth"].overwrite(8)
        assert_shows(content.getvalue(), np.rint(expected * 255 / top), 1)


@pytest.mark.parametrize(("index", "scale"), [(np.uint8, 257), (np.uint8, 1), (np.uint16, 257)])
def test_a_palette_gives_its_colours(index, scale):
    level = np.arange(np.iinfo(index).max + 1) % 256
    palette = (np.array([level, level // 2, 255 - level]) * scale).astype(np.uint16)
    assert_shows(saved(GREY.astype(index), photometric="palette", colormap=palette), COLOUR)


@pytest.mark.parametrize(
    ("mode", "options"),
    [
        ("YCbCr", {}),
        ("LAB", {}),
        ("YCbCr", {"compression": "jpeg"}),
        ("RGB", {"compression": "jpeg"}),
    ],
)
def test_other_colour_spaces_become_rgb(mode, options):
    picture, content = Image.new("RGB", (32, 16), (170, 110, 60)), io.BytesIO()
    picture.convert(mode).save(content, "TIFF", **options)
    assert_shows(content.getvalue(), np.array(picture), 4)


@pytest.mark.parametrize(("black", "white"), [(0, 1), (0, 255), (0, 65535), (-1, 1)])
def test_floats_keep_their_contrast_whatever_else_is_in_the_picture(black, white):
    plain = np.random.default_rng(0).integers(60, 70, GREY.shape)
    marked = plain.copy()
    marked[:2, :2], marked[-2:, -2:] = 9000, -9000
    for levels in (plain, marked):
        values = (black + levels / 255 * (white - black)).astype(np.float32)
        assert_shows(saved(values), levels.clip(0, 255))
        assert_shows(values, levels.clip(0, 255))


def test_floats_around_1_keep_their_bright_defects():
    values = np.random.default_rng(0).normal(1, 0.01, (40, 50))
    values[3, 4] = 1.3
    assert_shows(saved(values), values * 127.5, 1)


def test_a_declared_range_is_obeyed_unless_it_is_only_the_images_own_extremes():
    values = (GREY / 255 * 40 - 10).astype(np.float32)
    assert_shows(saved(values, [(340, "f", -10), (341, "f", 30)]), GREY)
    values = (GREY / 510 + 0.2).astype(np.float32)
    assert_shows(
        saved(values, [(340, "f", values.min()), (341, "f", values.max())]), values * 255, 1
    )


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (saved(np.where(GREY, 0.5, np.nan)), "NaN"),
        (saved(GREY * 1e9), "scale them"),
        (saved(GREY.astype(np.complex64)), "complex64"),
        (saved(np.dstack([GREY] * 6), photometric="minisblack", planarconfig="contig"), "6 bands"),
        (saved(GREY, photometric="cfa"), "raw data"),
        (saved(GREY, compression="lzw")[:-200], "cut short"),
        (b"II*\0", "cut short"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_shown_is_refused_with_its_cause(content, cause):
    with pytest.raises(UserError, match=cause):
        read_source(content)


def test_pages_that_lead_round_in_a_circle_end():
    content = bytearray(saved(np.stack([GREY] * 2), photometric="minisblack"))
    with tifffile.TiffFile(io.BytesIO(content)) as file:
        end = file.pages.next_page_offset
    content[end : end + 4] = content[4:8]
    places, is_whole = tiff.list_pages(io.BytesIO(content))
    assert (len(places), is_whole) == (2, False)


def test_a_page_is_read_without_those_before_it():
    content = bytearray(saved(np.stack([GREY, GREY, ~GREY, GREY, GREY]), photometric="minisblack"))
    places = tiff.list_pages(io.BytesIO(content)).places
    content[places[1].offset : places[1].offset + 2] = b"\xff\xff"
    assert np.array_equal(images.decode_page(bytes(content), places[2])[..., 0], ~GREY)


@pytest.mark.parametrize(
    ("samples", "options"),
    [
        (GREY > 0, {"photometric": "miniswhite"}),
        (GREY, {"photometric": "miniswhite"}),
        (GREY * np.uint16(257), {"photometric": "miniswhite"}),
        (COLOUR.transpose(2, 0, 1) * np.uint16(9), {"photometric": "rgb", "planarconfig": 2}),
        (np.dstack([COLOUR, GREY]), {"photometric": "rgb", "extrasamples": [2]}),
        (np.dstack([GREY, ~GREY]), {"photometric": "miniswhite", "extrasamples": [2]}),
    ],
)
def test_strips_have_the_pixels_of_the_whole(tmp_path, samples, options):
    (tmp_path / "a.tif").write_bytes(content := saved(samples, **options))
    assert np.array_equal(
        np.vstack(list(LongImage.open(tmp_path / "a.tif"))), images.decode(content)
    )


def test_ingest_takes_a_turned_tiff_that_pillow_cannot_open(data, read, tmp_path):
    write_text(data / "a.txt", "0 0.5 0.5 0.25 0.5")
    samples = np.rot90(COLOUR / 255)
    (data / "a.tif").write_bytes(saved(samples, [(274, "H", 6)], photometric="rgb"))
    [record] = read()[1].values()
    assert record.boxes.tolist() == [[24, 12, 40, 36]]
    assert_shows(Dataset(tmp_path / "out").original(record), COLOUR)


@pytest.mark.parametrize("depth", ["uint8", "int16", "int32", "float32"])
def test_a_masks_class_numbers_are_not_scaled(depth):
    numbers = np.zeros((20, 30), depth)
    numbers[2:8, 2:8], numbers[10:18, 20:28] = 1, 3
    classes = interpret_mask(saved(numbers), {})[0]
    assert {name: marked.sum() for name, marked in classes.items()} == {"1": 36, "3": 64}


@pytest.mark.parametrize("mode", ["L", "LA", "P", "RGB", "RGBA", "CMYK", "YCbCr", "HSV", "I", "F"])
def test_a_pillow_image_is_inspected(mode):
    defects = stand_in_detector().predict(Image.fromarray(GREY).convert(mode)).defects
    assert [defect.box for defect in defects] == [HOLE]


@pytest.mark.parametrize("depth", ["uint8", "uint16", "int16", "uint32", "float32"])
def test_a_tiff_that_pillow_opened_shows_what_its_file_does(depth):
    kinds = ["minisblack"] if depth in ("int16", "uint32") else ["minisblack", "miniswhite"]
    for kind in kinds:
        content = saved(DEPTHS[depth](GREY), [(274, "H", 6)], photometric=kind)
        assert np.array_equal(read_source(Image.open(io.BytesIO(content))), read_source(content))


def test_a_pillow_photograph_is_turned_upright_and_a_cut_one_is_refused():
    exif, content = Image.Exif(), io.BytesIO()
    exif[274] = 6
    Image.fromarray(np.rot90(GREY)).save(content, "PNG", exif=exif)
    assert_shows(Image.open(content), GREY)
    with pytest.raises(UserError, match="cut short"):
        read_source(Image.open(io.BytesIO(content.getvalue()[:900])))


def test_each_of_pillows_pages_is_inspected_as_it_was_when_given():
    pages = np.stack([cloth(48, 64, *[HOLE] * (number == 1)) for number in range(6)])
    frames = ImageSequence.Iterator(Image.open(io.BytesIO(saved(pages, photometric="minisblack"))))
    verdicts = [one.defective for one in stand_in_detector().predict_many(frames)]
    assert verdicts == [False, True, False, False, False, False]
