"""The commands that list, choose and export registered models."""

import shlex
from datetime import datetime
from typing import Annotated, Any

from typer import Argument, Option

from weftscan.cli.options import HERE, JsonOption, ModelOption, OutOption, WorkspaceOption
from weftscan.cli.output import print_json, print_result, print_table, wants_json
from weftscan.common.console import note
from weftscan.workspace.layout import Workspace

ReasonOption = Annotated[str, Option("--reason", metavar="TEXT", help="Why, for the record.")]
NO_REASON = "No reason was given."


def models(workspace: WorkspaceOption = HERE, as_json: JsonOption = False) -> None:
    """List the registered versions, the gate's decisions, and who changed the champion."""
    from weftscan.loading.registered import registered_model

    with registered_model(Workspace(workspace)) as model:
        from weftscan.registry.promotion import stored_decision

        aliases, versions, changes = model.aliases(), model.versions(), model.changes()
    decisions = {number: stored_decision(version.tags) for number, version in versions.items()}
    rows: list[dict[str, Any]] = [
        {
            "name": version.name,
            "version": number,
            "aliases": [alias for alias, holder in aliases.items() if holder == number],
            "method": version.tags.get("method"),
            "registered": f"{datetime.fromtimestamp(version.creation_timestamp / 1000):%F %R}",
            "synthetic": version.tags.get("synthetic") == "true",
            **{key: float(value) for key, value in version.tags.items() if key.startswith("val_")},
            "gate": (decision := decisions[number]) and decision.outcome,
            "reasons": [check.reason for check in decision.checks] if decision else [],
            "changes": [change.model_dump() for change in changes if change.version == number],
        }
        for number, version in versions.items()
    ]
    if wants_json(as_json):
        print_json(rows)
        return
    columns = ("version", "aliases", "gate", "method", "registered", "val_map50")
    shown = (row | {"aliases": ", ".join(row["aliases"])} for row in rows)
    print_table((model.name, *columns[1:]), ([row.get(c) or "" for c in columns] for row in shown))
    if changes:
        print()
        print_table(
            ("champion", "by", "who", "when (UTC)", "why"),
            ((c.version, c.action, c.who, c.when[:16].replace("T", " "), c.why) for c in changes),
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

    origin = export_bundle(find_bundle(model, Workspace(workspace)), out)
    print_result({"model": origin.name, "bundle_id": origin.bundle_id, "out": str(out)}, as_json)
    note(
        f"Copy this folder to the line, and give `--model {shlex.quote(out.resolve().name)}` there."
    )
