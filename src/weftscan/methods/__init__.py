"""The table of methods.

A method is a folder with `settings.py` (its section of params.yaml), `network.py`, `loss.py` and
`recipe.py`. Only the settings are imported here, so that reading the table needs no torch.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

from weftscan.common.errors import UserError
from weftscan.common.settings import MethodSettings
from weftscan.methods.weftnet.settings import WeftnetSettings

if TYPE_CHECKING:
    from weftscan.inference.bundle import Task
    from weftscan.methods.common.interface import Recipe

METHODS: dict[str, type[MethodSettings]] = {
    "weftnet": WeftnetSettings,
}


def check_method_name(name: str) -> None:
    if name not in METHODS:
        raise UserError(f"There is no method `{name}`. Choose from: {', '.join(METHODS)}.")


def recipe_for(settings: MethodSettings, task: Task) -> Recipe:
    """The recipe in the folder that these settings come from."""
    folder = type(settings).__module__.rpartition(".")[0]
    recipe: Recipe = import_module(f"{folder}.recipe").recipe(settings, task)
    return recipe
