"""How a workspace's settings differ from the packaged ones, since flags add up from run to run."""

import json
from collections.abc import Iterator
from typing import Any

from weftscan.params import DEFAULTS, Params, read_yaml
from weftscan.workspace.edits import EditedParams, changes_from_flags


def describe_settings(params: Params) -> str:
    """The nearest preset, and each setting that differs from it, as `--set` would take it."""
    own = params.as_written()
    del own["data"]  # it is no choice of settings
    by_preset = {}
    for name in (None, *read_yaml(DEFAULTS / "presets.yaml")):
        packaged = EditedParams(None, changes_from_flags([], preset=name)).params
        by_preset[name] = list(_differences(own, packaged.as_written()))
    nearest = min(by_preset, key=lambda name: len(by_preset[name]))
    base = f"the {nearest} preset" if nearest else "the defaults"
    return f"{base}, but for {', '.join(by_preset[nearest])}" if by_preset[nearest] else base


def _differences(own: dict[str, Any], packaged: dict[str, Any], prefix: str = "") -> Iterator[str]:
    for key, value in own.items():
        if isinstance(value, dict) and packaged[key]:  # an empty section's keys are the user's
            yield from _differences(value, packaged[key], f"{prefix}{key}.")
        elif value != packaged[key]:
            text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            yield f"{prefix}{key}={text}"
