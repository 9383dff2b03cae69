"""What `make images` asks of the engine. Nothing is built."""

import re
import subprocess

from helpers import CHECKOUT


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
