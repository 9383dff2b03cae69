"""The files beside YOLO labels and masks that name their class numbers and colours."""

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from weftscan.common.tables import read_table
from weftscan.formats.folder import Folder, nearest
from weftscan.formats.labels import BadLabel
from weftscan.formats.names import IMAGE_NAME, is_background_name, is_ignored_name, is_reserved_name

Colour = tuple[int, ...]  # red, green and blue

NAME_LIST = re.compile(
    r"_?(classes|labels|(class|label)_?(names|list))\.txt|(obj|classes)\.names|_darknet\.labels",
    re.IGNORECASE,
)
COLOUR_LISTS = {"labelmap.txt", "label_colors.txt"}
LEGEND_LINES = [
    re.compile(r"(?P<name>[^:]+):(?P<colour>(\s*\d+\s*,){2}\s*\d+)?\s*(:.*)?"),  # CVAT's
    re.compile(r"(?P<colour>(\d+\s+){3})(?P<name>.+)"),  # CamVid's
]
# The columns of numbers in Roboflow's table and in CamVid's.
TABLES = {"_classes.csv": ["pixel value"], "class_dict.csv": ["r", "g", "b"]}
SETTING = re.compile(r"^[ \t]*(\w+)[ \t]*=[ \t]*(.*\S)", re.MULTILINE)


@dataclass
class Legend:
    """The classes of a set's masks."""

    file: Path = Path()
    numbers: dict[int, str] = field(default_factory=dict)
    colours: dict[Colour, str] = field(default_factory=dict)

    @property
    def classes(self) -> list[str]:
        listed = (self.numbers or self.colours).values()
        return [name for name in listed if not is_reserved_name(name)]


def assign(lists: list[Path], labels: Iterable[Path]) -> dict[Path, Path | None]:
    """The list that speaks for each folder of label files."""
    homes = {label.parent: label for label in labels}
    holders = {above for label in homes.values() for above in label.parents}
    return {home: nearest(label, lists, holders) for home, label in homes.items()}


def name_lists(folder: Folder) -> list[Path]:
    """The files that list class names. Of two that lie equally near, the earlier is taken."""
    called_for = {_file_name(own.get("names", "")) for own in darknet_files(folder).values()}
    darknet = folder.ending(".names")  # its own folder has several, of other sets
    in_folder = Counter(path.parent for path in darknet)
    lists = [
        *(path for path in folder.files if called_for and path.name in called_for),
        *(
            path
            for path in folder.ending(".txt", ".names", ".labels")
            if NAME_LIST.fullmatch(path.name)
        ),
        *(path for path in darknet if in_folder[path.parent] == 1),
    ]
    return [path for path in lists if not IMAGE_NAME.search(folder.start(path))]


def mask_lists(folder: Folder) -> list[Path]:
    """The files that may name masks' classes, with the more exact ones first."""
    names = {*COLOUR_LISTS, *TABLES}
    exact = [path for path in folder.ending(".txt", ".csv") if path.name.lower() in names]
    return exact + [path for path in name_lists(folder) if path.suffix.lower() == ".txt"]


def darknet_files(folder: Folder) -> dict[Path, dict[str, Any]]:
    """The files such as obj.data that describe a set whose list of training images is here."""
    found = {}
    for path in folder.ending(".data"):
        with suppress(BadLabel):  # other programs use this ending too
            found[path] = dict(SETTING.findall(folder.text(path)))
    present = {path.name for path in folder.files} if found else set()
    return {path: own for path, own in found.items() if _file_name(own.get("train", "")) in present}


def yaml_files(folder: Folder) -> dict[Path, dict[str, Any]]:
    """The YAML files that describe a set, as Ultralytics' data.yaml does."""
    found = {}
    for path in folder.ending(".yaml", ".yml"):
        try:
            # The base loader leaves a class called `no` or `007` as it is spelt.
            content = YAML(typ="base").load(folder.text(path))
        except (YAMLError, RecursionError) as error:
            raise BadLabel(path, f"is not valid YAML: {error}") from error
        if isinstance(content, dict) and "names" in content:
            found[path] = content
    return found


def read_names(folder: Folder, file: Path) -> list[str]:
    return [line.strip() for line in folder.text(file).strip().splitlines()]


def read_legend(folder: Folder, file: Path) -> Legend:
    if file.name.lower() in TABLES:
        return _read_table(folder, file, TABLES[file.name.lower()])
    lines, colours = read_names(folder, file), dict[Colour, str]()
    if file.name.lower() in COLOUR_LISTS:
        lines = [_add_colour(file, line, colours) for line in lines if line[:1] not in ("", "#")]
    if lines and is_ignored_name(lines[0]) and any(map(is_background_name, lines[1:2])):
        lines = lines[1:]  # Labelme numbers it -1
    has_ground = bool(lines) and (is_reserved_name(lines[0]) or colours.get((0, 0, 0)) == lines[0])
    numbers = {n: name for n, name in enumerate(lines, not has_ground) if n}
    if file.name.lower() in COLOUR_LISTS and not colours:
        colours = {_voc_colour(number): name for number, name in numbers.items()}
    return Legend(file, numbers, colours)


def _read_table(folder: Folder, file: Path, numeric: list[str]) -> Legend:
    columns = {"class": ["name"]} | {name: [name] for name in numeric}
    legend = Legend(file)
    for row in read_table(folder.checked(file), columns, numeric) or []:
        try:
            values = tuple(round(row.number(name)) for name in numeric)
        except ValueError as error:
            raise BadLabel(file, f"line {row.line}: {error}") from error
        if len(values) == 1:
            legend.numbers[values[0]] = row.text("class")
        else:
            legend.colours[values] = row.text("class")
    return legend


def _file_name(path: str) -> str:
    return PureWindowsPath(path).name


def _voc_colour(number: int) -> Colour:
    """A class's colour in Pascal VOC's palette, which deals its bits to the channels in turn."""
    return tuple(
        sum(((number >> (3 * turn + channel)) & 1) << (7 - turn) for turn in range(3))
        for channel in range(3)
    )


def _add_colour(file: Path, line: str, colours: dict[Colour, str]) -> str:
    """Note the colour on a line, if it has one, and give its class."""
    parts = next(filter(None, (pattern.fullmatch(line) for pattern in LEGEND_LINES)), None)
    if parts is None:
        if re.search(r":|\d[,\s]+\d", line):
            raise BadLabel(file, f"must give a class and its red, green and blue, not `{line}`")
        return line
    name = parts["name"].strip()
    colour = tuple(map(int, re.findall(r"\d+", parts["colour"] or "")))
    if colour and colours.setdefault(colour, name) != name:
        raise BadLabel(file, f"gives {colours[colour]} and {name} the same colour")
    return name
