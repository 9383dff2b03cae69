"""The workers of `dvc queue start`, as children, so that their end can be seen."""

import os
import subprocess
from typing import IO

from weftscan.common.parallel import usable_cores
from weftscan.studies.bench import Bench


class Workers:
    """Runs `count` workers on a repository's queue, with `spares` for those that end too soon."""

    def __init__(self, bench: Bench, count: int, log: IO[bytes], spares: int) -> None:
        self._bench, self._log, self._spares = bench, log, spares
        self._environment = os.environ | {
            "PATH": f"{bench.local / 'bin'}{os.pathsep}{os.environ.get('PATH', os.defpath)}",
            "DVC_EXP_AUTO_PUSH": "false",
            "DVC_STUDIO_OFFLINE": "true",
        }
        if count > 1:
            cores = str(max(usable_cores() // count, 1))
            self._environment |= {"OMP_NUM_THREADS": cores, "PYTHON_CPU_COUNT": cores}
        self._running = [self._start(number) for number in range(count)]

    @property
    def have_ended(self) -> bool:
        return all(worker.poll() is not None for worker in self._running)

    def replace_ended(self) -> None:
        """Start spares. A worker quits if it reads one of the queue's files half written."""
        for number, worker in enumerate(self._running):
            if self._spares and worker.poll() is not None:
                self._running[number] = self._start(number)
                self._spares -= 1

    def close(self) -> None:
        for worker in self._running:
            worker.kill()
            worker.wait()

    def _start(self, number: int) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            ["dvc", "exp", "queue-worker", f"study-{number}@localhost"],
            cwd=self._bench.root,
            env=self._environment,
            stdin=subprocess.DEVNULL,
            stdout=self._log,
            stderr=self._log,
            start_new_session=True,  # or Ctrl+C would count as the trials' failure
        )
