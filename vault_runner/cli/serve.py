"""The command that runs the host."""

import asyncio

import click

from vault_runner.cli.door import Door, door_command


@click.command()
@door_command
async def serve(door: Door) -> None:
    """Run the schedule until you quit."""
    from vault_runner.host.ticking import LedgerLost

    while True:
        try:
            async with door.open() as host, host.serving() as serving:
                door.out.say(f"Serving {host.vault.root}. The first check comes in 20 seconds.")
                await serving.run()
        except LedgerLost as lost:
            door.out.warn(str(lost))
        except asyncio.CancelledError:
            return
