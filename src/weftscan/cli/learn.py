"""`weftscan learn`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from weftscan.cli.options import HERE, JsonOption, WorkspaceOption
from weftscan.cli.output import print_json, print_table, wants_json
from weftscan.workspace.layout import Workspace


def learn(
    folder: Annotated[Path, Argument(metavar="GOOD_FOLDER", help="About 20 images of one fabric.")],
    style: Annotated[str, Option(metavar="NAME", help="What to call the fabric.")],
    workspace: WorkspaceOption = HERE,
    model: Annotated[
        str, Option(metavar="REF", help="A bundle folder, version, alias or models:/ URI.")
    ] = "champion",
    replace: Annotated[
        bool, Option("--replace", help="Learn a known style from these images alone.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Add a fabric to the model in use, in seconds, from images of its good cloth."""
    from weftscan.jobs import learn as job

    result = job.learn(folder, style, model, Workspace(workspace), replace)
    if wants_json(as_json):
        print_json(result)
        return
    result["left_out"] = [f"{own['image']} {own['reason']}" for own in result["left_out"]]
    cells = {key: "\n".join(v) if isinstance(v, list) else v for key, v in result.items() if v}
    print_table(("result", "value"), cells.items())
