"""From a version or an alias to its bundle, through MLflow's registry and a local cache."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from weftscan import __version__
from weftscan.common.errors import UserError
from weftscan.common.files import SYNTHETIC_MARK
from weftscan.loading.answers import remembered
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
    listed = list_model(workspace, name)["versions"] if Store.of(workspace.root).database else []
    for row in listed:
        folder = cached_bundle(cache, str(row["bundle_id"]))
        if reference in (str(row["version"]), *row["aliases"]) and folder.exists():
            return FoundBundle(folder, f"{name} version {row['version']}")
    with registered_model(workspace, name) as model:
        version = model.find(reference)
        return FoundBundle(model.fetch(version, cache), f"{name} version {version.version}")


def champion_of(workspace: Workspace) -> FoundBundle | None:
    """The champion for the workspace's present data, if there is one yet."""
    listed = [] if Store.of(workspace.root).is_new else list_model(workspace)["versions"]
    has_champion = any("champion" in row["aliases"] for row in listed)
    return find_registered("champion", workspace) if has_champion else None


def list_model(workspace: Workspace, name: str | None = None) -> Any:
    """What `describe_model` says of a model. An unchanged local registry needs no MLflow for it."""

    def ask() -> Any:
        with registered_model(workspace, name) as model:
            from weftscan.registry.listing import describe_model  # MLflow is set up by now

            return describe_model(model)

    name = name or _own_name(workspace)
    return remembered(Store.of(workspace.root), f"weftscan {__version__} lists {name}", ask)


@contextmanager
def registered_model(workspace: Workspace, name: str | None = None) -> Iterator[RegisteredModel]:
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
    params = load_params(workspace.own_params)
    info, data = workspace.outputs / "dataset/dataset.json", workspace.root / params.data
    synthetic = info.exists() and json.loads(info.read_bytes())["synthetic"]
    if synthetic and data.is_dir():  # after `run --no-train`, the data set is of earlier data
        synthetic = any(data.rglob(SYNTHETIC_MARK))
    return model_name(params.registration.name, synthetic)
