"""From a version or an alias to its bundle, through MLflow's registry and a local cache."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from weftscan.common.errors import UserError
from weftscan.loading.caches import bundle_cache
from weftscan.loading.installation import require_training_tools
from weftscan.loading.origin import FoundBundle
from weftscan.params import load_params
from weftscan.registry.registration import cached_bundle, model_name
from weftscan.registry.store import Store
from weftscan.workspace.layout import Workspace

if TYPE_CHECKING:
    from weftscan.registry.versions import RegisteredModel


def find_registered(reference: str, workspace: Workspace, name: str | None = None) -> FoundBundle:
    """The bundle of a version or an alias. `name` is the workspace's own model by default."""
    require_training_tools(
        f"`{reference}` is not a bundle folder, and looking it up in the registry",
        "Or run `weftscan export --out DIR` where the model was trained, copy DIR here, and give "
        "`--model DIR`.",
    )
    name, cache = name or _own_name(workspace), bundle_cache(workspace)
    if known := Store.of(workspace.root).local_version(name, reference):
        number, bundle_id = known
        if (folder := cached_bundle(cache, bundle_id)).exists():  # spares MLflow's slow import
            return FoundBundle(folder, f"{name} version {number}")
    with registered_model(workspace, name) as model:
        version = model.find(reference)
        return FoundBundle(model.fetch(version, cache), f"{name} version {version.version}")


def champion_of(workspace: Workspace) -> FoundBundle | None:
    """The champion for the workspace's present data, if there is one yet."""
    if Store.of(workspace.root).is_new:
        return None
    with registered_model(workspace) as model:
        has_champion = "champion" in model.aliases()
    return find_registered("champion", workspace) if has_champion else None


@contextmanager
def registered_model(workspace: Workspace, name: str | None = None) -> Iterator["RegisteredModel"]:
    """Connect to a model in the workspace's registry, by default to the workspace's own."""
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
    """The name that models of the workspace's present data are registered under."""
    info = workspace.outputs / "dataset/dataset.json"
    synthetic = info.exists() and json.loads(info.read_bytes())["synthetic"]
    return model_name(load_params(workspace.own_params).registration.name, synthetic)
