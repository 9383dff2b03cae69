"""Lists and writes files. A kill leaves nothing half done, and no user's file is replaced."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from weftscan.common.errors import UserError

LEARNED_STYLES = "learned-styles"  # `weftscan learn` keeps its images here, a folder to a style
SYNTHETIC_MARK = "SYNTHETIC.txt"  # the sample generator leaves it, and every score then says so
MANIFEST = ".weftscan-files"
CLUTTER = {"__macosx", "__pycache__", "thumbs.db", "desktop.ini", "@eadir", "$recycle.bin"}
DEEPEST = 64


def is_clutter(name: str) -> bool:
    """Whether a file or folder of this name is hidden, or was left by a system or an editor."""
    return name.startswith((".", "~$")) or name.lower() in CLUTTER


def list_files(root: Path) -> list[Path]:
    """Every file under `root`, relative to it and sorted, without hidden and system files."""

    def refuse(error: OSError) -> None:
        raise UserError(f"{error.filename} can't be read: {error.strerror}.")

    found = []
    for folder, folders, names in os.walk(root, onerror=refuse, followlinks=True):
        here = Path(folder)
        inside = here.relative_to(root)
        if len(inside.parts) > DEEPEST:
            raise UserError(f"{here} lies more than {DEEPEST} folders deep. Move it up.")
        above = {path.resolve() for path in (here, *here.parents)}  # a link to one would loop
        folders[:] = [f for f in folders if not is_clutter(f) and (here / f).resolve() not in above]
        # Reading a pipe would never end.
        found += [inside / n for n in names if not is_clutter(n) and not (here / n).is_fifo()]
    return sorted(found, key=lambda path: path.parts)


def write_atomically(path: Path, content: bytes, durable: bool = True) -> None:
    """Write a file whole or not at all: despite a kill and, if `durable`, despite a power cut."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        with draft.open("wb") as file:
            file.write(content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def shown(path: Path | str) -> str:
    """A path as text that can be stored. A name unzipped from another code page isn't UTF-8."""
    return os.fsencode(path).decode(errors="backslashreplace")


def write_json(path: Path, value: Any) -> None:
    text = json.dumps(value, indent=2, ensure_ascii=False, allow_nan=False)
    write_atomically(path, f"{text}\n".encode())


def digest(*parts: bytes | str) -> str:
    """A short fingerprint of some content."""
    total = hashlib.sha256()
    for part in parts:
        total.update(hashlib.sha256(part.encode() if isinstance(part, str) else part).digest())
    return total.hexdigest()[:20]


def md5_of(path: Path) -> str:
    """A file's hash, as DVC records it."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()


@contextmanager
def output_folder(out: Path, step: str) -> Iterator[Path]:
    """Yield a draft folder that becomes `out` on success. Only a step's own output is replaced."""
    out = out.resolve()
    _refuse_foreign_files(out, step)
    draft, old = (out.with_name(f".{out.name}{kind}.part") for kind in ("", ".old"))
    for leftover in (draft, old):
        shutil.rmtree(leftover, ignore_errors=True)
    draft.mkdir(parents=True)
    try:
        yield draft
        write_json(draft / MANIFEST, {step: [path.as_posix() for path in list_files(draft)]})
        _refuse_foreign_files(out, step)
        if out.exists():
            out.rename(old)  # half deleted in place, it would pass for whole
        draft.rename(out)
    finally:
        for leftover in (draft, old):
            shutil.rmtree(leftover, ignore_errors=True)


def _refuse_foreign_files(out: Path, step: str) -> None:
    if out.is_file() or out == Path.cwd():
        raise UserError(f"{out} can't be replaced by a step's output. Name a new folder.")
    manifest = out / MANIFEST
    written = json.loads(manifest.read_bytes()) if manifest.exists() else {}
    ours = {MANIFEST, *written.get(step, [])}
    for path in out.rglob("*"):
        name = path.relative_to(out).as_posix()
        if not path.is_dir() and name not in ours and path.name != ".DS_Store":
            raise UserError(f"{out} holds {name}, which `{step}` didn't write. Name a new folder.")
