"""Zip files are read as their folders would be, and within limits."""

import shutil
import tempfile
import zipfile

import pytest
from helpers import snapshot
from label_helpers import YOLO_BOX, lay_out

from weftscan import UserError
from weftscan.formats import archives

SET = {"images/布 1.png": None, "labels/布 1.txt": YOLO_BOX, "classes.txt": "hole"}


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    """The temporary folder, in which nothing may be left."""
    (folder := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    yield folder
    assert list(folder.iterdir()) == []


def zipped(path, members, method=zipfile.ZIP_DEFLATED):
    path.parent.mkdir(exist_ok=True)
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


@pytest.mark.parametrize("form", ["{}", "set/{}", "set\\{}"])
def test_a_zip_file_gives_what_its_folder_does(data, read, tmp_path, form):
    lay_out(data, SET)
    members = {form.format(name): content for name, content in snapshot(data).items()}
    archive = zipped(tmp_path / "downloads/export.ZIP", members | {"__MACOSX/._a.png": ""})
    summary, records = read()
    assert summary["defects"] == {"hole": 1}
    for given in (archive, archive.parent):
        again, same = read(given)
        assert (again, list(same)) == (summary, list(records))


def test_zip_files_combine_with_folders_and_their_names_count(data, read, tmp_path):
    lay_out(data, SET)
    lay_out(tmp_path / "loose", {"a.png": None})
    shutil.make_archive(tmp_path / "good", "zip", tmp_path / "loose")
    _, records = read(data, tmp_path / "good.zip")
    assert records["good/a.png"].is_good


@pytest.mark.parametrize(
    ("members", "method", "message"),
    [
        ({"../a.png": ""}, zipfile.ZIP_STORED, "leads out of it"),
        ({"a\\..\\..\\a.png": ""}, zipfile.ZIP_STORED, "leads out of it"),
        ({"C:a.png": ""}, zipfile.ZIP_STORED, "leads out of it"),
        ({"a": "", "a/b.png": ""}, zipfile.ZIP_STORED, "holds a twice"),
        ({"a.png": bytes(2 << 20)}, zipfile.ZIP_DEFLATED, "2 MB in 1 files.* 100 times"),
        ({"a.png": ""}, zipfile.ZIP_BZIP2, "rare compression"),
        ({"a.xml": "<annotation/>"}, zipfile.ZIP_STORED, "no images.*with their images"),
    ],
)
def test_what_is_refused_names_the_zip_file(read, tmp_path, monkeypatch, members, method, message):
    monkeypatch.setattr(archives, "ALWAYS_ALLOWED", 1 << 20)
    archive = zipped(tmp_path / "set.zip", members, method)
    with pytest.raises(UserError, match=f"^{archive} .*{message}"):
        read(archive)


def test_an_absolute_path_is_not_written(read, tmp_path):
    with pytest.raises(UserError, match="leads out of it"):
        read(zipped(tmp_path / "set.zip", {str(tmp_path / "a.png"): ""}))
    assert not (tmp_path / "a.png").exists()


def test_a_download_that_was_cut_short(read, tmp_path):
    archive = zipped(tmp_path / "set.zip", {"a.png": "a" * 99})
    archive.write_bytes(archive.read_bytes()[:-30])
    with pytest.raises(UserError, match="cut short"):
        read(archive)


def test_labels_zipped_among_their_images_are_named(data, read):
    lay_out(data, {"a.png": None})
    zipped(data / "job_7.zip", {"annotations.xml": "<annotations/>"})
    with pytest.raises(UserError, match=r"job_7\.zip holds labels.*Unzip"):
        read(unlabelled="good")
