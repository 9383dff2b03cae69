"""Finding the champion that a training run may go on from."""

from pathlib import Path

from weftscan.common.console import note
from weftscan.common.errors import UserError
from weftscan.common.storage import open_storage
from weftscan.loading.origin import name_of
from weftscan.loading.registered import champion_of
from weftscan.training.start import Start
from weftscan.workspace.layout import Workspace


def find_champion(address: str | None, workspace: Workspace) -> Start | None:
    """The champion at an address, or else the workspace's. None if there is none yet.

    An address is a bundle's folder, or the file that a cluster's first step has stored.
    """
    if address is None:
        try:
            found = champion_of(workspace) if workspace.exists else None
        except UserError as error:  # a registry that is down must not cost a night's training
            note(f"train: starting afresh, as the champion can't be had. {error}")
            return None
        return Start.of(*found) if found else None
    if not address.endswith(".json"):
        return Start.of(Path(address), name_of(Path(address)))
    shelf, _, name = address.rpartition("/")
    content = open_storage(shelf or ".").read(name)
    return Start.model_validate_json(content) if content else None
