"""One version of the data, straight from a DVC remote. No object is trusted unchecked."""

import hashlib
import json
import os
from pathlib import Path

from pydantic import BaseModel

from weftscan.common.errors import UserError
from weftscan.common.files import write_atomically
from weftscan.common.parallel import ordered_map
from weftscan.common.storage import CONNECTIONS, open_storage


class DataVersion(BaseModel):
    md5: str  # of DVC's listing of the folder
    remote: str
    endpoint: str | None


def fetch_data(version: DataVersion, out: Path) -> None:
    # The workspace's endpoint is often a forwarded port, which means nothing to a pod.
    remote = open_storage(version.remote, os.environ.get("AWS_ENDPOINT_URL") or version.endpoint)

    def read(md5: str, what: str) -> bytes:
        name = f"files/md5/{md5[:2]}/{md5[2:]}"
        content = remote.read(name)
        if content is None:
            raise UserError(f"{version.remote} lacks {what}. Run `dvc push` in the workspace.")
        if hashlib.md5(content, usedforsecurity=False).hexdigest() != md5.removesuffix(".dir"):
            raise UserError(
                f"{version.remote}/{name} is corrupted: it is not {what} as it was pushed. "
                "Delete it, and run `dvc push` in the workspace."
            )
        return content

    def fetch(entry: dict[str, str]) -> None:
        target = out / entry["relpath"]
        if not target.resolve().is_relative_to(out.resolve()):
            raise UserError(f"The data's listing names {entry['relpath']}, outside its folder.")
        write_atomically(target, read(entry["md5"], entry["relpath"]), durable=False)

    for _ in ordered_map(fetch, json.loads(read(version.md5, "the data's listing")), CONNECTIONS):
        pass
