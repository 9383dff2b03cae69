"""Making a workspace, upgrading it, and committing in it."""

import shutil
from pathlib import Path

import pytest
from dvc.config import Config
from helpers import write_text

from weftscan import UserError
from weftscan.params import DEFAULTS
from weftscan.workspace.creation import check_place, install_pipeline
from weftscan.workspace.layout import Workspace

RELEASED = Path(__file__).with_name("pipeline-0.1.0.yaml")
SILENT = {"analytics": "False", "check_update": "False"}


def dvc_settings(workspace):
    return Config(str(workspace.root / ".dvc")).load_one("repo")["core"]


def test_a_first_set_up_that_is_cut_short_leaves_no_reports_on(workspace, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Config, "edit", interrupt)
        with pytest.raises(KeyboardInterrupt):
            workspace.run()
    assert not (workspace.root / ".dvc").exists()
    workspace.run()
    assert dvc_settings(workspace) == SILENT
    assert workspace.git("status", "--porcelain") == ""


def test_dvc_that_was_left_half_set_up_is_silenced(workspace):
    write_text(workspace.root / ".dvc/config", "")
    workspace.run()
    assert dvc_settings(workspace) == SILENT


def test_a_fresh_clone_follows_the_upgrade_unless_its_pipeline_was_edited(tmp_path):
    pipeline = shutil.copyfile(RELEASED, tmp_path / "dvc.yaml")
    install_pipeline(Workspace(tmp_path))
    assert pipeline.read_bytes() == (DEFAULTS / "pipeline.yaml").read_bytes()

    pipeline.write_bytes(RELEASED.read_bytes() + b"# mine\n")
    install_pipeline(Workspace(tmp_path))
    assert pipeline.read_bytes().endswith(b"# mine\n")


def test_only_weftscans_own_settings_are_taken_over(tmp_path):
    write_text(tmp_path / "params.yaml", "seed: 42\n")  # also valid for weftscan
    with pytest.raises(UserError, match=r"params\.yaml is not weftscan's"):
        check_place(Workspace(tmp_path), [])
    for text in ("# weftscan\nseed: 42\n", (DEFAULTS / "params.yaml").read_text("utf-8")):
        write_text(tmp_path / "params.yaml", text)
        check_place(Workspace(tmp_path), [])


def test_a_failed_commit_stops_the_run_with_gits_reason(workspace):
    workspace.run()
    hook = workspace.root / ".git/hooks/pre-commit"
    write_text(hook, "#!/bin/sh\necho 'No commits on Fridays' >&2\nexit 1\n")
    hook.chmod(0o755)
    workspace.run()  # nothing has changed, so there is nothing to commit
    workspace.set_stage("touch trained")
    with pytest.raises(UserError, match="No commits on Fridays"):
        workspace.run(seed=1)
    assert not (workspace.root / "trained").exists()
    hook.unlink()
    workspace.run()
    assert "seed: 1" in workspace.git("show", "HEAD:params.yaml")
