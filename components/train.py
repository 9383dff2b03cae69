from kfp.dsl import Artifact, Dataset, Input, Model, Output


def train(
    method: str,
    dataset: Input[Dataset],
    augmented: Input[Dataset],
    priors: Input[Artifact],
    settings: str,
    gpus: int,
    storage: str,
    champion: str,
    trained: Output[Model],
) -> None:
    """Train one method. With several GPUs, the command restarts itself under torchrun."""
    import json
    import subprocess
    import sys

    # Not `auto`: a pod that was promised a GPU and has none must fail, and not crawl for days.
    hardware = {"train.device": "cuda" if gpus else "cpu", "train.gpus": max(gpus, 1)}
    changes = json.loads(settings) | hardware
    subprocess.run(
        [
            *(sys.executable, "-m", "weftscan", "train", dataset.path, f"--method={method}"),
            *(f"--augmented={augmented.path}", f"--priors={priors.path}", f"--out={trained.path}"),
            *(f"--checkpoints={storage}/checkpoints", f"--champion={storage}/{champion}"),
            *(f"--set={key}={json.dumps(value)}" for key, value in changes.items()),
        ],
        check=True,
    )
