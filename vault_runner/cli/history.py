"""Commands that show what happened, what it cost, and what the vault holds."""

from __future__ import annotations

import shutil
import sys
import textwrap
from typing import TYPE_CHECKING, Any

import click

from vault_runner.cli.command import host_command
from vault_runner.cli.output import COLOURS, Output, dollars, when
from vault_runner.cli.patches import pair
from vault_runner.runs.states import RIGHTS

if TYPE_CHECKING:
    from vault_runner.host.host import Host
    from vault_runner.runs.json_views import RunView

_DETAIL_LINES = 12
_job = click.option("--job", help="An id or a name.")
_since = click.option("--since", metavar="7d|DATE")


@click.command()
@_job
@click.option("--status", type=click.Choice(["ok", "error"], case_sensitive=False))
@_since
@click.option("--where", multiple=True, metavar="KEY=VALUE", help="Any property of the note.")
@click.option("--limit", type=click.IntRange(1))
@host_command
async def runs(host: Host, out: Output, where: tuple[str, ...], **filters: Any) -> None:
    """List run notes by their properties, wherever they are."""
    notes = await host.runs.notes(where=dict(map(pair, where)), **filters)
    rows = [
        (
            when(note.get("ran_at")),
            str(note.get("job") or note.get("agent") or ""),
            (str(note.get("status")), COLOURS.get(str(note.get("status")))),
            str(note.get("run_id") or ""),
            note["path"],
        )
        for note in notes
    ]
    out.table(notes, ("Ran at", "Job", "Status", "Run", "Note"), rows, "No run notes match.")


@click.command()
@_job
@click.option("--agent")
@click.option(
    "--status", type=click.Choice(["ok", "error", "aborted", "running", "waiting", "queued"])
)
@click.option("--trigger", type=click.Choice(["schedule", "manual", "event"]))
@_since
@click.option("--limit", type=click.IntRange(1, 100_000), default=30, show_default=True)
@click.option("--decisions", is_flag=True, help="What the scheduler decided, and why, instead.")
@click.option("--changed", is_flag=True, help="Only runs that changed notes.")
@host_command
async def history(host: Host, out: Output, decisions: bool, **filters: Any) -> None:
    """List every run, those that left no note too."""
    if decisions:
        events = await host.runs.decisions(filters["job"], filters["limit"])
        names = await host.page.job_names(deleted=True)
        lines = [
            (when(e["at"]), names.get(e["job_id"] or "", e["job_id"]), e["message"]) for e in events
        ]
        return out.table(events, ("When", "Job", "Decision"), lines, "No decisions yet.")
    found = await host.runs.history(**filters)
    rows = [
        (
            run["id"],
            when(run["started_at"]),
            run["title"],
            run["trigger"]
            if RIGHTS[run["purpose"]].leaves_note
            else run["purpose"].replace("_", " "),
            (how := _status(run), COLOURS.get(how)),
            dollars(run["cost_usd"]),
            textwrap.shorten(run["summary"], 70, placeholder="…"),
        )
        for run in found
    ]
    headers = ("Run", "Started", "Job", "Trigger", "Status", "Cost", "Summary")
    shown = len(headers) - (sys.stdout.isatty() and shutil.get_terminal_size().columns < 120)
    return out.table(found, headers[:shown], [row[:shown] for row in rows], "No runs match.")


@click.command()
@click.argument("run_id")
@click.option("--full", is_flag=True, help="Do not shorten tool results.")
@host_command
async def log(host: Host, out: Output, run_id: str, full: bool) -> None:
    """Print a run's model turns and tool calls."""
    run, events = await host.runs.get(run_id), await host.runs.events(run_id)
    facts = (
        _status(run),
        when(run["started_at"]),
        run["model"],
        dollars(run["cost_usd"]),
        run["note"],
    )
    out.result({**run, "events": events}, f"{run['title']}: {', '.join(filter(None, facts))}")
    for event in events:
        if event["kind"] == "asking":
            continue
        mark, colour = (
            ("✗ ", "red") if event["failed"] else ("", COLOURS.get(event["kind"], "cyan"))
        )
        out.text(f"{event['at'][11:19]}  {mark}{event['message']}", colour)
        lines = event["detail"].splitlines() if event["detail"] != run["answer"] else []
        shown = lines if full or event["kind"] != "tool" else lines[:_DETAIL_LINES]
        for line in [
            *shown,
            *([f"… {len(lines) - len(shown)} more lines"] if shown != lines else []),
        ]:
            out.text(f"          {line}")
    for text in filter(None, (run["answer"], run["advice"], run["trouble"])):
        out.text(f"\n{text}")


@click.command()
@click.option("--days", type=click.IntRange(1, 3660), default=30, show_default=True)
@click.option("--month", help="A month instead: this, last, or one like 2026-10.")
@host_command
async def costs(host: Host, out: Output, days: int, month: str | None) -> None:
    """Show spend by job and by day, with the month projected."""
    spend = await host.costs.get(days, month)
    if out.as_json:
        return out.result(spend)
    out.text(f"{spend['period']}: {dollars(spend['total_usd'])}\n")
    by_job = [
        (
            job["name"],
            dollars(job["cost_usd"]),
            f"{job['tokens']:,}",
            str(job["unpriced_calls"] or ""),
        )
        for job in spend["jobs"]
    ]
    out.table(
        None,
        ("Job", "Cost", "Tokens", "Calls with no price"),
        by_job,
        "No model was called.",
    )
    dearest = max(day["cost_usd"] for day in spend["days"]) or 1
    by_day = [
        (day["day"], dollars(day["cost_usd"]), "#" * round(30 * day["cost_usd"] / dearest))
        for day in spend["days"]
        if day["jobs"]
    ]
    if by_day:
        out.text()
        out.table(None, ("Day", "Cost", ""), by_day, "")
    out.text(f"\nToday: {dollars(spend['today_usd'])} of {dollars(spend['daily_budget_usd'])}")
    return out.text(
        f"This month: {dollars(spend['month_usd'])} of {dollars(spend['monthly_budget_usd'])}, "
        f"heading for {dollars(spend['projected_month_usd'])}"
    )


@click.command()
@click.argument("query", nargs=-1, required=True)
@click.option("--limit", type=click.IntRange(1), default=20, show_default=True)
@host_command
async def search(host: Host, out: Output, query: tuple[str, ...], limit: int) -> None:
    """Search the vault, as an agent does."""
    with out.progress("Indexing") as report:
        hits = await host.notes.search(" ".join(query), limit, progress=report)
    rows = [
        (
            (f"{hit['path']}{'#page=' if 'page' in hit else ':'}{hit['line']}", "cyan"),
            hit["excerpt"],
        )
        for hit in hits
    ]
    out.table(hits, ("Note", "Excerpt"), rows, "Nothing matches.")
    if left_out := await host.notes.unsearched():
        more = f" And {len(left_out) - 3} more." * (len(left_out) > 3)
        out.warn(f"Not fully searched: {' '.join(left_out[:3])}{more}")


def _status(run: RunView) -> str:
    words = {"waiting": "needs approval", "failed": "call failed", "asks": "waits for you"}
    return words.get(run["aftermath"] or "", run["aftermath"]) or run["status"]
