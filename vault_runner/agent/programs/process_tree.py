"""A program and all that it starts, ended together."""

import asyncio
import os
import signal
import sys
from asyncio.subprocess import PIPE, Process
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile

from vault_runner.process import supervised

MAX_OUTPUT_BYTES = 64_000_000
"""Of one start of a program. Its events repeat each tool's result."""
_GRACE_SECONDS = 0.3  # a host that closes waits half a second for its runs


@asynccontextmanager
async def process_tree(
    command: list[str], environment: Mapping[str, str], folder: Path, input: str = ""
) -> AsyncIterator[Process]:
    """None of it outlasts the block, or a host that is killed."""
    with TemporaryFile() as typed:  # a pipe would have to be fed while the program reads
        typed.write(input.encode(errors="replace"))
        typed.seek(0)
        starting = asyncio.ensure_future(
            asyncio.create_subprocess_exec(
                *supervised(command),
                stdin=typed,
                stdout=PIPE,
                stderr=PIPE,
                env=environment,
                cwd=folder,
                limit=MAX_OUTPUT_BYTES,
                start_new_session=True,
            )
        )
        try:
            # Cancelled while it starts a process, asyncio would kill the supervisor alone.
            yield await asyncio.shield(starting)
        finally:
            await asyncio.shield(_end(await starting))


async def _end(process: Process) -> None:
    """It is asked first, since it may be saving a renewed sign-in."""
    assert sys.platform != "win32"
    for how in (signal.SIGTERM, signal.SIGKILL):
        if process.returncode is None:  # a supervisor that has ended took its group with it
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, how)
            with suppress(TimeoutError):
                await asyncio.wait_for(process.wait(), _GRACE_SECONDS)
