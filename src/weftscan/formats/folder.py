"""A user's folder. Labels name files only through its listing, so none can reach outside it."""

import json
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path, PureWindowsPath
from typing import Any, TypeVar
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree
from pydantic import BaseModel, ValidationError

from weftscan.common.errors import UserError
from weftscan.common.files import list_files
from weftscan.formats.corrections import GATHERED
from weftscan.formats.labels import BadLabel
from weftscan.formats.names import (
    MASK_WORDS,
    SPLIT_NAMES,
    folder_words,
    in_good_folder,
    is_kind_name,
    place,
    split_named,
)
from weftscan.imaging.images import IMAGE_SUFFIXES, UNSUPPORTED_SUFFIXES, is_image

MOST_MEGABYTES = {".json": 512, ".csv": 512, ".yaml": 1, ".yml": 1}
OTHER_MEGABYTES = 32
Model = TypeVar("Model", bound=BaseModel)


class Pictures:
    """Images by name, for finding the one that a label means."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self._by_stem: dict[str, list[Path]] = defaultdict(list)
        self._by_place: dict[tuple[str, ...], list[Path]] = defaultdict(list)
        for path in paths:
            self._by_stem[_key(path.stem)].append(path)
        for stem, namesakes in self._by_stem.items():  # a thousand rolls may each have a 1.jpg
            for path in namesakes if len(namesakes) > 1 else ():
                self._by_place[(*place(path), stem)].append(path)

    def beside(self, label: Path, stem: str | None = None) -> list[Path]:
        """The images with the label file's stem that lie nearest to it."""
        stem = label.stem if stem is None else stem
        found = self._by_place.get((*place(label), _key(stem))) or self._by_stem.get(_key(stem), [])
        return _best(found, lambda image: (*_kinship(image, label), image.stem == stem))

    def named(self, name: str, label: Path) -> list[Path]:
        """The images that a path in a label file fits best. It may come from another machine."""
        given = PureWindowsPath(name)
        stem = _key(given.stem if is_image(Path(given.name)) else given.name)
        within = place(Path(*label.parts[:-1], *given.parts))
        found = self._by_place.get((*within, stem)) or self._by_stem.get(stem, [])

        def fit(image: Path) -> tuple[int, ...]:
            ends = zip(reversed(image.parts), reversed(given.parts), strict=False)
            same = [_key(ours) == _key(theirs) for ours, theirs in ends]
            return (*same, False).index(False), *_kinship(image, label), image.name == given.name

        return _best(found, fit)


