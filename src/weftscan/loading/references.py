"""From what the user calls a model to its bundle, and to an open detector."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from weftscan.common.errors import UserError
from weftscan.common.settings import Device
from weftscan.inference.bundle import Bundle
from weftscan.inference.detector import Detector
from weftscan.inference.identity import bundle_id
from weftscan.loading.bundles import open_bundle
from weftscan.loading.caches import user_cache
from weftscan.loading.origin import FoundBundle, name_of
from weftscan.methods import METHODS
from weftscan.workspace.layout import Workspace

MODEL_URI = re.compile(r"models:/(?P<name>\w[\w.-]*)[@/](?P<reference>[\w-]+)")


@dataclass(frozen=True)
class OpenModel:
    """A detector, with the bundle that it came from and what to call it in a report."""

    detector: Detector
    folder: Path
    name: str

    @property
    def bundle_id(self) -> str:
        return bundle_id(self.folder)


def open_model(reference: str, workspace: Workspace, device: Device = "auto") -> OpenModel:
    """Open a bundle folder, a method's latest bundle, a version, an alias or a `models:/` URI."""
    folder, name = find_bundle(reference, workspace)
    return OpenModel(open_bundle(folder, device, cache=user_cache() / "compiled"), folder, name)


def find_bundle(reference: str, workspace: Workspace) -> FoundBundle:
    """The bundle that a reference names now. An alias is looked up on every call."""
    if uri := MODEL_URI.fullmatch(reference):
        return _registered(uri["reference"], workspace, uri["name"])
    if reference.startswith("models:"):
        raise UserError(f"{reference} must read models:/NAME@ALIAS or models:/NAME/VERSION.")
    folder = Path(reference)
    if (folder / Bundle.FILE).exists() or os.sep in reference:
        return FoundBundle(folder, name_of(folder))
    if reference in METHODS:
        return _latest_of_method(reference, workspace)
    return _registered(reference, workspace)


def _latest_of_method(method: str, workspace: Workspace) -> FoundBundle:
    folder = workspace.evaluated(method) / "bundle"
    if not folder.exists():
        raise UserError(f"{folder} does not exist. Run `weftscan run --methods {method}`.")
    return FoundBundle(folder, f"the workspace's latest {method}")


def _registered(reference: str, workspace: Workspace, name: str | None = None) -> FoundBundle:
    from weftscan.loading.registered import find_registered  # a folder needs none of its imports

    return find_registered(reference, workspace, name)
