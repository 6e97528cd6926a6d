"""One try at a run: from its request to an outcome. Nothing here touches the vault's files."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial

from vault_runner.agent.caller import Caller
from vault_runner.agent.faults import RunFailed
from vault_runner.agent.gate import Persona, persona_of
from vault_runner.agent.limits import Meter, caps_of
from vault_runner.agent.loop import converse
from vault_runner.agent.pricing import has_price
from vault_runner.agent.prompt import system_message, task_message
from vault_runner.runs import carry, goals
from vault_runner.runs.active import ActiveRun, Extras
from vault_runner.runs.briefing import brief
from vault_runner.runs.health import heartbeat
from vault_runner.runs.ledger.approvals import Ask
from vault_runner.runs.ledger.runs import Run
from vault_runner.runs.parts import Event
from vault_runner.runs.request import GAVE_UP, Outcome, RunRequest
from vault_runner.runs.run_tools import run_tools
from vault_runner.runs.views import run_view
from vault_runner.runs.watching import News, news_for
from vault_runner.settings.jobs import Limits
from vault_runner.tools.base import Tool
from vault_runner.tools.read import READ_TOOLS
from vault_runner.tools.toolbox import Toolbox
from vault_runner.tools.write import WRITE_TOOLS
from vault_runner.vault.holding import Held, Split

RunToEnd = Callable[[RunRequest, Extras], Awaitable[Run]]


async def attempt(run: ActiveRun, extras: Extras, run_to_end: RunToEnd) -> Outcome | None:
    """None when nothing that the job watches has changed. Raises RunFailed."""
    parts, request, job = run.parts, run.request, run.request.own_job
    if job and job.is_heartbeat:
        return await asyncio.to_thread(heartbeat, run, job)
    if extras.work:
        return await _succeed(run, await asyncio.to_thread(extras.work, run))
    persona = persona_of(run.settings, request.agent_name)
    run.classes = persona.tool_classes.intersection(request.ceiling or persona.tool_classes)
    caps = caps_of(run.settings.options, run.job.limits if run.job else Limits(), persona.max_turns)
    meter = Meter(goals.within_goal(parts, job, caps), run.used_before, extras.caller)
    caller = Caller(parts.models, persona.models, meter, run.books, parts.clock)
    try:
        async with asyncio.timeout(caps.seconds.value) as timeout:
            news = await news_for(run, job) if job and job.watch else News([], [])
            if job and job.watch and request.trigger == "schedule" and not any(news):
                return None
            answer = await _converse(run, persona, caller, news, extras, run_to_end)
    except TimeoutError:
        if not timeout.expired():
            raise
        raise caps.seconds.reached(f"time limit of {caps.seconds.value:g} seconds") from None
    finally:
        _remark_on_models(run, caller)
    if run.verdict == "failed":
        reason = " ".join(answer.split())[:500] or "It gave no reason."
        advice = "Correct the task, or supply what it lacks."
        kept = answer if len(answer) > 500 else ""
        raise RunFailed(f"{GAVE_UP}: {reason}", advice, partial=kept)
    if job and job.goal:
        await goals.judge(run, job.goal, answer, caller)
    elif job and run.verdict == "stop_condition_met":
        run.completes = "Its stop condition was met."
    return await _succeed(run, answer)


async def _converse(
    run: ActiveRun,
    persona: Persona,
    caller: Caller,
    news: News,
    extras: Extras,
    run_to_end: RunToEnd,
) -> str:
    parts, request = run.parts, run.request
    view = run_view(parts.ledger.runs.get(run.id), parts.vault.name, request.zone)
    parts.extensions.emit(Event("run_started", run.job, view, depth=request.depth))
    briefing = await asyncio.to_thread(brief, run, persona.uses_memory, news.paths)
    has_tools = any(ref.endpoint.takes_tools for ref in persona.models)
    tools: list[Tool] = []
    if has_tools:
        tools += [*READ_TOOLS, *WRITE_TOOLS, *extras.tools]
        if request.purpose in ("job", "agent", "dry_run"):
            tools += run_tools(run, partial(_hand_on, run, caller.meter, run_to_end))
        if request.purpose not in ("draft", "fix"):
            tools += await parts.extensions.tools_for(run)
            _check_servers(run, tools)
    may_write = request.purpose not in ("draft", "fix") and not (
        run.job and run.job.changes == "none"
    )
    toolbox = Toolbox(tools, run.classes, may_write, run.context, run)
    material = [*briefing.material, *news.material, *extras.material]
    slot = request.slot and request.slot.astimezone(request.zone)
    messages = [
        system_message(persona, has_tools, briefing.memory, extras.role),
        task_message(material, parts.clock().astimezone(request.zone), slot, run.task),
    ]
    return await converse(messages, caller, toolbox, run)


def _check_servers(run: ActiveRun, tools: list[Tool]) -> None:
    needed = run.job.mcp_servers if run.job and run.allows("mcp") else None
    if needed and not any(tool.tool_class == "mcp" for tool in tools):
        raise RunFailed(
            f"No tools are on offer from the job's MCP servers: {', '.join(needed)}.",
            "Check that the `mcp` plugin is on, with `vault-runner plugins`.",
        )


async def _hand_on(run: ActiveRun, meter: Meter, run_to_end: RunToEnd, name: str, task: str) -> str:
    request = run.request
    errand = RunRequest.of(
        run.settings,
        request.job,
        purpose="dry_run" if run.is_rehearsal else "agent",
        agent_name=name,
        task=task,
        depth=request.depth + 1,
        caller_id=run.id,
        ceiling=tuple(sorted(run.classes)),
    )
    run.had_outside_effect = True  # it lands its own changes, and leaves its own note
    ended = await run_to_end(errand, Extras(caller=meter))
    note = f" ([[{ended.note.removesuffix('.md')}]])" if ended.note else ""
    run.remark(f"Handed work to {name}: {ended.status}{note}.")
    outcome = ended.outcome
    return outcome.answer if ended.status == "ok" else f"Error: {outcome.error} {outcome.advice}"


def _remark_on_models(run: ActiveRun, caller: Caller) -> None:
    for ref in dict.fromkeys(caller.answered):
        if ref != caller.choices[0]:
            run.remark(f"{ref} stood in for {caller.choices[0]}.")
        if not ref.endpoint.takes_tools:
            run.remark(
                f"{ref.model} is offered no tools. It saw only the notes placed in its prompt, "
                "and could change nothing."
            )
        if caller.meter.caps.dollars and not has_price(ref, run.parts.clock()):
            run.remark(
                f"No price is known for {ref.model}, so the cost cap cannot hold; the token cap "
                f"does. Add one under `providers.{ref.endpoint.id}.prices`."
            )


async def _succeed(run: ActiveRun, answer: str) -> Outcome:
    job, diff = run.request.own_job, ""
    if run.staging.staged():
        everything, split = await asyncio.to_thread(
            lambda: (run.staging.changes(), run.staging.split())
        )
        if everything and run.job and run.job.changes == "review":
            reasons = [
                "The job's changes are set to review.",
                *(held.reason for held in split.held),
            ]
            split = Split(run.to_land, [Held(everything, " ".join(reasons))])
        run.to_land, diff = split.safe, everything.diff() if run.is_rehearsal else ""
        run.asks += [
            Ask("changes", h.changes.proposal(), h.reason, h.changes.dumps()) for h in split.held
        ]
        answer = answer or (f"Done: {split.safe.summary()}." if split.safe else "")
    if run.is_rehearsal:
        for ask in run.asks:
            run.remark(f"Would wait for approval: {ask.summary}. {ask.reason}")
    if job:
        carry.carry_on(run, job, answer)
    idle = run.verdict == "nothing_new" and not (run.has_acted or run.question)
    return Outcome(
        status="ok",
        answer=answer or ("" if run.question else "Nothing new." if idle else "It gave no answer."),
        quiet=bool(idle and job and job.quiet),
        completes=run.completes,
        question=run.question,
        remarks=tuple(run.remarks),
        diff=diff,
    )
