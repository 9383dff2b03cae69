"""The workspace's copy of the user's data. DVC can't version a folder outside the workspace."""

import filecmp
import shutil
from pathlib import Path
from typing import Any

from weftscan.common.errors import UserError
from weftscan.common.files import list_files
from weftscan.formats.sources import COMBINED_MARK, prefixes
from weftscan.workspace.layout import MIRROR, Workspace


def version_data(repo: Any, workspace: Workspace, data: list[Path]) -> None:
    """Make the mirror equal to `data`, or take it as it is, and let DVC record it."""
    mirror, record = workspace.mirror, workspace.root / f"{MIRROR}.dvc"
    unfinished = workspace.local / "mirroring"
    inside = [folder for folder in data if folder.resolve().is_relative_to(mirror.resolve())]
    if data and not inside:
        if mirror.exists() and not unfinished.exists():
            _refuse_unsaved_changes(repo, mirror, record)
        unfinished.touch()
        _copy_changes(data, mirror)
    elif data and [folder.resolve() for folder in data] != [mirror.resolve()]:
        raise UserError(f"{inside[0]} is in {mirror}, which would be replaced. Copy it elsewhere.")
    elif unfinished.exists():
        raise UserError(f"The copy into {mirror} was interrupted. Run `weftscan run DATA` again.")
    elif not mirror.exists():
        raise UserError(f"{mirror} is missing. Run `dvc pull`, or `weftscan run DATA`.")
    if not record.exists() or repo.status([str(record)]):
        repo.add(str(mirror))
    unfinished.unlink(missing_ok=True)


def _refuse_unsaved_changes(repo: Any, mirror: Path, record: Path) -> None:
    if not record.exists():
        raise UserError(f"{mirror} is not weftscan's. Move it, or choose another --workspace.")
    if repo.status([str(record)]):
        raise UserError(
            f"{mirror} has changes that copying would overwrite. Keep them as a version with "
            f"`dvc add {MIRROR}`, or drop them with `dvc checkout --force {MIRROR}`."
        )


def _copy_changes(data: list[Path], mirror: Path) -> None:
    roots = prefixes(data)
    wanted = {at / name: root / name for at, root in roots.items() for name in list_files(root)}
    mirror.mkdir(exist_ok=True)
    for name in set(list_files(mirror)) - set(wanted):
        (mirror / name).unlink()
    for name, source in wanted.items():
        copy = mirror / name
        try:
            # By content: a corrected label can keep its size and, once unzipped, its date.
            if not (copy.is_file() and filecmp.cmp(source, copy, shallow=False)):
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.unlink(missing_ok=True)  # it may be a link into DVC's cache
                shutil.copyfile(source, copy)
        except OSError as error:
            raise UserError(f"{source} can't be copied to {copy}: {error.strerror}.") from error
    if Path() not in roots:
        (mirror / COMBINED_MARK).write_text("Each folder here is read as a set of its own.\n")
