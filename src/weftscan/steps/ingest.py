"""A folder of labelled images becomes a data set with splits."""

from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any

from weftscan.common.console import Progress, note
from weftscan.common.errors import UserError
from weftscan.common.files import output_folder, write_json
from weftscan.common.parallel import ordered_map, usable_cores
from weftscan.common.settings import IngestSettings
from weftscan.data import images
from weftscan.data.dataset import SPLITS, DatasetInfo, DatasetWriter, Record, Sample, class_counts
from weftscan.data.readers import read_folder
from weftscan.data.readers.listing import SYNTHETIC_MARK, BadLabel, Entry
from weftscan.data.splits import HISTORY, assign_splits, read_history, write_history, write_splits

MOST_UNUSABLE = 0.1  # of the labelled images; more means that the set was misunderstood
PROBLEMS_SHOWN = 10

Problem = tuple[Path, str]


def ingest(
    data: Path, out: Path, settings: IngestSettings, seed: int, history: Path | None = None
) -> dict[str, Any]:
    """Write the data set, `splits.csv` and `summary.json`, and give the summary.

    `history` holds earlier runs' splits by content hash, and gains the new images'. Without it,
    the splits of the data set that is being replaced at `out` are kept.
    """
    listing = read_folder(data)
    for target in filter(None, (out, history)):
        if target.resolve().is_relative_to(data.resolve()):
            raise UserError(f"{target} lies inside {data}, which is never changed. Go outside it.")
    earlier = read_history(history or out / HISTORY)

    with output_folder(out, "ingest") as folder:
        writer = DatasetWriter(folder)
        records, unusable, all_grey = _pack(data, listing.entries, writer)
        if not records or len(unusable) > MOST_UNUSABLE * len(listing.entries):
            raise UserError(
                f"{len(unusable)} of the {len(listing.entries)} labelled images in {data} can't be "
                f"used. Mend or remove them:\n{_describe(unusable or listing.problems)}"
            )
        usable = {record.name for record in records}
        own = {
            n: e.split for e in listing.entries if e.split and (n := e.image.as_posix()) in usable
        }
        records = assign_splits(records, own, earlier, settings, seed)
        classes = listing.name_classes(max(class_counts(records), default=0))
        info = DatasetInfo(
            classes=classes,
            channels=1 if all_grey else 3,
            has_masks=listing.has_masks,
            synthetic=(data / SYNTHETIC_MARK).exists(),
        )
        writer.finish(records, info)
        write_splits(folder / "splits.csv", records)
        problems = sorted(listing.problems + unusable)
        summary = _summarise(records, classes, problems)
        write_json(folder / "summary.json", summary)
        write_history(history or folder / HISTORY, earlier | {r.sha256: r.split for r in records})

    splits = ", ".join(f"{count} {split}" for split, count in summary["splits"].items())
    note(f"ingest: {len(records)} images ({splits}), {summary['good']} of them good cloth")
    if problems:
        note(f"ingest: left out, as {out / 'summary.json'} lists:\n{_describe(problems)}")
    return summary


def _pack(
    data: Path, entries: list[Entry], writer: DatasetWriter
) -> tuple[list[Record], list[Problem], bool]:
    records, unusable, all_grey = [], [], True
    loaded = ordered_map(partial(_load, data), entries, usable_cores())
    with Progress("ingest") as progress:
        for done, (entry, outcome) in enumerate(zip(entries, loaded, strict=True), 1):
            progress.update(done, len(entries))
            if isinstance(outcome, BadLabel):
                unusable.append((outcome.file, str(outcome)))
                continue
            content, sample = outcome
            records.append(writer.add(entry.image.as_posix(), content, sample))
            all_grey = all_grey and images.is_grey(sample.pixels)
    return records, unusable, all_grey


def _load(data: Path, entry: Entry) -> tuple[bytes, Sample] | BadLabel:
    try:
        content = images.read_file(data / entry.image)
        return content, entry.label(images.decode(content))
    except images.UnreadableImage as error:
        return BadLabel(entry.image, str(error))
    except BadLabel as error:
        return error


def _summarise(
    records: list[Record], classes: list[str], problems: list[Problem]
) -> dict[str, Any]:
    splits = Counter(record.split for record in records)
    return {
        "images": len(records),
        "good": sum(record.is_good for record in records),
        "defects": {classes[label]: n for label, n in sorted(class_counts(records).items())},
        "splits": {split: splits[split] for split in SPLITS},
        "problems": [{"file": file.as_posix(), "problem": problem} for file, problem in problems],
    }


def _describe(problems: list[Problem]) -> str:
    lines = [f"  {file.as_posix()}: {problem}" for file, problem in problems[:PROBLEMS_SHOWN]]
    if len(problems) > PROBLEMS_SHOWN:
        lines.append(f"  and {len(problems) - PROBLEMS_SHOWN} more")
    return "\n".join(lines)
