"""A user's folder. Labels name files only through its listing, so none can reach outside it."""

import json
import re
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree
from pydantic import BaseModel, ValidationError

from weftscan.common.errors import UserError
from weftscan.common.files import list_files
from weftscan.common.tables import LEAD_LINES
from weftscan.formats.corrections import GATHERED
from weftscan.formats.labels import BadLabel
from weftscan.formats.names import SPLIT_NAMES, is_kind_name
from weftscan.formats.pictures import Pictures
from weftscan.imaging.images import IMAGE_SUFFIXES, UNSUPPORTED_SUFFIXES

MOST_MEGABYTES = {".json": 512, ".csv": 512, ".xml": 256, ".yaml": 1, ".yml": 1}
OTHER_MEGABYTES = 32
START = 1 << 16  # characters
NOT_UTF8 = (
    "is not UTF-8 text. Save it as UTF-8, or convert it from its own encoding, as in "
    "`iconv -f GBK -t UTF-8 OLD > NEW`"
)


class Folder:
    """The files under a root, but for those gathered on the line, and safe ways to read labels."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.files = [path for path in list_files(root) if path.parts[0] not in GATHERED]
        self._suffixes = {path: path.suffix.lower() for path in self.files}
        self.images = self.ending(*IMAGE_SUFFIXES)
        self.unsupported = self.ending(*UNSUPPORTED_SUFFIXES)  # images that can't be decoded
        self.damaged: dict[Path, str] = {}  # JSON and XML files, once `holding` has been asked

    @cached_property
    def pictures(self) -> Pictures:
        return Pictures(self.images)

    def set_aside(self, files: set[Path]) -> None:
        """Hide these files from the readers. It must be done before any of them looks."""
        self.files = [path for path in self.files if path not in files]
        for path in files:
            del self._suffixes[path]
        self.images = [path for path in self.images if path not in files]

    def ending(self, *suffixes: str) -> list[Path]:
        return [path for path, suffix in self._suffixes.items() if suffix in suffixes]

    def holding(self, suffix: str, *keys: str) -> list[Path]:
        """The JSON or XML files that have all these keys at their top.

        `<tag>` asks for XML with that root, and `[]` for a JSON list, by its first entry's keys.
        """
        wanted = {suffix, *keys}
        return [path for path, present in self._keys.items() if wanted <= present]

    def checked(self, file: Path) -> Path:
        return _checked(self.root / file, file)

    def text(self, file: Path) -> str:
        try:
            return self.checked(file).read_text("utf-8-sig")
        except UnicodeError as error:
            raise BadLabel(file, NOT_UTF8) from error

    def lines(self, file: Path) -> list[str]:
        return self.text(file).splitlines()

    def start(self, file: Path) -> str:
        """The start of a file of any kind or encoding, to tell what it holds."""
        try:
            with (self.root / file).open(encoding="utf-8-sig", errors="replace") as opened:
                return opened.read(START)
        except OSError as error:
            raise BadLabel(file, f"can't be read: {error.strerror}") from error

    def header(self, file: Path, columns: set[str]) -> list[str]:
        """A table's first line with one of these columns, as `bare` spells them."""
        for line in self.start(file).splitlines()[:LEAD_LINES]:
            cells = list(filter(None, (cell.strip('" ') for cell in re.split("[,;\t]", line))))
            if len(cells) > 1 and columns.intersection(map(bare, cells)):
                return cells
        return []

    def json(self, file: Path) -> Any:
        return read_json(self.root / file, file)

    def xml(self, file: Path) -> Element:
        try:
            root: Element = ElementTree.fromstring(self.checked(file).read_bytes().lstrip())
        except DefusedXmlException as error:
            raise BadLabel(file, "declares XML entities, which are never expanded") from error
        except (ParseError, ValueError, LookupError) as error:
            self.text(file)  # names the encoding, if that is the cause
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
        return [*top, "{}" if top is content else "[]"] if isinstance(top, dict) else []


def bare(column: str) -> str:
    """A column's name without case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", column.casefold())


def read_json(path: Path, name: Path) -> Any:
    try:
        return json.loads(_checked(path, name).read_bytes())
    except RecursionError:
        raise BadLabel(name, "is nested too deeply") from None
    except UnicodeError as error:
        raise BadLabel(name, NOT_UTF8) from error
    except ValueError as error:
        raise BadLabel(name, f"is not valid JSON: {error}") from error


def parse[Model: BaseModel](kind: type[Model], content: Any, file: Path, where: str = "") -> Model:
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
        gives_ids = path.suffix.lower() in (".yaml", ".yml", ".json")
        return len(scope(path).parts), gives_ids, path.parent in label.parents, -len(path.parts)

    return max((p for p in lists if scope(p) in label.parents), key=closeness, default=None)


def _checked(path: Path, name: Path) -> Path:
    limit = MOST_MEGABYTES.get(path.suffix.lower(), OTHER_MEGABYTES)
    try:
        if path.stat().st_size > limit << 20:
            raise BadLabel(name, f"is larger than {limit} MB, the limit for such a file")
    except OSError as error:
        raise BadLabel(name, f"can't be read: {error.strerror}") from error
    return path
