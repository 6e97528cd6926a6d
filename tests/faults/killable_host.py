"""Serving hosts to be killed, each forked from this warm process. POSIX only.

Each line of input is an order in JSON, and is answered with the exit code of its host. A host's
clock starts at `now`, and moves on a minute whenever its runs have ended. The `aim` is one of:

    start   SIGKILL `seconds` after the fork
    run     SIGKILL `seconds` after the first due-check begins
    write   SIGKILL just before the host's nth rename, link, unlink or mkdir in the vault
"""

import asyncio
import itertools
import json
import os
import select
import signal
import sys
import time
import traceback
from pathlib import Path

from tests.support.vaults import SetClock
from vault_runner.host import tick
from vault_runner.host.host import Host

MOST_MINUTES = 30
MOST_SECONDS = 60
WRITES = {"os.rename", "os.link", "os.remove", "os.mkdir", "os.rmdir"}


async def serve(root, now, minutes, ready=lambda: None):
    clock = SetClock()
    clock.set(now)
    async with Host(Path(root), clock=clock) as host, host.serving():
        ready()
        for _ in range(minutes):
            await tick.due_check(host.runtime)
            await host.runtime.idle()
            await tick.update_note(host.runtime)
            clock.advance(minutes=1)


def die_at_write(root, nth):
    writes = itertools.count(1)

    def hook(event, arguments):
        if event in WRITES and str(arguments[0]).startswith(str(root)) and next(writes) == nth:
            os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(hook)


def fork_and_kill(root, now, aim, seconds, nth):
    heard, tell = os.pipe()
    if not (child := os.fork()):
        try:
            if aim == "write":
                die_at_write(root, nth)
            asyncio.run(serve(root, now, MOST_MINUTES, lambda: aim == "run" and os.close(tell)))
        except BaseException:
            traceback.print_exc()
        os._exit(1)
    os.close(tell)
    if aim != "start":
        select.select([heard], [], [], MOST_SECONDS)
    if aim != "write":
        time.sleep(seconds)
    os.kill(child, signal.SIGKILL)
    os.close(heard)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


if __name__ == "__main__":
    root = Path(sys.argv[1])
    asyncio.run(serve(root, sys.argv[2], 3))  # so that all is imported before the first fork
    print("warm", flush=True)
    for line in sys.stdin:
        print(fork_and_kill(**json.loads(line)), flush=True)
