"""A station's sources as one run of frames and losses."""

import json
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path

from weftscan.common.errors import UserError
from weftscan.common.files import digest
from weftscan.imaging.images import is_image
from weftscan.imaging.video import is_live, is_video, without_secrets
from weftscan.rolls.camera import Camera
from weftscan.rolls.frames import Frame, Headway
from weftscan.rolls.gaps import Lost
from weftscan.station.sources.folder import WatchedFolder
from weftscan.station.sources.recording import Recording
from weftscan.station.sources.source import Cursor, Source, SourceHealth
from weftscan.station.sources.stream import Stream

TICK_S = 0.1
REMEDY = "Give a folder, a video file, a stream such as rtsp://camera/1, or a device."


class Sources:
    """Each source is one camera. They are read on their own threads, from the first iteration."""

    def __init__(
        self,
        addresses: Sequence[str],
        cameras: Sequence[Camera],
        bookmark: str | None = None,
        check_numbers: bool = True,
    ) -> None:
        """With a `bookmark`, each source goes on after the frames that had been taken."""
        self._changed, self._is_closed = threading.Condition(), False
        self._keys = list(map(_key, addresses))
        if len(set(self._keys)) < len(self._keys):
            raise UserError("A source is given twice. Give each camera's frames once.")
        saved = json.loads(bookmark)["cursors"] if bookmark else {}
        self._cursors: dict[str, Cursor] = {key: saved[key] for key in self._keys if key in saved}
        self._sources = [
            _open(address, self._changed, self._cursors.get(key), check_numbers)
            for address, key in zip(addresses, self._keys, strict=True)
        ]
        self._headways = list(map(Headway, cameras))
        self._is_started = False

    @property
    def has_ended(self) -> bool:
        """Whether every source is a file, and all their frames have been taken."""
        return all(source.has_ended and not source.queue for source in self._sources)

    @property
    def would_miss_a_loss(self) -> bool:
        """Whether a folder's latest frames have names that don't count them."""
        return any(source.would_miss_a_loss for source in self._sources)

    def __iter__(self) -> Iterator[Frame | Lost | None]:
        """Frames and losses until `close`, with None whenever there was none for a moment."""
        if not self._is_started:
            self._is_started = True
            for source in self._sources:
                source.start()
        while not self._is_closed:
            yield self._next()

    def bookmark(self) -> str:
        """Where to go on after the last item that was taken."""
        return json.dumps({"format_version": 1, "cursors": self._cursors})

    def health(self) -> list[SourceHealth]:
        return [source.health() for source in self._sources]

    def close(self) -> None:
        self._is_closed = True
        for source in self._sources:
            source.close()
        if self._is_started:  # a thread that is still in a decoder would crash the exit
            for source in self._sources:
                source.join()

    def _next(self) -> Frame | Lost | None:
        with self._changed:
            self._changed.wait_for(lambda: self._due() is not None, TICK_S)
            if (index := self._due()) is None:
                return None
            item, self._cursors[self._keys[index]], _ = self._sources[index].queue.popleft()
            self._changed.notify_all()
        self._headways[index].add(item)
        return item._replace(camera=index)

    def _due(self) -> int | None:
        """The hindmost camera that has frames, once its next one is there."""
        busy = [n for n, source in enumerate(self._sources) if source.queue or source.is_reading]
        index = min(busy, key=lambda n: self._headways[n].mm, default=None)
        return index if index is not None and self._sources[index].queue else None


def _is_camera(address: str) -> bool:
    return is_live(address) or (address.isdecimal() and not Path(address).exists())


def _key(address: str) -> str:
    """Names a source in a bookmark. Two streams may differ only in their queries."""
    if _is_camera(address):
        return f"{without_secrets(address)} {digest(address.rpartition('@')[2])[:4]}"
    return str(Path(address).resolve())


def _open(
    address: str, changed: threading.Condition, cursor: Cursor | None, check_numbers: bool
) -> Source:
    path = Path(address)
    if _is_camera(address):
        return Stream(address, changed, cursor)
    if path.is_dir():
        return WatchedFolder(path, changed, cursor, check_numbers)
    if not path.exists():
        raise UserError(f"{without_secrets(address)} does not exist. {REMEDY}")
    if not (is_video(path) or is_image(path)):
        raise UserError(f"{address} is no video. {REMEDY}")
    return Recording(path, changed, cursor)
