"""The splits that a run on a cluster must keep: the workspace's, and every registered version's."""

import tempfile
from pathlib import Path

from weftscan.common.files import digest
from weftscan.common.storage import open_storage
from weftscan.data.history import HISTORY, History, format_history, merge_histories, read_history
from weftscan.kubeflow.revision import Revision, stage_settings
from weftscan.registry.registration import model_name
from weftscan.registry.store import Store
from weftscan.registry.versions import RegisteredModel


def pin_splits(revision: Revision, storage: str, image: str) -> str:
    """Store the splits once for each input of `ingest`, and give their name in `storage`.

    A run adds to the registered splits, so collecting them anew would outdate its own cache.
    """
    model = revision.params.registration.name
    key = digest(revision.data.md5, stage_settings(revision.params, "ingest"), model, image)
    name, shelf = f"splits/{key}.csv", open_storage(storage)
    if shelf.read(name) is None:
        shelf.write(name, format_history(merge_histories([revision.history, *_registered(model)])))
    return name


def _registered(name: str) -> list[History]:
    """The splits of every registered version, the sample's too."""
    histories = []
    with Store.server().connect() as client:
        for synthetic in (False, True):
            model = RegisteredModel(client, model_name(name, synthetic))
            for version in model.versions().values():
                with tempfile.TemporaryDirectory() as folder:
                    histories.append(read_history(model.download(version, HISTORY, Path(folder))))
    return histories
