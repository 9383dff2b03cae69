import copy
import signal
import subprocess
import time

import pytest
import torch
from helpers import BIN, call, untrained
from torch import nn

from weftscan.data.augment.crops import Crops
from weftscan.data.dataset import Dataset
from weftscan.training.batches import Batches
from weftscan.training.distributed import ProcessGroup
from weftscan.training.hardware import Hardware
from weftscan.training.loop import take_step
from weftscan.training.record import TrainingRecord
from weftscan.training.schedule import WARM_UP, rate_share, steps_within

CPU = Hardware("cpu", torch.float32)


class Line(nn.Sequential):
    def losses(self, batch):
        return {"fit": self(batch).square().mean()}


@pytest.mark.parametrize("value", [float("nan"), float("inf"), 1.0])
def test_only_a_finite_loss_changes_anything(value):
    network = Line(nn.Linear(1, 2), nn.BatchNorm1d(2))
    before = copy.deepcopy(network.state_dict())
    optimizer, scaler = torch.optim.AdamW(network.parameters()), torch.GradScaler(enabled=False)
    batch = torch.tensor([[value], [2.0]])
    losses = take_step(
        ProcessGroup().learner(network), batch, optimizer, scaler, CPU, ProcessGroup()
    )
    unchanged = all(torch.equal(before[name], now) for name, now in network.state_dict().items())
    assert unchanged == (losses is None) == (value != 1)


def test_minutes_become_steps_at_the_settled_pace():
    assert steps_within(10, [0.25] * (WARM_UP - 1)) is None
    assert steps_within(10, [10.25] + [0.25] * (WARM_UP - 1)) == (600 - 10) * 4
    assert steps_within(0.01, [5.0]) == 1


def test_early_rates_do_not_depend_on_the_length():
    assert all(
        rate_share(s, None) == rate_share(s, 41) == rate_share(s, 900) for s in range(WARM_UP)
    )
    assert (rate_share(WARM_UP, 900), rate_share(900, 900)) == pytest.approx((1, 0.01))


def test_loader_processes_draw_the_same_batches_from_any_step(prepared, params, monkeypatch):
    dataset, pasted = Dataset(prepared.dataset), Dataset(prepared.augmented / "pasted")
    recipe, _ = untrained("weftnet")
    crops = Crops(dataset, pasted, params.augment.draw, 1, recipe.crop)
    batches = Batches(crops, recipe.batch_size, seed=0)
    monkeypatch.setattr(Hardware, "loaders", lambda *_: 2)
    stream = batches.stream(TrainingRecord(steps=9, done=5), CPU, ProcessGroup())
    for step in (5, 6, 7):
        assert all(map(torch.equal, next(stream), batches[step]))
    assert not torch.equal(batches[5].tiles, batches[6].tiles)


def test_a_killed_timed_run_resumes_to_the_weights_of_an_unbroken_one(prepared, tmp_path):
    def command(out, setting):
        inputs = [prepared.dataset, "--augmented", prepared.augmented, "--priors", prepared.priors]
        return ["train", *inputs, "--out", out, "--set", setting]

    timed = command("resumed", "train.minutes=0.25")
    process = subprocess.Popen([BIN / "weftscan", *timed], cwd=tmp_path)
    while process.poll() is None and not list(tmp_path.glob(".weftscan/checkpoints/*.safetensors")):
        time.sleep(0.02)
    process.kill()
    assert process.wait() == -signal.SIGKILL
    assert not (tmp_path / "resumed").exists()

    assert "resuming at step" in call("weftscan", *timed, cwd=tmp_path).stderr
    steps = TrainingRecord.load(tmp_path / "resumed").steps
    call("weftscan", *command("unbroken", f"train.steps={steps}"), cwd=tmp_path)
    resumed, unbroken = (tmp_path / run / "weights.safetensors" for run in ("resumed", "unbroken"))
    assert resumed.read_bytes() == unbroken.read_bytes()
    assert not list(tmp_path.glob(".weftscan/checkpoints/*"))
