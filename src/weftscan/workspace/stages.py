"""Ties the processes of a run's stages to the run: they report to it, and they end with it.

DVC starts them, and gives neither their process ids nor their exit status. But they inherit the
run's environment, in which one variable names a temporary folder that belongs to this run alone.
"""

import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, NoReturn

RUN_VARIABLE = "WEFTSCAN_RUN"
MISTAKE = "mistake"


@dataclass(frozen=True)
class Stages:
    folder: Path

    @property
    def reported_a_mistake(self) -> bool:
        return (self.folder / MISTAKE).exists()


def tell_run_of_mistake() -> None:
    """In a stage, let the run know that the user has been told what is wrong."""
    if folder := os.environ.get(RUN_VARIABLE):
        with suppress(OSError):  # the run then adds a message of its own
            Path(folder, MISTAKE).touch()


@contextmanager
def supervised(lock: IO[bytes]) -> Iterator[Stages]:
    """No process that is started in this block outlives it, even if this process is killed.

    The watchdog shares `lock`, so the next run can't start while a stage of this one lives.
    """
    folder = tempfile.mkdtemp(prefix="weftscan-run-")
    with subprocess.Popen(
        [sys.executable, "-P", "-m", "weftscan.workspace.watchdog", folder],
        stdin=subprocess.PIPE,  # closed at the block's end, or by the system if this process dies
        pass_fds=[lock.fileno()],
        start_new_session=True,  # a signal to the whole job must spare it
    ):
        os.environ[RUN_VARIABLE] = folder
        former_handler = signal.signal(signal.SIGTERM, _exit)
        try:
            yield Stages(Path(folder))
        finally:
            signal.signal(signal.SIGTERM, former_handler)
            del os.environ[RUN_VARIABLE]


def _exit(number: int, _frame: object) -> NoReturn:
    """Exit by way of the `finally` blocks, so that the stages are gone before the run is."""
    sys.exit(128 + number)
