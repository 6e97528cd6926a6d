"""Commands that create, change and repair a job from plain language."""

from __future__ import annotations

import json
import sys
from typing import TYPE_CHECKING

import click

from vault_runner.cli.approvals import print_approval, print_question
from vault_runner.cli.command import host_command
from vault_runner.cli.jobs import print_preview
from vault_runner.cli.output import COLOURS, Output, when
from vault_runner.cli.recipes import print_forecast
from vault_runner.cli.run import describe_result, follow, with_progress
from vault_runner.cli.shell_completion import job_argument

if TYPE_CHECKING:
    from vault_runner.host.host import Host
    from vault_runner.host.talk.draft import Draft, Exchange
    from vault_runner.runs.json_views import ApprovalView

_yes = click.option("--yes", "-y", is_flag=True, help="Allow it once, without being asked.")
_always = click.option(
    "--always", is_flag=True, help="Allow it, and later changes to this job that widen nothing."
)


def _can_ask(out: Output) -> bool:
    return sys.stdin.isatty() and not out.as_json


def _ask(out: Output, question: str, *choices: str) -> str:
    """Prompt for one of `choices`, or for free text if there are none.

    A choice's first letter is enough, and the last choice is the default.
    """
    with out.asking():
        if not choices:
            return str(click.prompt(question))
        by_letter = {choice[0]: choice for choice in choices}
        menu = ", ".join(f"[{choice[0]}]{choice[1:]}" for choice in choices)
        accepted = click.Choice([*by_letter, *choices], case_sensitive=False)
        typed = click.prompt(
            f"{question} {menu}", choices[-1][0], type=accepted, show_choices=False
        )
        return by_letter[typed[0]]


async def _print_draft(host: Host, out: Output, draft: Draft) -> None:
    job, preview = draft["job"], draft["preview"]
    if job is None or preview is None:
        out.text(draft["question"] or "", "yellow")
        for number, option in enumerate(draft["options"], 1):
            out.text(f"  {number}. {option}")
        return
    out.text(f"{job['name']}\n", "cyan")
    if "prompt" in job:
        out.text(f"{job['prompt']}\n")
    if recipe := draft["recipe"]:
        out.text(f"  From the recipe {recipe['name']}: {job.get('description', '')}")
        for name, value in recipe["inputs"].items():
            if value:
                out.text(f"  {recipe['labels'][name]}: {value}")
    else:
        for key in sorted(job.keys() - {"name", "prompt", "schedule", "changes"}):
            out.text(f"  {key}: {json.dumps(job[key], ensure_ascii=False)}")
    print_preview(out, preview)
    await print_forecast(host, out, job)


@click.command()
@click.argument("words")
@click.option("--name", help="The job's name, which the agent leaves alone.")
@click.option(
    "--dry-run", is_flag=True, help="Try the draft first. If that fails, nothing is saved."
)
@_yes
@_always
@host_command
async def new(
    host: Host, out: Output, words: str, name: str | None, dry_run: bool, yes: bool, always: bool
) -> int:
    """Say what should be automated, and get a job to allow."""
    allowed = "always" if always else "yes" if yes else None
    if allowed is None and _can_ask(out):
        draft, allowed = await _draft_together(host, out, words, name)
    else:
        draft = await with_progress(host, out, host.talk.draft(words, [], name))
        await _print_draft(host, out, draft)
    job, tried, saved = draft["job"], None, None
    if job and dry_run:
        tried = await with_progress(
            host, out, host.runs.wait((await host.previews.dry_run(job))["id"])
        )
        describe_result(out, tried)
    failed = tried is not None and tried["status"] != "ok"
    if job and allowed and not failed:
        saved = await host.talk.accept(job, allowed == "always")
    hint = (
        ""
        if allowed or _can_ask(out)
        else " --yes saves it."
        if job
        else " Say it again, with that."
    )
    done = f'Scheduled "{saved["name"]}" ({saved["id"]}).' if saved else f"Nothing was saved.{hint}"
    out.result({**draft, "dry_run": tried, "saved": saved}, done)
    return int(failed or bool(allowed and not saved))


async def _draft_together(
    host: Host, out: Output, words: str, name: str | None
) -> tuple[Draft, str | None]:
    """Refine a draft with the user. Returns it, and their consent: "yes", "always" or None."""
    earlier: list[Exchange] = []
    while True:
        draft = await with_progress(host, out, host.talk.draft(words, earlier, name))
        await _print_draft(host, out, draft)
        if (job := draft["job"]) is None:
            typed, options = (
                _ask(out, "Answer"),
                {str(n): o for n, o in enumerate(draft["options"], 1)},
            )
            earlier.append(
                {"question": draft["question"] or "", "answer": options.get(typed, typed)}
            )
            continue
        out.text("Always also allows later changes from its chat, unless they widen it.")
        while (
            choice := _ask(out, "Schedule it?", "yes", "always", "dry run", "change", "no")
        ) == "dry run":
            await follow(host, out, await host.previews.dry_run(job))
        if choice != "change":
            return draft, None if choice == "no" else choice
        earlier.append({"question": json.dumps(job), "answer": _ask(out, "What should differ")})


