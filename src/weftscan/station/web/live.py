"""The routes of the live page, and of those who watch the station."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any

from fastapi import APIRouter, HTTPException, Request
from starlette.concurrency import run_in_threadpool
from starlette.responses import Response, StreamingResponse

from weftscan.station.broadcast import as_event
from weftscan.station.web.common import Act, Json, TheStation

STATUS_S, LONGEST_SILENCE_S = 0.25, 1.0
MOST_SCREENS = 32

router = APIRouter()


def status_for(request: Request) -> dict[str, Any]:
    state = request.app.state
    return {**state.station.status(), "locked": state.password is not None}


@router.get("/api/status")
def status(request: Request) -> Json:
    return Json(status_for(request))


@router.get("/api/events")
async def events(request: Request, station: TheStation) -> Response:
    broadcast = station.archive.broadcast
    if len(broadcast.listeners) >= MOST_SCREENS:
        raise HTTPException(429, f"{MOST_SCREENS} screens are open already. Close one.")

    async def stream() -> AsyncIterator[bytes]:
        sent, sent_at, looked_at = b"", 0.0, -STATUS_S
        with broadcast.listening() as listener:
            yield b"retry: 1000\n\n"
            while not (listener.is_lost or station.is_over.is_set()):
                if (now := time.monotonic()) >= looked_at + STATUS_S:
                    looked_at = now
                    event = as_event("status", await run_in_threadpool(status_for, request))
                    if event != sent or now + STATUS_S >= sent_at + LONGEST_SILENCE_S:
                        sent, sent_at = event, now
                        yield event
                with suppress(TimeoutError):
                    wait = max(looked_at + STATUS_S - time.monotonic(), 0.001)
                    yield await asyncio.wait_for(listener.events.get(), wait)

    unbuffered = {"X-Accel-Buffering": "no"}  # for nginx
    return StreamingResponse(stream(), media_type="text/event-stream", headers=unbuffered)


@router.get("/api/live.jpg")
def live(station: TheStation) -> Response:
    if not (view := station.line.view.view()):
        return Response(status_code=204)
    place = {"X-Cloth-Mm": ",".join(map(str, view.area)), "Cache-Control": "no-store"}
    return Response(view.jpeg, media_type="image/jpeg", headers=place)


@router.post("/api/stop/reset")
def release_stop(request: Request, station: TheStation, act: Act) -> Json:
    station.release_stop(act.by)
    return Json(status_for(request))


@router.get("/metrics")
def metrics(station: TheStation) -> Response:
    content, kind = station.line.signals.metrics()
    return Response(content, media_type=kind)
