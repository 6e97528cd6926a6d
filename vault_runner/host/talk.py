"""Operations that create, change and mend a job by talking."""

import asyncio
from typing import Any

from typing_extensions import TypedDict

from vault_runner.errors import Invalid, Refused
from vault_runner.host import chatting, drafting, fixing
from vault_runner.host.approvals import ApprovalOperations
from vault_runner.host.core import Operations
from vault_runner.host.drafting import Draft, Exchange
from vault_runner.host.job_changes import ALWAYS, LAST_FIX, ask_to_delete, is_always_allowed, swap
from vault_runner.host.jobs import JobOperations
from vault_runner.host.quick_commands import quick_command
from vault_runner.runs.carry import QUESTION
from vault_runner.runs.ledger.events import Message
from vault_runner.runs.ledger.runs import Run
from vault_runner.runs.repairs import ON_TRIAL
from vault_runner.runs.transactions import changes_of
from vault_runner.runs.views import ApprovalView, RunView, approval_view, iso, obsidian_url
from vault_runner.settings.edits import Saved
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


class OpenQuestion(TypedDict):
    text: str
    options: list[str]


class AppliedFix(TypedDict):
    explanation: str
    before: Saved
    after: Saved
    run_id: str


class Chat(TypedDict):
    job_id: str
    messages: list[ChatMessage]
    """Oldest first."""
    question: OpenQuestion | None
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
        return await drafting.draft(self._core, _said(words), earlier or (), name)

    async def accept(self, job: Saved, always: bool = False) -> dict[str, Any]:
        """Schedule a draft. With `always`, its chat may change it without asking each time."""
        added = await JobOperations(self._core).add(job)
        self._parts.remember(added["id"], ALWAYS, always or None)
        return added

    async def chat(self, id: str, mark_read: bool = True, limit: int = 50) -> Chat:
        job_id, recall = (await self._core.refresh()).entry(id).id, self._parts.recall
        messages = [self._message(each) for each in self._ledger.messages.latest(job_id, limit)]
        if mark_read and self._ledger.messages.has_unread(job_id):
            self._ledger.messages.mark_read(job_id)
        fix = recall(job_id, LAST_FIX)
        return Chat(
            job_id=job_id,
            messages=messages,
            question=recall(job_id, QUESTION),
            always_allowed=bool(recall(job_id, ALWAYS)),
            fix=fix
            and AppliedFix(
                explanation=fix["fix"],
                before=fix["before"],
                after=fix["after"],
                run_id=fix["run_id"],
            ),
        )

    async def tell(self, id: str, words: str) -> Reply:
        """Say something in the job's chat. Quick commands and answers call no model."""
        job, words = (await self._core.start()).job(id), _said(words)
        jobs, (command, when) = JobOperations(self._core), quick_command(words) or (None, "")
        if command is None and self._is_an_answer(job, words):
            return await self.answer(job.id, words)
        self._ledger.messages.add(job.id, "user", words)
        if command == "run":
            started = await jobs.run(job.id)
            return self._reply(job, "It is running.") | {"started": started}
        if command in ("pause", "resume"):
            await (jobs.pause if command == "pause" else jobs.resume)(job.id)
            return self._reply(job, f"It is {command}d.")
        if command == "last_result":
            last = next(iter(self._ledger.runs.ended(job.id, 1)), None)
            return self._reply(job, _text(last) if last else "It has not run yet.")
        ask = ask_to_delete(job) if command == "delete" else None
        if ask := ask or (chatting.rescheduling(self._parts, job, when) if when else None):
            return await self._reply_from(
                job, await chatting.put_to_user(self._core, job, words, ask)
            )
        return await self._reply_from(job, await chatting.ask_the_agent(self._core, job, words))

    async def answer(self, id: str, text: str) -> Reply:
        """Answer the question that a run left. The next run gets it."""
        job = (await self._core.refresh()).job(id)
        chatting.record_answer(self._parts, job, _said(text))
        self._ledger.messages.add(job.id, "user", text)
        by_hand = "" if job.enabled else ' The job is switched off, so say "run" to start one.'
        return self._reply(job, f"The next run gets your answer.{by_hand}")

    async def allow_always(self, id: str, allowed: bool) -> None:
        """Whether the chat may make changes that widen nothing without asking."""
        self._parts.remember((await self._core.refresh()).entry(id).id, ALWAYS, allowed or None)

    async def fix(self, id: str) -> FixResult:
        """Hand the job's latest error to its agent. A repair waits for approval."""
        settings = await self._core.start()
        job = settings.job(id)
        last = next(iter(self._ledger.runs.ended(job.id, 1)), None)
        if last is None or last.status == "ok":
            raise Refused(f'Job "{job.name}" has no error to fix.')
        mending = await fixing.propose_repair(self._core, job, last)
        return FixResult(
            message=mending.message,
            run_id=mending.run_id,
            dry_run_id=mending.proof_id,
            approval=approval_view(mending.approval, settings.zone) if mending.approval else None,
        )

    async def revert_fix(self, id: str) -> dict[str, Any]:
        job = (await self._core.refresh()).job(id)
        if (fix := self._parts.recall(job.id, LAST_FIX)) is None:
            raise Refused(f'Job "{job.name}" has no fix to revert.')
        await asyncio.to_thread(swap, self._parts, job.id, fix["after"], fix["before"])
        for key in (LAST_FIX, ON_TRIAL):
            self._parts.remember(job.id, key, None)
        self._reply(job, "The fix is reverted.")
        return await JobOperations(self._core).get(job.id)

    def _is_an_answer(self, job: Job, words: str) -> bool:
        question = self._parts.recall(job.id, QUESTION)
        if question and question["options"]:
            return words.casefold().rstrip(".!") in (
                o.casefold().rstrip(".!") for o in question["options"]
            )
        return bool(question) and not words.endswith("?")

    def _reply(self, job: Job, text: str, run: Run | None = None) -> Reply:
        self._ledger.messages.add(job.id, "agent", text, run.id if run else None)
        return Reply(
            text=text,
            failed=run is not None and run.status != "ok",
            approvals=self._approvals(run.id) if run else [],
            started=None,
        )

    async def _reply_from(self, job: Job, run: Run) -> Reply:
        for approval in self._ledger.approvals.of_run(run.id):
            if is_always_allowed(self._parts, approval):
                await ApprovalOperations(self._core).approve(approval.id)
        return self._reply(job, _text(run), run)

    def _approvals(self, run_id: str) -> list[ApprovalView]:
        zone = self._parts.settings.zone
        return [approval_view(each, zone) for each in self._ledger.approvals.of_run(run_id)]

    def _message(self, message: Message) -> ChatMessage:
        run = self._ledger.runs.get(message.run_id) if message.run_id else None
        landed = changes_of(self._parts, run.id) if run else []
        paths = [change.target for changes in landed for change in changes if change.target]
        return ChatMessage(
            seq=message.seq,
            at=iso(message.at, self._parts.settings.zone),
            role=message.role,
            text=_text(run) if run and message.role == "report" else message.text,
            unread=message.unread,
            run=self._core.view(run.id) if run else None,
            files=[
                FileLink(path=path, url=obsidian_url(self._parts.vault.name, path))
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
