from datetime import datetime
from typing import Annotated, Any

from typer import Argument

from weftscan.cli.options import HERE, JsonOption, WorkspaceOption
from weftscan.cli.output import print_json, print_result, print_table, wants_json
from weftscan.workspace.layout import Workspace


def models(workspace: WorkspaceOption = HERE, as_json: JsonOption = False) -> None:
    """List the registered versions."""
    from weftscan.workspace.models import registered_model

    with registered_model(Workspace(workspace)) as model:
        aliases, versions = model.aliases(), model.versions()
    rows: list[dict[str, Any]] = [
        {
            "name": version.name,
            "version": number,
            "aliases": [alias for alias, holder in aliases.items() if holder == number],
            "method": version.tags.get("method"),
            "registered": f"{datetime.fromtimestamp(version.creation_timestamp / 1000):%F %R}",
            "synthetic": version.tags.get("synthetic") == "true",
            **{key: float(value) for key, value in version.tags.items() if key.startswith("val_")},
        }
        for number, version in versions.items()
    ]
    if wants_json(as_json):
        print_json(rows)
    else:
        columns = ("version", "aliases", "method", "registered", "val_tianchi", "val_map50")
        shown = (row | {"aliases": ", ".join(row["aliases"])} for row in rows)
        header = (model.name, *columns[1:])
        print_table(header, ([row.get(column, "") for column in columns] for row in shown))


def promote(
    version: Annotated[str, Argument(help="A version's number or alias.")],
    workspace: WorkspaceOption = HERE,
    as_json: JsonOption = False,
) -> None:
    """Make a version the champion, which `predict` uses."""
    from weftscan.workspace.models import registered_model

    with registered_model(Workspace(workspace)) as model:
        number = int(model.find(version).version)
        model.promote(number)
    print_result({"name": model.name, "champion": number}, as_json)


def rollback(workspace: WorkspaceOption = HERE, as_json: JsonOption = False) -> None:
    """Bring back the champion that the present one replaced."""
    from weftscan.workspace.models import registered_model

    with registered_model(Workspace(workspace)) as model:
        print_result({"name": model.name, "champion": model.roll_back()}, as_json)
