"""The model in use, and the one that waits for the next roll."""

import shutil
import threading
import time
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from weftscan.common.console import note
from weftscan.common.errors import UserError
from weftscan.common.files import shown
from weftscan.common.settings import Device
from weftscan.inference.bundle import Bundle
from weftscan.inference.detector import Detector
from weftscan.inference.identity import ORIGIN, bundle_id, model_files
from weftscan.jobs.roll import describe
from weftscan.loading.bundles import open_bundle
from weftscan.loading.caches import user_cache
from weftscan.loading.references import OpenModel, find_bundle
from weftscan.rolls.record import ModelUsed
from weftscan.rolls.settings import GradeSettings
from weftscan.workspace.layout import Workspace

SETTLED_S = 0.5  # a bundle that has changed since is still being copied

Stamp = list[tuple[Path, int, int]]  # each file, with its size and time


class Model(NamedTuple):
    """An open model. It runs from a copy, so that its folder may be replaced in mid-roll."""

    detector: Detector
    used: ModelUsed
    rules: GradeSettings


class Models:
    """Follows a reference, such as `champion` or a folder. `newest` is always fit to run."""

    def __init__(
        self,
        reference: str,
        workspace: Workspace,
        copies: Path,
        rules_for: Callable[[Path], GradeSettings],
        device: Device = "auto",
        style: str | None = None,
    ) -> None:
        self.reference, self.workspace = reference, workspace
        self.warning: str | None = None
        self._copies, self._rules_for, self._device, self._style = copies, rules_for, device, style
        self._looking = threading.Lock()
        folder, name = find_bundle(reference, workspace)
        self.newest = self._open(folder, name)
        self._seen = _stamp(folder)

    def look(self) -> None:
        """Open what the reference names now, if that is new. A faulty one leaves the old in use."""
        with self._looking:
            try:
                self._look()
            except Exception as error:  # whatever is wrong with it, the line must go on
                warning = f"{self.newest.used.name} stays in use. {error}"
                if warning != self.warning:
                    note(f"station: {warning}")
                self.warning = warning

    def _look(self) -> None:
        is_folder = Path(self.reference).is_dir()  # naming one hashes it, so only if it changed
        folder = Path(self.reference) if is_folder else self._find()
        if (stamp := _stamp(folder)) == self._seen:
            self.warning = self.warning if is_folder else None
            return
        time.sleep(SETTLED_S)
        if _stamp(folder) != stamp:
            return
        if is_folder:
            self._seen = stamp  # a faulty one is tried again only once it changes
        self.newest = self._open(*find_bundle(self.reference, self.workspace))
        self._seen, self.warning = stamp, None
        note(f"station: the next roll is inspected by {self.newest.used.name}.")

    def _find(self) -> Path:
        return find_bundle(self.reference, self.workspace).folder

    def reopen(self, used: ModelUsed) -> Detector | None:
        """The model that a roll began with, if its copy is still there."""
        if used.bundle_id == self.newest.used.bundle_id:
            return self.newest.detector
        folder = self._copies / used.bundle_id
        is_whole = folder.is_dir() and bundle_id(folder) == used.bundle_id
        return self._detector(folder) if is_whole else None

    def drop_copies_but(self, in_use: ModelUsed) -> None:
        if self._looking.acquire(blocking=False):  # or else they go at the next roll
            try:
                for folder in self._copies.iterdir():
                    if folder.name not in (in_use.bundle_id, self.newest.used.bundle_id):
                        shutil.rmtree(folder)
            finally:
                self._looking.release()

    def _open(self, folder: Path, name: str) -> Model:
        rules, copy = self._rules_for(folder), self._copy(folder)
        detector = self._detector(copy)
        if detector.bundle.thresholds is None:
            raise UserError(f"{folder} has no thresholds yet. Use the bundle from `evaluate`.")
        detector.bundle.require_style(self._style)
        if not (folder / ORIGIN).exists() and folder == Path(self.reference):
            made = datetime.fromtimestamp((folder / Bundle.FILE).stat().st_mtime)
            name = f"{shown(folder.resolve().name)} of {made:%Y-%m-%d %H:%M}"  # it has no version
        return Model(detector, describe(OpenModel(detector, copy, name)), rules)

    def _detector(self, folder: Path) -> Detector:
        return open_bundle(folder, self._device, cache=user_cache() / "compiled")

    def _copy(self, folder: Path) -> Path:
        Bundle.load(folder)  # which explains a folder that is no bundle
        draft = self._copies / "draft"
        shutil.rmtree(draft, ignore_errors=True)
        for name in model_files(folder):
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(folder / name, draft / name)
        copy = self._copies / bundle_id(draft)
        if copy.exists() and bundle_id(copy) == copy.name:
            shutil.rmtree(draft)
            return copy
        shutil.rmtree(copy, ignore_errors=True)  # a power cut has damaged it
        return draft.rename(copy)


def _stamp(folder: Path) -> Stamp:
    paths = (folder / name for name in model_files(folder))
    return [(path, (status := path.stat()).st_size, status.st_mtime_ns) for path in paths]
