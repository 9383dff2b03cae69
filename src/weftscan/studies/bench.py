"""The DVC repository that keeps the data set, cache and checkpoints of a workspace's studies.

Experiments are queued in a temporary copy of it, and never in the workspace itself. DVC queues by
stashing and resetting the working tree, which a kill would leave half done, and its queue fails
under a path with `#` or a letter beyond ASCII.
"""

import contextlib
import json
import shlex
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from dvc.config import Config
from dvc.repo import Repo

from weftscan.common.files import digest, list_files, md5_of, write_atomically
from weftscan.params import DEFAULTS, Params, read_yaml, write_yaml
from weftscan.workspace import git
from weftscan.workspace.creation import (
    create_repositories,
    install_launcher,
    link_installation,
    remove_emptied_records,
)
from weftscan.workspace.layout import SAMPLE, Workspace

DATASET, CACHE = "outputs/dataset", ".dvc/cache"
# DVC gives each experiment a checkout of its own. Through links, all share these two folders.
LINKS = {".weftscan/dataset": DATASET, ".weftscan/checkpoints": "checkpoints"}
TRACKED = (".weftscan/bin", ".weftscan/code", ".weftscan/methods", *LINKS)
DATA_DIGEST, EARLIER_SPLITS = "data-digest.txt", "earlier-splits.csv"


class Bench(Workspace):
    """A workspace whose pipeline ends at `evaluate`, and so never touches the registry."""

    @staticmethod
    def of(workspace: Workspace) -> Bench:
        return Bench(workspace.local.resolve() / "studies")

    @property
    def dataset(self) -> Path:
        return self.root / DATASET

    def set_up(self, params: Params, data: list[Path], earlier_splits: bytes) -> None:
        """Get ready to ingest `data` where it lies. Without any, cloth is generated."""
        (self.root / "checkpoints").mkdir(exist_ok=True)
        self._create(sharing=self)
        remove_emptied_records(self)
        write_atomically(self.root / DATA_DIGEST, digest(*map(_content_digest, data)).encode())
        write_atomically(self.root / EARLIER_SPLITS, earlier_splits)
        write_yaml(self.pipeline, _pipeline(data))
        self.use(params)

    @contextlib.contextmanager
    def open(self) -> Iterator[Any]:
        """DVC's view of the repository, from within it."""
        with contextlib.chdir(self.root), Repo(str(self.root)) as repo:
            yield repo

    def use(self, params: Params) -> None:
        """Make these the settings of the stages that are run or queued next."""
        write_yaml(self.params, params.as_written())

    def copy_for_queue(self, folder: Path) -> Bench:
        """Make a repository with this one's stages and cache, for experiments to start from."""
        copy = Bench(folder.resolve())
        copy._create(sharing=self)
        install_launcher(copy, "dvc")  # the queue's workers call it by name
        for file in (self.pipeline, self.dvc_lock, self.params):
            shutil.copyfile(file, copy.root / file.name)
        (copy.root / CACHE).symlink_to(self.root / CACHE, target_is_directory=True)
        with Config(str(copy.root / ".dvc")).edit() as config:  # or each leaves one in /var/tmp
            config["core"]["site_cache_dir"] = str(copy.root / ".dvc/tmp/site")
        git.commit_baseline(copy.root, TRACKED)
        return copy

    def _create(self, sharing: Bench) -> None:
        self.local.mkdir(parents=True, exist_ok=True)
        create_repositories(self)
        link_installation(self)
        for link, target in LINKS.items():
            (self.root / link).unlink(missing_ok=True)
            (self.root / link).symlink_to(sharing.root / target, target_is_directory=True)


def _pipeline(data: list[Path]) -> Any:
    """The packaged pipeline, cut in two after `ingest`, so that no experiment copies the data."""
    pipeline = read_yaml(DEFAULTS / "pipeline.yaml")
    stages = pipeline["stages"]
    del stages["compare"], stages["register"]
    for name in ("augment", "cluster", "train", "evaluate"):
        stages[name] = json.loads(json.dumps(stages[name]).replace(DATASET, ".weftscan/dataset"))

    # DVC caches no stage that reads its own output, so the splits that it keeps come from a copy.
    folders = shlex.join([str(folder) for folder in data] or [SAMPLE]).replace("${", r"\${")
    ingest = stages["ingest"]
    ingest["cmd"] = (
        f"cp {EARLIER_SPLITS} .weftscan/splits.csv && "
        f'${{weftscan}} ingest {folders} --history .weftscan/splits.csv --out "$PWD/{DATASET}"'
    )
    code = [path for path in ingest["deps"] if path != "${data}"]
    ingest["deps"] = [DATA_DIGEST if data else SAMPLE, EARLIER_SPLITS, *code]
    ingest["outs"] = [DATASET]
    return pipeline


def _content_digest(data: Path) -> str:
    """It stands for a folder or a zip file. DVC's own hash would pass over linked folders."""
    if data.is_file():
        return md5_of(data)
    return digest(*(bytes(name) + md5_of(data / name).encode() for name in list_files(data)))
