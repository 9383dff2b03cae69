"""Telling every open screen what has changed, from any thread."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from pydantic_core import to_json

MOST_UNREAD = 256  # events; a screen with more is dropped, and reloads when it reconnects


def as_event(kind: str, content: Any) -> bytes:
    """A server-sent event. JSON holds no line break, so no name can end it early."""
    return b"event: %b\ndata: %b\n\n" % (kind.encode(), to_json(content))


class Listener:
    """The events that one screen has yet to be sent."""

    def __init__(self) -> None:
        self.loop = asyncio.get_running_loop()
        self.events: asyncio.Queue[bytes] = asyncio.Queue(MOST_UNREAD)
        self.is_lost = False

    def hear(self, event: bytes) -> None:
        try:
            self.events.put_nowait(event)
        except asyncio.QueueFull:
            self.is_lost = True


class Broadcast:
    """Hands events to the listeners, and never waits for one."""

    def __init__(self) -> None:
        self.listeners: set[Listener] = set()

    @contextmanager
    def listening(self) -> Iterator[Listener]:
        listener = Listener()
        self.listeners.add(listener)
        try:
            yield listener
        finally:
            self.listeners.discard(listener)

    def publish(self, kind: str, content: Any) -> None:
        if listeners := self.listeners.copy():
            event = as_event(kind, content)
            for listener in listeners:
                with suppress(RuntimeError):  # the server has just stopped
                    listener.loop.call_soon_threadsafe(listener.hear, event)
