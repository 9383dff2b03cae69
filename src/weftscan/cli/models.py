"""The commands that list, choose and export registered models."""

import shlex
from typing import Annotated, Any

from typer import Argument, Option

from weftscan.cli.options import HERE, JsonOption, ModelOption, OutOption, WorkspaceOption
from weftscan.cli.output import print_json, print_result, print_table, wants_json
from weftscan.common.console import note
from weftscan.workspace.layout import Workspace

ReasonOption = Annotated[str, Option("--reason", metavar="TEXT", help="Why, for the record.")]
NO_REASON = "No reason was given."
MEASURES = {"val_found_ap": "found AP", "val_map50": "mAP50"}  # shown where a version has them


def models(workspace: WorkspaceOption = HERE, as_json: JsonOption = False) -> None:
    """List the versions, their styles, the gate's decisions, and who changed the champion."""
    from weftscan.loading.registered import list_model

    listed = list_model(Workspace(workspace))
    versions, changes = listed["versions"], listed["changes"]
    if wants_json(as_json):
        print_json(versions)
        return
    header = (listed["name"], "aliases", "gate", "method", "registered", "styles", "validation")
    print_table(header, map(_table_row, versions))
    if changes:
        print()
        print_table(("champion", "by", "who", "when (UTC)", "why"), map(_change_row, changes))


def _change_row(change: dict[str, Any]) -> tuple[Any, ...]:
    when = change["when"][:16].replace("T", " ")
    return change["version"], change["action"], change["who"], when, change["why"]


def _table_row(version: dict[str, Any]) -> tuple[Any, ...]:
    scores = [f"{title} {version[key]:.2f}" for key, title in MEASURES.items() if key in version]
    if version["drawn"]:
        scores.append("(drawn defects)")
    return (
        version["version"],
        ", ".join(version["aliases"]),
        version["gate"] or "",
        version["method"] or "",
        version["registered"],
        ", ".join(version["styles"]),
        "\n".join(scores),
    )


def promote(
    version: Annotated[str, Argument(help="A version's number or alias.")],
    reason: ReasonOption = NO_REASON,
    workspace: WorkspaceOption = HERE,
    as_json: JsonOption = False,
) -> None:
    """Make a version the champion, which `predict` uses, whatever the gate said."""
    from weftscan.loading.registered import registered_model

    with registered_model(Workspace(workspace)) as model:
        from weftscan.registry.promotion import promote

        print_result({"name": model.name, "champion": promote(model, version, reason)}, as_json)


def rollback(
    reason: ReasonOption = NO_REASON, workspace: WorkspaceOption = HERE, as_json: JsonOption = False
) -> None:
    """Bring back the champion that the present one replaced."""
    from weftscan.loading.registered import registered_model

    with registered_model(Workspace(workspace)) as model:
        from weftscan.registry.promotion import roll_back

        print_result({"name": model.name, "champion": roll_back(model, reason)}, as_json)


def export(
    out: OutOption,
    workspace: WorkspaceOption = HERE,
    model: ModelOption = "champion",
    as_json: JsonOption = False,
) -> None:
    """Write the champion, or another model, as a bundle folder to carry to the line."""
    from weftscan.jobs.export import export_bundle
    from weftscan.loading.references import find_bundle

    source = Workspace(workspace)
    origin = export_bundle(find_bundle(model, source), source, out)
    print_result({"model": origin.name, "bundle_id": origin.bundle_id, "out": str(out)}, as_json)
    note(
        f"Copy this folder to the line, and give `--model {shlex.quote(out.resolve().name)}` there."
    )
