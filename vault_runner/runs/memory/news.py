"""The files that are news to a run: those that started it, and those that it watches."""

import asyncio
from collections.abc import Sequence
from typing import NamedTuple

from vault_runner.agent.prompt import tagged
from vault_runner.runs.execute.active_run import ActiveRun
from vault_runner.runs.memory.looking import Look, look_at_files
from vault_runner.runs.memory.sources import EVENT, WATCH
from vault_runner.runs.services import Services
from vault_runner.runs.triggers.file_events import files_under, look_for_arrivals, note_event
from vault_runner.runs.value_keys import BASELINE_TAKEN
from vault_runner.settings.jobs import Job
from vault_runner.tools.items import SourceItem
from vault_runner.vault.globs import Scan


def news_in(run: ActiveRun, source: str) -> list[SourceItem]:
    """The run's files from EVENT or WATCH. They are handed on, when it first asks. Blocks."""
    memory, job = run.memory, run.request.own_job
    if job and not memory.news:
        memory.news = {
            EVENT: _visible(run, _arrived(run, job)),
            WATCH: _visible(run, _changed(run, job)),
        }
        if run.request.trigger == "manual" and not any(memory.news.values()):
            _choose_among_known(run, job)
        for items in memory.news.values():
            memory.hand_on(items)
    return memory.news.get(source, [])


def leave_for_next_run(run: ActiveRun, paths: Sequence[str]) -> None:
    for path in paths:
        run.memory.end(SourceItem("", path=path), "due")


def old_notes(look: Look) -> list[SourceItem]:
    """The files that were there before the job began, and that it has never worked on."""
    return _in_state(look, "skipped")


def watched_files(services: Services, job: Job) -> Scan:
    return services.scanner.scan(job.watched_globs, services.settings.run_folders)


def _arrived(run: ActiveRun, job: Job) -> list[SourceItem]:
    services, event = run.services, note_event(job)
    if not event:
        return []
    has_begun = bool(services.ledger.values.get(BASELINE_TAKEN.of(job.id)))
    look = run.memory.look_with(
        lambda: look_for_arrivals(services, job, event, files_under(services, event), has_begun)
    )
    if run.request.old_notes:
        return []
    # A file that no due-check has claimed may still be changing. Run now takes it as it is.
    is_by_hand = run.request.trigger == "manual"
    return [i for i in look.unfinished() if is_by_hand or ((row := look.row_of(i)) and row.is_owed)]


def _changed(run: ActiveRun, job: Job) -> list[SourceItem]:
    if not job.watched_globs:
        return []
    services, scan = run.services, watched_files(run.services, job)
    look = run.memory.look_with(lambda: look_at_files(services, job.id, WATCH, scan))
    changed = [] if run.request.old_notes else look.unfinished()
    if scan.unread:
        run.remark(skipped := scan.unread_text)
        if not (changed or run.is_dry_run):  # with no run, there is no note to say it in
            services.ledger.events.decided(job.id, "waiting", skipped)
    return changed


def _choose_among_known(run: ActiveRun, job: Job) -> None:
    """Run now with nothing new: the old notes if they are asked for, else the declined ones."""
    news, looks = run.memory.news, run.memory.looks
    old = {source: _visible(run, old_notes(looks[source])) for source in news if source in looks}
    if not run.request.old_notes:
        news |= {source: _visible(run, _in_state(looks[source], "declined")) for source in old}
    count = len({item.path for items in old.values() for item in items})
    if run.request.old_notes:
        news |= old
    elif count and job.for_each is True and not any(news.values()):
        run.remark(
            f"Nothing is new. Old notes are left alone: {count:,}. To go through them, use "
            f'"Old notes" on the job\'s page, or `vault-runner run {job.id} --old-notes`.'
        )
        if run.is_dry_run:
            run.remark("This dry run went through them, to show what the job would do.")
            news |= old


def _visible(run: ActiveRun, items: list[SourceItem]) -> list[SourceItem]:
    return [item for item in items if run.visibility.may_see(item.path)]


def _in_state(look: Look, state: str) -> list[SourceItem]:
    return [item for item in look.items if (row := look.row_of(item)) and row.state == state]


class News(NamedTuple):
    paths: list[str]
    material: list[str]


async def news_for(run: ActiveRun, job: Job) -> News:
    """What is new in the job's globs and feeds. It is remembered only at the commit."""
    files, material = await asyncio.to_thread(news_in, run, WATCH), []
    for address in job.watched_addresses:
        if items := await run.services.extensions.news(address, run):
            material.append(tagged("data", items, about=f"new at {address}"))
    return News([item.path for item in files], material)
