"""The `ingest` step: folders of images become a data set, with styles and splits."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from weftscan.common.console import note
from weftscan.common.errors import UserError
from weftscan.common.files import output_folder, write_json
from weftscan.common.names import natural
from weftscan.data.arrangement import Arrangement, arrange
from weftscan.data.dataset import (
    SPLITS,
    Dataset,
    DatasetInfo,
    DatasetWriter,
    Record,
    class_counts,
)
from weftscan.data.drawn import add_drawn_defects
from weftscan.data.history import (
    HISTORY,
    History,
    merge_histories,
    read_history,
    write_history,
)
from weftscan.data.records import UNKNOWN
from weftscan.data.splits import write_splits
from weftscan.data.styles import assign_styles
from weftscan.formats.archives import unzipping
from weftscan.formats.packing import Packed, Problem, pack, relabel
from weftscan.formats.settings import IngestSettings
from weftscan.formats.sources import read_sources
from weftscan.imaging.arrays import Pixels
from weftscan.imaging.depth import choose_levels, eight_bit
from weftscan.reports.data_page import DATA_PAGE, data_page

MOST_UNUSABLE = 0.1  # of the listed images; more means that the set was misunderstood
SHOWN_BESIDE_SUMMARY, SHOWN_ALONE = 10, 1000  # problems


@unzipping()
def ingest(
    data: Path | Sequence[Path],
    out: Path,
    settings: IngestSettings,
    seed: int,
    history: Path | None = None,
) -> dict[str, Any]:
    """Write the data set, `splits.csv`, `summary.json` and `data.html`, and give the summary.

    `history` holds earlier runs' splits and styles by content hash, and gains the new images'.
    Without it, those of the data set that is being replaced at `out` are kept.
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

    # Images are read side by side, and BLAS's own threads would spin on the same cores.
    with output_folder(out, "ingest") as folder, threadpool_limits(1, "blas"):
        writer = DatasetWriter(folder)
        packed = pack(sources, writer, settings)
        _require_most_usable(packed, roots)
        classes, places = packed.classes.finish()
        labelled = relabel(packed.records, places)
        arranged = _arrange(labelled, packed, writer, earlier, settings, seed)
        records = arranged.records
        training = (packed.extents.get(r.name) for r in records if r.split == "train")
        info = DatasetInfo(
            classes=classes,
            styles=sorted({record.style for record in records}, key=natural),
            channels=1 if packed.all_grey else 3,
            has_masks=any(r.known == "outlined" for r in records),
            synthetic=any(source.is_synthetic for source in sources),
            levels=choose_levels(list(filter(None, training))),
            mask_labels=places,
            twins=arranged.twins,
        )
        drawn = add_drawn_defects(records, writer, info.labels.index(UNKNOWN), info.levels)
        writer.finish(records + drawn, info)
        write_splits(folder / "splits.csv", records)
        problems = _in_order(packed.problems + [Problem(*one) for one in arranged.left_out.items()])
        summary = _summarise(records, info, problems) | {"copies": arranged.findings._asdict()}
        write_json(folder / "summary.json", summary)
        (folder / DATA_PAGE).write_text(data_page(Dataset(folder), summary), "utf-8")
        write_history(folder / HISTORY, arranged.history)  # `register` takes the traces from here
        write_history(history or folder / HISTORY, merge_histories([earlier, arranged.history]))

    splits = ", ".join(f"{count} {split}" for split, count in summary["splits"].items())
    note(f"ingest: {len(records)} images ({splits}), {summary['good']} of them good cloth")
    if len(info.styles) > 1:
        note(f"ingest: {len(info.styles)} styles: {', '.join(info.styles)}")
    if summary["verdict_only"]:
        note(f"ingest: {summary['verdict_only']} images are known to be defective, with no boxes")
    if summary["verdict_classes"]:
        note(f"ingest: folders and tags taken as classes: {', '.join(summary['verdict_classes'])}")
    for sentence in arranged.findings.sentences():
        note(f"ingest: {sentence}")
    if drawn:
        note(f"ingest: real defects are too few to score on, so {len(drawn)} were drawn")
    if problems:
        note(f"ingest: left out:\n{_describe(problems, SHOWN_BESIDE_SUMMARY)}")
    note(f"ingest: see {out / DATA_PAGE}")
    return summary


def _arrange(
    records: list[Record],
    packed: Packed,
    writer: DatasetWriter,
    earlier: History,
    settings: IngestSettings,
    seed: int,
) -> Arrangement:
    """Give the records their styles, groups and splits."""

    def read(record: Record) -> Pixels:
        extent = packed.extents.get(record.name)
        return eight_bit(writer.original(record), choose_levels([extent] if extent else []))

    styles = {sha256: placed.style for sha256, placed in earlier.items() if placed.style}
    styled = assign_styles(records, packed.looks, packed.own_styles, styles, settings.style_by)
    own, group_by = packed.own_splits, settings.group_by
    return arrange(styled, packed.traces, read, own, earlier, settings, group_by, seed)


def _require_most_usable(packed: Packed, roots: list[Path]) -> None:
    where = " and ".join(map(str, roots))
    listed = _describe(_in_order(packed.problems), SHOWN_ALONE)
    if packed.unusable > MOST_UNUSABLE * packed.listed:
        raise UserError(
            f"{packed.unusable} of the {packed.listed} images in {where} can't be used. "
            f"Mend or remove them, or choose another export (docs/labels.md):\n{listed}"
        )
    if not packed.records:
        raise UserError(f"No image in {where} has labels to use.\n{listed}".strip())


def _in_order(problems: list[Problem]) -> list[Problem]:
    return sorted(set(problems), key=lambda found: (found.file, natural(found.problem), found))


def _summarise(records: list[Record], info: DatasetInfo, problems: list[Problem]) -> dict[str, Any]:
    """The content of summary.json, which counts the user's images and none of the drawn ones."""
    classes, splits = info.classes, Counter(record.split for record in records)
    styles = Counter(record.style for record in records)
    verdicts = Counter(r.verdict_label for r in records if r.verdict_label is not None)
    return {
        "images": len(records),
        "good": sum(record.is_good for record in records),
        "defects": {classes[label]: n for label, n in sorted(class_counts(records).items())},
        "verdict_only": sum(not record.is_located for record in records),
        "verdict_classes": {classes[label]: n for label, n in sorted(verdicts.items())},
        "styles": {style: styles[style] for style in info.styles},
        "splits": {split: splits[split] for split in SPLITS},
        "problems": [problem._asdict() for problem in problems],
    }


def _describe(problems: list[Problem], most: int) -> str:
    lines = [f"  {file}: {problem}" for file, problem in problems[:most]]
    if len(problems) > most:
        lines.append(f"  and {len(problems) - most} more")
    return "\n".join(lines)
