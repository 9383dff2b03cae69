"""What flags, tags and choices say of a whole image, and whether it may pass for good cloth."""

from pathlib import Path

from weftscan.common.names import fold
from weftscan.formats import names
from weftscan.formats.labels import BadLabel, Labels, LeftOut
from weftscan.formats.listing import Verdict
from weftscan.formats.settings import IngestSettings

# These say how far the work is, or where the image belongs, and nothing of its cloth.
NEUTRAL_WORDS = {
    *("reviewed", "checked", "verified", "done", "labelled", "labeled", "annotated"),
    *names.SPLIT_NAMES,
}


def weigh(
    labels: Labels, doubt: tuple[Path, str] | None, settings: IngestSettings
) -> Verdict | None:
    """The verdict on an image that is only tagged as defective. None lets its labels stand.

    Labels with no defect stand for good cloth only if nothing speaks against that.
    """
    good, faults, unclear = _sorted_tags(labels, settings)
    if ignored := next(filter(names.is_ignored_name, unclear), None):
        raise LeftOut(labels.file, f"flags its image as `{ignored}`")
    if good and (faults or labels.marks):
        defect = next(iter(faults)) if faults else labels.marks[0].name
        raise BadLabel(labels.file, f"says both `{good[0]}` and `{defect}` of one image")
    if labels.marks:
        return None
    if faults:
        classes = [name for name, is_class in faults.items() if is_class]
        return Verdict(False, classes[0] if len(classes) == 1 else None)
    if unclear and not good:
        raise LeftOut(
            labels.file,
            f"gives an image no defect but the tag `{unclear[0]}`. If that is a defect, name its "
            "class in ingest.rename; if not, add it to ingest.ignore",
        )
    if against := labels.doubt or doubt:
        raise LeftOut(*against)
    return None


def _sorted_tags(
    labels: Labels, settings: IngestSettings
) -> tuple[list[str], dict[str, bool], list[str]]:
    """The tags that say good; those that say defective, and whether as a class; and the rest."""
    renamed = {fold(old): new for old, new in settings.rename.items()}
    ignored = set(map(fold, settings.ignore))
    good, faults, unclear = [], {}, []
    for given, is_class in labels.tags:
        name = renamed.get(fold(given), given)
        if {fold(given), fold(name)} & ignored or " ".join(names.words(name)) in NEUTRAL_WORDS:
            continue
        if names.is_good_name(name) or names.is_background_name(name):
            good.append(given)
        elif names.is_defective_name(name):
            faults[given] = False
        elif names.is_ignored_name(name):
            unclear.append(name)
        elif is_class or names.is_fault_name(name) or fold(given) in renamed:
            faults[given] = True
        else:
            unclear.append(given)
    return good, faults, unclear
