"""The station's SQLite file. What has been committed survives a power cut."""

import json
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

from weftscan.common.errors import UserError

FILE = "station.db"
FORMAT_VERSION = 1
SCHEMA = Path(__file__).with_name("schema.sql")
SETTINGS = """
PRAGMA auto_vacuum = INCREMENTAL;
PRAGMA journal_mode = WAL;
PRAGMA journal_size_limit = 8000000;
PRAGMA synchronous = FULL;
PRAGMA foreign_keys = ON;
"""


def now() -> str:
    """The local time with its offset, as the station stores and shows it."""
    return datetime.now().astimezone().isoformat(timespec="seconds")


class Database:
    """One connection, which threads take in turn."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / FILE
        self.lock = threading.RLock()  # hold it to read several tables as of one moment
        self._connection = sqlite3.connect(self.path, isolation_level=None, check_same_thread=False)
        self._connection.row_factory = sqlite3.Row
        self._connection.create_function("casefold", 1, str.casefold, deterministic=True)
        try:
            self._prepare()
        except sqlite3.OperationalError:  # such as a full disk, which the command explains
            raise
        except sqlite3.DatabaseError as error:
            raise UserError(
                f"{self.path} is damaged ({error}). Restore it, or name a new folder with --data."
            ) from error

    def _prepare(self) -> None:
        version = self.value("PRAGMA user_version")
        if version > FORMAT_VERSION:
            raise UserError(f"{self.path} was written by a newer weftscan. Upgrade to open it.")
        self._connection.executescript(SETTINGS)
        if not version:
            self._connection.executescript(
                f"BEGIN; {SCHEMA.read_text()} PRAGMA user_version = {FORMAT_VERSION}; COMMIT;"
            )

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Make all of the block's changes, or none."""
        with self.lock, self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            yield

    def run(self, sql: str, *values: object) -> list[sqlite3.Row]:
        with self.lock:
            return self._connection.execute(sql, values).fetchall()

    def value(self, sql: str, *values: object) -> Any:
        """The first column of the first row, or None."""
        rows = self.run(sql, *values)
        return rows[0][0] if rows else None

    def fact(self, name: str, default: Any = None) -> Any:
        stored = self.value("SELECT value FROM facts WHERE name = ?", name)
        return default if stored is None else json.loads(stored)

    def set_fact(self, name: str, value: Any) -> None:
        self.run("INSERT OR REPLACE INTO facts VALUES (?, ?)", name, json.dumps(value))

    @property
    def size(self) -> int:
        """The bytes that it takes on the disk, with its journal."""
        return sum(path.stat().st_size for path in self.path.parent.glob(f"{FILE}*"))

    def shrink(self) -> None:
        """Give the space of deleted rows back to the disk."""
        with self.lock:
            self._connection.executescript(
                "PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(TRUNCATE);"
            )

    def close(self) -> None:
        with self.lock:
            self._connection.close()
