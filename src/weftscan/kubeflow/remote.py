"""Fetches one version of the data from a DVC remote. No object is trusted unchecked."""

import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from weftscan.common.errors import UserError
from weftscan.common.files import md5_of
from weftscan.common.parallel import ordered_map
from weftscan.common.storage import S3, own_s3_variable
from weftscan.params import write_yaml

CONNECTIONS = 16
DATA = "data"
PUSH = "Run `dvc push` in the workspace."
PUSH_AGAIN = "Delete it, and run `dvc push` in the workspace."


class DataVersion(BaseModel):
    """All that it takes to fetch the data. It names no commit, so a cache by it outlives one."""

    md5: str  # of DVC's listing of the folder
    remote: str
    endpoint: str | None


def fetch_data(version: DataVersion, out: Path) -> None:
    """Write the version's files under `out`, and check each against its hash."""
    with _file_system(version) as files:

        def fetch(entry: tuple[str, dict[str, Any]]) -> None:
            path, info = entry
            name, md5 = Path(path).relative_to(f"/{DATA}"), info["md5"]
            if ".." in name.parts:
                raise UserError(f"The data's listing names {name}, outside its folder.")
            try:
                files.get_file(path, str(out / name), info=info)
            except FileNotFoundError as error:
                raise UserError(f"{version.remote} lacks {name}. {PUSH}") from error
            if md5_of(out / name) != md5:
                raise _corrupted(version, md5, str(name))

        for _ in ordered_map(fetch, _listing(files, version).items(), CONNECTIONS):
            pass


def count_files(version: DataVersion) -> int:
    """The number of files in the version's listing, which must be on the remote and whole."""
    with _file_system(version) as files:
        return len(_listing(files, version))


@contextmanager
def _file_system(version: DataVersion) -> Iterator[Any]:
    """DVC's file system over a scratch project that holds this version alone."""
    from dvc.api import DVCFileSystem

    remote = {"url": version.remote}
    if version.remote.startswith(S3):
        access = {
            # The workspace's endpoint is often a forwarded port, which means nothing to a pod.
            "endpointurl": own_s3_variable("AWS_ENDPOINT_URL") or version.endpoint,
            "access_key_id": own_s3_variable("AWS_ACCESS_KEY_ID"),
            "secret_access_key": own_s3_variable("AWS_SECRET_ACCESS_KEY"),
        }
        remote |= {key: value for key, value in access.items() if value}
    with tempfile.TemporaryDirectory() as project:
        Path(project, ".dvc").mkdir()
        output = {"path": DATA, "hash": "md5", "md5": version.md5}
        write_yaml(Path(project, f"{DATA}.dvc"), {"outs": [output]})
        core = {"no_scm": True, "remote": "origin", "site_cache_dir": f"{project}/.dvc/site"}
        config = {"core": core, "remote": {"origin": remote}}
        with closing(DVCFileSystem(project, config=config)) as files:
            yield files


def _listing(files: Any, version: DataVersion) -> dict[str, dict[str, Any]]:
    """Each file's details by its path, from a listing that matches the version's hash."""
    from dvc_data.hashfile.tree import Tree
    from dvc_data.index import DataIndexDirError

    try:
        found: dict[str, dict[str, Any]] = files.find(f"/{DATA}", detail=True, dvcfiles=True)
    except DataIndexDirError as error:
        raise UserError(
            f"The data's listing can't be read from {version.remote}: {error.__cause__}. {PUSH} "
            "If you have, check AWS_ENDPOINT_URL and the keys."
        ) from error
    entries = [{"relpath": p.removeprefix(f"/{DATA}/"), "md5": i["md5"]} for p, i in found.items()]
    tree = Tree.from_list(entries)
    tree.digest()
    if tree.oid != version.md5:
        raise _corrupted(version, version.md5, "the data's listing")
    return found


def _corrupted(version: DataVersion, md5: str, what: str) -> UserError:
    address = f"{version.remote}/files/md5/{md5[:2]}/{md5[2:]}"
    return UserError(f"{address} is corrupted: it is not {what} as it was pushed. {PUSH_AGAIN}")
