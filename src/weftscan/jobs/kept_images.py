"""The images that styles were learned from, kept where the next `run` can train on them."""

import shutil
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from weftscan.common.errors import UserError
from weftscan.common.files import is_clutter, list_files, md5_of, write_atomically
from weftscan.common.names import fold, tidy
from weftscan.imaging.images import is_image

LONGEST_NAME = 60  # characters, which any file system takes


@dataclass(frozen=True)
class KeptImages:
    """A folder for each style under `root`. Images that are replaced move to `attic`."""

    root: Path
    attic: Path

    def name_for(self, typed: str, styles: list[str]) -> str:
        """A style's name, spelt as before if it is known. It must be able to name a folder."""
        folders = sorted(path.name for path in self.root.glob("*/"))
        name = next((own for own in (*styles, *folders) if fold(own) == fold(typed)), tidy(typed))
        is_plain = name.isprintable() and not is_clutter(name) and not {"/", "\\"} & set(name)
        if not (is_plain and 0 < len(name) <= LONGEST_NAME):
            raise UserError(
                f"{typed!r} can't name a style's folder. Use 1 to {LONGEST_NAME} characters, with "
                "no slash and no dot at the start."
            )
        return name

    def of(self, style: str) -> list[Path]:
        folder = self.root / style
        names = list_files(folder) if folder.is_dir() else []
        return [folder / name for name in names if is_image(name)]

    def add(self, style: str, images: Mapping[Path, Path]) -> None:
        """Copy the images that are not kept yet, each to its place in the style's folder."""
        known = set(map(md5_of, self.of(style)))
        for place, image in images.items():
            target, md5 = self.root / style / place, md5_of(image)
            if target.exists():
                target = target.with_stem(f"{target.stem}-{md5[:8]}")
            if md5 not in known:
                write_atomically(target, image.read_bytes())

    def replace(self, style: str, images: Mapping[Path, Path]) -> Path | None:
        """Keep only these images. Gives the folder that the earlier ones are now in, if any."""
        folder, moved = self.root / style, None
        if folder.exists():
            self.attic.mkdir(parents=True, exist_ok=True)
            moved = Path(tempfile.mkdtemp(prefix=f"{datetime.now():%F}-", dir=self.attic)) / style
            shutil.copytree(folder, moved)
        self.add(style, images)  # before any is deleted, as they may lie in this very folder
        wanted = set(map(md5_of, images.values()))
        for image in self.of(style):
            if md5_of(image) not in wanted:
                image.unlink()
        return moved
