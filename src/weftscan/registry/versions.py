"""A registered model's versions and aliases."""

import contextlib
import tempfile
from dataclasses import dataclass
from pathlib import Path

from mlflow import MlflowClient
from mlflow.artifacts import download_artifacts
from mlflow.entities.model_registry import ModelVersion
from mlflow.exceptions import MlflowException

from weftscan.common.errors import UserError
from weftscan.common.files import digest
from weftscan.evaluation.scores import Scores
from weftscan.inference.bundle import bundle_id

CHAMPION, CHALLENGER = "champion", "challenger"
SCORE_TAGS = ("tianchi", "map10", "map50")


@dataclass(frozen=True)
class RegisteredModel:
    client: MlflowClient
    name: str

    def aliases(self) -> dict[str, int]:
        try:
            aliases = self.client.get_registered_model(self.name).aliases
        except MlflowException as error:
            if error.error_code != "RESOURCE_DOES_NOT_EXIST":
                raise
            return {}
        return {alias: int(number) for alias, number in aliases.items()}

    def versions(self) -> dict[int, ModelVersion]:
        found = self.client.search_model_versions(f"name = '{self.name}'")
        return dict(sorted((int(version.version), version) for version in found))

    def find(self, reference: str) -> ModelVersion:
        """By number or alias."""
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
                f"{self.name} has no champion, as no version has reached the floor. Use the newest "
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
        self.client.log_artifacts(run, str(model_folder), "model")
        try:
            self.client.create_registered_model(self.name)
        except MlflowException as error:
            if error.error_code != "RESOURCE_ALREADY_EXISTS":
                raise
        validation = scores.splits["val"].measures
        tags = {
            "bundle": scores.bundle_id,
            "method": scores.method,
            "synthetic": str(scores.synthetic).lower(),
            **{f"val_{name}": f"{validation[name]:.4f}" for name in SCORE_TAGS},
        }
        source = f"{self.client.get_run(run).info.artifact_uri}/model"
        return int(self.client.create_model_version(self.name, source, run, tags).version)

    def promote(self, number: int) -> None:
        """Make a version champion, and remember whom it replaced."""
        former = self.aliases().get(CHAMPION)
        if former and former != number:
            self.client.set_model_version_tag(self.name, str(number), "replaced", former)
        self._crown(number)

    def roll_back(self) -> int:
        champion = self.find(CHAMPION)
        if "replaced" not in champion.tags:
            raise UserError(
                f"Version {champion.version} replaced no champion. Use `weftscan promote VERSION`."
            )
        former = int(self.find(champion.tags["replaced"]).version)
        self._crown(former)
        self.client.delete_model_version_tag(self.name, champion.version, "replaced")
        return former

    def set_alias(self, alias: str, number: int) -> None:
        self.client.set_registered_model_alias(self.name, alias, str(number))

    def fetch(self, version: ModelVersion, cache: Path) -> Path:
        """The version's bundle. The cache goes by content, so it is never stale."""
        expected = version.tags.get("bundle")
        folder = cache / digest(str(expected))
        if not folder.exists():
            cache.mkdir(parents=True, exist_ok=True)
            source = self.client.get_model_version_download_uri(self.name, version.version)
            with tempfile.TemporaryDirectory(dir=cache) as draft:
                fetched = Path(
                    download_artifacts(
                        f"{source}/artifacts/bundle",
                        dst_path=draft,
                        tracking_uri=self.client.tracking_uri,
                    )
                )
                if bundle_id(fetched) != expected:
                    raise UserError(f"{source} is not the model that was registered. Restore it.")
                with contextlib.suppress(OSError):  # another process was quicker
                    fetched.rename(folder)
        return folder

    def _crown(self, number: int) -> None:
        self.set_alias(CHAMPION, number)
        if self.aliases().get(CHALLENGER) == number:
            self.client.delete_registered_model_alias(self.name, CHALLENGER)
