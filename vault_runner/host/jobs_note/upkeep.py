"""Acting on the boxes that are ticked in the jobs note, and keeping the note up to date."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager

from vault_runner.errors import Refused, VaultRunnerError
from vault_runner.host.jobs.cards import JobCard, cards_of
from vault_runner.host.jobs.operations import JobOperations
from vault_runner.host.jobs_note.boxes import Box, ticked_tokens, use_up
from vault_runner.host.jobs_note.note_file import JobsNoteFile
from vault_runner.host.jobs_note.text import note_body
from vault_runner.host.runtime import Runtime
from vault_runner.host.talk.operations import TalkOperations
from vault_runner.runs.services import Services
from vault_runner.runs.value_keys import JOBS_NOTE_PROBLEM, TICK_REMARKS, TICKS_READ, TickRemarks
from vault_runner.scheduling.describe import moment

_REMARK_SECONDS = 86_400
_OUT_OF_DATE = (
    "A box was ticked in an older copy of this note. It had acted already, or no longer applies. "
    "Tick it again here if you still want it."
)


async def act_on_ticks(runtime: Runtime) -> None:
    services = runtime.services
    if not (path := _path_here(services)):
        return
    async with _reporting(runtime):
        boxes, remarks = await asyncio.to_thread(_take_ticks, services, path)
        if not (boxes or remarks):
            return
        answers = Counter((box.job_id, box.question) for box in boxes if box.action == "answer")
        # An answer comes first, so that a run that is ticked with it gets it.
        for box in sorted(boxes, key=lambda box: box.action):
            try:
                if answers[box.job_id, box.question] > 1:
                    raise Refused("Several answers to one question were ticked. Tick one.")
                await _act(runtime, box)
            except VaultRunnerError as error:
                remarks.append(str(error))
        kept = TickRemarks(at=services.clock().timestamp(), texts=list(dict.fromkeys(remarks)))
        await services.ledger.update(TICK_REMARKS, kept if remarks else None)


async def update_note(runtime: Runtime) -> None:
    async with _reporting(runtime):
        if path := _path_here(runtime.services):
            cards = await cards_of(runtime, runtime.services.settings.entries.values())
            await asyncio.to_thread(_update, runtime.services, cards, path)
        await runtime.services.ledger.update(JOBS_NOTE_PROBLEM, None)


def _path_here(services: Services) -> str | None:
    return services.settings.options.jobs_note if services.owns_schedule else None


@asynccontextmanager
async def _reporting(runtime: Runtime) -> AsyncIterator[None]:
    """What is wrong with the note is said once, and never holds up the schedule."""
    try:
        yield
    except (VaultRunnerError, OSError) as error:
        cause = f"{error.strerror}." if isinstance(error, OSError) else error
        problem = f"The jobs note is not kept up to date: {cause}"
        if await runtime.services.ledger.update(JOBS_NOTE_PROBLEM, problem):
            runtime.say(f"! {problem}")


def _take_ticks(services: Services, path: str) -> tuple[list[Box], list[str]]:
    """The boxes to act on. Their tokens are forgotten on disk first, so a crash repeats nothing."""
    ledger, note = services.ledger, JobsNoteFile(services, path)
    in_note = ticked_tokens(note.text)
    ticked = in_note.union(*map(ticked_tokens, note.conflict_copies()))
    if ticked <= _read(services):
        return [], []
    with ledger.transaction(durable=True):
        used = use_up(ledger, services.settings.entries, ticked)
        stale = in_note - _read(services) - used.keys()
        _remember(services, ticked)
    return list(used.values()), [_OUT_OF_DATE] if stale else []


def _update(services: Services, cards: list[JobCard], path: str) -> None:
    note = JobsNoteFile(services, path)
    in_copies = set[str]().union(*map(ticked_tokens, note.conflict_copies()))
    if not ticked_tokens(note.text) | in_copies <= _read(services):
        return  # the next due-check reads it
    if note.write(note_body(services, cards, _remarks(services))) and _read(services) != in_copies:
        _remember(services, in_copies)


def _read(services: Services) -> set[str]:
    return set(services.ledger.values.get(TICKS_READ) or ())


def _remember(services: Services, tokens: Iterable[str]) -> None:
    services.ledger.values.set(TICKS_READ, sorted(tokens) or None)


def _remarks(services: Services) -> list[str]:
    remarks, now = services.ledger.values.get(TICK_REMARKS), services.clock()
    if not remarks or now.timestamp() - remarks["at"] > _REMARK_SECONDS:
        return []
    when = moment(now.fromtimestamp(remarks["at"], now.tzinfo), services.settings.zone)
    return [f"{when}: {text}" for text in remarks["texts"]]


async def _act(runtime: Runtime, box: Box) -> None:
    ledger, jobs = runtime.services.ledger, JobOperations(runtime)
    said = f'"{box.label}" was ticked in the jobs note.'
    await ledger.write(ledger.events.decided, box.job_id, "ticked", said)
    if box.action == "answer":
        await TalkOperations(runtime).answer(box.job_id, box.label, box.question)
    elif box.action == "run":
        await jobs.run(box.job_id)
    elif box.action == "pause":
        await jobs.pause(box.job_id)
    else:
        await jobs.resume(box.job_id)
