"""Turns what the user can mend into one message and exit status 2. A bug keeps its traceback."""

import errno
import os
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from weftscan.common.console import note
from weftscan.common.errors import UserError
from weftscan.workspace.stages import tell_run_of_mistake

FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
FORBIDDEN = (errno.EACCES, errno.EPERM, errno.EROFS)
MAKE_ROOM = "Make room, and repeat the command."
GET_ACCESS = "Mend its permissions, or use another folder."
DATABASE_REMEDIES = {
    sqlite3.SQLITE_FULL: MAKE_ROOM,
    sqlite3.SQLITE_IOERR: MAKE_ROOM,
    sqlite3.SQLITE_READONLY: GET_ACCESS,
    sqlite3.SQLITE_CANTOPEN: GET_ACCESS,
}


@contextmanager
def reporting_mistakes() -> Iterator[None]:
    """Wrap a whole command in this."""
    try:
        yield
    except Exception as error:
        message = _explain(error)
        if message is None:
            raise
        note(f"weftscan: {message}")
        tell_run_of_mistake()
        sys.exit(2)


def _explain(error: Exception) -> str | None:
    if isinstance(error, UserError):
        return str(error)
    # DVC, MLflow and SQLAlchemy wrap a failed write in errors of their own.
    cause: BaseException | None = error
    while cause:
        if message := _failed_write(cause):
            return message
        cause = cause.__cause__ or cause.__context__
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}."
    return None


def _failed_write(error: BaseException) -> str | None:
    if isinstance(error, OSError) and error.errno in FULL:
        return f"{os.strerror(error.errno)}. {MAKE_ROOM}"
    if isinstance(error, OSError) and error.errno in FORBIDDEN and error.filename:
        return f"{error.filename}: {error.strerror}. {GET_ACCESS}"
    if isinstance(error, sqlite3.OperationalError):
        kind = error.sqlite_errorcode & 0xFF  # the higher bits give details
        if kind in DATABASE_REMEDIES:
            return f"A database can't be written: {error}. {DATABASE_REMEDIES[kind]}"
    return None
