"""Zip files as folders. Each is unzipped once, into the temporary folder, within limits."""

import os
import shutil
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory

from weftscan.common.errors import UserError
from weftscan.common.files import is_clutter
from weftscan.formats.corrections import GATHERED
from weftscan.formats.names import is_kind_name, is_telling_name, split_named
from weftscan.imaging.images import is_image

MOST_GROWTH, ALWAYS_ALLOWED = 100, 256 << 20  # times the zip file's size; bytes
MOST_FILES = 1_000_000
METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)  # the others unpack with no bound on memory
ENCRYPTED, NAMES_IN_UTF8 = 0x1, 0x800  # a member's flags
BY_HAND = "If you trust it, unzip it yourself and give the folder."

# The checks, the workspace's copy and `ingest` all ask for the same zip file.
_unzipped: dict[Path, tuple[TemporaryDirectory[str], Path]] = {}


def is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and path.is_file()


def as_folders(paths: Iterable[Path]) -> list[Path]:
    """The paths, with its content for each zip file, and for a folder that holds only such."""
    return [folder for path in paths for folder in _folders(path)]


def _folders(path: Path) -> list[Path]:
    if is_zip(path):
        return [_content(path)]
    inside = sorted(one for one in path.glob("*") if not is_clutter(one.name))
    if any(is_image(one) or one.is_dir() for one in inside):
        return [path]
    return [_content(one) for one in inside if is_zip(one)] or [path]


@contextmanager
def unzipping() -> Iterator[None]:
    """Delete what is unzipped meanwhile, and let messages name the zip files, not their copies."""
    try:
        yield
    except UserError as error:
        message = str(error)
        for archive, (_, folder) in _unzipped.items():
            message = message.replace(str(folder), str(archive))
        error.args = (message,)
        raise
    finally:
        while _unzipped:
            _unzipped.popitem()[1][0].cleanup()


def _content(archive: Path) -> Path:
    archive = Path(os.path.normpath(archive.absolute()))
    if archive not in _unzipped:
        scratch = TemporaryDirectory(prefix="weftscan-")
        # Under the path that unzipping in place would give, since folders' names count.
        folder = Path(scratch.name, *archive.with_suffix("").parts[1:])
        folder.mkdir(parents=True)
        _unzipped[archive] = scratch, folder
        _unzip(archive, folder)
    folder = _unzipped[archive][1]
    inside = list(folder.iterdir())
    if len(inside) != 1 or not inside[0].is_dir() or is_telling_name(folder.name):
        return folder
    name = inside[0].name  # of the folder that was zipped, unless it is a part of the set
    return folder if is_kind_name(name) or split_named(name) or name in GATHERED else inside[0]


def _unzip(archive: Path, folder: Path) -> None:
    try:
        with zipfile.ZipFile(archive) as opened:
            for member, name in _members(archive, opened.infolist(), folder):
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                # A link becomes a plain file, and zipfile stops at the size that a member declares.
                with opened.open(member) as source, (folder / name).open("xb") as copy:
                    shutil.copyfileobj(source, copy)
    except (FileExistsError, NotADirectoryError) as error:
        name = Path(error.filename).relative_to(folder)
        raise UserError(f"{archive} holds {name} twice. {BY_HAND}") from error
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError) as error:
        raise UserError(f"{archive} is damaged or cut short ({error}). Export it again.") from error
    except OSError as error:
        raise UserError(f"{archive} can't be unzipped: {error.strerror}. {BY_HAND}") from error


def _members(
    archive: Path, listed: list[zipfile.ZipInfo], folder: Path
) -> list[tuple[zipfile.ZipInfo, Path]]:
    """The members to write, with their paths. All are checked before any is written."""
    members = []
    for member in listed:
        name = member.filename
        if not member.flag_bits & NAMES_IN_UTF8:  # keep its bytes, as `unzip` does
            name = os.fsdecode(name.encode("cp437"))
        path = PureWindowsPath(name)
        if path.anchor or ".." in path.parts:
            raise UserError(
                f"{archive} holds {name!r}, which leads out of it. Zip the folder anew."
            )
        if member.flag_bits & ENCRYPTED or member.compress_type not in METHODS:
            raise UserError(f"{archive} has a password or a rare compression. {BY_HAND}")
        if path.parts and not name.endswith(("/", "\\")) and not any(map(is_clutter, path.parts)):
            members.append((member, Path(*path.parts)))
    size = sum(member.file_size for member, _ in members)
    if (
        size > max(MOST_GROWTH * archive.stat().st_size, ALWAYS_ALLOWED)
        or len(members) > MOST_FILES
    ):
        raise UserError(
            f"{archive} would unzip to {size >> 20} MB in {len(members)} files. The limit is "
            f"{MOST_GROWTH} times its own size, and {MOST_FILES} files. {BY_HAND}"
        )
    if size > shutil.disk_usage(folder).free:
        raise UserError(
            f"{archive} unzips to {size >> 20} MB, which the temporary folder has no room for. "
            "Set TMPDIR to a folder that has, or unzip it yourself and give the folder."
        )
    return members
