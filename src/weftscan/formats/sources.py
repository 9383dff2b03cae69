"""The user's folders as lists of images, each with its labels or with what its folder says."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from weftscan.common.errors import UserError
from weftscan.common.files import LEARNED_STYLES, SYNTHETIC_MARK, list_files, shown
from weftscan.formats.archives import as_folders
from weftscan.formats.corrections import GATHERED, REVIEWED_ROLLS, StationMark, is_station
from weftscan.formats.folder import Folder
from weftscan.formats.labels import BadLabel, Labels
from weftscan.formats.listing import Entry, Listing
from weftscan.formats.names import split_named
from weftscan.formats.readers import READERS, read_labels
from weftscan.formats.roots import REMEDY, own_name, prefixes
from weftscan.formats.settings import IngestSettings
from weftscan.formats.split_lists import listed_splits
from weftscan.formats.station import list_roll, newest_rolls, refuse_misplaced
from weftscan.formats.unread import Strays, Unread, set_exports_aside
from weftscan.formats.verdicts import GOOD, FolderVerdicts
from weftscan.imaging.images import IMAGE_SUFFIXES, is_image

UNSUPPORTED = "is of a type that can't be read; save it as PNG, TIFF or JPEG"


@dataclass(frozen=True)
class Source:
    """One of the user's folders, with the images that it lists."""

    root: Path
    prefix: Path  # of its images' names, where several folders are combined
    listing: Listing

    @property
    def is_synthetic(self) -> bool:
        return (self.root / SYNTHETIC_MARK).exists()


def read_sources(roots: Sequence[Path], settings: IngestSettings) -> list[Source]:
    """Recognise each folder's format and list its usable images, without decoding them."""
    roots = as_folders(roots)
    stations = list(filter(is_station, roots))
    others = [root for root in roots if root not in stations]
    places = prefixes(others) if others else {}
    parts = {place: root for place, root in places.items() if str(place) not in GATHERED}
    gathered = {place: root for place, root in places.items() if place not in parts}
    sources = []
    for place, root in parts.items():
        prefix = place if len(parts) > 1 else Path()
        folder = Folder(root)
        refuse_misplaced(root, folder.files)
        own = {prefix / name: root / name for name in GATHERED if (root / name).is_dir()}
        listing = _list_folder(folder, prefix, settings)
        if not listing.entries and not own:
            raise _holds_no_images(folder)
        gathered |= own
        sources.append(Source(root, prefix, listing))
    sources += _list_gathered(gathered, stations)
    if not sources:
        raise UserError(f"{roots[0]} holds no reviews yet. Confirm or reject some defects first.")
    return sources


def _list_gathered(folders: dict[Path, Path], stations: list[Path]) -> list[Source]:
    """The learned styles and reviewed rolls in these folders, by prefix, and at these stations."""
    learned = {prefix: root for prefix, root in folders.items() if prefix.name == LEARNED_STYLES}
    reviewed = [root for prefix, root in folders.items() if prefix not in learned]
    for station in stations:
        reviewed.append(station / REVIEWED_ROLLS)
        prefix = Path(StationMark.load(station).name, LEARNED_STYLES)
        if (station / LEARNED_STYLES).is_dir():
            learned[prefix] = station / LEARNED_STYLES
    return [Source(root, prefix, _list_learned(root)) for prefix, root in learned.items()] + [
        Source(roll, Path(REVIEWED_ROLLS, roll.name), list_roll(roll, reviews))
        for roll, reviews in newest_rolls(reviewed).items()
    ]


def _list_learned(root: Path) -> Listing:
    """The images that `weftscan learn` kept: good cloth, in a folder for each style."""
    listing = Listing()
    for image in filter(is_image, list_files(root)):
        if len(image.parts) == 1:
            listing.problems.append((image, "lies in no style's folder"))
        else:
            style = shown(image.parts[0])
            listing.entries.append(Entry(image, None, partial(Labels, image), None, GOOD, style))
    return listing


