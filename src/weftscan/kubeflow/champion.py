"""Handing the champion to the pods that train, which have no access to MLflow."""

import tempfile
from pathlib import Path

from weftscan.common.storage import open_storage
from weftscan.registry.store import Store
from weftscan.registry.versions import CHAMPION, RegisteredModel
from weftscan.training.start import Start


def shelve_champion(name: str, storage: str) -> str:
    """Put the model's champion in `storage`, if it has one, and give the file's name there.

    The name never changes, or each promotion would outdate the cached training that led to it.
    """
    shelf, file = open_storage(storage), f"champions/{name}.json"
    with Store.server().connect() as client, tempfile.TemporaryDirectory() as cache:
        model = RegisteredModel(client, name)
        if CHAMPION not in model.aliases():
            shelf.remove(file)
            return file
        version = model.find(CHAMPION)
        start = Start.of(model.fetch(version, Path(cache)), f"{name} version {version.version}")
    shelf.write(file, start.model_dump_json().encode())
    return file
