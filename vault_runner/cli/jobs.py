"""Commands that list and change jobs."""

from __future__ import annotations

import json
import sys
from typing import TYPE_CHECKING, Any

import click

from vault_runner.cli.command import F, host_command
from vault_runner.cli.output import COLOURS, Output, dollars, when
from vault_runner.cli.patches import fields_of, filter_of, names_of, patch_of, set_option, step_of
from vault_runner.cli.recipes import TakesInputs, add_recipe, inputs_given
from vault_runner.cli.shell_completion import job_argument

if TYPE_CHECKING:
    from vault_runner.host.host import Host
    from vault_runner.host.previews.types import Preview

_SCHEDULES = {
    "when": ("WORDS", 'Timing in words: "weekdays at 8:30am", "in two days".'),
    "daily": ("HH:MM", "Every day at this time."),
    "every": ("SPAN", "At this interval: 30m, 2h, 1d."),
    "cron": ("EXPRESSION", "Five cron fields, or @daily and its kin."),
    "at": ("TIME", "Once, at this ISO 8601 time."),
    "on_created": ("GLOB", "When a note is created there."),
    "on_changed": ("GLOB", "When a note changes there."),
    "after": ("JOB", "After each run of another job."),
    "on_signal": ("NAME", "On `vault-runner signal NAME`."),
    "heartbeat": ("SPAN", "Check on the other jobs at this interval, with no model."),
}
_KEYS: dict[str, tuple[str, dict[str, Any]]] = {
    "--prompt": ("prompt", {"help": "The task. With -, it is read from standard input."}),
    "--prompt-file": ("promptFile", {"metavar": "NOTE", "help": "A note that holds the task."}),
    "--description": ("description", {}),
    "--agent": ("agentName", {"metavar": "NAME", "help": "The named agent that runs it."}),
    "--timezone": ("timezone", {"metavar": "ZONE"}),
    "--missed": ("missedFirePolicy", {"type": click.Choice(["fire_once", "skip"])}),
    "--changes": ("changes", {"type": click.Choice(["apply", "review", "none"])}),
    "--watch": (
        "watch",
        {"multiple": True, "metavar": "GLOB", "help": "Call the model only when this has changed."},
    ),
    "--step": (
        "steps",
        {
            "multiple": True,
            "metavar": "'TOOL KEY=VALUE...'",
            "callback": lambda _context, _option, given: tuple(map(step_of, given)),
            "help": "A tool call that code makes first. Its other keys follow a |, as in "
            "'list_notes folder=Books | sort=-rating limit=5'. With no task, no model is called.",
        },
    ),
    "--then": (
        "then",
        {
            "multiple": True,
            "metavar": "'TOOL KEY=VALUE...'",
            "callback": lambda _context, _option, given: tuple(map(step_of, given)),
            "help": "The same, after the answer.",
        },
    ),
    "--tools": (
        "tools",
        {
            "metavar": "NAMES",
            "callback": lambda _context, _option, given: names_of(given),
            "help": "The only tools that the model is offered, with commas between, or none.",
        },
    ),
    "--for-each": (
        "forEach",
        {
            "metavar": "FILTER",
            "callback": lambda _context, _option, given: given and filter_of(given),
            "help": "Take items one by one: step=NAME, true for new notes, a folder, or KEY=VALUE.",
        },
    ),
    "--form-field": (
        "form.fields",
        {
            "multiple": True,
            "metavar": "NAME=TYPE",
            "callback": lambda _context, _option, given: fields_of(given),
            "help": "A question for the model, such as due=date or kind=bug,idea.",
        },
    ),
    "--form-property": (
        "form.properties",
        {"multiple": True, "metavar": "NAME", "help": "The model picks its value for each note."},
    ),
    "--form-folder": (
        "form.folder",
        {"is_flag": True, "default": None, "help": "The model picks each note's folder."},
    ),
    "--form-tasks": (
        "form.tasks",
        {"metavar": "HEADING", "help": "The tasks found in each note are added under this."},
    ),
    "--output": ("output.note", {"metavar": "NOTE", "help": "The answer goes into this note."}),
    "--output-heading": ("output.heading", {"metavar": "HEADING", "help": "It goes under this."}),
    "--output-mode": ("output.mode", {"type": click.Choice(["replace", "append"])}),
    "--output-template": ("output.template", {"metavar": "TEXT", "help": "Your own layout."}),
    "--context": ("context", {"type": click.Choice(["fresh", "thread"])}),
    "--goal": ("goal.condition", {"metavar": "CONDITION", "help": "Repeat until this is met."}),
    "--quiet/--no-quiet": (
        "quiet",
        {"default": None, "help": "No note or notice for nothing new."},
    ),
    "--ends-at": ("endsAt", {"metavar": "TIME"}),
    "--output-folder": ("outputFolder", {"metavar": "FOLDER"}),
    "--project": (
        "projects",
        {"multiple": True, "metavar": "FOLDER", "help": "Confine it to this."},
    ),
    "--notify": ("notify.channels", {"multiple": True, "metavar": "CHANNEL"}),
    "--max-turns": ("limits.maxTurns", {"type": int}),
    "--max-seconds": ("limits.maxDurationSeconds", {"type": int}),
    "--max-tokens": ("limits.maxTokens", {"type": int}),
    "--max-cost": ("limits.maxCostUsd", {"type": float, "metavar": "DOLLARS"}),
}


