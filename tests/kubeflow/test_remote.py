"""Fetching from a DVC remote, here a folder. The server tests fetch from S3."""

import hashlib
import json

import pytest
from helpers import snapshot, write_text

from weftscan import UserError
from weftscan.kubeflow.remote import DataVersion, fetch_data

FILES = {"a [1].txt": "one", "deep/empty.txt": "", "deep/破洞/b?.txt": "two"}


class Remote:
    """Objects laid out as `dvc push` leaves them."""

    def __init__(self, root, files):
        self.root = root
        entries = [{"md5": self._put(text), "relpath": name} for name, text in files.items()]
        self.listing = json.dumps(entries)
        md5 = self._put(self.listing, ".dir")
        self.version = DataVersion(md5=md5, remote=str(root), endpoint=None)

    def _put(self, text, suffix=""):
        write_text(self.place_of(text, suffix), text)
        return hashlib.md5(text.encode()).hexdigest() + suffix

    def place_of(self, text, suffix=""):
        md5 = hashlib.md5(text.encode()).hexdigest()
        return self.root / "files/md5" / md5[:2] / f"{md5[2:]}{suffix}"


@pytest.fixture
def remote(tmp_path):
    return Remote(tmp_path / "remote", FILES)


def test_a_version_arrives_whole(remote, tmp_path):
    fetch_data(remote.version, tmp_path / "out")
    assert {str(k): v.decode() for k, v in snapshot(tmp_path / "out").items()} == FILES


def test_a_corrupted_or_missing_file_is_named(remote, tmp_path):
    remote.place_of("two").write_text("twO")
    with pytest.raises(UserError, match="is corrupted: it is not deep/破洞/b"):
        fetch_data(remote.version, tmp_path / "out")
    remote.place_of("two").unlink()
    with pytest.raises(UserError, match="lacks deep/破洞/b"):
        fetch_data(remote.version, tmp_path / "again")


def test_a_shortened_or_missing_listing_is_refused(remote, tmp_path):
    listing = remote.place_of(remote.listing, ".dir")
    listing.write_text(json.dumps(json.loads(remote.listing)[:2]))
    with pytest.raises(UserError, match="is corrupted: it is not the data's listing"):
        fetch_data(remote.version, tmp_path / "out")
    listing.unlink()
    with pytest.raises(UserError, match="dvc push"):
        fetch_data(remote.version, tmp_path / "out")


def test_a_listing_stays_inside_its_folder(tmp_path):
    with pytest.raises(UserError):
        fetch_data(Remote(tmp_path / "remote", {"../stray.txt": "x"}).version, tmp_path / "out")
    assert not (tmp_path / "stray.txt").exists()