class Folder:
    """The files under a root, but for those gathered on the line, and safe ways to read labels."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.files = [path for path in list_files(root) if path.parts[0] not in GATHERED]
        self.images = self.ending(*IMAGE_SUFFIXES)
        self.unsupported = self.ending(*UNSUPPORTED_SUFFIXES)  # images that can't be decoded
        self.damaged: dict[Path, str] = {}  # JSON and XML files, once `holding` has been asked

    @cached_property
    def pictures(self) -> Pictures:
        return Pictures(self.images)

    def ending(self, *suffixes: str) -> list[Path]:
        return [path for path in self.files if path.suffix.lower() in suffixes]

    def holding(self, suffix: str, *keys: str) -> list[Path]:
        """The JSON or XML files that have all these keys at their top."""
        wanted = {suffix, *keys}
        return [path for path, present in self._keys.items() if wanted <= present]

    def checked(self, file: Path) -> Path:
        return _checked(self.root / file, file)

    def lines(self, file: Path) -> list[str]:
        try:
            return self.checked(file).read_text("utf-8-sig").splitlines()
        except UnicodeError as error:
            raise BadLabel(file, "is not UTF-8 text") from error

    def json(self, file: Path) -> Any:
        return read_json(self.root / file, file)

    def xml(self, file: Path) -> Element:
        try:
            root: Element = ElementTree.fromstring(self.checked(file).read_bytes().lstrip())
        except DefusedXmlException as error:
            raise BadLabel(file, "declares XML entities, which are never expanded") from error
        except (ParseError, ValueError, LookupError) as error:
            raise BadLabel(file, f"is not valid XML in UTF-8: {error}") from error
        return root

    def refuse(self, error: BadLabel) -> UserError:
        """The error that stops `ingest`, for a bad file that holds the labels of many images."""
        file, problem = error.problems[0]
        return UserError(f"{self.root / file}: {problem}.")

    @cached_property
    def _keys(self) -> dict[Path, frozenset[str]]:
        keys: dict[Path, frozenset[str]] = {}
        shared: dict[frozenset[str], frozenset[str]] = {}  # 100,000 files have a few kinds
        for path in self.ending(".json", ".xml"):
            try:
                found = frozenset([path.suffix.lower(), *self._top_keys(path)])
                keys[path] = shared.setdefault(found, found)
            except BadLabel as error:
                self.damaged[path] = error.problems[0][1]
        return keys

    def _top_keys(self, path: Path) -> list[str]:
        if path.suffix.lower() == ".xml":
            root = self.xml(path)
            return [f"<{root.tag}>", *(child.tag for child in root)]
        content = self.json(path)
        top = content[0] if isinstance(content, list) and content else content
        return list(top) if isinstance(top, dict) else []


def read_json(path: Path, name: Path) -> Any:
    try:
        return json.loads(_checked(path, name).read_bytes())
    except RecursionError:
        raise BadLabel(name, "is nested too deeply") from None
    except ValueError as error:
        raise BadLabel(name, f"is not valid JSON in UTF-8: {error}") from error


def parse(kind: type[Model], content: Any, file: Path, where: str = "") -> Model:
    try:
        return kind.model_validate(content)
    except ValidationError as error:
        first = error.errors()[0]
        path = (f"entry {part + 1}" if isinstance(part, int) else part for part in first["loc"][:3])
        raise BadLabel(
            file, f"{', '.join(filter(None, [where, *path]))}: {first['msg']}"
        ) from error


def nearest(label: Path, lists: Iterable[Path], holders: set[Path]) -> Path | None:
    """The list of class names that speaks for a label file. `holders` are folders with labels.

    A list speaks for its set: the nearest folder around it that holds labels, and is not merely
    `labels` or `train`. So two sets side by side each keep their own names.
    """

    def scope(path: Path) -> Path:
        for folder in path.parents:
            is_part = is_kind_name(folder.name) or folder.name.lower() in SPLIT_NAMES
            if folder in holders and not is_part:
                return folder
        return Path()

    def closeness(path: Path) -> tuple[int, ...]:
        is_yaml = path.suffix.lower() in (".yaml", ".yml")
        return len(scope(path).parts), is_yaml, path.parent in label.parents, -len(path.parts)

    return max((p for p in lists if scope(p) in label.parents), key=closeness, default=None)


def _checked(path: Path, name: Path) -> Path:
    limit = MOST_MEGABYTES.get(path.suffix.lower(), OTHER_MEGABYTES)
    try:
        if path.stat().st_size > limit << 20:
            raise BadLabel(name, f"is larger than {limit} MB, the limit for such a file")
    except OSError as error:
        raise BadLabel(name, f"can't be read: {error.strerror}") from error
    return path


def _key(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _kinship(image: Path, label: Path) -> tuple[int, ...]:
    """A sort key for how likely it is that a label file means this image among its namesakes."""
    ours, theirs = set(image.parts[:-1]), {*label.parts[:-1], label.stem}
    same_split = bool({*map(split_named, ours)} & {*map(split_named, theirs)} - {None})
    is_cloth = not folder_words(image) & MASK_WORDS
    beside = image.parent == label.parent
    return beside, is_cloth, len(ours & theirs), same_split, not in_good_folder(image)


def _best(found: list[Path], fit: Callable[[Path], tuple[int, ...]]) -> list[Path]:
    if len(found) < 2:
        return found
    fits = list(map(fit, found))
    best = max(fits)
    return [image for image, own in zip(found, fits, strict=True) if own == best]
