"""The names that the user's folders go under when they are combined or copied into a workspace."""

import os
from collections.abc import Sequence
from itertools import permutations
from pathlib import Path

from weftscan.common.errors import UserError
from weftscan.common.files import is_clutter
from weftscan.formats.archives import as_folders
from weftscan.formats.names import is_telling_name

COMBINED_MARK = "COMBINED.txt"  # in a workspace's copy of several folders, each read on its own
REMEDY = "Give the folder that holds your images and labels."


def prefixes(roots: Sequence[Path]) -> dict[Path, Path]:
    """Each folder, by its place in a copy of them all. A zip file is unzipped, to be one.

    A lone folder is the copy itself, unless its name says something of its cloth, as `good` does.
    """
    roots = as_folders(roots)
    for root in roots:
        if not root.is_dir():
            fault = "is not a folder or a zip file" if root.exists() else "does not exist"
            raise UserError(f"{root} {fault}. {REMEDY}")
    if len(roots) > 1:
        return _told_apart(roots)
    [root] = roots
    if (root / COMBINED_MARK).exists():
        parts = sorted(p for p in root.iterdir() if p.is_dir() and not is_clutter(p.name))
        return {Path(part.name): part for part in parts}
    return {Path(own_name(root)) if is_telling_name(own_name(root)) else Path(): root}


def own_name(root: Path) -> str:
    """A folder's name as the user sees it: a link's own, and a real one for `.`."""
    return _as_given(root).name


def _as_given(root: Path) -> Path:
    return Path(os.path.normpath(root.absolute()))


def _told_apart(roots: Sequence[Path]) -> dict[Path, Path]:
    for inner, outer in permutations((root.resolve() for root in roots), 2):
        if inner.is_relative_to(outer):
            raise UserError(f"{inner} is already part of {outer}. Give it once.")
    paths = list(map(_as_given, roots))
    for depth in range(1, max(len(path.parts) for path in paths)):
        places = [_place(path.parts[1:][-depth:]) for path in paths]
        if not any(one.is_relative_to(other) for one, other in permutations(places, 2)):
            return dict(sorted(zip(places, roots, strict=True)))
    raise UserError(f"{' and '.join(map(str, roots))} can't be told apart. Rename one.")


def _place(parts: Sequence[str]) -> Path:
    """A name made of a path's last parts: `may-cloth`, but `may/good`, to keep what `good` says."""
    if is_telling_name(parts[-1]):
        return Path("-".join(parts[:-1]), parts[-1])
    return Path("-".join(parts))
