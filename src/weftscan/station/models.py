"""The model in use, and the one that waits for the next roll."""

import shutil
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from weftscan.common.console import note
from weftscan.common.errors import UserError
from weftscan.common.files import shown, write_atomically
from weftscan.common.settings import Device
from weftscan.common.stored import Stored
from weftscan.inference.bundle import Bundle
from weftscan.inference.detector import Detector
from weftscan.inference.identity import ORIGIN, bundle_id, model_files
from weftscan.jobs.roll import describe
from weftscan.loading.bundles import open_bundle
from weftscan.loading.caches import user_cache
from weftscan.loading.origin import FoundBundle
from weftscan.loading.references import OpenModel, find_bundle
from weftscan.rolls.record import ModelUsed
from weftscan.rolls.settings import GradeSettings
from weftscan.workspace.layout import Workspace

SETTLED_S = 0.5  # a bundle that has changed since is still being copied
START_PATIENCE_S = 30  # with a registry, if the station has a copy to go on with

Stamp = list[tuple[Path, int, int]]  # each file, with its size and time


class Model(NamedTuple):
    """An open model. It runs from a copy, so that its folder may be replaced in mid-roll."""

    detector: Detector
    used: ModelUsed
    rules: GradeSettings


class Newest(Stored):
    """Which of the copies a reference named when it was last opened."""

    FILE = "newest.json"
    MADE_BY = "station"

    reference: str
    workspace: str
    model: ModelUsed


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
        self._seen: Stamp | None = None
        self._workspace_name = shown(workspace.root.resolve())
        kept = self._kept()
        try:
            folder, name = self._find_within(START_PATIENCE_S if kept else None)
            self.newest = self._open(folder, name)
            self._seen = _stamp(folder)
        except Exception as error:  # a line must start after a power cut, before its servers do
            if not kept:
                raise
            copy = copies / kept.bundle_id
            self.newest = Model(self._fit_detector(copy), kept, rules_for(copy))
            self._warn(error)

    @property
    def is_out_of_reach(self) -> bool:
        """Whether the latest look at a registry failed, so that another is not worth a wait."""
        return bool(self.warning) and not Path(self.reference).is_dir()

    def look(self) -> None:
        """Open what the reference names now, if that is new. A faulty one leaves the old in use."""
        with self._looking:
            try:
                self._look()
            except Exception as error:  # whatever is wrong with it, the line must go on
                self._warn(error)

    def _warn(self, error: Exception) -> None:
        warning = f"{self.newest.used.name} stays in use. {error}"
        if warning != self.warning:
            note(f"station: {warning}")
        self.warning = warning

    def _kept(self) -> ModelUsed | None:
        """The model that this reference named last time, if its copy is whole."""
        with suppress(UserError):  # there is none at the first start
            last = Newest.load(self._copies)
            if (last.reference, last.workspace) == (shown(self.reference), self._workspace_name):
                return last.model if self._has_copy(last.model) else None
        return None

    def _find_within(self, seconds: float | None) -> FoundBundle:
        """MLflow waits for minutes on a server that is silent, so it is left to that alone."""
        found: Future[FoundBundle] = Future()

        def find() -> None:
            with self._looking:
                try:
                    found.set_result(find_bundle(self.reference, self.workspace))
                except Exception as error:
                    found.set_exception(error)

        threading.Thread(target=find, name="finding", daemon=True).start()
        try:
            return found.result(seconds)
        except TimeoutError:
            raise UserError(f"The look for {self.reference} has had no answer.") from None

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
        return self._detector(self._copies / used.bundle_id) if self._has_copy(used) else None

    def _has_copy(self, used: ModelUsed) -> bool:
        folder = self._copies / used.bundle_id
        return folder.is_dir() and bundle_id(folder) == used.bundle_id

    def drop_copies_but(self, in_use: ModelUsed) -> None:
        if self._looking.acquire(blocking=False):  # or else they go at the next roll
            try:
                for folder in self._copies.glob("*/"):
                    if folder.name not in (in_use.bundle_id, self.newest.used.bundle_id):
                        shutil.rmtree(folder)
            finally:
                self._looking.release()

    def _open(self, folder: Path, name: str) -> Model:
        rules, copy = self._rules_for(folder), self._copy(folder)
        if Bundle.load(copy).thresholds is None:
            raise UserError(f"{folder} has no thresholds yet. Use the bundle from `evaluate`.")
        detector = self._fit_detector(copy)
        if not (folder / ORIGIN).exists() and folder == Path(self.reference):
            made = datetime.fromtimestamp((folder / Bundle.FILE).stat().st_mtime)
            name = f"{shown(folder.resolve().name)} of {made:%Y-%m-%d %H:%M}"  # it has no version
        used = describe(OpenModel(detector, copy, name))
        self._remember(used, folder)
        return Model(detector, used, rules)

    def _remember(self, used: ModelUsed, folder: Path) -> None:
        """Keep what it takes to start from the copy: its name, and the rules that it carries."""
        origin = self._copies / used.bundle_id / ORIGIN
        if (folder / ORIGIN).exists():
            write_atomically(origin, (folder / ORIGIN).read_bytes())
        else:
            origin.unlink(missing_ok=True)
        last = Newest(reference=shown(self.reference), workspace=self._workspace_name, model=used)
        last.save(self._copies)

    def _fit_detector(self, folder: Path) -> Detector:
        detector = self._detector(folder)
        detector.bundle.require_style(self._style)
        return detector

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
