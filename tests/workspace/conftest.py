import subprocess

import pytest
from helpers import write_image, write_text

from weftscan.workspace.layout import Workspace
from weftscan.workspace.pipeline import run_pipeline

ONE_STAGE = """# weftscan pipeline.
stages:
  register:
    cmd: {}
    deps: [params.yaml]
    always_changed: true
"""


class StandIn:
    """A workspace with real git and DVC, whose pipeline is one shell command."""

    def __init__(self, root):
        self.root, self.mirror = root, root / "versioned-data"
        self.set_stage("exit 0")

    def set_stage(self, command):
        write_text(self.root / "dvc.yaml", ONE_STAGE.format(command))

    def run(self, *data, **changes):
        run_pipeline(Workspace(self.root), list(data), changes)

    def git(self, *arguments):
        return subprocess.check_output(["git", *arguments], cwd=self.root, text=True)


@pytest.fixture
def workspace(tmp_path):
    return StandIn(tmp_path / "work")


@pytest.fixture
def month(tmp_path):
    """Makes a folder of six images with YOLO labels."""

    def make(name):
        for number in range(6):
            write_image(tmp_path / name / f"images/{name}{number}.png")
            label = f"0 0.5 0.5 0.{number + 1} 0.{ord(name[0])}\n"
            write_text(tmp_path / name / f"labels/{name}{number}.txt", label)
        return tmp_path / name

    return make
