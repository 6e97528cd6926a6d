"""What a job passes from one run to the next: its thread, and the user's answer."""

from datetime import datetime, timedelta

from vault_runner.agent.prompt import tagged
from vault_runner.runs.execute.active_run import ActiveRun
from vault_runner.runs.execute.privacy import is_given
from vault_runner.runs.request import LEFT_OUT
from vault_runner.runs.value_keys import (
    ANSWERS,
    ANSWERS_READ,
    CARRIED_QUOTES,
    GOAL_FEEDBACK,
    KEPT_IN_MIND,
    LAST_SUCCESS,
    QUESTIONS,
    THREAD,
    Answer,
)
from vault_runner.scheduling.slots import latest_slot
from vault_runner.settings.jobs import Job
from vault_runner.settings.schedules import Cron, Interval

_YEAR = timedelta(days=367)
_ENTRIES, _WHOLE_ENTRIES = 16, 4
_WHOLE_CHARS, _GIST_CHARS = 3000, 300


def append_to_thread(
    thread: list[str] | None, when: datetime, speaker: str, text: str
) -> list[str]:
    """`thread` with one more entry. Older entries are shortened, so its size is bounded."""
    entries = [*(thread or ()), f"{when:%Y-%m-%d %H:%M} {speaker}: {text}"][-_ENTRIES:]
    older = len(entries) - _WHOLE_ENTRIES
    return [
        " ".join(entry.split())[:_GIST_CHARS] if place < older else entry[:_WHOLE_CHARS]
        for place, entry in enumerate(entries)
    ]


def unread_answers(run: ActiveRun) -> list[Answer]:
    """An answer may come while a run works, so each notes how far it read and removes none."""
    answers = run.recall(ANSWERS) or ()
    return [answer for answer in answers if answer["number"] > (run.recall(ANSWERS_READ) or 0)]


def thread_material(run: ActiveRun, job: Job) -> list[str]:
    threaded = job.context == "thread"
    carried = {
        "what you chose to keep in mind": threaded and run.recall(KEPT_IN_MIND),
        "earlier runs of this job, oldest first": threaded
        and "\n\n".join(run.recall(THREAD) or ()),
        "why the goal was not met by the last run": job.goal and run.recall(GOAL_FEEDBACK),
    }
    answers = unread_answers(run)
    is_withheld = (any(carried.values()) or answers) and not is_given(
        run, run.recall(CARRIED_QUOTES) or (), "what earlier runs passed on"
    )
    if is_withheld:  # the thread starts anew, or this model would never have one
        carried = {}
        for key in (KEPT_IN_MIND, THREAD, GOAL_FEEDBACK):
            run.remember(key, None)
        if not run.recall(QUESTIONS):
            run.remember(CARRIED_QUOTES, None)
    found = [tagged("data", text, about=about) for about, text in carried.items() if text]
    if job.goal:
        found.append(f"This job is repeated until its goal is met: {job.goal.condition}")
    for answer in answers:
        said = f"An earlier run asked: {answer['question']}\nThe user answered: {answer['text']}"
        found.append(f"An earlier run asked a question. {LEFT_OUT}" if is_withheld else said)
        run.remember(ANSWERS_READ, answer["number"])
    return found


def save_for_next_run(run: ActiveRun, job: Job, answer: str) -> None:
    """Remember what a successful run leaves for the next."""
    run.remember(LAST_SUCCESS, run.now.isoformat())
    if job.context == "thread" or job.goal or run.question:
        run.visibility.take_mentioned(answer, run.visibility.listed)
        if run.visibility.quoted:
            labels = run.visibility.quoted.union(run.recall(CARRIED_QUOTES) or ())
            run.remember(CARRIED_QUOTES, sorted(labels))
    if job.context == "thread" and run.verdict != "nothing_new":
        run.remember(THREAD, append_to_thread(run.recall(THREAD), run.now, "you", answer))


def period_start(run: ActiveRun) -> datetime:
    """Where a job's first period starts: one turn of its schedule ago, or else a day."""
    schedule, second = run.job and run.job.schedule, timedelta(seconds=1)
    if isinstance(schedule, Interval):
        return run.now - timedelta(minutes=schedule.minutes)
    if isinstance(schedule, Cron):
        year_ago, zone = run.now - _YEAR, run.request.zone
        last = latest_slot(schedule, zone, year_ago, run.now)
        if last and (before := latest_slot(schedule, zone, last - _YEAR, last - second)):
            # In local time, so that a week is a week across DST. On a slot, this gives `before`.
            return run.now - (last.astimezone(zone) - before.astimezone(zone))
    return run.now - timedelta(days=1)
