import io
import resource

import numpy as np
import pytest
from helpers import call, mask, snapshot, stand_in_detector, write_image, write_text
from PIL import Image, TiffImagePlugin

from weftscan import UserError
from weftscan.data.dataset import Dataset
from weftscan.imaging import images
from weftscan.imaging.depth import FULL_RANGE, Levels, eight_bit

CLOTH = Image.fromarray(mask((40, 120, 0)) + np.array([200, 30, 90], np.uint8))


def saved(picture, kind, **options):
    content = io.BytesIO()
    picture.save(content, kind, **options)
    return content.getvalue()


@pytest.mark.parametrize(
    ("kind", "mode"),
    [
        *(("JPEG", mode) for mode in ("L", "RGB", "CMYK")),
        *(("PNG", mode) for mode in ("1", "L", "LA", "P", "RGBA")),
        *(("TIFF", mode) for mode in ("L", "P", "RGB", "RGBA", "CMYK")),
        *(("BMP", "P"), ("BMP", "RGB"), ("WEBP", "RGB"), ("WEBP", "RGBA")),
        *(("PPM", "L"), ("PPM", "RGB"), ("AVIF", "RGB"), ("GIF", "P"), ("JPEG2000", "RGB")),
    ],
)
def test_the_decoder_agrees_with_pillow_and_names_a_cut_file(kind, mode):
    content = saved(CLOTH.convert(mode), kind)
    expected = np.array(Image.open(io.BytesIO(content)).convert("RGB"), int)
    assert np.abs(images.with_channels(images.decode(content), 3) - expected).mean() < 1.5
    with pytest.raises(UserError, match="cut short"):
        images.decode(content[: len(content) * 9 // 10])


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP"])
def test_exif_rotation(kind):
    exif = Image.Exif()
    exif[0x0112] = 6
    assert images.decode(saved(CLOTH, kind, exif=exif)).shape == (50, 40, 3)


def noise(seed, shape=(96, 120)):
    return Image.fromarray(np.random.default_rng(seed).integers(60, 200, shape, np.uint8))


@pytest.mark.parametrize("kept", [0.3, 0.97])
@pytest.mark.parametrize("shape", [(96, 120), (99, 123, 3)])
@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"restart_marker_rows": 1}])
def test_a_cut_jpeg_with_its_end_marker_is_not_whole(shape, options, kept):
    content = saved(noise(0, shape), "JPEG", **options)
    assert images.decode(content).shape[:2] == shape[:2]
    with pytest.raises(UserError, match="cut short"):
        images.decode(content[: int(len(content) * kept)] + b"\xff\xd9")


def test_a_whole_jpeg_may_be_as_grey_as_a_cut_one():
    assert (images.decode(saved(Image.new("L", (32, 32), 128), "JPEG")) == 128).all()


@pytest.mark.parametrize("options", [{}, {"compression": "tiff_lzw"}, {"big_tiff": True}])
def test_a_tiffs_pages_are_stacked_and_none_is_lost_in_silence(options):
    pages = [noise(0), noise(1), noise(2, (30, 120))]
    content = saved(pages[0], "TIFF", save_all=True, append_images=pages[1:], **options)
    assert np.array_equal(np.vstack(images.decode_pages(content))[..., 0], np.vstack(pages))
    for share in (0.3, 0.5, 0.95):
        with pytest.raises(UserError, match="cut short"):
            images.decode_pages(content[: int(len(content) * share)])
    with pytest.raises(UserError, match="differ in width"):
        images.decode_pages(saved(pages[0], "TIFF", save_all=True, append_images=[CLOTH]))


@pytest.mark.parametrize("order", [1, -1])
def test_a_thumbnail_is_no_page(order):
    content = io.BytesIO()
    with TiffImagePlugin.AppendingTiffWriter(content) as file:
        for page, kind in [(noise(0), 0), (noise(1, (12, 15)), 1)][::order]:
            page.save(file, "TIFF", tiffinfo={254: kind})
            file.newFrame()
    assert np.array_equal(images.decode(content.getvalue())[..., 0], noise(0))


@pytest.mark.parametrize("kind", ["PNG", "WEBP", "AVIF", "GIF"])
def test_an_animation_is_not_taken_for_its_first_frame(kind):
    with pytest.raises(UserError, match="animation"):
        images.decode(saved(noise(0), kind, save_all=True, append_images=[noise(1)], loop=0))


def test_floats_from_0_to_1_become_16_bits():
    content = saved(Image.fromarray(np.array([[0, 0.2, 1]], np.float32)), "TIFF")
    assert images.decode(content).ravel().tolist() == [0, 13107, 65535]


def line_scan(ground, defect, seed=0):
    noise = np.random.default_rng(seed).integers(-5, 6, (40, 50))
    return (noise + np.where(mask(), defect, ground)).astype(np.uint16)


@pytest.mark.parametrize("suffix", ["png", "tif"])
def test_twelve_bits_keep_their_contrast_on_dark_and_bright_cloth(data, read, tmp_path, suffix):
    for number, ground in enumerate([2000, 2000, 2000, 2020, 700, 3900]):
        write_image(data / f"{number}.{suffix}", line_scan(ground, ground + 40, number))
        write_text(data / f"{number}.txt", "0 0.5 0.5 0.2 0.5")
    records, dataset = read()[1], Dataset(tmp_path / "out")
    for record in records.values():
        seen = dataset.pixels(record)[..., 0]
        assert seen[mask() > 0].mean() - seen[mask() == 0].mean() == pytest.approx(40, abs=1)


def test_a_model_scales_as_its_training_did_and_an_8_bit_one_by_the_full_range():
    detector, faint = stand_in_detector(), line_scan(2000, 1880)
    detector.bundle.task.levels = Levels(1870, 2125)
    for source in (faint, saved(Image.fromarray(faint), "PNG")):
        assert [defect.box for defect in detector.predict(source).defects] == [(20, 10, 30, 30)]
    every = np.arange(256, dtype=np.uint8).reshape(16, 16, 1)
    assert np.array_equal(eight_bit(every * np.uint16(257), FULL_RANGE), every)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: saved(Image.new("1", (14_000, 14_000)), "TIFF")[:4096], "178 million pixels"),
        (lambda: saved(CLOTH, "TIFF", save_all=True, append_images=[CLOTH]), "several pages"),
        (lambda: saved(Image.new("F", (9, 9), np.nan), "TIFF"), "NaN"),
    ],
)
def test_limits(data, read, content, cause):
    write_text(data / "a.txt", "")
    (data / "a.tif").write_bytes(content())
    with pytest.raises(UserError, match=cause):
        read()


def test_a_full_disk_leaves_the_earlier_output_whole(prepared, tmp_path):
    def fill_up():
        resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))

    command = ("weftscan", "ingest", prepared.data, "--out", tmp_path / "out")
    call(*command)
    before = snapshot(tmp_path)
    assert "Make room" in call(*command, status=2, preexec_fn=fill_up).stderr
    assert snapshot(tmp_path) == before
