"""The table of methods.

A method is a folder with `settings.py` (its section of params.yaml), `network.py`, `loss.py` and
`recipe.py`. Only the settings are imported here, so that reading the table needs no torch.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from weftscan.common.errors import UserError
from weftscan.methods.ca_efficientdet.settings import CaEfficientDetSettings
from weftscan.methods.capsnet.settings import CapsNetSettings
from weftscan.methods.cascade_rcnn.settings import CascadeRcnnSettings
from weftscan.methods.common.settings import MethodSettings
from weftscan.methods.weftnet.settings import WeftnetSettings
from weftscan.methods.wnet.settings import WNetSettings

if TYPE_CHECKING:
    from weftscan.inference.bundle import Task
    from weftscan.methods.common.interface import Recipe

METHODS: dict[str, type[MethodSettings]] = {
    "weftnet": WeftnetSettings,
    "wnet": WNetSettings,
    "ca-efficientdet": CaEfficientDetSettings,
    "cascade-rcnn": CascadeRcnnSettings,
    "capsnet": CapsNetSettings,
}


def check_method_name(name: str) -> None:
    if name not in METHODS:
        raise UserError(f"There is no method `{name}`. Choose from: {', '.join(METHODS)}.")


def folder_of(settings: type[MethodSettings]) -> str:
    return settings.__module__.split(".")[-2]


def recipe_for(settings: MethodSettings, task: Task) -> Recipe:
    """The recipe in the folder that these settings come from."""
    recipe: Recipe = import_module(f"{__name__}.{folder_of(type(settings))}.recipe").recipe(
        settings, task
    )
    return recipe
