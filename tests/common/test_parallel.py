import os

import pytest
from helpers import write_text

from weftscan.common import parallel

V1 = "4:memory:/pod\n3:cpu,cpuacct:/pod\n0::/\n"
PERIOD = {"cpu/cpu.cfs_period_us": "100000\n"}


@pytest.mark.parametrize(
    ("own", "files", "cores"),
    [
        ("0::/\n", {"cpu.max": "400000 100000\n"}, 4),
        ("0::/\n", {"cpu.max": "50000 100000\n"}, 1),
        ("0::/\n", {"cpu.max": "max 100000\n"}, 96),
        ("0::/\n", {"cpu.max": "12800000 100000\n"}, 96),
        ("0::/a/b\n", {"a/cpu.max": "250000 100000\n", "a/b/cpu.max": "max 100000\n"}, 3),
        (V1, {"cpu/cpu.cfs_quota_us": "800000\n"} | PERIOD, 8),
        (V1, {"cpu/cpu.cfs_quota_us": "-1\n"} | PERIOD, 96),
        (None, {}, 96),
    ],
    ids=["a pod", "half a core", "no quota", "too wide", "a parent's", "v1", "v1 free", "macOS"],
)
def test_a_quota_limits_the_cores_of_a_large_node(tmp_path, monkeypatch, own, files, cores):
    for name, text in (files | ({"own": own} if own else {})).items():
        write_text(tmp_path / name, text)
    monkeypatch.setattr(os, "process_cpu_count", lambda: 96)
    monkeypatch.setattr(parallel, "CGROUPS", tmp_path)
    monkeypatch.setattr(parallel, "OWN_CGROUPS", tmp_path / "own")
    assert parallel.usable_cores() == cores
