"""`vault-runner jobs` with 100 jobs, against `python -c "import openai"`.

Both are new processes, timed from start to exit, in turns, 11 times. Each job has run once, and
the command prints its table. Medians.
"""

import asyncio
import os
import subprocess
import sys

from tests.benchmarks.common import at_most, medians, require, vault_of_jobs
from tests.support.processes import COMMAND
from tests.support.scratch import instant_model, scratch
from tests.support.vaults import SetClock
from vault_runner.host.host import Host

JOBS = 100


def measure():
    with scratch() as folder, instant_model() as url:
        # An installed package has its bytecode, which a checkout may lack.
        os.environ.update(PYTHONDONTWRITEBYTECODE="", PYTHONPYCACHEPREFIX=str(folder / "bytecode"))
        times = asyncio.run(compare(vault_of_jobs(folder / "vault", url, JOBS)))
    return [at_most(0.6, f"`vault-runner jobs`, {JOBS} jobs, against importing openai", *times)]


async def compare(vault):
    async with Host(vault.root, clock=(clock := SetClock())) as host:
        await host.tick()
        clock.advance(hours=1)
        await host.tick()

    async def jobs():
        printed = subprocess.check_output([*COMMAND, "jobs", "--vault", vault.root])
        require(b"Job 99" in printed, "the jobs were not listed")

    async def import_openai():
        subprocess.check_output([sys.executable, "-c", "import openai"])

    return await medians(11, jobs, import_openai)
