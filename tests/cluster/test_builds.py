"""What `make` asks of the image engine, and of a Mac. Nothing is built or installed."""

import os
import re
import subprocess

import pytest
from helpers import BIN, CHECKOUT, write_text


def builds(*variables):
    command = ["make", "--dry-run", "--assume-old=.venv/.installed", "images", "ENGINE=docker"]
    script = subprocess.check_output([*command, *variables], cwd=CHECKOUT, text=True)
    return {re.search(r"--target (\w+)", own)[1]: own for own in script.split("docker build")[1:]}


def test_images_are_for_the_nodes_and_each_gets_its_own_pytorch():
    asked = builds(
        "CPU_INDEX=https://wheels.example/cpu", "CUDA_INDEX=https://wheels.example/cu126"
    )
    assert all("--platform linux/amd64" in build for build in asked.values())
    indexes = {name: re.search(r'TORCH_INDEX="(.*?)"', build)[1] for name, build in asked.items()}
    assert {name: index.rpartition("/")[2] for name, index in indexes.items()} == {
        "cpu": "cpu",
        "cuda": "cu126",
        "mlflow": "",
        "line": "",
    }


@pytest.mark.parametrize(
    ("release", "cpu", "has_wheels"),
    [("15.1", "arm64", True), ("14.7", "arm64", False), ("15.1", "x86_64", False), ("", "", True)],
)
def test_a_mac_without_wheels_is_told_so_before_installing(tmp_path, release, cpu, has_wheels):
    stand_in = f"import platform; platform.mac_ver = lambda: ({release!r}, (), {cpu!r})"
    write_text(tmp_path / "sitecustomize.py", stand_in)
    command = ["make", "--dry-run", "--always-make", "install", f"PYTHON={BIN}/python"]
    script = subprocess.check_output(command, cwd=CHECKOUT, text=True)
    [guard] = (line for line in script.splitlines() if "mac_ver" in line)
    done = subprocess.run(
        ["sh", "-c", guard],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert (done.returncode == 0, "Apple silicon" not in done.stderr) == (has_wheels, has_wheels)
