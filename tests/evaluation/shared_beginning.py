"""Show that the embedded model reads the shared part of a `forEach`'s prompts once.

Each job goes through three notes. The figures are llama.cpp's own. The command exits with 1 if a
later note's shared part did not come from the cache.
"""

import asyncio
import sys

import click

from tests.support.scratch import scratch
from tests.support.vaults import SetClock, VaultOnDisk
from tests.support.watched_calls import WatchedClient
from vault_runner.host.host import Host

NOTES = {
    "Roof": "The roofer came on Friday and found two cracked tiles. Ana will order new ones.",
    "Budget": "We went through the costs, which are as planned. Ben will send the invoice.",
    "Garden": "The hedge was cut last week and looks well. Cleo will buy bulbs on Saturday.",
}
PROJECTS = "Projects: House (roof, heating, windows), Money (tax, invoices), Garden (hedge, beds)."
JOBS = {
    "text": {"prompt": "Say in one sentence what the note is about.", "tools": []},
    "form": {
        "prompt": "Sort the note into one of the projects.",
        "steps": [{"tool": "read_note", "arguments": {"path": "Projects.md"}}],
        "form": {"fields": {"project": {"type": ["House", "Money", "Garden"]}}},
    },
    "tasks": {"prompt": "", "form": {"tasks": "## Tasks"}},  # other questions come between items
}
LEAST_SHARE = 0.75
"""Of the shared part's tokens, which are only estimated from its length."""


async def calls_of(job, root, model):
    """The run, and each request that it sent."""
    vault, clock = VaultOnDisk(root, "http://127.0.0.1/v1"), SetClock()
    vault.configure(activeProvider="embedded", activeModel=model, providers={})
    vault.write("Projects.md", PROJECTS)
    for name, text in NOTES.items():
        vault.write(f"Inbox/{name}.md", text)
    vault.add_job(forEach={"folder": "Inbox"}, limits={"maxDurationSeconds": 3600}, **job)
    client = WatchedClient(clock)
    async with Host(root, clock=clock, models=client) as host:
        return await host.run_job("brief"), [each for each in client.sent if each.reply]


def is_for_an_item(call):
    """A further question about one sentence comes with examples."""
    return not call.request.conversation.examples


def was_read_once(sent):
    first, *later = filter(is_for_an_item, sent)
    told = first.request.conversation
    share = (len(told.system) + told.shared_chars) / (len(told.system) + len(told.task))
    least = LEAST_SHARE * share * first.reply.tokens.input
    return len(later) >= len(NOTES) - 1 and all(each.reply.tokens.cached >= least for each in later)


@click.command(help=__doc__)
@click.option("--model", help="As for `providers use embedded`. Otherwise the default.")
@click.option("--job", "names", type=click.Choice(list(JOBS)), multiple=True, default=list(JOBS))
def main(model, names):
    click.echo(f"| Job | Call | Tokens in | From the cache | Read | Out | Seconds |\n{'|---' * 7}|")
    faults = []
    for name in names:
        with scratch() as folder:
            run, sent = asyncio.run(calls_of(JOBS[name], folder / "vault", model))
        for each in sent:
            used, kind = each.reply.tokens, "item" if is_for_an_item(each) else "other"
            figures = (used.input, used.cached, used.input - used.cached, used.output)
            click.echo(
                f"| {name} | {kind} | {' | '.join(map(str, figures))} | {each.seconds:.1f} |"
            )
        if run["status"] != "ok" or not was_read_once(sent):
            faults.append(f"{name}: {run['error'] or 'the shared part was read again.'}")
    click.echo("\n".join(faults) or "Each job's shared part was read once.")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
