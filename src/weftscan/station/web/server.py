"""Serving a station on a port, until it is told to stop or fails."""

import errno
import gc
import os
import secrets
import signal
import socket
import ssl
import threading
from dataclasses import dataclass
from pathlib import Path

import uvicorn

from weftscan.common.console import note
from weftscan.common.errors import UserError
from weftscan.station.setup import Setup
from weftscan.station.station import Station
from weftscan.station.web.app import make_app
from weftscan.station.web.guard import is_loopback
from weftscan.station.web.password import Password

PASSWORD_VARIABLE = "WEFTSCAN_STATION_PASSWORD"
SHORTEST_PASSWORD = 8
MOST_CONNECTIONS = 256


@dataclass(frozen=True)
class Door:
    """Where the station listens, and who may come in."""

    host: str
    port: int
    password: str | None = None
    certificate: Path | None = None  # for HTTPS: a PEM file that holds its key too

    def __post_init__(self) -> None:
        if self.password is None and not is_loopback(self.host):
            raise UserError(
                f"Others can reach {self.host}, so the station needs a password. Set "
                f"{PASSWORD_VARIABLE}, or give --password-file."
            )
        if self.password is not None and len(self.password) < SHORTEST_PASSWORD:
            raise UserError(f"The password must have {SHORTEST_PASSWORD} characters or more.")
        if self.certificate:
            try:
                ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(self.certificate, None, "")
            except OSError as error:
                raise UserError(
                    f"{self.certificate} must hold a certificate and its key, as PEM with no "
                    "passphrase."
                ) from error

    def open(self) -> socket.socket:
        family = socket.AF_INET6 if ":" in self.host else socket.AF_INET
        try:
            listening = socket.create_server((self.host, self.port), family=family)
        except OSError as error:
            is_taken = error.errno == errno.EADDRINUSE
            why = "is in use" if is_taken else f"can't be opened ({error.strerror})"
            raise UserError(
                f"Port {self.port} of {self.host} {why}. Choose another with --port or --host."
            ) from error
        listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or replies wait 40 ms
        return listening

    def url(self, port: int) -> str:
        host = {"0.0.0.0": "localhost", "::": "localhost"}.get(self.host, self.host)
        scheme = "https" if self.certificate else "http"
        return f"{scheme}://{f'[{host}]' if ':' in host else host}:{port}"


def given_password(file: Path | None) -> str | None:
    """The password in a file or in the environment. It is no option, which `ps` would show."""
    if file is None:
        return os.environ.get(PASSWORD_VARIABLE) or None
    try:
        return file.read_text("utf-8-sig").strip()
    except UnicodeError as error:
        raise UserError(f"{file} is not UTF-8 text. Save it as that.") from error


def serve(setup: Setup, door: Door) -> None:
    """Run a station until Ctrl-C or SIGTERM. The running roll goes on at the next start."""
    with door.open() as listening, Station(setup) as station:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: station.is_over.set())
        gc.freeze()  # or each long list of defects would have all the libraries' objects searched
        note(f"The station is at {door.url(listening.getsockname()[1])}")
        serve_until_over(station, door, listening)
    if station.failure:
        raise station.failure


def serve_until_over(station: Station, door: Door, listening: socket.socket) -> None:
    password = None if door.password is None else Password(door.password, _secret(station))
    config = uvicorn.Config(
        make_app(station, password),
        http="h11",  # which bounds a request's headers
        ws="none",
        lifespan="off",
        log_level="warning",
        proxy_headers=False,
        server_header=False,
        limit_concurrency=MOST_CONNECTIONS,
        timeout_graceful_shutdown=3,
        ssl_certfile=door.certificate,
    )
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=([listening],), name="web")
    thread.start()  # off the main thread, uvicorn leaves the signals to us
    try:
        # Waiting on the event would hold its lock, which the signals' handler needs.
        while thread.is_alive() and not station.is_over.is_set():
            thread.join(0.1)
    finally:
        server.should_exit = True
        thread.join()


def _secret(station: Station) -> str:
    """What sessions are signed with, besides the password."""
    database = station.archive.db
    if database.fact("secret") is None:
        database.set_fact("secret", secrets.token_hex())
    return str(database.fact("secret"))
