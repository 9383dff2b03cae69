"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

WorkspaceOption = Annotated[Path, Option("--workspace", metavar="DIR", help="The workspace.")]
JsonOption = Annotated[bool, Option("--json", help="Print JSON, even on a terminal.")]
SetOption = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change a setting of params.yaml.")
]
PresetOption = Annotated[str | None, Option(metavar="NAME", help="default, quick or paper.")]
SeedsOption = Annotated[
    int | None, Option(min=1, max=1000, metavar="N", help="How many seeds each variant gets.")
]
OutOption = Annotated[Path, Option("--out", metavar="DIR", help="A new folder for the output.")]
DatasetOption = Annotated[Path, Option("--dataset", metavar="DIR", help="From `ingest`.")]
HERE = Path()
ModelOption = Annotated[
    str, Option(metavar="REF", help="A bundle folder, method, version, alias or models:/ URI.")
]
DeviceOption = Annotated[Literal["auto", "cpu", "cuda"], Option(help="Where to run.")]
