"""DVC's record of the workspace's data, and what a new version drops from the one before."""

import json
import shlex
from pathlib import Path
from typing import Any, NamedTuple

from weftscan.common.console import note
from weftscan.common.files import write_atomically
from weftscan.imaging.images import IMAGE_SUFFIXES
from weftscan.params import read_yaml, write_yaml
from weftscan.workspace.layout import MIRROR, Workspace

Listing = dict[Path, str]  # each file's MD5, by its path in the mirror


class Copy(NamedTuple):
    """The last copy of DATA. It is kept in the `.dvc` file, so that it travels with git."""

    version: str
    folders: list[str]


class DataVersions:
    """The versions of the mirror. A version's name is DVC's hash of its listing."""

    def __init__(self, repo: Any, workspace: Workspace) -> None:
        self._repo = repo
        self._workspace = workspace
        self.record = workspace.root / f"{MIRROR}.dvc"

    def last_copy(self) -> Copy:
        content = read_yaml(self.record)
        # A workspace of release 0.1.0 names no copy, so its present version stands for one.
        unnamed = {"version": content["outs"][0]["md5"], "folders": []}
        return Copy(**content.get("meta", {}).get("copy", unnamed))

    def listing(self, version: str) -> Listing:
        """A version's files, or none if DVC's cache lacks that version."""
        path = Path(self._repo.cache.local.oid_to_path(version))
        entries = json.loads(path.read_bytes()) if path.exists() else []
        return {Path(entry["relpath"]): entry["md5"] for entry in entries}

    def add_edits(self) -> None:
        """Record the mirror as it is, with whatever the user has changed in it."""
        if not self.record.exists():
            self._repo.add(str(self._workspace.mirror))
            self._name_copy(Copy("", []))  # none of it came from DATA
        elif self._repo.status([str(self.record)]):
            self._name_copy(self.last_copy())
            self._repo.add(str(self._workspace.mirror))

    def add_copy(self, data: list[Path]) -> None:
        """Record the mirror as a copy of `data`, and say what that drops."""
        folders = [str(folder.resolve()) for folder in data]
        if not self.record.exists():
            self._repo.add(str(self._workspace.mirror))
        elif self._repo.status([str(self.record)]):
            earlier, earlier_folders = self._current(), self.last_copy().folders
            saved = self._workspace.local / "earlier-data" / f"{earlier[:8]}.yaml"
            write_atomically(saved, self.record.read_bytes())
            self._repo.add(str(self._workspace.mirror))
            left_out = [folder for folder in earlier_folders if folder not in folders]
            self._say_what_is_dropped(earlier, saved, left_out, folders)
        self._name_copy(Copy(self._current(), folders))

    def _current(self) -> str:
        return str(read_yaml(self.record)["outs"][0]["md5"])

    def _name_copy(self, copy: Copy) -> None:
        content = read_yaml(self.record)
        content.setdefault("meta", {})["copy"] = copy._asdict()
        write_yaml(self.record, content)

    def _say_what_is_dropped(
        self, earlier: str, saved: Path, left_out: list[str], folders: list[str]
    ) -> None:
        before, now = self.listing(earlier), self.listing(self._current())
        kept = set(now.values())  # by content, as a file's path changes when a folder is added
        gone = sorted(name for name, md5 in before.items() if md5 not in kept)
        if not gone:
            return
        root = self._workspace.root
        dropped = [name for name in gone if name not in now]
        count = f"{len(gone)} of the workspace's {len(before)} earlier files"
        example = max(dropped or gone, key=lambda name: name.suffix.lower() in IMAGE_SUFFIXES)
        if dropped or left_out:
            note(
                f"data: DATA takes the place of the earlier data. {count} are dropped, such as "
                f"{example}, and this run neither learns from them nor scores on them."
            )
            every_folder = [*(left_out or ["EARLIER_FOLDER"]), *folders]
            command = shlex.join(["weftscan", "run", *every_folder, "--workspace", str(root)])
            note(f"  To keep them, give every folder: {command}")
        else:
            note(f"data: {count} are replaced by DATA's, such as {example}.")
        note(
            f"  To bring the earlier data back: cd {shlex.quote(str(root))} && "
            f"cp {saved.relative_to(root)} {self.record.name} && dvc checkout {self.record.name}"
        )
