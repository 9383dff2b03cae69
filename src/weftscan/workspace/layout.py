"""Where things lie in a workspace. dvc.yaml names the same paths."""

from dataclasses import dataclass
from pathlib import Path

PIPELINE_MARK = b"# weftscan pipeline."
MIRROR = "versioned-data"
SAMPLE = "outputs/sample"  # generated cloth, which is the data until there is any other


@dataclass(frozen=True)
class Workspace:
    """The paths of a workspace, which need not exist yet."""

    root: Path

    @property
    def pipeline(self) -> Path:
        return self.root / "dvc.yaml"

    @property
    def dvc_lock(self) -> Path:
        return self.root / "dvc.lock"

    @property
    def params(self) -> Path:
        return self.root / "params.yaml"

    @property
    def mirror(self) -> Path:
        return self.root / MIRROR

    @property
    def data_record(self) -> Path:
        return self.root / f"{MIRROR}.dvc"

    @property
    def outputs(self) -> Path:
        return self.root / "outputs"

    @property
    def local(self) -> Path:
        """The folder of what belongs to this machine: links to the code, checkpoints, caches."""
        return self.root / ".weftscan"

    @property
    def exists(self) -> bool:
        return self.pipeline.is_file() and self.pipeline.read_bytes().startswith(PIPELINE_MARK)

    @property
    def own_params(self) -> Path | None:
        """The path of params.yaml, or None if it is missing or some other project's."""
        return self.params if self.exists and self.params.exists() else None

    def evaluated(self, method: str) -> Path:
        return self.outputs / "evaluated" / method
