"""Serve a model until interrupted: `python -m vault_runner.agent.models.embedded [MODEL]`."""

import asyncio
import json
import sys
from contextlib import suppress
from dataclasses import asdict

from vault_runner.agent.models.embedded.running import Embedded
from vault_runner.agent.models.embedded.sources import DEFAULT_MODEL
from vault_runner.errors import Refused


async def _serve(model: str = DEFAULT_MODEL) -> None:
    async with Embedded().serve(model) as server:
        print(json.dumps(asdict(server)), flush=True)
        await asyncio.Event().wait()


if __name__ == "__main__":
    try:
        with suppress(KeyboardInterrupt):
            asyncio.run(_serve(*sys.argv[1:2]))
    except Refused as refusal:
        sys.exit(str(refusal))
