"""A run and its stages' processes: one run at a time, none left behind, and failures told apart."""

import signal
import subprocess
import time
from contextlib import contextmanager, suppress

import psutil
import pytest
from helpers import BIN, snapshot

from weftscan import UserError
from weftscan.workspace.pipeline import StageFailed

# As under torchrun, the training is a grandchild in a session of its own.
TRAINING = """
import os, pathlib, time
os.setsid()
pathlib.Path("draft").write_text(str(os.getpid()))
os.rename("draft", "pid")
time.sleep(600)
"""


@contextmanager
def training(workspace, *command):
    """Yields the command's process, and that of its stage once it has begun."""
    (workspace.root / "train.py").write_text(TRAINING)
    workspace.set_stage(f"{BIN}/python train.py; exit 0")
    with subprocess.Popen([BIN / command[0], *command[1:]], cwd=workspace.root) as run:
        while not (workspace.root / "pid").exists():
            assert run.poll() is None
            time.sleep(0.05)
        stage = psutil.Process(int((workspace.root / "pid").read_text()))
        workspace.set_stage("exit 0")  # so that a second run that is let in ends at once
        try:
            yield run, stage
        finally:
            with suppress(psutil.NoSuchProcess):
                stage.kill()


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.mark.parametrize("kill", [signal.SIGTERM, signal.SIGKILL])
def test_a_second_run_changes_nothing_and_a_kill_ends_the_training(workspace, month, kill):
    may, june = month("may"), month("june")
    with training(workspace, "weftscan", "run", may) as (run, stage):
        before = snapshot(workspace.root)
        with pytest.raises(UserError, match="Another run is at work"):
            workspace.run(june, seed=7)
        assert snapshot(workspace.root) == before

        run.send_signal(kill)
        run.wait()
        deadline = time.monotonic() + 60
        while is_alive(stage) and time.monotonic() < deadline:
            time.sleep(0.05)
        assert not is_alive(stage)


def test_a_run_leaves_a_plain_dvc_repro_its_settings(workspace):
    workspace.run()
    settings = (workspace.root / "params.yaml").read_bytes()
    with training(workspace, "dvc", "repro"), pytest.raises(UserError, match="DVC command"):
        workspace.run(seed=7)
    assert (workspace.root / "params.yaml").read_bytes() == settings


@pytest.mark.parametrize(
    ("command", "is_mistake"),
    [(".weftscan/bin/weftscan predict nowhere.png", True), ("exit 2", False)],
)
def test_a_stage_tells_the_run_of_a_mistake(workspace, command, is_mistake):
    workspace.set_stage(command)
    with pytest.raises(StageFailed) as failure:
        workspace.run()
    assert failure.value.is_mistake == is_mistake
