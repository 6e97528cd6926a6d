"""Opens a vault, and dies at the first SQL statement or file rename that holds the given words."""

import asyncio
import os
import sqlite3
import sys
from pathlib import Path

from vault_runner.host.host import Host

root, words = sys.argv[1:]
connect = sqlite3.connect


def die_at(what):
    if words in str(what):
        os._exit(9)


def traced(*arguments, **keys):
    database = connect(*arguments, **keys)
    database.set_trace_callback(die_at)
    return database


async def open_vault():
    async with Host(Path(root)):
        pass


if __name__ == "__main__":
    sqlite3.connect = traced
    sys.addaudithook(lambda event, arguments: event == "os.rename" and die_at(arguments))
    asyncio.run(open_vault())
