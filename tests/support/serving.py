"""Waiting on a serving host, for tests that drive it one step at a time."""

import asyncio


async def chores_done(host, serving):
    """Wait until the chores that have begun, and their runs, have ended."""
    begun = [task for chore, task in serving._chores.items() if chore != serving._index]
    await asyncio.gather(*begun)
    await host.runtime.idle()