def _job_options(function: F) -> F:
    options = [
        *(
            click.option(f"--{name.replace('_', '-')}", metavar=metavar, help=help)
            for name, (metavar, help) in _SCHEDULES.items()
        ),
        click.option("--manual", is_flag=True, default=None, help="Only when it is run by hand."),
        *(click.option(flag, **settings) for flag, (_, settings) in _KEYS.items()),
        set_option,
    ]
    for option in reversed(options):
        function = option(function)
    return function


def _patch(options: dict[str, Any]) -> dict[str, Any]:
    if options["prompt"] == "-":
        options["prompt"] = sys.stdin.read()
    values = {
        key: options[flag.split("/")[0][2:].replace("-", "_")] for flag, (key, _) in _KEYS.items()
    }
    timings = [name for name in (*_SCHEDULES, "manual") if options[name] is not None]
    if len(timings) > 1:
        raise click.UsageError(
            f"Give one schedule, not --{' and --'.join(timings)}.".replace("_", "-")
        )
    schedule = _schedule(timings[0], options[timings[0]]) if timings else None
    return patch_of(
        {"name": options["name"], "schedule": schedule, **values}, options["assignments"]
    )


def _schedule(option: str, value: str) -> Any:
    if option in ("every", "heartbeat"):
        from vault_runner.scheduling.spans import parse_span

        minutes = parse_span(value).total_seconds() / 60
        kind = "interval" if option == "every" else "heartbeat"
        return {"kind": kind, "minutes": int(minutes) if minutes.is_integer() else minutes}
    return {
        "when": value,
        "daily": {"kind": "daily", "time": value},
        "cron": {"kind": "cron", "expression": value},
        "at": {"kind": "one_shot", "at": value},
        "manual": {"kind": "manual"},
        "on_created": {"kind": "event", "on": "note_created", "path": value},
        "on_changed": {"kind": "event", "on": "note_changed", "path": value},
        "after": {"kind": "event", "on": "run_finished", "job": value},
        "on_signal": {"kind": "event", "on": "signal", "name": value},
    }[option]


def print_preview(out: Output, preview: Preview) -> None:
    frequency = preview["frequency"]
    out.text(f"  {preview['schedule_text']}" + (f" ({frequency})" if frequency else ""))
    for number, slot in enumerate(preview["next_runs"]):
        out.text(f"  {'Then' if number else 'Next'}: {when(slot)}")
    for permission in preview["permissions"]:
        out.text(f"  {permission}")
    for warning in preview["warnings"]:
        out.warn(warning)


async def _report(host: Host, out: Output, did: str, job: dict[str, Any]) -> None:
    preview = await host.previews.of_saved(job["id"])
    out.result(job | {"next_runs": preview["next_runs"]}, f'{did} "{job["name"]}" ({job["id"]}).')
    print_preview(out, preview if job["enabled"] else preview | {"next_runs": []})


