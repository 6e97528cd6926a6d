"""Operations that create, change and mend a job by talking."""

import asyncio
from collections import defaultdict
from functools import cached_property
from typing import Any

from typing_extensions import TypedDict

from vault_runner.errors import Invalid, Refused
from vault_runner.host.jobs.operations import JobOperations
from vault_runner.host.jobs.proposed_edits import (
    forget_fix,
    is_always_allowed,
)
from vault_runner.host.jobs.saving import revert_change
from vault_runner.host.operations.approvals import ApprovalOperations
from vault_runner.host.runtime import Operations
from vault_runner.host.talk.chat import ask_the_agent, ask_to_delete, put_to_user, rescheduling
from vault_runner.host.talk.draft import Draft, Exchange, draft_job
from vault_runner.host.talk.fix import propose_repair
from vault_runner.host.talk.quick_commands import quick_command
from vault_runner.runs.approval_views import approval_view
from vault_runner.runs.job_state.questions import close_question, open_questions, record_answer
from vault_runner.runs.json_views import ApprovalView, RunView, iso, obsidian_url
from vault_runner.runs.ledger.events import ChatEntry
from vault_runner.runs.ledger.runs import Run
from vault_runner.runs.stored_items import having, items_of_run
from vault_runner.runs.value_keys import CHANGES_ALWAYS_ALLOWED, LAST_FIX, OpenQuestion
from vault_runner.settings.edits import SavedJson
from vault_runner.settings.jobs import Job

_MAX_WORDS_CHARS = 20_000


class FileLink(TypedDict):
    path: str
    url: str


class ChatMessage(TypedDict):
    seq: int
    at: str
    role: str
    """`user`, `agent`, or `report` for the result of one of the job's runs."""
    text: str
    unread: bool
    run: RunView | None
    files: list[FileLink]
    """The notes that the run made or changed."""
    approvals: list[ApprovalView]


class AppliedFix(TypedDict):
    explanation: str
    before: SavedJson
    after: SavedJson
    run_id: str


class Chat(TypedDict):
    job_id: str
    messages: list[ChatMessage]
    """Oldest first."""
    has_earlier: bool
    """Whether a higher `limit` would give more of them."""
    questions: list[OpenQuestion]
    question: OpenQuestion | None
    """The latest of `questions`."""
    is_thinking: bool
    """A reply or a repair is being worked on, perhaps for a page that has been left."""
    always_allowed: bool
    """Whether changes that widen nothing are made without asking."""
    fix: AppliedFix | None
    """The latest repair, which can be reverted."""


class Reply(TypedDict):
    text: str
    failed: bool
    approvals: list[ApprovalView]
    """What the turn asked for. Those that are `waiting` need the user's word."""
    started: RunView | None
    """The run that "run it" began."""
    run_id: str | None
    """The run that wrote `text`, if that may quote notes."""


class FixResult(TypedDict):
    message: str
    run_id: str
    dry_run_id: str | None
    approval: ApprovalView | None
    """The repair, if its dry run passed. Approving it applies it."""


