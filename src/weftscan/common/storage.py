"""A folder that may be local or `s3://bucket/prefix`. Keys and endpoint come from `AWS_*`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

from weftscan.common.errors import UserError
from weftscan.common.files import write_atomically

S3 = "s3://"
CONNECTIONS = 16


class Storage(Protocol):
    def read(self, name: str) -> bytes | None: ...

    def write(self, name: str, content: bytes) -> None:
        """Whole or not at all."""

    def remove(self, name: str) -> None: ...


def open_storage(address: str, endpoint: str | None = None) -> Storage:
    if address.startswith(S3):
        return _Bucket(address, endpoint)
    if "://" in address:
        raise UserError(f"{address} must be a folder, or s3://BUCKET/PREFIX.")
    return _Folder(Path(address))


class _Folder:
    def __init__(self, root: Path) -> None:
        self._root = root

    def read(self, name: str) -> bytes | None:
        return (self._root / name).read_bytes() if (self._root / name).exists() else None

    def write(self, name: str, content: bytes) -> None:
        write_atomically(self._root / name, content)

    def remove(self, name: str) -> None:
        (self._root / name).unlink(missing_ok=True)


class _Bucket:
    def __init__(self, address: str, endpoint: str | None) -> None:
        import boto3
        from botocore.config import Config

        self._address = address.rstrip("/")
        config = Config(max_pool_connections=CONNECTIONS, retries={"mode": "standard"})
        self._client = boto3.client("s3", endpoint_url=endpoint, config=config)

    def read(self, name: str) -> bytes | None:
        with self._object(name) as place:
            try:
                return bytes(self._client.get_object(**place)["Body"].read())
            except self._client.exceptions.NoSuchKey:
                return None

    def write(self, name: str, content: bytes) -> None:
        with self._object(name) as place:
            self._client.put_object(**place, Body=content)

    def remove(self, name: str) -> None:
        with self._object(name) as place:
            self._client.delete_object(**place)

    @contextmanager
    def _object(self, name: str) -> Iterator[dict[str, str]]:
        from botocore.exceptions import BotoCoreError, ClientError

        address = f"{self._address}/{name}"
        bucket, key = address.removeprefix(S3).split("/", 1)
        try:
            yield {"Bucket": bucket, "Key": key}
        except (BotoCoreError, ClientError) as error:
            raise UserError(
                f"{address}: {error}. Check the bucket, AWS_ENDPOINT_URL and the keys."
            ) from error
