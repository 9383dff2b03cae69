"""Learning a style from the next few metres. `weftscan learn` does the work, in its own process."""

import json
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, Literal

import numpy as np

from weftscan.common.errors import UserError
from weftscan.common.files import LEARNED_STYLES, list_files, write_atomically
from weftscan.imaging import images
from weftscan.imaging.arrays import Pixels
from weftscan.inference.learning.lesson import require_teachable
from weftscan.inference.learning.screening import ENOUGH_IMAGES
from weftscan.jobs.kept_images import KeptImages
from weftscan.rolls.camera import Camera
from weftscan.station.models import Models
from weftscan.station.store.cloth import Piece

FEWEST_ROWS, MOST_ROWS = 256, 1024  # in one image
MOST_IMAGES = 2 * ENOUGH_IMAGES  # from each camera, spread over the metres
LONGEST_FIT_S = 900

State = Literal["collecting", "fitting", "done", "failed"]


class Learning:
    """One lesson: it takes pieces of cloth until it has its metres, and then fits the style."""

    def __init__(
        self, name: str, metres: float, replace: bool, models: Models, camera: Camera, data: Path
    ) -> None:
        bundle = models.newest.detector.bundle
        require_teachable(bundle)
        self._kept = KeptImages(data / LEARNED_STYLES, data / "replaced-styles")
        self.style = self._kept.name_for(name, list(bundle.styles))
        self.state: State = "collecting"
        self.text = "Run good cloth past the camera."
        self._replace, self._models, self._camera = replace, models, camera
        self._wanted = max(round(metres * 1000 / camera.along), 1)  # rows
        self._image_rows = int(np.clip(self._wanted // ENOUGH_IMAGES, FEWEST_ROWS, MOST_ROWS))
        self._seen: dict[int, int] = {}  # rows, by each camera's first column
        self._next_at: dict[int, int] = {}
        self._partial: dict[int, list[Piece]] = {}
        self._folder = tempfile.TemporaryDirectory(prefix="weftscan-learning-")
        self._worker = ThreadPoolExecutor(1, "learning")
        self._writes: list[Future[None]] = []

    def as_json(self) -> dict[str, Any]:
        rows = min(max(self._seen.copy().values(), default=0), self._wanted)
        metres, of_metres = (round(n * self._camera.along / 1000, 2) for n in (rows, self._wanted))
        told = {"style": self.style, "state": self.state, "text": self.text}
        return told | {"metres": metres, "of_metres": of_metres}

    def add(self, piece: Piece) -> None:
        if self.state != "collecting":
            return
        lane, parts = piece.left, self._partial.setdefault(piece.left, [])
        start = self._seen.get(lane, 0)
        self._seen[lane] = start + len(piece.pixels)
        if parts and parts[-1].run != piece.run:  # a seam must not be learnt as cloth
            self._keep(parts)
        if parts or start >= self._next_at.get(lane, 0):
            self._next_at[lane] = self._next_at.get(lane, 0) if parts else start + self._spacing
            parts.append(piece)
            if sum(len(part.pixels) for part in parts) >= self._image_rows:
                self._keep(parts)
        if self._seen[lane] >= self._wanted:
            self.state, self.text = "fitting", "Learning the style. This takes some seconds."
            self._partial.clear()
            self._worker.submit(self._fit)

    @property
    def _spacing(self) -> int:
        return self._wanted // MOST_IMAGES

    def _keep(self, parts: list[Piece]) -> None:
        pixels = np.vstack([part.pixels for part in parts])
        parts.clear()
        for rows in np.array_split(pixels, max(len(pixels) // self._image_rows, 1))[:MOST_IMAGES]:
            path = Path(self._folder.name, f"{len(self._writes) + 1:04d}.png")
            self._writes.append(self._worker.submit(self._write, path, rows))

    def _write(self, path: Path, rows: Pixels) -> None:
        write_atomically(path, images.encode(self._camera.to_frame(rows)), durable=False)

    def _fit(self) -> None:
        try:
            for write in self._writes:
                write.result()
            self.state, self.text = "done", self._learn(Path(self._folder.name))
        except (UserError, OSError, subprocess.TimeoutExpired) as error:
            self.state, self.text = "failed", str(error).replace(f"{self._folder.name}/", "")
        finally:
            if self.state == "fitting":
                self.state, self.text = "failed", "Learning failed. The station's log says why."
            self._folder.cleanup()

    def _learn(self, folder: Path) -> str:
        """Run the command, keep the images for the next run, and tell the operator the result."""
        models = self._models
        command = [sys.executable, "-P", "-m", "weftscan", "learn", str(folder), "--json"]
        command += [f"--style={self.style}", f"--model={models.reference}"]
        command += [f"--workspace={models.workspace.root}", *["--replace"] * self._replace]
        if nice := shutil.which("nice"):  # inspection comes first
            command.insert(0, nice)
        done = subprocess.run(command, capture_output=True, text=True, timeout=LONGEST_FIT_S)
        if done.returncode:
            sys.stderr.write(done.stderr)
            raise UserError(done.stderr.strip().rpartition("\n")[2].removeprefix("weftscan: "))
        result = json.loads(done.stdout)
        left_out = {own["image"] for own in result["left_out"]} | set(result["suspects"])
        good = {name: folder / name for name in list_files(folder)}
        good = {name: path for name, path in good.items() if str(path) not in left_out}
        (self._kept.replace if self._replace else self._kept.add)(result["style"], good)
        models.look()
        if result["style"] not in models.newest.detector.bundle.styles:
            raise UserError(f"It is in {result['model']}, which this station doesn't run.")
        suspects = len(result["suspects"])
        doubt = f" {suspects} of them may hold a defect." if suspects else ""
        return f"Learnt from {result['images']} pictures.{doubt} Start a new roll to use it."
