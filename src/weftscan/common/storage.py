"""A folder that may be local or `s3://bucket/prefix`. Keys and endpoint come from `AWS_*`."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import fsspec

from weftscan.common.errors import UserError
from weftscan.common.files import write_atomically

S3 = "s3://"
# In a pod, `AWS_*` would also steer Kubeflow's launcher, which has a store of its own.
OWN_PREFIX = "WEFTSCAN_"


def own_s3_variable(name: str) -> str | None:
    """The value that a pod has for weftscan alone, in place of an `AWS_*` variable."""
    return os.environ.get(OWN_PREFIX + name) or None


def open_storage(address: str) -> Storage:
    """The storage at an address that the user gave."""
    if address.startswith(S3):
        return Storage(address.rstrip("/"))
    if "://" in address:
        raise UserError(f"{address} must be a folder, or s3://BUCKET/PREFIX.")
    return Storage(str(Path(address).absolute()))


class Storage:
    """Whole files, by name, under one address."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._is_s3 = root.startswith(S3)
        self._files = _s3_files() if self._is_s3 else fsspec.filesystem("file")

    def read(self, name: str) -> bytes | None:
        """The file's content, or None if there is no such file."""
        with self._path(name) as path, suppress(FileNotFoundError):
            return bytes(self._files.cat_file(path))
        return None

    def write(self, name: str, content: bytes) -> None:
        """Write the file whole, or not at all."""
        with self._path(name) as path:
            if self._is_s3:
                self._files.pipe_file(path, content)
            else:
                write_atomically(Path(path), content)  # fsspec would write over the old one

    def remove(self, name: str) -> None:
        """Delete the file, if there is one."""
        with self._path(name) as path, suppress(FileNotFoundError):
            self._files.rm_file(path)

    @contextmanager
    def _path(self, name: str) -> Iterator[str]:
        """Yield the file's address, and turn S3's errors into messages."""
        from botocore.exceptions import BotoCoreError

        path = f"{self._root}/{name}"
        try:
            yield path
        except (BotoCoreError, OSError) as error:
            if not self._is_s3:
                raise
            raise UserError(
                f"{path}: {error}. Check the bucket, AWS_ENDPOINT_URL and the keys."
            ) from error


def _s3_files() -> fsspec.AbstractFileSystem:
    return fsspec.filesystem(
        "s3",
        endpoint_url=own_s3_variable("AWS_ENDPOINT_URL"),
        key=own_s3_variable("AWS_ACCESS_KEY_ID"),
        secret=own_s3_variable("AWS_SECRET_ACCESS_KEY"),
        skip_instance_cache=True,
    )
