"""From the names in label files to a data set's classes."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from weftscan.common.errors import UserError
from weftscan.common.names import fold, natural, tidy
from weftscan.formats.names import is_reserved_name
from weftscan.formats.settings import IngestSettings

MOST_CLASSES = 254  # a mask holds a class in a byte, and so it does good cloth and `unknown`


class Classes:
    """Numbers classes as they are met. Their final order is by name, the same from any format."""

    def __init__(self, settings: IngestSettings) -> None:
        self._settings = settings
        self._changes: dict[str, str | None] = {
            **{fold(old): tidy(new) for old, new in settings.rename.items()},
            **{fold(name): None for name in settings.ignore},
        }
        self._given: set[str] = set()
        self._numbers: dict[str, int] = {}
        self._spellings: dict[str, Counter[str]] = defaultdict(Counter)

    def number(self, given: str) -> int | None:
        """The number of the class with this name in a label, or None if it is ignored."""
        self._given.add(given)
        name = self._changes.get(fold(given), tidy(given))
        if name is None or self._changes.get(fold(name), name) is None:
            return None
        self._spellings[fold(name)][name] += 1
        number = self._numbers.setdefault(fold(name), len(self._numbers))
        if number >= MOST_CLASSES:
            raise UserError(f"There are over {MOST_CLASSES} classes. Merge some: ingest.rename.")
        return number

    def meet(self, tags: Iterable[str]) -> None:
        """Note names that are perhaps no classes, but that the settings may rename or ignore."""
        self._given.update(tags)

    def finish(self) -> tuple[list[str], list[int]]:
        """The names, each in its commonest spelling, and each number's place among them."""
        self._check_settings([*self._settings.rename, *self._settings.ignore])
        order = sorted(self._numbers, key=natural)
        spellings = (self._spellings[key] for key in order)
        names = [max(sorted(counts), key=counts.__getitem__) for counts in spellings]
        return names, [order.index(key) for key in self._numbers]

    def _check_settings(self, named: Iterable[str]) -> None:
        known = set(map(fold, [*self._given, *self._settings.rename.values()]))
        for name in named:
            if fold(name) not in known and not is_reserved_name(name):
                raise UserError(
                    f"ingest.rename or ingest.ignore names `{name}`, which no label has. "
                    f"They have: {', '.join(sorted(self._given))}."
                )
