"""The split and style that earlier runs gave each image, by the hash of its content."""

import csv
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from weftscan.common.errors import UserError
from weftscan.common.files import write_atomically
from weftscan.common.tables import format_table
from weftscan.data.records import SPLITS, Record, Split
from weftscan.data.styles import is_by_look

HISTORY = "split-history.csv"
COLUMNS = ["sha256", "split", "style"]


class Placement(NamedTuple):
    split: Split
    style: str = ""  # only one that was found by look, as the others follow from paths


History = dict[str, Placement]


def history_of(records: Iterable[Record]) -> History:
    """What later runs must remember of the user's images."""
    return {
        record.sha256: Placement(record.split, record.style if is_by_look(record.style) else "")
        for record in records
        if not record.drawn
    }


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
        if content and {*(rows.fieldnames or ()), "style"} != set(COLUMNS):
            raise csv.Error("it has other columns")
        return {r["sha256"]: Placement(splits[r["split"]], r.get("style", "")) for r in rows}
    except (KeyError, UnicodeError, csv.Error) as error:
        raise UserError(
            f"{source} is not a history of splits, with the columns {','.join(COLUMNS)}. Restore "
            "it, name another file, or delete it to split anew."
        ) from error


def merge_histories(histories: Iterable[Mapping[str, Placement]]) -> History:
    """One history, in which each image has its most held-out split and the last style given."""
    merged: History = {}
    for history in histories:
        for sha256, new in history.items():
            old = merged.get(sha256, new)
            split = max(old.split, new.split, key=SPLITS.index)
            merged[sha256] = Placement(split, new.style or old.style)
    return merged


def format_history(history: Mapping[str, Placement]) -> bytes:
    return format_table([COLUMNS, *((sha256, *own) for sha256, own in sorted(history.items()))])


def write_history(path: Path, history: Mapping[str, Placement]) -> None:
    write_atomically(path, format_history(history))
