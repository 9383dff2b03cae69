"""Who may reach the station, and how much they may send.

Without a password it answers only to loopback's own names, which stops DNS rebinding. With or
without one, it refuses what another site's page sends.
"""

import ipaddress
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from weftscan.station.web.password import Password

MOST_BYTES, MOST_IMPORT_BYTES = 64 << 10, 64 << 20
LONGEST_QUERY = 2048
IMPORTS, LOGIN = "/api/imports", "/api/login"
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data: blob:; frame-ancestors 'none'; "
        "base-uri 'none'; form-action 'self'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache, private",
}


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class Guard:
    """ASGI middleware that checks each request before the API sees it."""

    def __init__(self, app: ASGIApp, password: Password | None) -> None:
        self._app, self._password = app, password

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        most = MOST_IMPORT_BYTES if scope["path"] == IMPORTS else MOST_BYTES
        try:
            self._check(Request(scope), most)
        except HTTPException as refusal:
            answer = JSONResponse({"error": refusal.detail}, refusal.status_code)
            await answer(scope, receive, send_with_headers)
        else:
            await self._app(scope, _limited(receive, most), send_with_headers)

    def _check(self, request: Request, most: int) -> None:
        headers, path = request.headers, request.scope["path"]
        if not self._password and not is_loopback(_name_in(headers.get("host", ""))):
            raise HTTPException(403, "Open this station as localhost, or give it a password.")
        is_read = request.method in ("GET", "HEAD")
        if is_read and (path == "/" or path.startswith("/pages/")):
            return  # they are the same in every station, and hold no data
        if _is_from_another_site(request, is_read):
            raise HTTPException(403, "Other sites' pages can't use the station.")
        if self._password and path != LOGIN and not self._password.admits(request):
            raise HTTPException(401, "Sign in with the station's password.")
        if len(request.scope["query_string"]) > LONGEST_QUERY:
            raise HTTPException(414, f"A query may have {LONGEST_QUERY} characters at most.")
        if int(headers.get("content-length", 0)) > most:
            raise _too_large(most)
        kind = headers.get("content-type", "").partition(";")[0].strip().lower()
        if request.method in ("POST", "PUT", "PATCH") and kind != "application/json":
            raise HTTPException(415, "Send JSON, with Content-Type: application/json.")


def _name_in(host: str) -> str:
    """A Host header's name or address, without its port."""
    try:
        return urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""


def _is_from_another_site(request: Request, is_read: bool) -> bool:
    """Whether a browser says so. Following a link from elsewhere, as to a report, is allowed."""
    headers = request.headers
    if "origin" in headers and headers["origin"].partition("://")[2] != headers.get("host"):
        return True
    is_link = is_read and headers.get("sec-fetch-dest") == "document"
    return headers.get("sec-fetch-site") in ("cross-site", "same-site") and not is_link


def _too_large(most: int) -> HTTPException:
    size = f"{most >> 20} MB" if most >> 20 else f"{most >> 10} kB"
    return HTTPException(413, f"This request may hold {size} at most.")


def _limited(receive: Receive, most: int) -> Receive:
    """Count a body as it arrives, as one that is sent in chunks states no length."""
    received = 0

    async def receive_some() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        if received > most:
            raise _too_large(most)
        return message

    return receive_some
