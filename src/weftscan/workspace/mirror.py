"""The workspace's copy of the user's data. DVC can't version a folder outside the workspace."""

import filecmp
import shutil
from collections import defaultdict
from pathlib import Path
from typing import Any

from weftscan.common.errors import UserError
from weftscan.common.files import list_files, md5_of
from weftscan.formats.archives import as_folders
from weftscan.formats.corrections import GATHERED, is_station
from weftscan.formats.roots import COMBINED_MARK, prefixes
from weftscan.workspace.data_versions import DataVersions
from weftscan.workspace.layout import Workspace
from weftscan.workspace.stations import add_stations

DVC_FILES = ("dvc.yaml", "dvc.lock")


class Mirror:
    """An update of the mirror that has been checked, but not yet made.

    With DATA the mirror becomes its copy, beside the learned styles and reviewed rolls that it has.
    Without, the mirror is taken as it is. A station's folder adds to it, and replaces nothing else.
    """

    def __init__(self, repo: Any, workspace: Workspace, data: list[Path]) -> None:
        self._folder = workspace.mirror
        self._versions = DataVersions(repo, workspace)
        self._unfinished = workspace.local / "mirroring"  # exists while a copy is being made
        self._stations = list(filter(is_station, as_folders(data)))
        data = [path for path in data if not all(map(is_station, as_folders([path])))]
        is_mirror = [folder.resolve() for folder in data] == [self._folder.resolve()]
        self._data = [] if is_mirror else data
        if self._data:
            self._plan_copy()
        elif self._unfinished.exists():
            raise UserError(
                f"The copy into {self._folder} was interrupted. Run `weftscan run DATA` again."
            )
        elif not self._folder.exists() and (not self._stations or self._versions.record.exists()):
            raise UserError(f"{self._folder} is missing. Run `dvc pull`, or `weftscan run DATA`.")

    def update(self) -> None:
        """Copy what has changed, and let DVC record the result."""
        if not self._data:
            self._add_stations()
            self._versions.add_edits()
            return
        self._unfinished.touch()
        self._folder.mkdir(exist_ok=True)
        _prune(self._folder, {self._folder / name for name in self._kept})
        for name, source in self._sources.items():
            if not (self._folder / name).exists():
                _copy(source, self._folder / name)
        if Path() not in prefixes(self._data):
            mark = self._folder / COMBINED_MARK
            mark.write_text("Each folder here is read as a set of its own.\n")
        self._add_stations()
        self._versions.add_copy(self._data)
        self._unfinished.unlink()

    def _add_stations(self) -> None:
        if self._stations:
            add_stations(self._stations, self._folder)

    def _plan_copy(self) -> None:
        for folder in self._data:
            if folder.resolve().is_relative_to(self._folder.resolve()):
                raise UserError(
                    f"{folder} is in {self._folder}, which would be replaced. Copy it elsewhere."
                )
        self._sources = {
            prefix / name: root / name
            for prefix, root in prefixes(self._data).items()
            for name in list_files(root)
            if not _is_dvc_file(name)
        }
        present = set(list_files(self._folder)) if self._folder.exists() else set()
        gathered = {name for name in present if name.parts[0] in GATHERED}
        self._kept = gathered | {
            name
            for name in present & self._sources.keys()
            if _is_same(self._sources[name], self._folder / name)
        }
        if present - gathered and not self._unfinished.exists():
            self._refuse_to_lose_edits(present)

    def _refuse_to_lose_edits(self, present: set[Path]) -> None:
        """Stop if the mirror was changed since the last copy, in a way that DATA was not."""
        if not self._versions.record.exists():
            raise UserError(
                f"{self._folder} is not weftscan's. Move it, or choose another --workspace."
            )
        copied = self._versions.listing(self._versions.last_copy().version)
        namesakes = defaultdict(list)  # a file's path changes when a folder is added or removed
        for source in self._sources.values():
            namesakes[source.name].append(source)
        edited = [
            name
            for name in present - self._kept - {Path(COMBINED_MARK)}
            if md5_of(self._folder / name) != copied.get(name)
            and not any(_is_same(other, self._folder / name) for other in namesakes[name.name])
        ]
        deleted = (copied.keys() - present) & self._sources.keys()
        if lost := sorted([*edited, *deleted]):
            others = f" and {len(lost) - 1} more files" if len(lost) > 1 else ""
            raise UserError(
                f"Copying DATA would overwrite your changes to {self._folder / lost[0]}{others}. "
                "Run without DATA to train on them, make them in DATA too, or delete "
                f"{self._folder} to drop them."
            )


def _is_dvc_file(name: Path) -> bool:
    """Whether it is DVC's bookkeeping, which DVC refuses inside a folder that it versions."""
    return name.suffix == ".dvc" or name.name in DVC_FILES


def _is_same(one: Path, other: Path) -> bool:
    # By content: a corrected label can keep its size and, once unzipped, its date.
    return filecmp.cmp(one, other, shallow=False)


def _prune(folder: Path, kept: set[Path]) -> None:
    """Delete every file but those to be kept, and the folders that this leaves empty."""
    for path in list(folder.iterdir()):
        if path.is_dir() and not path.is_symlink():
            _prune(path, kept)
            if not any(path.iterdir()):
                path.rmdir()
        elif path not in kept:
            path.unlink()


def _copy(source: Path, copy: Path) -> None:
    try:
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, copy)
    except OSError as error:
        raise UserError(
            f"{source} can't be copied to {copy}: {error.strerror}. "
            "Mend that, and repeat the command."
        ) from error
