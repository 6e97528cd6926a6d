"""A three-turn run in a warm host, against a bare loop on the same library, pydantic-ai.

Both read two notes through a tool and get an answer from the same instant server, in turns, 200
times; the host also offers all its tools, keeps the ledger and writes the run note. A bare loop on
the openai SDK alone, which pydantic-ai calls, takes its turn too. Medians.
"""

import asyncio
import json

import openai
from pydantic_ai import direct
from pydantic_ai.messages import ModelRequest, SystemPromptPart, ToolReturnPart, UserPromptPart
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider
from pydantic_ai.tools import ToolDefinition

from tests.benchmarks.common import at_most, medians, require, vault_of_jobs
from tests.support.instant_model import READ_TWICE
from tests.support.scratch import instant_model, scratch
from tests.support.vaults import MANUAL, SetClock
from vault_runner.host.host import Host

REPEATS = 200
SYSTEM = "You look after a vault of notes."
READ_NOTE = {"name": "read_note", "description": "Read a note."}
SCHEMA = {"type": "object", "properties": {"path": {"type": "string"}}}


def measure():
    with scratch() as folder, instant_model() as url:
        vault = vault_of_jobs(folder / "vault", url, 1, prompt=READ_TWICE, schedule=MANUAL)
        for n in range(2):
            vault.write(f"Plan {n}.md", "# Plan\n\n" + "- [ ] Something to do this week\n" * 40)
        ours, library, sdk = asyncio.run(compare(vault, url))
        require(len(vault.run_notes()) == REPEATS + 1, "a run left no note")
    return [
        at_most(2, "A three-turn run, against a bare loop on pydantic-ai", ours, library),
        at_most(None, "The same, against a bare loop on the openai SDK", ours, sdk),
    ]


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
        model = OpenAIChatModel("some-model", provider=OpenAIProvider(openai_client=client))
        floors = (lambda: library_loop(model, vault), lambda: sdk_loop(client, vault))
        return await medians(REPEATS, run, *floors)


async def library_loop(model, vault):
    tools = [ToolDefinition(**READ_NOTE, parameters_json_schema=SCHEMA)]
    offered = ModelRequestParameters(function_tools=tools)
    messages = [ModelRequest([SystemPromptPart(SYSTEM), UserPromptPart(READ_TWICE)])]
    while True:
        reply = await direct.model_request(model, messages, model_request_parameters=offered)
        if not reply.tool_calls:
            return require(len(messages) == 5, "the bare loop did not take three turns")
        results = [
            ToolReturnPart(
                call.tool_name, vault.read(call.args_as_dict()["path"]), call.tool_call_id
            )
            for call in reply.tool_calls
        ]
        messages += [reply, ModelRequest(results)]


async def sdk_loop(client, vault):
    tools = [{"type": "function", "function": READ_NOTE | {"parameters": SCHEMA}}]
    messages = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": READ_TWICE}]
    while True:
        reply = await client.chat.completions.create(
            model="some-model", messages=messages, tools=tools
        )
        message = reply.choices[0].message
        if not message.tool_calls:
            return require(len(messages) == 6, "the bare loop did not take three turns")
        messages.append(message.model_dump(exclude_none=True))
        for call in message.tool_calls:
            text = vault.read(json.loads(call.function.arguments)["path"])
            messages.append({"role": "tool", "tool_call_id": call.id, "content": text})
