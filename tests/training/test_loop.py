import copy
import signal
import subprocess
import time

import pytest
import torch
from helpers import BIN, call, untrained
from hypothesis import example, given
from hypothesis import strategies as st
from torch import nn

from weftscan.data.augment.crops import Crops
from weftscan.data.dataset import Dataset
from weftscan.training.batches import Batches
from weftscan.training.distributed import ProcessGroup
from weftscan.training.hardware import Hardware
from weftscan.training.loop import take_step
from weftscan.training.pacing import Pacer
from weftscan.training.record import TrainingRecord
from weftscan.training.schedule import WARM_UP, progress, rate_share
from weftscan.workspace.edits import EditedParams, changes_from_flags

CPU = Hardware("cpu", torch.float32)


class Line(nn.Sequential):
    def forward(self, batch, step):
        return {"fit": super().forward(batch).square().mean()}


@pytest.mark.parametrize("value", [float("nan"), float("inf"), 1.0])
def test_only_a_finite_loss_changes_anything(value):
    network = Line(nn.Linear(1, 2), nn.BatchNorm1d(2))
    before = copy.deepcopy(network.state_dict())
    optimizer, scaler = torch.optim.AdamW(network.parameters()), torch.GradScaler(enabled=False)
    batch = torch.tensor([[value], [2.0]])
    losses = take_step(network, batch, 0, optimizer, scaler, CPU, ProcessGroup())
    unchanged = all(torch.equal(before[name], now) for name, now in network.state_dict().items())
    assert unchanged == (losses is None) == (value != 1)


def timed_run(minutes, seconds_of_step):
    record, now = TrainingRecord(steps=None), [0.0]
    pacer = Pacer(minutes, ProcessGroup(), clock=lambda: now[0])
    while not record.is_finished:
        now[0] += seconds_of_step(record.done, now[0])
        record.done += 1
        pacer.after_step(record)
    return record


def test_minutes_become_steps_at_the_settled_pace():
    record = timed_run(10, lambda step, _: 0.25 if step else 10.25)
    assert record.steps_setting == str((600 - 10) * 4)
    assert timed_run(0.01, lambda *_: 5.0).steps == 1


@example(578.5, 21, 10)
@given(st.floats(0, 600), st.floats(0, 600), st.sampled_from([0.25, 0.5, 2, 3, 10]))
def test_minutes_hold_when_the_load_changes_and_the_run_can_be_repeated(start, length, slowdown):
    record = timed_run(10, lambda _, now: 0.1 * (slowdown if start < now < start + length else 1))
    assert 0.9 * 600 < record.seconds < 1.04 * 600
    repeated = EditedParams(None, changes_from_flags([f"train.steps={record.steps_setting}"]))
    shares = [progress(step, repeated.params.train.plan) for step in range(record.steps + 1)]
    assert shares == [progress(step, record.plan) for step in range(record.steps + 1)]
    assert (shares[0], shares[-1], shares) == (0, 1, sorted(shares))


def test_a_new_plan_leaves_the_rates_so_far_as_they_were():
    first, changed = [(0, 840)], [(0, 840), (440, 540)]
    assert all(rate_share(s, []) == rate_share(s, first) for s in range(WARM_UP))
    assert all(rate_share(s, changed) == rate_share(s, first) for s in range(441))
    assert [progress(s, changed) for s in (WARM_UP, 440, 490, 540)] == [0, 0.5, 0.75, 1]
    assert (rate_share(WARM_UP, first), rate_share(840, first)) == pytest.approx((1, 0.01))


def test_loader_processes_draw_the_same_batches_from_any_step(prepared, params, monkeypatch):
    dataset, pasted = Dataset(prepared.dataset), Dataset(prepared.augmented / "pasted")
    recipe, _ = untrained("weftnet")
    crops = Crops(dataset, pasted, params.augment.draw, 1, recipe.crop)
    batches = Batches(crops, recipe.batch_size, seed=0)
    monkeypatch.setattr(Hardware, "loaders", lambda *_: 2)
    record = TrainingRecord(steps=8, done=5)
    for number, batch in batches.stream(record, CPU, ProcessGroup()):
        assert number == record.done
        assert all(map(torch.equal, batch, batches[number], strict=True))
        record.done += 1
    assert not torch.equal(batches[5].tiles, batches[6].tiles)


@pytest.mark.slow
def test_a_killed_timed_run_resumes_to_the_weights_of_an_unbroken_one(prepared, tmp_path):
    def command(out, setting):
        inputs = [prepared.dataset, "--augmented", prepared.augmented, "--priors", prepared.priors]
        return ["train", *inputs, "--out", out, "--set", setting, "--set=weftnet.int8=false"]

    timed = command("resumed", "train.minutes=0.4")
    process = subprocess.Popen([BIN / "weftscan", *timed], cwd=tmp_path)
    while process.poll() is None and not list(tmp_path.glob(".weftscan/checkpoints/*.safetensors")):
        time.sleep(0.02)
    process.kill()
    assert process.wait() == -signal.SIGKILL
    assert not (tmp_path / "resumed").exists()

    assert "resuming at step" in call("weftscan", *timed, cwd=tmp_path).stderr
    steps = TrainingRecord.load(tmp_path / "resumed").steps_setting
    call("weftscan", *command("unbroken", f"train.steps={steps}"), cwd=tmp_path)
    resumed, unbroken = (tmp_path / run / "weights.safetensors" for run in ("resumed", "unbroken"))
    assert resumed.read_bytes() == unbroken.read_bytes()
    assert not list(tmp_path.glob(".weftscan/checkpoints/*"))
