"""Turns command-line flags into changes to params.yaml, which keep its comments."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from weftscan.common.console import note
from weftscan.common.errors import UserError
from weftscan.methods import METHODS
from weftscan.params import DEFAULTS, Params, parse_params, read_yaml, write_yaml
from weftscan.rolls.settings import GradeSettings
from weftscan.workspace.layout import Workspace

Changes = dict[str, Any]  # by dotted key


def changes_from_flags(
    assignments: list[str],
    methods: str | None = None,
    preset: str | None = None,
    minutes: float | None = None,
) -> Changes:
    """The changes that the flags ask for. `--set` overrides the others, and all the preset."""
    changes = _preset(preset) if preset else {}
    if methods is not None:
        names = [name.strip().lower() for name in methods.split(",")]
        changes["methods"] = list(METHODS) if names == ["all"] else names
    if minutes is not None:
        changes |= {"train.minutes": minutes, "train.steps": None}
    for assignment in assignments:
        key, equals, text = assignment.partition("=")
        if not equals:
            raise UserError(f"--set {assignment}: write KEY=VALUE, such as train.steps=500.")
        try:
            changes[key.strip()] = YAML(typ="safe").load(text)
        except (YAMLError, ValueError) as error:
            raise UserError(f"--set {assignment}: the value is not valid YAML.") from error
    if changes.get("train.weights"):  # stages run in the workspace, not where the flag was typed
        changes["train.weights"] = str(Path(str(changes["train.weights"])).expanduser().absolute())
    return changes


def rules_of(workspace: Workspace, assignments: list[str]) -> GradeSettings:
    """The workspace's grading rules, or the default ones if no workspace was named."""
    if workspace.root != Path() and not workspace.exists:
        raise UserError(f"{workspace.root} is no workspace. Leave it out for the default rules.")
    return EditedParams(workspace.own_params, changes_from_flags(assignments)).params.grade


class EditedParams:
    """params.yaml with changes that have been checked, but not yet written."""

    def __init__(self, path: Path | None, changes: Changes) -> None:
        defaults = read_yaml(DEFAULTS / "params.yaml")
        source = path if path and path.exists() else DEFAULTS / "params.yaml"
        self._content = read_yaml(source)
        self._notes = []
        for key, value in changes.items():
            holder, name = _holder(self._content, key)
            if name not in holder or holder[name] != value:
                self._notes.append(f"{key}: {_shown(holder.get(name))} -> {_shown(value)}")
                holder[name] = value
        self.params: Params = parse_params(self._content, "params.yaml")
        # DVC needs every section that a stage names, even where defaults would do.
        for key in (*defaults, "augment.draw"):
            holder, name = _holder(self._content, key)
            if holder.get(name) is None:
                holder[name] = dict(flatten(defaults, sections=True))[key]
                self._notes.append(f"{key}: added, with its defaults")

    def write(self, path: Path) -> None:
        """Save the file, and print each change."""
        if self._notes or not path.exists():
            write_yaml(path, self._content)
        for line in self._notes:
            note(f"params.yaml: {line}")


def with_changes(params: Params, changes: Changes, source: str) -> Params:
    """Other settings, made from these. Messages blame a mistake on `source`."""
    content = params.as_written()
    for key, value in changes.items():
        holder, name = _holder(content, key, source)
        holder[name] = value
    return parse_params(content, source)


def _holder(content: Any, key: str, source: str = "params.yaml") -> tuple[dict[str, Any], str]:
    """The section that holds a dotted key, made if it is missing, and the key's name in it."""
    *sections, name = key.split(".")
    holder = content
    for section in sections:
        if holder.get(section) is None:
            holder[section] = {}
        holder = holder[section]
        if not isinstance(holder, dict):
            raise UserError(f"{source}: unknown setting `{key}`. `{section}` has no parts.")
    return holder, name


def _preset(name: str) -> Changes:
    presets = read_yaml(DEFAULTS / "presets.yaml")
    if name == "default":  # undoes what any other sets
        defaults = dict(flatten(read_yaml(DEFAULTS / "params.yaml")))
        return {key: defaults[key] for preset in presets.values() for key, _ in flatten(preset)}
    if name not in presets:
        raise UserError(f"There is no preset `{name}`. Choose from: default, {', '.join(presets)}.")
    return dict(flatten(presets[name]))


def flatten(values: Mapping[str, Any], sections: bool = False) -> Iterator[tuple[str, Any]]:
    """Each value under its dotted key. With `sections`, each whole section comes too."""
    for key, value in values.items():
        if sections or not isinstance(value, Mapping):
            yield key, value
        if isinstance(value, Mapping):
            yield from ((f"{key}.{inner}", v) for inner, v in flatten(value, sections))


def _shown(value: Any) -> str:
    return "null" if value is None else str(value)
