import json

import numpy as np
import pyarrow.parquet as pq
import pytest
from helpers import mask, write_image

from weftscan.data.dataset import TABLE, Dataset

FIRST_COLUMNS = "name sha256 split group width height boxes labels image_at mask_at"


@pytest.mark.parametrize(("has_masks", "known"), [(True, "outlined"), (False, "boxed")])
def test_a_version_1_data_set_opens_whole(data, read, tmp_path, has_masks, known):
    for name, value in (("a", 255), ("b", 0)):
        write_image(data / f"{name}.png")
        write_image(data / f"{name}_mask.png", mask(value))
    read()
    out = tmp_path / "out"
    pq.write_table(pq.read_table(out / TABLE, columns=FIRST_COLUMNS.split())[:2], out / TABLE)
    info = json.loads((out / "dataset.json").read_text())
    del info["styles"]
    (out / "dataset.json").write_text(
        json.dumps(info | {"format_version": 1, "has_masks": has_masks})
    )

    dataset = Dataset(out)
    assert [(r.known, r.style) for r in dataset.records] == [
        (known, "default"),
        ("good", "default"),
    ]
    assert dataset.info.styles == ["default"]
    assert np.array_equal(dataset.mask(dataset.records[0]), mask(1) if has_masks else None)


def test_merged_classes_reach_verdicts_and_drawn_defects(data, read, tmp_path):
    for name in ("hole/a", "knot/b", "stain/c", "good/d", "good/e"):
        write_image(data / f"{name}.png")
    read()
    dataset = Dataset(tmp_path / "out", [["hole", "knot"]])
    assert dataset.info.labels == ["hole + knot", "stain", "unknown"]
    assert [r.verdict_label for r in dataset.records if not r.is_located] == [0, 0, 1]
    assert {int(dataset.mask(r).max()) for r in dataset.records if r.drawn} == {3}
