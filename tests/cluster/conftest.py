import os
import subprocess

import pytest
from helpers import call
from recording_kubeflow import recording_kubeflow

from weftscan.steps.sample import sample
from weftscan.workspace.edits import EditedParams


class Pushed:
    """A workspace that `weftscan run` made, with a git remote and a DVC remote."""

    def __init__(self, folder, stack, flags):
        self.root, self.origin, self.data = (folder / name for name in ("w", "origin.git", "data"))
        self.env = os.environ | stack.env("engineer")
        sample(self.data, 60, seed=2)
        (self.data / "SYNTHETIC.txt").unlink()
        weak = ["--set", "train.steps=12", "--set", "register.floor=0"]
        call("weftscan", "run", self.data, "--workspace", self.root, *weak, *flags)
        self.git("init", "--bare", "--initial-branch=main", self.origin)
        self.dvc("remote", "add", "--default", "store", "s3://dvc/cloth")
        self.push()

    def git(self, *arguments):
        author = ["-c", "user.name=Test", "-c", "user.email=test@localhost"]
        subprocess.run(["git", *author, *arguments], cwd=self.root, check=True, capture_output=True)

    def dvc(self, *arguments, cwd=None):
        call("dvc", *arguments, cwd=cwd or self.root, env=self.env)

    def weftscan(self, *arguments):
        return call("weftscan", *arguments, cwd=self.root, env=self.env)

    def push(self, changes=None):
        EditedParams(self.root / "params.yaml", changes or {}).write(self.root / "params.yaml")
        self.dvc("push")
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message", "Edit")
        self.git("push", self.origin, "main")


@pytest.fixture(scope="module")
def pushed(tmp_path_factory, stack, request):
    return Pushed(tmp_path_factory.mktemp("pushed"), stack, getattr(request, "param", []))


@pytest.fixture
def kubeflow(monkeypatch):
    with recording_kubeflow() as (host, state):
        monkeypatch.setenv("KUBEFLOW_HOST", host)
        yield state
