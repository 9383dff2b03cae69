"""What earlier runs knew of each image, by the hash of its content: above all, its split."""

import csv
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from weftscan.common.errors import UserError
from weftscan.common.files import write_atomically
from weftscan.common.tables import format_table
from weftscan.data.copies.traces import Trace
from weftscan.data.records import SPLITS, Record, Split
from weftscan.data.styles import is_by_look

HISTORY = "split-history.csv"
COLUMNS = ["sha256", "split", "style", "group", "photograph", "trace"]
VERSIONS = [set(COLUMNS[:count]) for count in (2, 3, 6)]  # each is known by its columns


class Placement(NamedTuple):
    split: Split
    style: str = ""  # only one that was found by look, as the others follow from paths
    # The rest recognises its twins once it has left the data.
    group: str = ""
    photograph: str = ""  # a key for its name, where that tells of copies
    trace: str = ""


History = dict[str, Placement]


def history_of(records: Iterable[Record], traced: History | None = None) -> History:
    """What later runs must remember of the user's images, with any traces that `traced` has."""
    history = {}
    for record in records:
        if not record.drawn:
            style = record.style if is_by_look(record.style) else ""
            old = (traced or {}).get(record.sha256, Placement(record.split))
            history[record.sha256] = old._replace(
                split=record.split, style=style, group=record.group
            )
    return history


def read_history(path: Path) -> History:
    """The history in a file, or none if there is no such file yet."""
    if path.is_dir():
        raise UserError(f"{path} is a folder. Name a file for the history of splits.")
    return parse_history(path.read_bytes(), str(path)) if path.exists() else {}


def parse_history(content: bytes, source: str) -> History:
    """Read a history, and refuse any other file, which writing the history would replace."""
    splits: dict[str, Split] = {split: split for split in SPLITS}
    try:
        rows = csv.DictReader(content.decode("utf-8-sig").splitlines(), restval="")
        if content and set(rows.fieldnames or ()) not in VERSIONS:
            raise csv.Error("it has other columns")
        history = {
            row["sha256"]: Placement(splits[row["split"]], *(row.get(c, "") for c in COLUMNS[2:]))
            for row in rows
        }
        for trace in filter(None, (placed.trace for placed in history.values())):
            Trace.from_text(trace)
    except (KeyError, ValueError, csv.Error) as error:
        raise UserError(
            f"{source} is not a history of splits, with the columns {','.join(COLUMNS)}. Restore "
            "it, name another file, or delete it to split anew."
        ) from error
    return history


def merge_histories(histories: Iterable[Mapping[str, Placement]]) -> History:
    """One history, in which each image has its most held-out split and the last of all else."""
    merged: History = {}
    for history in histories:
        for sha256, new in history.items():
            old = merged.get(sha256, new)
            split = max(old.split, new.split, key=SPLITS.index)
            merged[sha256] = Placement(
                split, *(a or b for a, b in zip(new[1:], old[1:], strict=True))
            )
    return merged


def format_history(history: Mapping[str, Placement]) -> bytes:
    return format_table([COLUMNS, *((sha256, *own) for sha256, own in sorted(history.items()))])


def write_history(path: Path, history: Mapping[str, Placement]) -> None:
    write_atomically(path, format_history(history))
