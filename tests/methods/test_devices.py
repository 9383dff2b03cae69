"""Which GPUs are used. The driver and the cards are stand-ins; the build is the pinned one's."""

from types import SimpleNamespace

import pytest
import torch

from weftscan import UserError
from weftscan.methods.common import devices

CUDA_13 = ("13.2", "sm_75 sm_80 sm_86 sm_90 sm_100 sm_120")
CUDA_12 = ("12.6", "sm_50 sm_60 sm_70 sm_75 sm_80 sm_86 sm_90")
V100, T4, L4, H100, RTX_5090 = (7, 0), (7, 5), (8, 9), (9, 0), (12, 0)


@pytest.fixture
def machine(monkeypatch):
    def machine(driver, build, *cards):
        found = [SimpleNamespace(name="card", major=major, minor=minor) for major, minor in cards]
        monkeypatch.setattr(devices, "_driver_cuda", lambda: driver)
        monkeypatch.setattr(torch.version, "cuda", build[0])
        monkeypatch.setattr(torch.cuda, "get_arch_list", build[1].split)
        monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
        monkeypatch.setattr(torch.cuda, "device_count", found.__len__)
        monkeypatch.setattr(torch.cuda, "get_device_properties", found.__getitem__)

    devices._note_once.cache_clear()
    return machine


@pytest.mark.parametrize(
    ("driver", "build", "card"),
    [
        *((13000, CUDA_13, card) for card in (T4, L4, H100, RTX_5090)),
        (12040, CUDA_12, V100),
        (13000, ("12.6", "sm_90a compute_90"), RTX_5090),
    ],
)
def test_a_card_that_the_build_has_code_for_is_used(machine, capsys, driver, build, card):
    machine(driver, build, card)
    assert devices.use_cuda("auto")
    assert not capsys.readouterr().err


@pytest.mark.parametrize(
    ("driver", "build", "card", "reason"),
    [
        (13000, CUDA_13, V100, "compute capability 7.0"),
        (13000, CUDA_12, RTX_5090, "compute capability 12.0"),
        (12040, CUDA_13, H100, "runs CUDA 12.4 at most"),
        (13000, (None, ""), H100, "built without CUDA"),
    ],
)
def test_another_is_passed_over_with_its_reason(machine, capsys, driver, build, card, reason):
    machine(driver, build, card)
    assert [devices.use_cuda("auto") for _ in range(2)] == [False, False]
    assert capsys.readouterr().err.count(reason) == 1
    with pytest.raises(UserError, match=reason):
        devices.use_cuda("cuda")


def test_an_old_second_card_matters_only_when_it_would_train(machine, monkeypatch):
    machine(13000, CUDA_13, H100, V100)
    assert devices.use_cuda("auto")
    monkeypatch.setenv("LOCAL_WORLD_SIZE", "2")
    assert not devices.use_cuda("auto")