@click.command()
@host_command
async def jobs(host: Host, out: Output) -> None:
    """List the jobs, with their state and next run."""
    cards = await host.jobs.list()
    rows = [
        (
            card["id"],
            card["name"],
            card["schedule_text"],
            (card["state_label"], COLOURS.get(card["state"])),
            when(card["next_run"]),
            dollars(card["month_cost_usd"]),
        )
        for card in cards
    ]
    headers = ("Id", "Name", "Schedule", "State", "Next run", "This month")
    out.table(cards, headers, rows, "No jobs yet. `vault-runner add --help` shows how to add one.")
    for card in cards:
        said = (
            card["reason"],
            card["progress"] and card["progress"]["text"],
            card["errors"] and card["last_error"],
            *card["problems"],
            *card["warnings"],
            *(f"It asks: {question['text']}" for question in card["questions"]),
            card["approvals"] and f"{card['approvals']} waiting. See `vault-runner approvals`.",
            card["done_today"] and "Today's run is done.",
            card["idle"],
            card["failover"],
        )
        for line in dict.fromkeys(line for line in said if isinstance(line, str)):
            out.text(f"{card['id']}: {line}", COLOURS.get(card["state"]))
    for problem in (await host.config.status())["problems"]:
        out.warn(problem)


@click.command()
@job_argument()
@host_command
async def show(host: Host, out: Output, job: str) -> None:
    """Show one job: its settings, next runs and permissions."""
    found = await host.jobs.get(job)
    out.result(found, json.dumps(await host.jobs.saved(job), indent=2, ensure_ascii=False))
    out.text(f"{found['state_label']}. {found['reason'] or ''}", COLOURS.get(found["state"]))
    if found["state"] != "invalid":
        print_preview(out, await host.previews.of_saved(job))
    for tool in found["allowed_tools"]:
        out.text(f"  Always allowed: {tool}")


@click.command(cls=TakesInputs)
@click.argument("name", required=False)
@click.argument("task", required=False)
@click.option(
    "--recipe",
    metavar="NAME_OR_FILE",
    help="Start from a recipe. `recipes show` lists the options that it adds.",
)
@click.option("--anyway", is_flag=True, help="Add a recipe though it lacks something here.")
@click.option("--yes", "-y", is_flag=True, help="Add a recipe from a file without being asked.")
@_job_options
@click.option("--paused", is_flag=True, help="Save it switched off.")
@host_command
async def add(
    host: Host, out: Output, task: str | None, recipe: str | None, **options: Any
) -> None:
    """Add a job, and print its next three fire times.

    \b
    vault-runner add "Morning brief" "List what is due today." --daily 07:30
    vault-runner add --recipe "Inbox filing" --inbox Inbox
    """
    inputs = await inputs_given(host, recipe, options) if recipe else {}
    job = patch_of({"prompt": task, "enabled": False if options["paused"] else None})
    job |= _patch(options)
    if recipe:
        added = await add_recipe(host, out, recipe, inputs, job, options["anyway"], options["yes"])
    elif "name" not in job:
        raise click.UsageError("Give the job a name, or choose a --recipe.")
    elif "schedule" not in job:
        raise click.UsageError(
            "Say when it runs: --daily 09:00, --every 30m, --when WORDS or --manual."
        )
    else:
        added = await host.jobs.add({"name": job["name"]} | job)
    await _report(host, out, "Added", added)


@click.command()
@job_argument()
@click.option("--name", help="A new name. The id stays.")
@_job_options
@host_command
async def edit(host: Host, out: Output, job: str, **options: Any) -> None:
    """Change a job. Only what is given changes."""
    if not (patch := _patch(options)):
        raise click.UsageError("Say what to change.")
    await _report(host, out, "Changed", await host.jobs.change(job, patch))


@click.command()
@job_argument()
@host_command
async def pause(host: Host, out: Output, job: str) -> None:
    """Stop a job from firing. It can still be run by hand."""
    paused = await host.jobs.pause(job)
    out.result(paused, f'Paused "{paused["name"]}".')


@click.command()
@job_argument()
@host_command
async def resume(host: Host, out: Output, job: str) -> None:
    """Switch a job back on, with no catch-up."""
    await _report(host, out, "Resumed", await host.jobs.resume(job))


@click.command()
@job_argument()
@click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
@host_command
async def delete(host: Host, out: Output, job: str, yes: bool) -> None:
    """Delete a job. Its run notes stay."""
    found = await host.jobs.get(job)
    if found["deletion_warning"]:
        out.warn(found["deletion_warning"])
    if not yes and not out.as_json and sys.stdin.isatty():
        with out.asking():
            click.confirm(f'Delete "{found["name"]}"?', abort=True)
    await host.jobs.delete(found["id"])
    out.result({"deleted": found["id"]}, f'Deleted "{found["name"]}". Its run notes stay.')
