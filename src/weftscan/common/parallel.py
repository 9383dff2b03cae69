"""Work on several threads."""

import math
import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

CGROUPS, OWN_CGROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


def usable_cores() -> int:
    """The number of cores that this process may run on, or its container's quota if lower."""
    return min([os.process_cpu_count() or 1, *_cpu_quotas()])


def _cpu_quotas() -> Iterator[int]:
    """The quotas, in whole cores, of this process's control group and those above it."""
    for line in OWN_CGROUPS.read_text().splitlines() if OWN_CGROUPS.exists() else ():
        _, controllers, path = line.split(":", 2)
        if not controllers:  # cgroup v2
            top, files = CGROUPS, ["cpu.max"]
        elif "cpu" in controllers.split(","):
            top, files = CGROUPS / "cpu", ["cpu.cfs_quota_us", "cpu.cfs_period_us"]
        else:
            continue
        own = Path(path.lstrip("/"))
        for group in (own, *own.parents):
            with suppress(OSError):  # a container sees only its own group, as the top one
                quota, period = " ".join((top / group / f).read_text() for f in files).split()
                if quota.isdecimal():  # no quota reads `max` or -1
                    yield math.ceil(int(quota) / int(period))


def ordered_map[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Iterator[Result]:
    """Map on threads, in order. It runs only a little ahead, so memory stays bounded."""
    with ThreadPoolExecutor(threads) as pool:
        yield from pool.map(function, items, buffersize=2 * threads)
