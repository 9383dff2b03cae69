"""Reads a pushed workspace at one git ref, and gives each step its settings as a plain string."""

import io
import json
import os
import tempfile
from collections.abc import Iterator
from configparser import ConfigParser
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from dulwich import porcelain
from dulwich.client import SSHGitClient, get_transport_and_path
from dulwich.object_store import tree_lookup_path
from dulwich.objectspec import parse_commit
from dulwich.repo import Repo

from weftscan.common.errors import UserError
from weftscan.data.history import HISTORY, History, parse_history
from weftscan.kubeflow.remote import DataVersion
from weftscan.params import DEFAULTS, Params, parse_params, parse_yaml, read_yaml

OF_THE_MACHINE = ("device", "gpus", "weights")  # in `train`; they don't describe a pod


@dataclass(frozen=True)
class Revision:
    """What a run needs of one commit of a workspace."""

    commit: str
    params: Params
    data: DataVersion
    history: History

    def require_methods(self, compiled: list[str]) -> None:
        """Refuse a pipeline that was compiled for other methods than the commit lists."""
        if set(self.params.methods) != set(compiled):
            raise UserError(
                f"params.yaml at {self.commit[:7]} lists {', '.join(self.params.methods)}, but "
                f"the pipeline is compiled for {', '.join(compiled)}. Push the workspace's "
                "params.yaml, or submit or schedule it again."
            )


def read_revision(repository: str, ref: str) -> Revision:
    """Read the settings, the data's version and the splits at a branch, tag or commit."""
    with _clone(repository) as repo:
        try:
            commit = parse_commit(repo, _branch_or_ref(repo, ref))
        except (KeyError, ValueError) as error:
            raise UserError(f"{repository} has no branch, tag or commit `{ref}`.") from error

        def read(path: str, remedy: str | None = None) -> bytes:
            """A file's content. A missing file is an error if there is a remedy, or else empty."""
            try:
                _, blob = tree_lookup_path(repo.__getitem__, commit.tree, path.encode())
            except KeyError:
                if remedy is None:
                    return b""
                raise UserError(f"{repository} has no {path} at {ref}. {remedy}") from None
            return repo[blob].as_raw_string()

        make = "Run `weftscan run DATA`, then `dvc push` and `git push`."
        params = parse_params(parse_yaml(read("params.yaml", make), "params.yaml"), "params.yaml")
        record = parse_yaml(read(f"{params.data}.dvc", make), f"{params.data}.dvc")
        url, endpoint = _default_remote(read(".dvc/config", make))
        data = DataVersion(md5=record["outs"][0]["md5"], remote=url, endpoint=endpoint)
        return Revision(commit.id.decode(), params, data, parse_history(read(HISTORY), HISTORY))


def stage_settings(params: Params, stage: str, method: str = "") -> str:
    """The settings that dvc.yaml lists for a stage, as JSON, so the same edits outdate it here."""
    definition = read_yaml(DEFAULTS / "pipeline.yaml")["stages"][stage]
    written, chosen = params.as_written(), dict[str, Any]()
    for key in definition.get("do", definition)["params"]:
        *sections, name = key.replace("${item}", method).split(".")
        source, target = written, chosen
        for section in sections:
            source, target = source[section], target.setdefault(section, {})
        target[name] = source[name]
    if "train" in chosen:
        for name in OF_THE_MACHINE:
            del chosen["train"][name]
    return json.dumps(chosen)


def params_from(settings: str) -> Params:
    """The settings from `stage_settings`, with defaults for the rest."""
    return parse_params(json.loads(settings), "the step's settings")


@contextmanager
def _clone(repository: str) -> Iterator[Repo]:
    if isinstance(get_transport_and_path(repository)[0], SSHGitClient):
        raise UserError(f"{repository} needs SSH, which pods lack. Give its https:// address.")
    address = urlsplit(repository)
    login: dict[str, Any] = {}
    if address.scheme in ("http", "https") and os.environ.get("GIT_PASSWORD"):
        login = {"username": os.environ.get("GIT_USERNAME", "git")}
        login["password"] = os.environ["GIT_PASSWORD"]
    with tempfile.TemporaryDirectory() as folder:
        try:
            repo = porcelain.clone(repository, folder, bare=True, errstream=io.BytesIO(), **login)
        except Exception as error:  # each transport raises its own kinds
            raise UserError(
                f"{repository} can't be cloned ({type(error).__name__}). Check the address, and "
                "GIT_USERNAME and GIT_PASSWORD in the secret weftscan-git."
            ) from error
        with repo:
            yield repo


def _branch_or_ref(repo: Repo, ref: str) -> str:
    branch = f"refs/remotes/origin/{ref}"
    return branch if branch.encode() in repo.get_refs() else ref


def _default_remote(text: bytes) -> tuple[str, str | None]:
    """The default remote's URL and S3 endpoint, from the text of .dvc/config."""
    config = ConfigParser(interpolation=None)
    config.read_string(text.decode())
    name = config.get("core", "remote", fallback=None)
    section = next((s for s in config if s.strip("'") == f'remote "{name}"'), None)
    if section is None:
        raise UserError(
            ".dvc/config names no default remote. Add one with `dvc remote add --default`, "
            "`dvc push`, and commit and push the file."
        )
    return config[section]["url"], config[section].get("endpointurl")
