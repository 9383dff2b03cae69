import pytest
from helpers import cloth, write_image

from weftscan import UserError

PITCHES = {"fine": 3, "medium": 7, "coarse": 16}


def add(data, fabric, numbers, folder="good"):
    for number in numbers:
        pixels = cloth(128, 128, seed=100 * PITCHES[fabric] + number, pitch=PITCHES[fabric])
        write_image(data / folder / f"{fabric}_{number}.png", pixels)


def styles_by_fabric(records):
    return {(name.split("/")[-1].split("_")[0], r.style) for name, r in records.items()}


def test_a_pattern_names_styles_and_the_rest_join_by_look(data, read):
    add(data, "fine", range(3), "good/article 7")
    add(data, "coarse", range(3), "good/article 9")
    add(data, "coarse", [3], "defective")
    assert read(style_by=r"article (\d)")[0]["styles"] == {"7": 3, "9": 4}
    with pytest.raises(UserError, match=r"style_by: `lot` matches no image"):
        read(style_by="lot")


def test_styles_found_by_look_keep_their_names_as_data_is_added(data, read):
    add(data, "fine", range(4))
    add(data, "coarse", range(3))
    first = {("fine", "style-1"), ("coarse", "style-2")}
    assert styles_by_fabric(read()[1]) == first
    add(data, "coarse", range(3, 6))
    add(data, "medium", range(7))
    assert styles_by_fabric(read()[1]) == first | {("medium", "style-3")}


def test_odd_or_defective_images_start_no_style(data, read):
    add(data, "fine", range(4))
    add(data, "coarse", [0])
    add(data, "medium", range(4), "defective")
    assert read()[0]["styles"] == {"style-1": 9}


def test_cloth_that_looks_like_a_learned_style_joins_it(data, read):
    add(data, "fine", range(4))
    add(data, "coarse", range(2), "learned-styles/canvas")
    add(data, "coarse", [2])
    assert read()[0]["styles"] == {"canvas": 3, "style-1": 4}
