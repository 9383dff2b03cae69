import hashlib
import shutil

import pytest
from bundles import write_dummy_bundle

from weftscan.inference.identity import bundle_id, has_id

FILES = ["bundle.json", "weights.safetensors", "model.onnx", "model.int8.onnx", "styles/twill.bin"]


@pytest.fixture
def folder(tmp_path):
    return write_dummy_bundle(tmp_path / "bundle")


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(
    "change",
    [
        lambda file: file.write_bytes(file.read_bytes() + b" "),
        lambda file: file.rename(f"{file}2"),
        lambda file: file.unlink(),
    ],
    ids=["edited", "renamed", "deleted"],
)
def test_every_file_counts(folder, name, change):
    before = bundle_id(folder)
    change(folder / name)
    assert not has_id(folder, before)


def test_the_place_the_origin_and_clutter_do_not(folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "elsewhere")
    for name in ("origin.json", ".DS_Store", "Thumbs.db", "._model.onnx"):
        (copy / name).write_text("{}")
    assert bundle_id(copy) == bundle_id(folder)


def test_an_id_of_the_first_release_is_still_checked(folder):
    hashes = b"".join(hashlib.sha256((folder / name).read_bytes()).digest() for name in FILES[:2])
    registered = hashlib.sha256(hashes).hexdigest()[:20]
    assert has_id(folder, registered)
    (folder / "weights.safetensors").write_text("others")
    assert not has_id(folder, registered)
