"""A registered model's versions and aliases."""

import contextlib
import json
import tempfile
from dataclasses import dataclass
from pathlib import Path

from mlflow import MlflowClient
from mlflow.artifacts import download_artifacts
from mlflow.entities.model_registry import ModelVersion

from weftscan.common.errors import UserError
from weftscan.evaluation.scores import Scores
from weftscan.inference.bundle import Bundle
from weftscan.inference.identity import has_id
from weftscan.registry.changes import Change
from weftscan.registry.lock import create_model, find_model, locked
from weftscan.registry.registration import cached_bundle

CHAMPION, CHALLENGER = "champion", "challenger"
CHANGE = "change."  # the start of a tag's key
BUNDLE_PART = "artifacts/bundle"  # its place in an MLflow model
STYLES_TAG = "styles"  # their names, as a JSON list


@dataclass(frozen=True)
class RegisteredModel:
    """One name in MLflow's registry."""

    client: MlflowClient
    name: str

    def aliases(self) -> dict[str, int]:
        entry = find_model(self.client, self.name)
        return {alias: int(number) for alias, number in entry.aliases.items()} if entry else {}

    def changes(self) -> list[Change]:
        """The changes of champion, oldest first."""
        entry = find_model(self.client, self.name)
        tags = sorted(entry.tags.items()) if entry else []
        return [Change.model_validate_json(text) for key, text in tags if key.startswith(CHANGE)]

    def record(self, change: Change) -> None:
        key = f"{CHANGE}{len(self.changes()) + 1:05d}"
        self.client.set_registered_model_tag(self.name, key, change.model_dump_json())

    def tags(self, number: int) -> dict[str, str]:
        return dict(self.client.get_model_version(self.name, str(number)).tags)

    def set_tag(self, number: int, key: str, value: str) -> None:
        self.client.set_model_version_tag(self.name, str(number), key, value)

    def versions(self) -> dict[int, ModelVersion]:
        found = self.client.search_model_versions(f"name = '{self.name}'")
        return dict(sorted((int(version.version), version) for version in found))

    def find(self, reference: str) -> ModelVersion:
        """The version with this number or alias."""
        number = int(reference) if reference.isdecimal() else self.aliases().get(reference)
        versions = self.versions()
        if number in versions:
            return versions[number]
        if not versions:
            raise UserError(
                f"No version of {self.name} is registered yet. Run `weftscan run DATA`."
            )
        if reference == CHAMPION:
            newest = max(versions)
            raise UserError(
                f"{self.name} has no champion yet. Use the newest version "
                f"with `--model {newest}`, or make it champion with `weftscan promote {newest}`."
            )
        raise UserError(
            f"`{reference}` is not a bundle folder, a method, or a version or alias of "
            f"{self.name}. `weftscan models` lists what there is."
        )

    def holding(self, bundle: str) -> int | None:
        """The version that holds the bundle with this id."""
        found = (
            n for n, version in self.versions().items() if version.tags.get("bundle") == bundle
        )
        return next(found, None)

    def add(self, run: str, model_folder: Path, scores: Scores) -> int:
        """Register the MLflow model in this folder, unless a version holds it. Gives its number."""
        self.client.log_artifacts(run, str(model_folder), "model")
        create_model(self.client, self.name)
        tags = {
            "bundle": scores.bundle_id,
            "method": scores.method,
            STYLES_TAG: json.dumps(list(Bundle.load(model_folder / BUNDLE_PART).styles)),
            **scores.tags(),
        }
        source = f"{self.client.get_run(run).info.artifact_uri}/model"
        with locked(self.client, self.name):  # a retried step may run beside its first attempt
            return self.holding(scores.bundle_id) or int(
                self.client.create_model_version(self.name, source, run, tags).version
            )

    def set_alias(self, alias: str, number: int) -> None:
        self.client.set_registered_model_alias(self.name, alias, str(number))

    def fetch(self, version: ModelVersion, cache: Path) -> Path:
        """The version's bundle in `cache`. It is downloaded and checked if it is not yet there."""
        expected = str(version.tags.get("bundle"))
        folder = cached_bundle(cache, expected)
        if not folder.exists():
            cache.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=cache) as draft:
                fetched = self.download(version, BUNDLE_PART, Path(draft))
                if not has_id(fetched, expected):
                    raise UserError(
                        f"{version.source} is not the model that was registered. Restore it."
                    )
                with contextlib.suppress(OSError):  # another process was quicker
                    fetched.rename(folder)
        return folder

    def download(self, version: ModelVersion, part: str, into: Path) -> Path:
        """Copy a file or a folder of the version's MLflow model."""
        source = self.client.get_model_version_download_uri(self.name, version.version)
        uri = self.client.tracking_uri
        return Path(download_artifacts(f"{source}/{part}", dst_path=str(into), tracking_uri=uri))
