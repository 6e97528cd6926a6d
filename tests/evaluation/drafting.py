"""`python -m tests.evaluation.drafting --provider ID --model NAME`: how well it drafts jobs.

Each phrasing is drafted once, in a copy of the sample vault, on Monday 2026-10-12 at 08:00 in
Berlin. Its timing is right if our scheduler gives the draft the expected next fire times. The
expectations are model-labelled.
"""

import asyncio
import os
import tempfile
from pathlib import Path

import click

from tests.support.vaults import SetClock
from vault_runner.cli.demo import copy_sample_vault
from vault_runner.errors import VaultRunnerError
from vault_runner.host.host import Host


def task(job):
    """A draft that starts from a recipe may have the recipe's description, and no prompt."""
    return f"{job.get('prompt', '')} {job.get('description', '')}".lower()


def says(*words):
    return lambda job: all(word in task(job) for word in words)


def stops(job):
    return "goal" in job or "stop_condition_met" in task(job)


def triages_once(job):
    return "/triage-inbox" in task(job) and job.get("context") == "thread"


# The words, the first two fire times (or the event, or None for a question), and the task's test.
PHRASINGS = [
    (
        "every weekday at 9:00, collect new orders from the spreadsheet and send me a summary",
        ["10-12 09:00", "10-13 09:00"],
        says("order"),
    ),
    ("remind me in two days to renew the domain", ["10-14 08:00"], says("domain")),
    (
        "check [[Waiting on]] every ten minutes, tell me when it is empty, then stop",
        ["10-12 08:10", "10-12 08:20"],
        stops,
    ),
    (
        "every hour, use /triage-inbox on the inbox, and never report the same thing twice",
        ["10-12 09:00", "10-12 10:00"],
        triages_once,
    ),
    ("every day at 7:30am list my overdue tasks", ["10-13 07:30", "10-14 07:30"], says("overdue")),
    (
        "on fridays at 5pm write a review of the week",
        ["10-16 17:00", "10-23 17:00"],
        says("review"),
    ),
    (
        "on the 1st of every month at 9am, list broken links",
        ["11-01 09:00", "12-01 09:00"],
        says("broken"),
    ),
    ("tomorrow at 6pm remind me to call the roaster", ["10-13 18:00"], says("roaster")),
    ("whenever a note arrives in Inbox, suggest a folder for it", "note_created", says("folder")),
    ("send me the thing regularly", None, None),
]


def judge(draft, timing, task_is_right):
    """Whether its timing is right, and whether its task is."""
    if timing is None or draft["job"] is None:
        return (timing is None and draft["job"] is None,) * 2
    fires = [slot[5:16].replace("T", " ") for slot in draft["preview"]["next_runs"][:2]]
    return timing in (fires, draft["job"]["schedule"].get("on")), task_is_right(draft["job"])


async def evaluate(vault, provider, model):
    scores = []
    async with Host(vault, clock=SetClock()) as host:
        await host.config.change({"timezone": "Europe/Berlin"})
        for job in await host.jobs.list():
            await host.jobs.delete(job["id"])
        if "://" in provider:
            provider = (await host.providers.save("custom", {"baseUrl": provider}))["id"]
        await host.providers.use(provider, model)
        for words, *expected in PHRASINGS:
            try:
                draft = await host.talk.draft(words)
                score, got = judge(draft, *expected), draft["job"] or draft["question"]
            except VaultRunnerError as error:
                score, got = (False, False), error
            scores.append(score)
            click.echo(f"timing {score[0]!s:5} task {score[1]!s:5} {words}\n    {got}")
    timing, whole = sum(score[0] for score in scores), sum(map(all, scores))
    click.echo(f"Of {len(scores)}: timing right in {timing}, timing and task in {whole}.")


@click.command(help=__doc__)
@click.option("--provider", required=True, help="A preset, or an OpenAI-compatible address.")
@click.option("--model")
def main(provider, model):
    with tempfile.TemporaryDirectory() as folder:
        os.environ["VAULT_RUNNER_HOME"] = folder
        copy_sample_vault(vault := Path(folder, "vault"))
        asyncio.run(evaluate(vault, provider, model))


if __name__ == "__main__":
    main()
