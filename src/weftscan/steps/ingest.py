"""Folders of labelled images become a data set with splits."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from weftscan.common.console import note
from weftscan.common.errors import UserError
from weftscan.common.files import output_folder, write_json
from weftscan.common.names import natural
from weftscan.data.dataset import SPLITS, Dataset, DatasetInfo, DatasetWriter, Record, class_counts
from weftscan.data.groups import group_records
from weftscan.data.splits import (
    HISTORY,
    assign_splits,
    leaking_twins,
    read_history,
    write_history,
    write_splits,
)
from weftscan.formats.packing import Packed, Problem, pack, relabel
from weftscan.formats.settings import IngestSettings
from weftscan.formats.sources import read_sources
from weftscan.imaging.depth import choose_levels
from weftscan.reports.data_page import DATA_PAGE, data_page

MOST_UNUSABLE = 0.1  # of the labelled images; more means that the set was misunderstood
SHOWN_BESIDE_SUMMARY, SHOWN_ALONE = 10, 1000  # problems


def ingest(
    data: Path | Sequence[Path],
    out: Path,
    settings: IngestSettings,
    seed: int,
    history: Path | None = None,
) -> dict[str, Any]:
    """Write the data set, `splits.csv`, `summary.json` and `data.html`, and give the summary.

    `history` holds earlier runs' splits by content hash, and gains the new images'. Without it,
    the splits of the data set that is being replaced at `out` are kept.
    """
    roots = [data] if isinstance(data, Path) else list(data)
    sources = read_sources(roots, settings)
    for root in roots:
        for target in filter(None, (out, history)):
            if target.resolve().is_relative_to(root.resolve()):
                raise UserError(
                    f"{target} lies inside {root}, which is never changed. Go outside it."
                )
    earlier = read_history(history or out / HISTORY)

    with output_folder(out, "ingest") as folder:
        writer = DatasetWriter(folder)
        packed = pack(sources, writer, settings)
        _require_most_usable(packed, roots)
        classes, places = packed.classes.finish()
        grouped = group_records(
            relabel(packed.records, places), packed.signatures, settings.group_by
        )
        own = packed.own_splits
        twins = leaking_twins(grouped, own)
        assigned = assign_splits(grouped, own, earlier, settings, seed)
        records = [record for record in assigned if record.name not in twins]
        training = (packed.extents.get(r.name) for r in records if r.split == "train")
        info = DatasetInfo(
            classes=classes,
            channels=1 if packed.all_grey else 3,
            has_masks=any(r.known == "outlined" for r in records),
            synthetic=any(source.is_synthetic for source in sources),
            levels=choose_levels(list(filter(None, training))),
            mask_labels=places,
            twins={r.sha256[:16]: r.group for r in assigned if r.name in twins},
        )
        writer.finish(records, info)
        write_splits(folder / "splits.csv", records)
        leaks = [
            Problem(
                name, f"is left out of {own[name]}: it is in a group with {twin}, in {own[twin]}"
            )
            for name, twin in twins.items()
        ]
        problems = _in_order(packed.problems + leaks)
        summary = _summarise(records, classes, problems)
        write_json(folder / "summary.json", summary)
        (folder / DATA_PAGE).write_text(data_page(Dataset(folder), summary), "utf-8")
        write_history(history or folder / HISTORY, earlier | {r.sha256: r.split for r in assigned})

    splits = ", ".join(f"{count} {split}" for split, count in summary["splits"].items())
    note(f"ingest: {len(records)} images ({splits}), {summary['good']} of them good cloth")
    if problems:
        note(f"ingest: left out:\n{_describe(problems, SHOWN_BESIDE_SUMMARY)}")
    note(f"ingest: see {out / DATA_PAGE}")
    return summary


def _require_most_usable(packed: Packed, roots: list[Path]) -> None:
    where = " and ".join(map(str, roots))
    listed = _describe(_in_order(packed.problems), SHOWN_ALONE)
    if packed.unusable > MOST_UNUSABLE * packed.labelled:
        raise UserError(
            f"{packed.unusable} of the {packed.labelled} labelled images in {where} can't be used. "
            f"Mend or remove them:\n{listed}"
        )
    if not packed.records:
        raise UserError(f"No image in {where} has labels to use.\n{listed}".strip())


def _in_order(problems: list[Problem]) -> list[Problem]:
    return sorted(set(problems), key=lambda found: (found.file, natural(found.problem), found))


def _summarise(
    records: list[Record], classes: list[str], problems: list[Problem]
) -> dict[str, Any]:
    splits = Counter(record.split for record in records)
    return {
        "images": len(records),
        "good": sum(record.is_good for record in records),
        "defects": {classes[label]: n for label, n in sorted(class_counts(records).items())},
        "splits": {split: splits[split] for split in SPLITS},
        "problems": [problem._asdict() for problem in problems],
    }


def _describe(problems: list[Problem], most: int) -> str:
    lines = [f"  {file}: {problem}" for file, problem in problems[:most]]
    if len(problems) > most:
        lines.append(f"  and {len(problems) - most} more")
    return "\n".join(lines)
