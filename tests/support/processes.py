"""The installed command as a real process, and waiting for what such a process does."""

import asyncio
import subprocess
import sys
import time

COMMAND = [sys.executable, "-m", "vault_runner"]


def start(vault, *arguments, **options):
    return subprocess.Popen(
        [*COMMAND, *arguments, "--vault", str(vault.root)],
        **{"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        | options,
        encoding="utf-8",
    )


def wait_for(condition, seconds=60):
    """The condition's first true value. The limit only keeps a broken test from hanging."""
    for _ in range(seconds * 50):  # counted, since the clock may be frozen
        if value := condition():
            return value
        time.sleep(0.02)
    raise AssertionError("it never happened")


async def until(condition):
    return await asyncio.to_thread(wait_for, condition)
