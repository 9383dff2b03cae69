"""Adding what stations have gathered to the workspace's data, while they may be running."""

from pathlib import Path

from weftscan.common.console import note
from weftscan.common.files import LEARNED_STYLES, list_files, write_atomically
from weftscan.formats.corrections import REVIEWED_ROLLS, RollReviews, StationMark, roll_folders
from weftscan.formats.station import newest_rolls


def add_stations(stations: list[Path], mirror: Path) -> None:
    """Copy their reviewed rolls and learned styles. Rolls that they no longer hold are kept."""
    kept = mirror / REVIEWED_ROLLS
    rolls = newest_rolls([*(station / REVIEWED_ROLLS for station in stations), kept])
    news = {folder: reviews for folder, reviews in rolls.items() if folder.parent != kept}
    for folder, reviews in news.items():
        target, names = kept / folder.name, [Path(picture.file) for picture in reviews.pictures]
        _copy(folder, names, target)
        reviews.save(target)  # as it was read, and only once its pictures are there
        _keep_only([*names, Path(RollReviews.FILE)], target)
    for station in stations:
        own = StationMark.load(station).name
        for style in (station / LEARNED_STYLES).glob("[!.]*/"):
            names, target = list_files(style), mirror / LEARNED_STYLES / style.name / own
            _copy(style, names, target)
            _keep_only(names, target)
    note(
        f"data: reviewed rolls: {len(news)} new or changed, {len(roll_folders(kept))} in all. They "
        "are added to the workspace's other data."
    )


def _copy(folder: Path, names: list[Path], target: Path) -> None:
    for name in names:
        try:
            content = (folder / name).read_bytes()
        except FileNotFoundError:  # the station has just removed it; `ingest` names what is missing
            continue
        if not (target / name).exists() or (target / name).read_bytes() != content:
            write_atomically(target / name, content, durable=False)


def _keep_only(names: list[Path], folder: Path) -> None:
    for name in set(list_files(folder) if folder.exists() else ()) - set(names):
        (folder / name).unlink()