class TalkOperations(Operations):
    async def draft(
        self, words: str, earlier: list[Exchange] | None = None, name: str | None = None
    ) -> Draft:
        """Nothing is saved. To go on, call again with the exchanges so far in `earlier`."""
        return await draft_job(self._runtime, _said(words), earlier or (), name)

    async def accept(self, job: SavedJson, always: bool = False) -> dict[str, Any]:
        """Schedule a draft. With `always`, its chat may change it without asking each time."""
        added = await JobOperations(self._runtime).add(job)
        await self._ledger.update(CHANGES_ALWAYS_ALLOWED.of(added["id"]), always or None)
        return added

    async def chat(self, id: str, mark_read: bool = True, limit: int = 50) -> Chat:
        job_id, values = (await self._runtime.refresh()).entry(id).id, self._ledger.values
        found, questions = (
            self._ledger.messages.latest(job_id, limit + 1),
            open_questions(values, job_id),
        )
        has_earlier = len(found) > limit
        messages = [self._message(each) for each in found[has_earlier:]]
        if mark_read and self._ledger.messages.has_unread(job_id):
            await self._ledger.write(self._ledger.messages.mark_read, job_id)
        fix = values.get(LAST_FIX.of(job_id))
        return Chat(
            job_id=job_id,
            messages=messages,
            has_earlier=has_earlier,
            questions=questions,
            question=questions[-1] if questions else None,
            is_thinking=any(
                run.job_id == job_id and run.purpose in ("chat", "fix") and not run.ended_at
                for run in self._ledger.runs.open()
            ),
            always_allowed=bool(values.get(CHANGES_ALWAYS_ALLOWED.of(job_id))),
            fix=AppliedFix(
                explanation=fix["fix"],
                before=fix["before"],
                after=fix["after"],
                run_id=fix["run_id"],
            )
            if fix
            else None,
        )

    async def tell(self, id: str, words: str) -> Reply:
        """Say something in its chat. A question's option, else a quick command, needs no model."""
        job, words = (await self._runtime.start()).job(id), _said(words)
        jobs, (command, when) = JobOperations(self._runtime), quick_command(words) or (None, "")
        if question := self._question_answered_by(job, words):
            return await self.answer(job.id, words, question)
        await self._ledger.write(self._ledger.messages.add, job.id, "user", words)
        if command == "run":
            started = await jobs.run(job.id)
            return (await self._reply(job, "It is running.")) | {"started": started}
        if command in ("pause", "resume"):
            await (jobs.pause if command == "pause" else jobs.resume)(job.id)
            return await self._reply(job, f"It is {command}d.")
        if command == "last_result":
            last = self._ledger.runs.last_ended(job.id)
            said = _text(last) if last else "It has not run yet."
            return await self._reply(job, said, last if last and last.outcome.quotes else None)
        ask = ask_to_delete(self._services, job) if command == "delete" else None
        if ask := ask or (rescheduling(self._services, job, when) if when else None):
            return await self._reply_from(job, await put_to_user(self._runtime, job, words, ask))
        return await self._reply_from(job, await ask_the_agent(self._runtime, job, words))

    async def answer(self, id: str, text: str, question: str | None = None) -> Reply:
        """Answer a question that a run left. The next run gets it.

        `question` is its id, which may be left out while only one is open.
        """
        job, text = (await self._runtime.refresh()).job(id), _said(text)
        asker = await self._ledger.write(record_answer, self._ledger.values, job.id, question, text)
        # The answer may be one of the run's own options, and so quote what that run has read.
        quotes = self._ledger.runs.exists(asker) and self._ledger.runs.get(asker).outcome.quotes
        source = asker if quotes else None
        await self._ledger.write(self._ledger.messages.add, job.id, "user", text, source)
        by_hand = "" if job.enabled else ' The job is switched off, so say "run" to start one.'
        return await self._reply(job, f"The next run gets your answer.{by_hand}")

    async def dismiss(self, id: str, question: str) -> None:
        """Close a question without an answer."""
        job_id = (await self._runtime.refresh()).entry(id).id
        await self._ledger.write(close_question, self._ledger.values, job_id, question)

    async def allow_always(self, id: str, allowed: bool) -> None:
        """Whether the chat may make changes that widen nothing without asking."""
        await self._ledger.update(
            CHANGES_ALWAYS_ALLOWED.of((await self._runtime.refresh()).entry(id).id), allowed or None
        )

    async def fix(self, id: str) -> FixResult:
        """Hand the job's latest error, or its warnings, to its agent. A repair waits for approval.

        Asking again, while one is sought or waits, gives that same repair.
        """
        settings = await self._runtime.start()
        job = settings.job(id)
        async with self._repairing[job.id]:
            attempt = await propose_repair(self._runtime, job, self._ledger.runs.last_ended(job.id))
        return FixResult(
            message=attempt.message,
            run_id=attempt.run_id,
            dry_run_id=attempt.proof_id,
            approval=approval_view(self._ledger, attempt.approval, settings.zone)
            if attempt.approval
            else None,
        )

    async def revert_fix(self, id: str) -> dict[str, Any]:
        job = (await self._runtime.refresh()).job(id)
        if (fix := self._ledger.values.get(LAST_FIX.of(job.id))) is None:
            raise Refused(f'Job "{job.name}" has no fix to revert.')
        if applied := self._ledger.approvals.of_run(fix["run_id"]):
            await ApprovalOperations(self._runtime).revert(applied[-1].id)
        else:  # it is older than the ledger's approvals
            store, now = self._services.store, self._services.clock()
            await asyncio.to_thread(revert_change, store, job.id, fix, now)
            await self._ledger.write(forget_fix, self._ledger.values, job.id)
        await self._reply(job, "The fix is reverted.")
        return await JobOperations(self._runtime).get(job.id)

    @cached_property
    def _repairing(self) -> defaultdict[str, asyncio.Lock]:
        return defaultdict(asyncio.Lock)

    def _question_answered_by(self, job: Job, words: str) -> str | None:
        """The id of the one open question that has `words` among its options."""
        said = words.casefold().rstrip(".!")
        found = [
            question["id"]
            for question in open_questions(self._ledger.values, job.id)
            if said in (option.casefold().rstrip(".!") for option in question["options"])
        ]
        return found[0] if len(found) == 1 else None

    async def _reply(self, job: Job, text: str, run: Run | None = None) -> Reply:
        await self._ledger.write(
            self._ledger.messages.add, job.id, "agent", text, run.id if run else None
        )
        return Reply(
            text=text,
            failed=run is not None and run.status != "ok",
            approvals=self._approvals(run.id) if run else [],
            started=None,
            run_id=run.id if run else None,
        )

    async def _reply_from(self, job: Job, run: Run) -> Reply:
        for approval in self._ledger.approvals.of_run(run.id):
            if await asyncio.to_thread(is_always_allowed, self._services, approval):
                await ApprovalOperations(self._runtime).approve(approval.id)
        return await self._reply(job, _text(run), run)

    def _approvals(self, run_id: str) -> list[ApprovalView]:
        zone = self._services.settings.zone
        return [
            approval_view(self._ledger, each, zone)
            for each in self._ledger.approvals.of_run(run_id)
        ]

    def _message(self, message: ChatEntry) -> ChatMessage:
        run = self._ledger.runs.get(message.run_id) if message.run_id else None
        landed = having(items_of_run(self._ledger, run.id), "landed") if run else []
        changed = dict.fromkeys(path for item in landed for path in item["paths"])
        paths = [path for path in changed if (self._services.vault.root / path).exists()]
        return ChatMessage(
            seq=message.seq,
            at=iso(message.at, self._services.settings.zone),
            role=message.role,
            text=_text(run) if run and message.role == "report" else message.text,
            unread=message.unread,
            run=self._runtime.view(run.id) if run else None,
            files=[
                FileLink(path=path, url=obsidian_url(self._services.vault.name, path))
                for path in paths
            ],
            approvals=self._approvals(run.id) if run else [],
        )


def _text(run: Run) -> str:
    outcome = run.outcome
    question = outcome.question.text if outcome.question else ""
    return f"{outcome.error} {outcome.advice}".strip() or f"{outcome.answer}\n\n{question}".strip()


def _said(words: str) -> str:
    if not words.strip() or len(words) > _MAX_WORDS_CHARS:
        problem = f"is needed, and {_MAX_WORDS_CHARS:,} characters at most"
        raise Invalid(f"What you say {problem}.", {"words": problem})
    return words.strip()
