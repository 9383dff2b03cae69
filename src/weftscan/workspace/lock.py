"""One run at a time in a workspace."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from weftscan.common.errors import UserError
from weftscan.workspace.layout import Workspace

WAIT = "Nothing was changed. Wait for it, or stop it, and repeat the command."


@contextmanager
def locked(workspace: Workspace) -> Iterator[IO[bytes]]:
    """Hold the workspace's lock. The system frees it when its holders end, however they end."""
    workspace.local.mkdir(parents=True, exist_ok=True)
    with (workspace.local / "lock").open("ab") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UserError(f"Another run is at work in {workspace.root}. {WAIT}") from None
        yield lock


def refuse_if_dvc_is_busy(repo: Any) -> None:
    """Stop if a DVC command is at work. A plain `dvc repro` takes DVC's locks, but not ours."""
    from dvc.lock import LockError
    from dvc.rwlock import rwlock

    hardlink = repo.config["core"].get("hardlink_lock", False)
    try:
        with repo.lock, rwlock(repo.tmp_dir, repo.fs, "weftscan", [], [repo.root_dir], hardlink):
            pass
    except LockError as error:
        raise UserError(f"A DVC command is at work in {repo.root_dir}. {WAIT}") from error
