"""A process that waits for its run to end, and then kills what is left of the run's stages."""

import shutil
import sys
import time
from contextlib import suppress

import psutil

from weftscan.workspace.stages import RUN_VARIABLE

POLL_SECONDS = 0.02


def watch(run_folder: str) -> None:
    sys.stdin.read()  # the run holds the pipe's other end, and never writes
    while survivors := _processes_of(run_folder):  # again, as one may have forked meanwhile
        for process in survivors:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        time.sleep(POLL_SECONDS)
    shutil.rmtree(run_folder)


def _processes_of(run_folder: str) -> list[psutil.Process]:
    """Found by their environment, as orphans lose their parent and torchrun leaves its group."""
    return [
        process
        for process in psutil.process_iter(["environ"], ad_value={})
        if process.info["environ"].get(RUN_VARIABLE) == run_folder
    ]


if __name__ == "__main__":
    watch(sys.argv[1])