async def _decide(
    host: Host, out: Output, approval: ApprovalView, yes: bool, always: bool
) -> ApprovalView:
    """Approve or deny by the flags, or by asking. With neither, the approval keeps waiting."""
    if approval["state"] == "waiting":
        print_approval(out, approval)
        can_always = approval["kind"] in ("tool", "job_change") and not approval["is_repair"]
        choices = ("yes", *["always"] * can_always, "no")
        given = "always" if always and can_always else "yes" if yes or always else None
        choice = given or (_ask(out, "Allow it?", *choices) if _can_ask(out) else None)
        if choice is None:
            out.text(f"It waits. `vault-runner approve {approval['id']}` allows it.")
            return approval
        if choice == "no":
            return await host.approvals.deny(approval["id"])
        approval = await host.approvals.approve(approval["id"], choice == "always")
    elif approval["kind"] == "job_change":  # it was always allowed
        out.diff(approval["detail"])
    out.text(approval["result"], "red" if approval["failed"] else "green")
    if approval["kind"] == "job_change":
        way_back = f"vault-runner tell {approval['job_id']} --revert {approval['id']}"
        out.text(f"`{way_back}` takes that back.")
    return approval


@click.command()
@job_argument()
@click.argument("words", required=False)
@_yes
@_always
@click.option("--ask-again", is_flag=True, help="Take back --always.")
@click.option("--answer", metavar="ID", help="The words answer this open question.")
@click.option("--dismiss", metavar="ID", help="Close this question without an answer.")
@click.option("--revert", metavar="ID", help="Take back this applied change to the job.")
@host_command
async def tell(
    host: Host,
    out: Output,
    job: str,
    words: str | None,
    yes: bool,
    always: bool,
    ask_again: bool,
    answer: str | None,
    dismiss: str | None,
    revert: str | None,
) -> int:
    """Talk to a job. With no words, show its chat.

    These need no model: "run", "pause", "resume", "last result", "delete this" and "change this to
    weekdays at 8:30".
    """
    if ask_again:
        await host.talk.allow_always(job, False)
    if dismiss:
        await host.talk.dismiss(job, dismiss)
    if revert:
        out.result(await host.approvals.revert(revert), "The change is reverted.")
        return 0
    if answer:
        reply = await host.talk.answer(job, words or "", answer)
        out.result(reply, reply["text"])
        return 0
    if words is None:
        await _print_chat(host, out, job)
        return 0
    reply = await with_progress(host, out, host.talk.tell(job, words))
    if reply["started"]:
        return await follow(host, out, reply["started"])
    out.text(reply["text"], "red" if reply["failed"] else None)
    decided = [await _decide(host, out, each, yes, always) for each in reply["approvals"]]
    out.result(reply | {"approvals": decided})
    return int(reply["failed"])


async def _print_chat(host: Host, out: Output, job: str) -> None:
    chat = await host.talk.chat(job)
    out.result(chat)
    for message in chat["messages"]:
        run = message["run"]
        is_report = run is not None and message["role"] == "report"
        who = f"run {run['id']}, {run['status']}" if run and is_report else message["role"]
        colour = COLOURS.get(run["status"]) if run and is_report else "cyan"
        out.text(f"{'● ' * message['unread']}{when(message['at'])}  {who}", colour)
        paths = [run["note"] if run else None, *(file["path"] for file in message["files"])]
        out.text("\n".join([message["text"], *(f"→ {path}" for path in paths if path), ""]))
    for question in chat["questions"]:
        print_question(out, chat["job_id"], question)
    if not chat["messages"]:
        out.text("Nothing has been said yet.")


@click.command()
@job_argument()
@_yes
@click.option("--revert", is_flag=True, help="Take back the latest fix.")
@host_command
async def fix(host: Host, out: Output, job: str, yes: bool, revert: bool) -> int:
    """Have a job's agent repair its latest error."""
    if revert:
        out.result(await host.talk.revert_fix(job), "The fix is reverted.")
        return 0
    result = await with_progress(host, out, host.talk.fix(job))
    if result["approval"] is None:
        out.result(result, f"It could not be mended. {result['message']}")
        return 1
    decided = await _decide(host, out, result["approval"], yes, False)
    out.result(result | {"approval": decided})
    if decided["state"] == "approved" and not (await host.jobs.get(job))["enabled"]:
        out.text(f"It is switched off. `vault-runner resume {decided['job_id']}` starts it again.")
    return 0
