"""The files beside YOLO labels and masks that name their class numbers and colours."""

import csv
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from weftscan.formats.folder import Folder, nearest
from weftscan.formats.labels import BadLabel
from weftscan.formats.names import is_background_name, is_ignored_name, is_reserved_name

Colour = tuple[int, ...]  # red, green and blue

NAME_LIST = re.compile(
    r"_?(classes|labels|(class|label)_?(names|list))\.txt|.*\.names|_darknet\.labels", re.IGNORECASE
)
COLOUR_LISTS = {"labelmap.txt", "label_colors.txt", "_classes.csv", "class_dict.csv"}
LEGEND_LINES = [
    re.compile(pattern.replace("RGB", r"(?P<colour>\d+[,\s]+\d+[,\s]+\d+)"))
    for pattern in (
        r"(?P<name>[^:]+):\s*(RGB)?\s*(:.*)?",  # CVAT's labelmap.txt
        r"RGB\s+(?P<name>.+)",  # CamVid's label_colors.txt
        r"(?P<name>.+?)[,;]\s*RGB",  # and its class_dict.csv
    )
]


@dataclass
class Legend:
    """The classes of a set's masks."""

    file: Path = Path()
    numbers: dict[int, str] = field(default_factory=dict)
    colours: dict[Colour, str] = field(default_factory=dict)

    @property
    def classes(self) -> list[str]:
        return [name for name in self.numbers.values() if not is_reserved_name(name)]


def assign(lists: list[Path], labels: Iterable[Path]) -> dict[Path, Path | None]:
    """The list that speaks for each folder of label files."""
    homes = {label.parent: label for label in labels}
    holders = {above for label in homes.values() for above in label.parents}
    return {home: nearest(label, lists, holders) for home, label in homes.items()}


def name_lists(folder: Folder) -> list[Path]:
    return [path for path in folder.files if NAME_LIST.fullmatch(path.name)]


def mask_lists(folder: Folder) -> list[Path]:
    """The lists that may name masks' classes. Those with colours come first, and so win a tie."""
    coloured = [path for path in folder.files if path.name.lower() in COLOUR_LISTS]
    return coloured + [path for path in name_lists(folder) if path.suffix.lower() == ".txt"]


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
    lines = read_names(folder, file)
    if file.name.lower() == "_classes.csv":  # Roboflow's, of `Pixel Value, Class`
        rows = [row for row in csv.reader(lines, skipinitialspace=True) if any(row)][1:]
        if not all(len(row) > 1 and row[0].strip().isdecimal() for row in rows):
            raise BadLabel(file, "must give a pixel value and a class on each line")
        return Legend(file, {int(row[0]): row[1].strip() for row in rows})
    colours: dict[Colour, str] = {}
    if file.name.lower() in COLOUR_LISTS:
        has_header = file.suffix.lower() == ".csv"
        listed = [line for line in lines[has_header:] if line and not line.startswith("#")]
        lines = [_add_colour(file, line, colours) for line in listed]
    if lines and is_ignored_name(lines[0]) and any(map(is_background_name, lines[1:2])):
        lines = lines[1:]  # Labelme numbers it -1
    has_ground = bool(lines) and (is_reserved_name(lines[0]) or colours.get((0, 0, 0)) == lines[0])
    numbers = {n: name for n, name in enumerate(lines, not has_ground) if n}
    if file.name.lower() in COLOUR_LISTS and not colours:
        colours = {_voc_colour(number): name for number, name in numbers.items()}
    return Legend(file, numbers, colours)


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
