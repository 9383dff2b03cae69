"""Registering a version's successor, which differs from it by one learned style."""

import json
import shutil
import tempfile
from pathlib import Path
from typing import NamedTuple

from mlflow.entities.model_registry import ModelVersion

from weftscan.data.history import HISTORY
from weftscan.inference.bundle import Bundle
from weftscan.inference.identity import bundle_id
from weftscan.registry.changes import Change
from weftscan.registry.lock import locked
from weftscan.registry.packaging import save_pyfunc
from weftscan.registry.promotion import DECISION_TAG, TERMS_TAG, crown
from weftscan.registry.store import Store
from weftscan.registry.tracking import open_experiment
from weftscan.registry.versions import CHAMPION, STYLES_TAG, RegisteredModel

BASE_TAG = "learned_from"  # the version whose network and validation scores it shares


class Learned(NamedTuple):
    version: int
    champion: int | None
    bundle_id: str


def register_learned(
    model: RegisteredModel, base: ModelVersion, base_folder: Path, bundle: Bundle, style: str
) -> Learned:
    """Register the base's files with this bundle, as champion if the base still is."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = shutil.copytree(base_folder, Path(scratch) / "bundle")
        bundle.save(folder)
        identity = bundle_id(folder)
        version = model.holding(identity) or _add(model, base, folder, style)
    with locked(model.client, model.name):
        champion = model.aliases().get(CHAMPION)
        if champion == int(base.version) != version:
            why = f"Learned the style {style}."
            crown(model, Change(action="learn", version=version, replaced=champion, why=why))
            champion = version
    return Learned(version, champion, identity)


def _add(model: RegisteredModel, base: ModelVersion, folder: Path, style: str) -> int:
    """Log the bundle in `folder`, with the base's splits, in a run of its own, and register it."""
    client, draft = model.client, folder.with_name("model")
    save_pyfunc(folder, draft)
    model.download(base, HISTORY, draft)
    experiment = open_experiment(client, Store.at(client.tracking_uri), model.name)
    origin = {BASE_TAG: str(base.version)}
    run = client.create_run(experiment, tags=origin | {"style": style}, run_name="learn").info
    client.log_artifacts(run.run_id, str(draft), "model")
    client.set_terminated(run.run_id)
    tags = {key: text for key, text in base.tags.items() if key not in (DECISION_TAG, TERMS_TAG)}
    tags |= {"bundle": bundle_id(folder), STYLES_TAG: json.dumps(list(Bundle.load(folder).styles))}
    source = f"{run.artifact_uri}/model"
    return int(client.create_model_version(model.name, source, run.run_id, tags | origin).version)
