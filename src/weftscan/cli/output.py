"""Results on standard output: tables on a terminal, JSON anywhere else."""

import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any


def wants_json(flag: bool) -> bool:
    return flag or not sys.stdout.isatty()


def print_json(value: Any) -> None:
    print(json.dumps(value), flush=True)


def print_table(
    header: Sequence[str], rows: Iterable[Sequence[Any]], to_notes: bool = False
) -> None:
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    table = Table(*(Column(name, overflow="fold") for name in header), box=None, pad_edge=False)
    for row in rows:
        table.add_row(*(Text(str(cell)) for cell in row))  # as Text, a name is never markup
    Console(stderr=to_notes).print(table)


def print_result(result: Mapping[str, Any], as_json: bool) -> None:
    """Print a command's one result, as JSON or as a table of its keys."""
    if wants_json(as_json):
        print_json(result)
    else:
        print_table(("result", "value"), ((key, _brief(value)) for key, value in result.items()))


def _brief(value: Any) -> str:
    if isinstance(value, Mapping):
        return ", ".join(f"{key} {_brief(inner)}" for key, inner in value.items())
    if isinstance(value, list):
        return "\n".join(map(_brief, value))
    if isinstance(value, float):
        return f"{value:.3g}"
    return "unknown" if value is None else str(value)
