"""What the benchmarks share."""

import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

WEFTSCAN = (sys.executable, "-m", "weftscan")


class Cost(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


def process_cost(*command: object, **options: object) -> Cost:
    """Of a whole process. A child inherits its parent's peak memory, so a small one starts it."""
    line = [sys.executable, __file__, *map(str, command)]
    done = subprocess.run(line, capture_output=True, text=True, **options)
    if done.returncode:
        sys.exit(done.stderr)
    return Cost(*map(float, done.stdout.split()))


def median_seconds(work: Callable[[], object], repeats: int = 3) -> float:
    durations = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        durations.append(time.perf_counter() - started)
    return statistics.median(durations)


if __name__ == "__main__":
    run = partial(subprocess.run, sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
    print(median_seconds(run, 1), resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
