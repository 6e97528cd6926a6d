"""Opening the socket that the page and the API are served on."""

import errno
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from vault_runner.errors import Invalid, Refused

DEFAULT_PORT = 8765


class Listener(NamedTuple):
    socket: socket.socket
    url: str
    """What `--remote` takes."""
    names: tuple[str, ...] = ()
    """The host names that it is reached by."""
    warning: str = ""
    """Why it is not on the usual port."""


@contextmanager
def on_port(name: str, port: int | None, usual: int | None = None) -> Iterator[Listener]:
    """Listen on a TCP port. With None, use the usual one, or a free one if that cannot be had."""
    usual, warning = usual or DEFAULT_PORT, ""
    family = socket.AF_INET6 if ":" in name else socket.AF_INET
    try:
        try:
            opened = socket.create_server((name, usual if port is None else port), family=family)
        except OSError as error:  # Windows refuses a taken or reserved port with "access denied"
            if port is not None:
                raise
            warning = (
                f"Port {usual} cannot be used ({os.strerror(error.errno or 0)}), so another is. "
                "`vault-runner config set port NUMBER` gives the page a lasting address."
            )
            opened = socket.create_server((name, 0), family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise Refused(
                f"Port {port} is in use on {name}. Give another --port, or leave it out."
            ) from None
        raise Invalid(f"Nothing can be served on {name}: {error.strerror}.") from None
    with opened:
        # asyncio sets this only on sockets of its own. Without it, each reply waits 40 ms.
        opened.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        everywhere = {"0.0.0.0": "127.0.0.1", "": "127.0.0.1", "::": "::1"}.get(name)
        shown = everywhere or name
        shown = f"[{shown}]" if ":" in shown else shown
        own = socket.gethostname()
        names = (own, f"{own.partition('.')[0]}.local") if everywhere else (name,)
        yield Listener(opened, f"http://{shown}:{opened.getsockname()[1]}", names, warning)


@contextmanager
def on_unix_socket(path: Path) -> Iterator[Listener]:
    """Listen on an owner-only Unix socket, replacing one that a dead host left behind."""
    if not hasattr(socket, "AF_UNIX"):
        raise Invalid("This system has no Unix sockets. Use --port.")
    if path.is_socket():
        with socket.socket(socket.AF_UNIX) as probe:
            if probe.connect_ex(os.fspath(path)) == errno.ECONNREFUSED:
                path.unlink()
    with socket.socket(socket.AF_UNIX) as opened:
        try:
            opened.bind(os.fspath(path))
        except OSError as error:
            cause = error.strerror or error
            raise Refused(f"Nothing can be served on {path}: {cause}. Give another path.") from None
        try:
            path.chmod(0o600)
            opened.listen()
            yield Listener(opened, f"unix:{path.absolute()}")
        finally:
            with suppress(OSError):
                path.unlink()
