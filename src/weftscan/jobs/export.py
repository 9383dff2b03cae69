"""Copying a model out of a workspace or a registry, as a bundle to carry to the line."""

import json
import shutil
from pathlib import Path
from typing import Any

from weftscan.common.errors import UserError
from weftscan.common.files import output_folder
from weftscan.inference.bundle import Bundle
from weftscan.inference.identity import ORIGIN, model_files
from weftscan.loading.origin import FoundBundle, Origin, is_changed_export
from weftscan.params import load_params
from weftscan.workspace.layout import Workspace


def export_bundle(found: FoundBundle, workspace: Workspace, out: Path) -> Origin:
    """Write the bundle and its origin to `out`, which may replace only an unchanged export."""
    _require_finished(found.folder)
    if out.resolve().is_relative_to(found.folder.resolve()):
        raise UserError(f"{out} is within the bundle that is to be exported. Name a new folder.")
    if is_changed_export(out):
        raise UserError(
            f"{out} has changed since a model was exported there, and the changes would be lost. "
            "Name a new folder."
        )
    with output_folder(out, "export") as draft:
        for path in model_files(found.folder):
            (draft / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(found.folder / path, draft / path)
        origin = Origin.of(draft, found.name, _rules_for(found.folder, workspace))
        origin.save(draft)
    return origin


def carried_rules(folder: Path, workspace: Workspace) -> list[str]:
    """The `--set` assignments by which a roll is graded as where this bundle was exported.

    There are none in a workspace, which has rules of its own.
    """
    if workspace.exists or not (folder / ORIGIN).exists():
        return []
    defaults = load_params().grade.model_dump()
    return [
        f"grade.{key}={json.dumps(value, ensure_ascii=False)}"
        for key, value in Origin.load(folder).rules.items()
        if value != defaults.get(key)
    ]


def _rules_for(folder: Path, workspace: Workspace) -> dict[str, Any]:
    """The grading rules to send with a bundle: the workspace's, or else those that it came with."""
    if workspace.exists:
        return load_params(workspace.own_params).grade.model_dump()
    return Origin.load(folder).rules if (folder / ORIGIN).exists() else {}


def _require_finished(folder: Path) -> None:
    """Refuse here what the line could not run."""
    bundle = Bundle.load(folder)
    if bundle.thresholds is None:
        raise UserError(f"{folder} has no thresholds yet. Export the bundle from `evaluate`.")
    for graph in bundle.graphs(bundle.runs_int8):
        if not (folder / graph).is_file():
            raise UserError(f"{folder / graph} is missing. Export a whole bundle.")
