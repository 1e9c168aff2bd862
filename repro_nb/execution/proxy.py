"""The network of a build under Apptainer, which can only share the host's or have none.

The build gets none, and the socket of an HTTP proxy that refuses this machine's own services.
"""

import inspect
import ipaddress
import socket
import socketserver
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from urllib.parse import urlsplit

INSIDE = "/opt/repro/proxy"
_SECONDS_TO_CONNECT = 30


def _join(one: socket.socket, other: socket.socket) -> None:
    """Copy bytes both ways until both ends are done."""

    def copy(source: socket.socket, target: socket.socket) -> None:
        with suppress(OSError):
            while chunk := source.recv(2**16):
                target.sendall(chunk)
        with suppress(OSError):
            target.shutdown(socket.SHUT_WR)

    (back := threading.Thread(target=copy, args=(other, one), daemon=True)).start()
    copy(one, other)
    back.join()


RELAY = f"""
import os, socket, socketserver, threading
from contextlib import suppress

{inspect.getsource(_join)}

def _relay(client, *_):
    with socket.socket(socket.AF_UNIX) as host:
        host.connect("{INSIDE}/socket")
        _join(client, host)

_server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), _relay)
_server.daemon_threads = True
_server.socket.listen(128)
threading.Thread(target=_server.serve_forever, daemon=True).start()
for _name in ("http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"):
    os.environ[_name] = "http://%s:%d" % _server.server_address
"""
"""It runs first in the sandbox, since installers know only proxies that have a port."""


def _place(url: str) -> tuple[str, int]:
    parts = urlsplit(url)
    return parts.hostname or "", parts.port or (80 if parts.scheme == "http" else 443)


def _is_local(address: str) -> bool:
    found = ipaddress.ip_address(address)
    found = getattr(found, "ipv4_mapped", None) or found
    return found.is_loopback or found.is_unspecified or found.is_link_local


def _connect(place: tuple[str, int], *, is_index: bool) -> socket.socket:
    """To the very address that was checked, since a name may give another next time."""
    failure: OSError = PermissionError("A build may not reach this machine's own services")
    for *_, address in socket.getaddrinfo(*place, type=socket.SOCK_STREAM):
        if is_index or not _is_local(str(address[0])):
            try:
                return socket.create_connection((str(address[0]), place[1]), _SECONDS_TO_CONNECT)
            except OSError as error:
                failure = error
    raise failure


@contextmanager
def serving(indexes: Sequence[str]) -> Iterator[Path]:
    """The folder that a sandbox needs at `INSIDE`. The user's indexes may be on this machine."""
    named = {*map(_place, indexes)}

    class Request(BaseHTTPRequestHandler):
        rbufsize = 0  # what follows the headers stays in the socket

        def do_CONNECT(self) -> None:
            self._carry(f"//{self.path}")

        def do_GET(self) -> None:
            self._carry(self.path)

        do_HEAD = do_GET

        def _carry(self, url: str) -> None:
            try:
                far = _connect(place := _place(url), is_index=place in named)
            except (OSError, ValueError) as error:
                self.send_error(
                    403 if isinstance(error, PermissionError) else 502, None, str(error)
                )
                return
            with far, suppress(OSError):
                far.settimeout(None)
                if self.command == "CONNECT":
                    self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
                else:
                    del self.headers["Connection"]  # the next request may be for another host
                    path = urlsplit(url)._replace(scheme="", netloc="").geturl() or "/"
                    lines = [f"{self.command} {path} HTTP/1.1", "Connection: close"]
                    lines += map(": ".join, self.headers.items())
                    far.sendall("\r\n".join([*lines, "", ""]).encode("latin-1"))
                _join(self.connection, far)

        def log_message(self, *_: object) -> None:
            """The installer reports what failed."""

    with (
        tempfile.TemporaryDirectory(prefix="repro-") as folder,
        socketserver.ThreadingUnixStreamServer(f"{folder}/socket", Request) as server,
    ):
        server.daemon_threads = True
        server.socket.listen(128)
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield Path(folder)
        finally:
            server.shutdown()
