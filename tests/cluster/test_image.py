"""Every step's compiled command, inside the CPU image that `make test-image` has just built."""

import subprocess

import pytest
from kfp import local
from kfp.local.status import Status
from kfp.local.subprocess_task_handler import SubprocessTaskHandler, run_local_subprocess

from pipelines import pods
from pipelines.retraining import build_pipeline
from weftscan.workspace.edits import EditedParams

pytestmark = pytest.mark.image
IMAGE = "weftscan:test-cpu"


@pytest.fixture
def container():
    name = subprocess.check_output(["buildah", "from", "--pull-never", IMAGE], text=True).strip()
    yield name
    subprocess.run(["buildah", "rm", name], check=True, capture_output=True)


def test_the_pipeline_runs_in_the_image_as_its_user(
    container, stack, pushed, tmp_path, monkeypatch
):
    env = stack.pod_env() | {"HF_HUB_OFFLINE": "1", "AWS_EC2_METADATA_DISABLED": "true"}
    inside = [
        *("buildah", "run", "--isolation=chroot", *(f"--env={k}={v}" for k, v in env.items())),
        *(f"--volume={tmp_path}:{tmp_path}", f"--volume={pushed.origin}:/workspace.git:ro"),
        *(container, "--"),
    ]
    assert int(subprocess.check_output([*inside, "id", "-u"])) == pods.USER
    ran = []

    def run_inside(task):
        subprocess.run(["chmod", "-R", "a+rwX", tmp_path])  # as Kubeflow's volumes are
        ran.append(task.image)
        failed = run_local_subprocess([*inside, *task.full_command])
        return Status.FAILURE if failed else Status.SUCCESS

    monkeypatch.setattr(SubprocessTaskHandler, "run", run_inside)
    monkeypatch.setattr(pods, "STEP_RETRIES", 0)
    local.init(local.SubprocessRunner(use_venv=False), str(tmp_path))
    changes = {"cpu_image": IMAGE, "train.gpus": 0, "train.retries": 0}
    params = EditedParams(None, {f"kubeflow.{key}": value for key, value in changes.items()}).params
    build_pipeline(params)(repository="/workspace.git")
    assert ran == [IMAGE] * 10
    assert '"champion"' in pushed.weftscan("models").stdout
