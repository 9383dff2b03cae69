"""From what the user calls a model to its bundle. An alias is looked up on every call."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from weftscan.common.errors import UserError
from weftscan.common.settings import Device
from weftscan.inference.bundle import Bundle
from weftscan.inference.detector import Detector
from weftscan.loading.bundles import open_bundle
from weftscan.methods import METHODS
from weftscan.registry.registration import cached_bundle, model_name
from weftscan.registry.store import Store
from weftscan.workspace.layout import Workspace

if TYPE_CHECKING:
    from weftscan.registry.versions import RegisteredModel

MODEL_URI = re.compile(r"models:/(?P<name>\w[\w.-]*)[@/](?P<reference>[\w-]+)")


def open_detector(reference: str, workspace: str | os.PathLike[str], device: Device) -> Detector:
    return open_found(find_bundle(reference, Workspace(Path(workspace)))[0], device)


def open_found(folder: Path, device: Device) -> Detector:
    return open_bundle(folder, device, cache=_user_cache() / "compiled")


def find_bundle(reference: str, workspace: Workspace) -> tuple[Path, str]:
    """The folder, and what to call it in a report."""
    name = None
    if uri := MODEL_URI.fullmatch(reference):
        name, reference = uri["name"], uri["reference"]
    elif reference.startswith("models:"):
        raise UserError(f"{reference} must read models:/NAME@ALIAS or models:/NAME/VERSION.")
    elif (Path(reference) / Bundle.FILE).exists() or os.sep in reference:
        return Path(reference), "a bundle folder"
    elif reference in METHODS:
        bundle = workspace.evaluated(reference) / "bundle"
        if not bundle.exists():
            raise UserError(f"{bundle} does not exist. Run `weftscan run --methods {reference}`.")
        return bundle, f"the workspace's latest {reference}"
    cache = workspace.local / "models" if workspace.exists else _user_cache() / "models"
    name = name or _own_name(workspace)
    known = Store.of(workspace.root).local_version(name, reference)
    if known and cached_bundle(cache, known[1]).exists():
        return cached_bundle(cache, known[1]), f"{name} version {known[0]}"
    with registered_model(workspace, name) as model:
        version = model.find(reference)
        return model.fetch(version, cache), f"{model.name} version {version.version}"


@contextmanager
def registered_model(workspace: Workspace, name: str | None = None) -> Iterator["RegisteredModel"]:
    """By default the one that the workspace's present data is registered under."""
    store = Store.of(workspace.root)
    if store.is_new:
        raise UserError(
            f"No model is registered in {store.database}. Train one with `weftscan run DATA`, "
            "or name a --workspace that has one."
        )
    with store.connect() as client:
        from weftscan.registry.versions import RegisteredModel

        yield RegisteredModel(client, name or _own_name(workspace))


def _own_name(workspace: Workspace) -> str:
    from weftscan.params import load_params

    info = workspace.outputs / "dataset/dataset.json"
    synthetic = info.exists() and json.loads(info.read_bytes())["synthetic"]
    return model_name(load_params(workspace.own_params).registration.name, synthetic)


def _user_cache() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "weftscan"
