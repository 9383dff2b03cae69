"""The two kinds of model that can learn a style: a bundle folder, and a registered version."""

import fcntl
import os
import shlex
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from weftscan.common.console import note
from weftscan.common.errors import UserError
from weftscan.common.files import LEARNED_STYLES, shown
from weftscan.inference.bundle import Bundle
from weftscan.inference.identity import bundle_id
from weftscan.jobs.kept_images import KeptImages
from weftscan.loading.caches import bundle_cache, user_cache
from weftscan.loading.references import MODEL_URI, find_bundle
from weftscan.loading.registered import registered_model
from weftscan.methods import METHODS
from weftscan.params import load_params
from weftscan.workspace.layout import MIRROR, Workspace
from weftscan.workspace.lock import locked

REMEDY = (
    "Leave out --model to teach the champion, or copy this model with `weftscan export` and teach "
    "the copy."
)


class Learner(NamedTuple):
    """A model that nobody else is teaching."""

    folder: Path  # its bundle, for reading
    kept: KeptImages
    save: Callable[[Bundle, str], dict[str, Any]]  # stores the bundle with a style, and says where


@contextmanager
def open_learner(reference: str, workspace: Workspace) -> Iterator[Learner]:
    """Find the model that a reference names, and hold its lock."""
    if reference in METHODS and not Path(reference, Bundle.FILE).exists():
        raise UserError(f"The next `run` replaces the workspace's latest {reference}. {REMEDY}")
    is_folder = find_bundle(reference, workspace).folder == Path(reference)
    with _in_folder(Path(reference)) if is_folder else _in_registry(reference, workspace) as found:
        yield found


@contextmanager
def _in_folder(folder: Path) -> Iterator[Learner]:
    """A bundle that is changed in place. All that changes is in one file, which is replaced."""
    Bundle.load(folder)  # which explains a folder that is no bundle
    _refuse_managed(folder)
    images = folder / LEARNED_STYLES

    def save(bundle: Bundle, _: str) -> dict[str, Any]:
        bundle.save(folder)
        note(f"To train on its images: weftscan run DATA {shlex.quote(shown(images))}")
        return {"model": shown(folder), "bundle_id": bundle_id(folder)}

    handle = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(handle, fcntl.LOCK_EX)  # another `learn` takes only seconds, so wait
        yield Learner(folder, KeptImages(images, images / ".replaced"), save)
    finally:
        os.close(handle)


def _refuse_managed(folder: Path) -> None:
    """Refuse a bundle that DVC, MLflow or a cache knows by its content."""
    place = folder.resolve()
    workspaces = [own for own in map(Workspace, place.parents) if own.exists]
    managed = [user_cache(), *(top for own in workspaces for top in (own.outputs, own.local))]
    is_mlflows = (place.parent.parent / "MLmodel").exists()
    if is_mlflows or any(place.is_relative_to(top.resolve()) for top in managed):
        raise UserError(f"{folder} belongs to the pipeline or the registry. {REMEDY}")


@contextmanager
def _in_registry(reference: str, workspace: Workspace) -> Iterator[Learner]:
    """A version, which gets a successor. The images go to the workspace's data."""
    _require_data(workspace)
    uri = MODEL_URI.fullmatch(reference)
    with locked(workspace), registered_model(workspace, uri["name"] if uri else None) as model:
        from weftscan.registry.learned import register_learned  # MLflow is set up by now

        base = model.find(uri["reference"] if uri else reference)
        folder = model.fetch(base, bundle_cache(workspace))

        def save(bundle: Bundle, style: str) -> dict[str, Any]:
            learned = register_learned(model, base, folder, bundle, style)
            if learned.champion != learned.version:
                note(f"To make it the champion: weftscan promote {learned.version}")
            _say_if_unused(workspace)
            return {"model": f"{model.name} version {learned.version}", **learned._asdict()}

        attic = workspace.local / "replaced-styles"
        yield Learner(folder, KeptImages(workspace.mirror / LEARNED_STYLES, attic), save)


def _require_data(workspace: Workspace) -> None:
    if not workspace.exists:
        raise UserError(
            f"{workspace.root} is no workspace, so the images could not be kept for the next run. "
            "Name one with --workspace, or give an exported bundle as --model."
        )
    # Otherwise the next run would take the new images for all of the data.
    if (workspace.root / f"{MIRROR}.dvc").exists() and not workspace.mirror.exists():
        raise UserError(f"{workspace.mirror} is missing. Run `dvc pull`, and repeat the command.")


def _say_if_unused(workspace: Workspace) -> None:
    if (data := load_params(workspace.own_params).data) != MIRROR:
        note(
            f"This workspace trains on {data}. It uses the kept images from `weftscan run DATA` on."
        )
