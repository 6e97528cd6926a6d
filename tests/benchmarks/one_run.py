"""A three-turn run in a warm host, against a bare openai SDK loop.

Both read two notes through a tool and get an answer from the same instant server, in turns, 200
times; the host also offers all its tools, keeps the ledger and writes the run note. Medians.
"""

import asyncio
import json

import openai

from tests.benchmarks.common import at_most, medians, require, vault_of_jobs
from tests.support.instant_model import READ_TWICE
from tests.support.scratch import instant_model, scratch
from tests.support.vaults import MANUAL, SetClock
from vault_runner.host.host import Host

REPEATS = 200
READ_NOTE = {
    "type": "function",
    "function": {
        "name": "read_note",
        "description": "Read a note.",
        "parameters": {"type": "object", "properties": {"path": {"type": "string"}}},
    },
}


def measure():
    with scratch() as folder, instant_model() as url:
        vault = vault_of_jobs(folder / "vault", url, 1, prompt=READ_TWICE, schedule=MANUAL)
        for n in range(2):
            vault.write(f"Plan {n}.md", "# Plan\n\n" + "- [ ] Something to do this week\n" * 40)
        ours, floor = asyncio.run(compare(vault, url))
        require(len(vault.run_notes()) == REPEATS + 1, "a run left no note")
    return [at_most(2, "A three-turn run, against a bare SDK loop", ours, floor)]


async def compare(vault, url):
    clock = SetClock()

    async def run():
        clock.advance(minutes=1)  # or each note would need a number after its name
        result = await host.run_job("job-0")
        require(result["tokens_in"] == 3000, f"the run did not take three turns: {result}")

    async with (
        Host(vault.root, clock=clock) as host,
        host.serving(),
        openai.AsyncOpenAI(base_url=url, api_key="none") as client,
    ):
        return await medians(REPEATS, run, lambda: bare_loop(client, vault))


async def bare_loop(client, vault):
    messages = [
        {"role": "system", "content": "You look after a vault of notes."},
        {"role": "user", "content": READ_TWICE},
    ]
    while True:
        reply = await client.chat.completions.create(
            model="some-model", messages=messages, tools=[READ_NOTE]
        )
        message = reply.choices[0].message
        if not message.tool_calls:
            return require(len(messages) == 6, "the bare loop did not take three turns")
        messages.append(message.model_dump(exclude_none=True))
        for call in message.tool_calls:
            text = vault.read(json.loads(call.function.arguments)["path"])
            messages.append({"role": "tool", "tool_call_id": call.id, "content": text})
