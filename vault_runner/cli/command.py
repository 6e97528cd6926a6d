"""What every command shares: its options, opening the host, signals, errors and exit status."""

from __future__ import annotations

import functools
import os
import signal
import sys
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

import click

from vault_runner.cli.output import Output
from vault_runner.errors import Invalid, VaultRunnerError
from vault_runner.process import exit_within, importing_quickly

if TYPE_CHECKING:
    from vault_runner.host.host import Host

F = TypeVar("F", bound=Callable[..., Any])
Command = Callable[..., Coroutine[Any, Any, int | None]]

_INTERRUPTED = 130
_SHARED = "vault_runner.options"


class GivenPath(click.Path):
    """A path that may start with `~`, which the shells of Windows pass on as it is."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return super().convert(os.path.expanduser(value), param, ctx)


def piped_text() -> str:
    """All of standard input, with LF line ends. PowerShell starts it with a byte order mark."""
    try:
        return sys.stdin.buffer.read().decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError as error:
        raise Invalid(f"Standard input is not UTF-8 text (byte {error.start}).") from error


def shared_options(function: F) -> F:
    """Add the options that every command takes, before or after its name."""

    def keep(context: click.Context, option: click.Parameter, value: Any) -> None:
        if value:
            context.meta.setdefault(_SHARED, {})[option.name] = value

    option = functools.partial(click.option, expose_value=False, callback=keep)
    for add in (
        option("--json", is_flag=True, help="Print only JSON."),
        option(
            "--remote",
            metavar="URL",
            help="Manage the host at http://HOST:PORT or unix:PATH. Else VAULT_RUNNER_REMOTE.",
        ),
        option("--config-dir", metavar="NAME", help="The vault's config folder, if not .obsidian."),
        option(
            "--vault",
            type=GivenPath(path_type=Path),
            help="Else VAULT_RUNNER_VAULT, else the nearest parent folder that is a vault.",
        ),
    ):
        function = add(function)
    return function


@dataclass
class CliContext:
    vault: Path | None = None
    config_dir: str = ".obsidian"
    out: Output = field(default_factory=Output)
    remote: str | None = None

    @classmethod
    def of(cls, context: click.Context) -> CliContext:
        given = context.meta.get(_SHARED, {})
        vault = given.get("vault") or os.environ.get("VAULT_RUNNER_VAULT")
        remote = None if "vault" in given else os.environ.get("VAULT_RUNNER_REMOTE")
        return cls(
            Path(vault) if vault else None,
            given.get("config_dir", ".obsidian"),
            Output("json" in given),
            given.get("remote") or remote,
        )

    @asynccontextmanager
    async def open(self) -> AsyncIterator[Host]:
        if self.remote:
            from vault_runner.web.api.remote_host import RemoteHost

            self.out.host_is_local = False
            async with RemoteHost(self.remote) as remote:
                yield cast("Host", remote)
            return
        with importing_quickly():
            from vault_runner.host.host import Host

        host = Host(self.vault, self.config_dir, say=self.out.say)
        with _logging_to(host.paths.log, self.out):
            async with host:
                yield host


def local_command(function: Command, remote: bool = False) -> Callable[..., None]:
    """Run `function(cli, ...)`. What it returns is the exit status.

    It works on this machine's files, and so refuses --remote, unless `remote` is set.
    """

    @functools.wraps(function)
    def command(**arguments: Any) -> None:
        import asyncio
        import sqlite3

        context = click.get_current_context()
        if context.invoked_subcommand:  # a group lists its things only when it is called alone
            return
        cli = CliContext.of(context)
        try:
            if cli.remote and not remote:
                from vault_runner.web.api.remote_host import LOCAL_ONLY

                raise Invalid(LOCAL_ONLY)
            status = asyncio.run(_until_signal(function(cli, **arguments)))
        except VaultRunnerError as error:
            cli.out.fail(str(error))
            status = 2 if isinstance(error, Invalid) else 1
        except sqlite3.OperationalError as error:
            cli.out.fail(f"The ledger cannot be used: {error}. Check that its disk has room.")
            status = 1
        except BrokenPipeError:
            raise
        except OSError as error:
            cli.out.fail(f"{error.filename or 'A file'} cannot be used: {error.strerror or error}.")
            status = 1
        except UnicodeError:
            cli.out.fail("An argument is not UTF-8 text.")
            status = 2
        except KeyboardInterrupt:
            status = _INTERRUPTED
        context.exit(status or 0)

    return shared_options(command)


def host_command(function: Command) -> Callable[..., None]:
    """Run `function(host, out, ...)` on the open vault."""

    @functools.wraps(function)
    async def with_host(cli: CliContext, /, **arguments: Any) -> int | None:
        async with cli.open() as host:
            return await function(host, cli.out, **arguments)

    return local_command(with_host, remote=True)


async def _until_signal(work: Coroutine[Any, Any, int | None]) -> int | None:
    import asyncio

    task, loop = asyncio.ensure_future(work), asyncio.get_running_loop()

    def quit(*_: object) -> None:
        if not task.cancelling():
            loop.call_soon_threadsafe(task.cancel)

    with suppress(ValueError):  # only the main thread takes signals
        before = {number: signal.signal(number, quit) for number in (signal.SIGINT, signal.SIGTERM)}
        click.get_current_context().call_on_close(
            lambda: [signal.signal(*each) for each in before.items()]
        )
    status = _INTERRUPTED if await asyncio.wait([task]) and task.cancelled() else task.result()
    if task.cancelling():
        exit_within(0.5, status or 0)  # the ledger is closed by now
    return status


@contextmanager
def _logging_to(file: Path, out: Output) -> Iterator[None]:
    """Tracebacks go to the rotating log. The terminal gets one line."""
    import logging
    from logging.handlers import RotatingFileHandler

    class Terminal(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            out.warn(record.getMessage() + (f" (see {file})" if record.exc_info else ""))

    kept = RotatingFileHandler(
        file, maxBytes=2_000_000, backupCount=3, encoding="utf-8", delay=True
    )
    kept.setFormatter(logging.Formatter("%(asctime)s %(process)d %(levelname)s %(message)s"))
    logger, handlers = logging.getLogger("vault_runner"), (kept, Terminal(logging.WARNING))
    logging.raiseExceptions = False  # or each line that a full disk refuses prints a traceback
    logger.setLevel(logging.INFO)
    logger.propagate = False
    logger.handlers += handlers
    try:
        yield
    finally:
        logger.propagate = True
        for handler in handlers:
            logger.removeHandler(handler)
            with suppress(OSError):
                handler.close()
