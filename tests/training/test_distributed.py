"""Two CPU processes under torchrun. Run as a script, this file is one of them."""

import json
import os
import sys
from pathlib import Path

import pytest
import torch
from helpers import CHECKOUT, call, json_lines
from safetensors.torch import load_file, save_file

pytestmark = pytest.mark.slow


def arguments(prepared, *settings):
    inputs = [prepared.dataset, "--augmented", prepared.augmented, "--priors", prepared.priors]
    return ["train", *inputs, "--out", "trained", *(f"--set={one}" for one in settings)]


def test_replicas_stay_equal_draw_apart_and_one_writes(prepared, tmp_path):
    torchrun = ["--standalone", "--local-addr=127.0.0.1", "--nproc-per-node=2", __file__]
    settings = ["train.steps=56", "weftnet.width=16"]  # long enough to search for false alarms
    settings.append("weftnet.int8=false")
    env = os.environ | {"PYTHONPATH": str(CHECKOUT / "tests")}
    call("torchrun", *torchrun, *arguments(prepared, *settings), cwd=tmp_path, env=env)
    first, second = (load_file(tmp_path / f"{rank}.safetensors") for rank in "01")
    written = load_file(tmp_path / "trained/weights.safetensors")
    assert all(
        torch.equal(first[n], second[n]) and torch.equal(first[n], written[n]) for n in first
    )
    leader, follower = (json.loads((tmp_path / f"{rank}.json").read_text()) for rank in "01")
    assert len({*leader["batches"], *follower["batches"]}) == 2 * 56
    assert leader["writes"]
    assert not follower["writes"]


@pytest.mark.parametrize("method", ["weftnet", "cascade-rcnn"])
def test_asking_for_two_gpus_starts_torchrun_and_both_stop_together(prepared, tmp_path, method):
    timed = arguments(prepared, "train.gpus=2", "train.minutes=0.05", "weftnet.teacher=null")
    [result] = json_lines(call("weftscan", *timed, "--method", method, cwd=tmp_path))
    assert result["hardware"].startswith("2 x cpu")


if __name__ == "__main__":
    from weftscan.cli.app import main
    from weftscan.common.files import digest
    from weftscan.training import loop

    seen, real_step, here = {"batches": [], "writes": []}, loop.take_step, Path.cwd()

    def watched_step(replica, batch, *rest):
        seen["batches"].append(digest(batch.tiles.numpy().tobytes()))
        watched_step.network = replica.module.network
        return real_step(replica, batch, *rest)

    def watch_writes(event, details):
        if (
            event == "open"
            and details[2] & os.O_CREAT
            and here in Path(details[0]).absolute().parents
        ):
            seen["writes"].append(str(details[0]))

    loop.take_step = watched_step
    sys.addaudithook(watch_writes)
    try:
        main()
    finally:
        rank, report = os.environ["RANK"], json.dumps(seen)
        weights = {n: w.detach().contiguous() for n, w in watched_step.network.named_parameters()}
        save_file(weights, f"{rank}.safetensors")
        Path(f"{rank}.json").write_text(report)