def _list_folder(folder: Folder, prefix: Path, settings: IngestSettings) -> Listing:
    try:
        exports = set_exports_aside(folder)
        listing = read_labels(folder, settings, exports)
        _add_unlabelled(folder, listing, prefix != Path(), exports, settings)
        listed = listed_splits(folder, [entry.image for entry in listing.entries])
    except BadLabel as error:
        raise folder.refuse(error) from error
    listing.problems += [(image, UNSUPPORTED) for image in folder.unsupported]
    listing.entries.sort(key=lambda entry: entry.image.parts)
    splits = [listed.get(entry.image, entry.split) for entry in listing.entries]
    if settings.split_anew or "train" not in splits:  # a lone `test` is just where the images lie
        splits = [None if settings.split_anew else split_named(prefix.as_posix())] * len(splits)
    listing.entries = [replace(e, split=s) for e, s in zip(listing.entries, splits, strict=True)]
    return listing


def _add_unlabelled(
    folder: Folder,
    listing: Listing,
    is_one_of_several: bool,
    exports: dict[Path, str],
    settings: IngestSettings,
) -> None:
    """List the other images by what their folders say. Refuse a folder where nothing is known."""
    labelled = {entry.image for entry in listing.entries}
    unlabelled = {*folder.images} - labelled - listing.passed_over
    folders = FolderVerdicts(own_name(folder.root), labelled, unlabelled, settings)
    unread, strays = Unread(folder, listing.used), Strays(listing.strays)
    for number, entry in enumerate(listing.entries):
        if doubt := unread.beside.get(entry.image) or folders.doubt(entry.image, is_one_of_several):
            listing.entries[number] = replace(entry, doubt=entry.doubt or doubt)

    # Any image may be the one that these speak of. So may labels, if none of them fits an image.
    passed_over = [*exports.items(), *unread.general.items()]
    suspects = passed_over + ([] if labelled else listing.problems[:1])
    listing.problems += passed_over
    for image in sorted(unlabelled):
        verdict = folders.verdict(image)
        is_sure = not isinstance(verdict, str) and not verdict.presumed
        if exports and not labelled and not is_sure:
            raise BadLabel(*suspects[0])
        if not is_sure and image in unread.beside:
            listing.problems.append(unread.beside[image])
        elif not is_sure and suspects:
            listing.problems.append((image, f"has no label, unless in {suspects[0][0]}"))
        elif not is_sure and (stray := strays.like(image)):
            listing.problems.append((image, f"has no label, unless that for `{stray}`; rename one"))
        elif isinstance(verdict, str):
            listing.problems.append((image, verdict))
        else:
            listing.add_verdict(image, verdict)
    if folder.images and not listing.entries:
        raise _holds_no_labels(folder, [*suspects, *unread.beside.values()], unread, settings)


def _holds_no_labels(
    folder: Folder, suspects: list[tuple[Path, str]], unread: Unread, settings: IngestSettings
) -> UserError:
    formats = ", ".join(READERS) if settings.format == "auto" else settings.format
    if suspects:
        remedy = "{} {}.".format(*suspects[0])
    else:
        remedy = "".join(f"{file} was passed over. " for file in unread.others[:3]) + (
            "If the images are mostly good cloth, say so with --set ingest.unlabelled=good. Or "
            "sort them into folders `good` and `defective`."
        )
    return UserError(
        f"{folder.root} holds images, but no labels for them that weftscan reads ({formats}). "
        f"{remedy} docs/data.md shows each layout."
    )


def _holds_no_images(folder: Folder) -> UserError:
    if folder.unsupported:
        return UserError(
            f"{folder.root} holds no usable image. {folder.unsupported[0]} {UNSUPPORTED}."
        )
    suffixes = ", ".join(sorted(IMAGE_SUFFIXES))
    remedy = REMEDY
    if folder.ending(".json", ".xml", ".txt", ".csv"):
        remedy = "If these are labels, put them in one folder with their images, and give that."
    return UserError(f"{folder.root} holds no images ({suffixes}). {remedy}")
