"""Finding the image that a label means, also where a tool has encoded or prefixed its name."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from pathlib import Path, PureWindowsPath
from urllib.parse import unquote

from weftscan.formats.names import MASK_WORDS, folder_words, in_good_folder, place, split_named
from weftscan.imaging.images import is_image

UPLOAD_PREFIX = re.compile(r"[0-9a-f]{8}(-|__)(?=.)")  # Label Studio's, of uploads and of downloads


class Pictures:
    """Images by name."""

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
        if not (found := self._with_stem(stem, place(label))) and is_image(Path(stem)):
            return self.named(stem, label)  # as `a.jpg.txt` is
        return _best(found, lambda image: (*_kinship(image, label), image.stem == stem))

    def named(self, name: str, label: Path) -> list[Path]:
        """The images that a path in a label file fits best. It may come from another machine."""
        given = PureWindowsPath(name)
        stem = given.stem if is_image(Path(given.name)) else given.name
        found = self._with_stem(stem, place(Path(*label.parts[:-1], *given.parts)))

        def fit(image: Path) -> tuple[int, ...]:
            ends = zip(reversed(image.parts), reversed(given.parts), strict=False)
            same = [_key(ours) == _key(theirs) for ours, theirs in ends]
            return (*same, False).index(False), *_kinship(image, label), image.name == given.name

        return _best(found, fit)

    def _with_stem(self, stem: str, within: tuple[str, ...]) -> list[Path]:
        key = _key(stem)
        if found := self._by_place.get((*within, key)) or self._by_stem.get(key):
            return found
        # Only one of the two loses a prefix, or 20240501-a would be taken for 20240502-a.
        whole, *shorter = _spellings(stem)
        plain, unprefixed = self._by_spelling
        matches = (plain.get(whole), unprefixed.get(whole), *map(plain.get, shorter))
        return next(filter(None, matches), [])

    @cached_property
    def _by_spelling(self) -> tuple[dict[str, list[Path]], dict[str, list[Path]]]:
        """The images by their names as an upload spells them: whole, and without prefixes."""
        plain: dict[str, list[Path]] = defaultdict(list)
        unprefixed: dict[str, list[Path]] = defaultdict(list)
        for stem, paths in self._by_stem.items():
            for number, spelling in enumerate(_spellings(stem)):
                (unprefixed if number else plain)[spelling] += paths
        return plain, unprefixed


def _spellings(stem: str) -> Iterator[str]:
    """A name as a web server stores it, and then without each of its prefixes in turn."""
    name = re.sub(r"[^-\w.]", "", _key(unquote(stem)).strip().replace(" ", "_")) or stem
    yield name
    while prefix := UPLOAD_PREFIX.match(name):
        name = name[prefix.end() :]
        yield name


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
