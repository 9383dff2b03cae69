"""DVC's record of the workspace's data, and what a new version drops from the one before."""

import json
import shlex
from pathlib import Path
from typing import Any, NamedTuple

from weftscan.common.console import note
from weftscan.common.files import write_atomically
from weftscan.formats.corrections import GATHERED
from weftscan.imaging.images import IMAGE_SUFFIXES
from weftscan.params import read_yaml, write_yaml
from weftscan.workspace.layout import Workspace

Listing = dict[Path, str]  # each file's MD5, by its path in the mirror


class Copy(NamedTuple):
    """A version, and the folders that it came from. The `.dvc` file names the last copy."""

    version: str
    folders: list[str]


class DataVersions:
    """The versions of the mirror. A version's name is DVC's hash of its listing."""

    def __init__(self, repo: Any, workspace: Workspace) -> None:
        self._repo = repo
        self._workspace = workspace
        self.record = workspace.data_record

    def last_copy(self) -> Copy:
        content = read_yaml(self.record)
        # A workspace of release 0.1.0 names no copy, so its present version stands for one.
        unnamed = {"version": content["outs"][0]["md5"], "folders": []}
        return Copy(**content.get("meta", {}).get("copy", unnamed))

    def listing(self, version: str) -> Listing:
        """A version's files, or none if DVC's cache lacks that version."""
        path = Path(self._repo.cache.local.oid_to_path(version))
        entries = json.loads(path.read_bytes()) if path.is_file() else []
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
            earlier = Copy(self._current(), self.last_copy().folders)
            saved = self._workspace.local / "earlier-data" / f"{earlier.version[:8]}.yaml"
            write_atomically(saved, self.record.read_bytes())
            self._repo.add(str(self._workspace.mirror))
            self._say_what_is_dropped(earlier, saved, folders)
        self._name_copy(Copy(self._current(), folders))

    def _current(self) -> str:
        return str(read_yaml(self.record)["outs"][0]["md5"])

    def _name_copy(self, copy: Copy) -> None:
        content = read_yaml(self.record)
        content.setdefault("meta", {})["copy"] = copy._asdict()
        write_yaml(self.record, content)

    def _say_what_is_dropped(self, earlier: Copy, saved: Path, folders: list[str]) -> None:
        before, now = self.listing(earlier.version), self.listing(self._current())
        if not before and earlier.version != self._current():  # as in a fresh clone
            note(
                "data: DATA takes the place of the earlier data, which is not on this machine. To "
                f"bring that back, copy {saved} over {self.record.name}, and run `dvc pull`."
            )
        kept = set(now.values())  # by content, as a file's path changes when a folder is added
        gone = sorted(name for name, md5 in before.items() if md5 not in kept)
        gone = [name for name in gone if name.parts[0] not in GATHERED]  # a review was changed
        if not gone:
            return
        example = max(gone, key=lambda name: name.suffix.lower() in IMAGE_SUFFIXES)
        note(
            f"data: DATA takes the place of the earlier data. {len(gone)} of its {len(before)} "
            f"files are dropped or replaced, such as {example}. This run neither learns from "
            "them nor scores on them."
        )
        root = str(self._workspace.root)
        left_out = [folder for folder in earlier.folders if folder not in folders]
        if not earlier.folders and not now.keys() >= set(gone):
            left_out = ["EARLIER_FOLDER"]
        if left_out:
            command = shlex.join(["weftscan", "run", *left_out, *folders, "--workspace", root])
            note(f"  To keep them, give every folder: {command}")
        note(
            f"  To bring the earlier data back: cd {shlex.quote(root)} && "
            f"cp {saved.relative_to(root)} {self.record.name} && dvc checkout {self.record.name}"
        )
