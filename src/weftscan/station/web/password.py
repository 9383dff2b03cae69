"""The station's password. A browser exchanges it for a cookie; a script sends it each time."""

import base64
import hmac
import time
import unicodedata
from collections import deque

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

SESSION_S = 90 * 24 * 3600
TRIES, TRIES_IN_ALL, WITHIN_S = 5, 100, 60  # wrong passwords from one address, and from all


class Password:
    """Sessions are signed and not stored: they outlast a restart, but not a new password."""

    def __init__(self, password: str, secret: str) -> None:
        self._secret = secret.encode()
        self._key = self._digest(password)
        # Cookies don't tell ports apart, and two stations may share a PC.
        self._cookie = f"weftscan-{self._digest('cookie').hex()[:8]}"
        self._failures: deque[tuple[float, str]] = deque()

    def admits(self, request: Request) -> bool:
        """Whether the request has a session, or the password by HTTP's basic scheme."""
        ends, _, signature = request.cookies.get(self._cookie, "").partition(".")
        if hmac.compare_digest(signature.encode(), self._signed(ends).encode()):
            return int(ends) > time.time()
        scheme, _, encoded = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "basic":
            return False
        try:
            given = base64.b64decode(encoded).decode().partition(":")[2]
        except ValueError:
            return False
        return self.is_right(given, request)

    def is_right(self, given: str, request: Request) -> bool:
        """Check a password, unless this address has just given too many wrong ones."""
        now, address = time.monotonic(), request.client.host if request.client else ""
        while self._failures and self._failures[0][0] < now - WITHIN_S:
            self._failures.popleft()
        own = sum(source == address for _, source in self._failures)
        if own >= TRIES or len(self._failures) >= TRIES_IN_ALL:
            raise HTTPException(429, "Too many wrong passwords. Wait for a minute.")
        is_right = hmac.compare_digest(self._digest(given), self._key)
        if not is_right:
            self._failures.append((now, address))
        return is_right

    def sign_in(self, request: Request, response: Response) -> None:
        ends = str(int(time.time()) + SESSION_S)
        response.set_cookie(
            self._cookie,
            f"{ends}.{self._signed(ends)}",
            max_age=SESSION_S,
            secure=request.url.scheme == "https",
            httponly=True,
            samesite="strict",
        )

    def sign_out(self, response: Response) -> None:
        response.delete_cookie(self._cookie)

    def _digest(self, text: str) -> bytes:
        typed = unicodedata.normalize("NFC", text).encode(errors="replace")
        return hmac.digest(self._secret, typed, "sha256")

    def _signed(self, text: str) -> str:
        return hmac.digest(self._key, text.encode(), "sha256").hex()
