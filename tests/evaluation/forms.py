"""Try each kind of form field, and schemas that may be refused, on servers that you started.

A case is "right", "valid" if the form was filled in with another answer, which is the model's
doing, or "FAILED". The command exits with 1 if one failed. A key, if any, is in EVALUATION_KEY.
"""

import asyncio
import sys
from contextlib import nullcontext
from types import SimpleNamespace

import click

from tests.support.scratch import scratch
from tests.support.vaults import SetClock, VaultOnDisk
from tests.support.watched_calls import WatchedClient
from vault_runner.agent.chooser import ModelChooser
from vault_runner.agent.conversation import Conversation
from vault_runner.agent.faults import RunFailed
from vault_runner.agent.gate import agent_setup
from vault_runner.agent.limits import Meter, caps_of
from vault_runner.agent.models.providers import endpoint_from
from vault_runner.host.host import Host
from vault_runner.runs.forms.fields import object_of
from vault_runner.settings.agents import ModelOptions, Provider
from vault_runner.settings.jobs import Limits

NOTE = (
    "Invoice from Acme, dated 2026-03-04, for nails and glue. The total is 12.5 euros. It is paid. "
    "Ana will order more glue."
)
FIELDS = {
    "text": ({"type": "text", "ask": "who sent the invoice"}, ["x: Acme"]),
    "number": ({"type": "number", "ask": "the total"}, ["x: 12.5"]),
    "boolean": ({"type": "boolean", "ask": "whether it is paid"}, ["x: true"]),
    "date": ({"type": "date", "ask": "the invoice's date"}, ["x: 2026-03-04"]),
    "choice": ({"type": ["letter", "invoice"], "ask": "the kind of note"}, ["x: invoice"]),
    "list": ({"type": "list", "ask": "the things that were bought"}, ["nails", "glue"]),
    "null": ({"type": "number", "ask": "the number of the customer's account"}, ["x: not stated"]),
    "tasks": ({"type": "tasks"}, ["Ana", "glue"]),
    "findings": ({"type": "findings", "ask": "What is the total?"}, ["The total is 12.5 euros"]),
}
"""Each question, and what a right answer holds."""
REFUSED = {
    "unanchored pattern": {"type": "string", "pattern": "Acme"},
    "huge length": {"anyOf": [{"type": "string", "minLength": 5000}, {"type": "string"}]},
}
"""Valid JSON Schema. Ollama 0.24 refuses the first, and llama.cpp of 2026.10 the second."""
OPTIONS = {"maxOutputTokens": 300, "temperature": 0}
_NO_LEDGER = SimpleNamespace(log=lambda *_: None, spend=lambda *_: None, reserving=nullcontext)


async def fill_in(host, name):
    run = await host.run_job(name)
    if run["status"] != "ok":
        return "FAILED", run["error"]
    is_right = all(part.casefold() in run["answer"].casefold() for part in FIELDS[name][1])
    return "right" if is_right else "valid", run["answer"]


async def ask_with_schema(host, name):
    services = host.runtime.services
    meter = Meter(caps_of(services.settings.options, Limits(), None))
    models = agent_setup(services.settings, None).models
    options = ModelOptions.model_validate(OPTIONS)
    chooser = ModelChooser(services.models, models, meter, _NO_LEDGER, services.clock, options)
    schema = object_of({"x": REFUSED[name]})
    told = Conversation("You fill in a form.", f'{NOTE}\n\n"x" is who sent the invoice.')
    try:
        reply = await chooser.ask(told, schema=schema)
    except RunFailed as failure:
        return "FAILED", failure.cause
    return "right" if reply.answer == {"x": "Acme"} else "valid", reply.text


async def try_server(root, url, model, api, names):
    """Gives each case's name, verdict, answer and requests."""
    vault, clock = VaultOnDisk(root, url), SetClock()
    server = {"baseUrl": url, "apiKeyEnv": "EVALUATION_KEY", "api": api}
    vault.configure(activeModel=model, providers={"work": server})
    vault.write("Inbox/Invoice.md", NOTE)
    for name, (question, _) in FIELDS.items():
        form = {"fields": {"x": question}}
        vault.add_job(name, prompt="", forEach={"folder": "Inbox"}, form=form, modelOptions=OPTIONS)
    client, provider = WatchedClient(clock), Provider.model_validate(server)
    async with Host(root, clock=clock, models=client) as host:
        for name in names:
            if name == "huge length" and client.cuts_silently(endpoint_from("work", provider)):
                continue  # Ollama's model process dies of it
            client.sent = []
            verdict, answer = await (fill_in if name in FIELDS else ask_with_schema)(host, name)
            yield name, verdict, answer, client.sent


async def report(servers, api, names):
    click.echo(f"| Server | Case | Result | Requests | Answer |\n{'|---' * 5}|")
    has_failed = False
    for url, model in servers:
        with scratch() as folder:
            async for name, verdict, answer, sent in try_server(
                folder / "v", url, model, api, names
            ):
                tries = ", ".join(
                    ("schema" if each.has_schema else "no schema") + " refused" * (not each.reply)
                    for each in sent
                )
                said = " ".join(answer.split())[:200]
                click.echo(f"| {url} | {name} | {verdict} | {tries} | {said} |")
                has_failed |= verdict == "FAILED"
    return has_failed


@click.command(help=__doc__)
@click.option("--server", "servers", nargs=2, multiple=True, required=True, metavar="URL MODEL")
@click.option("--api", type=click.Choice(["chat", "responses", "anthropic"]), default="chat")
@click.option("--case", "names", type=click.Choice([*FIELDS, *REFUSED]), multiple=True)
def main(servers, api, names):
    sys.exit(asyncio.run(report(servers, api, names or [*FIELDS, *REFUSED])))


if __name__ == "__main__":
    main()
