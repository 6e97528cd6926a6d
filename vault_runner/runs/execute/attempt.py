"""One try at a run: from its request to an outcome. Nothing here touches the vault's files."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial

from vault_runner.agent.faults import RunFailed
from vault_runner.agent.gate import agent_of, has_model, persona_of, tool_classes
from vault_runner.agent.limits import Meter, caps_of
from vault_runner.agent.loop import converse
from vault_runner.agent.metered_model import MeteredModel
from vault_runner.agent.models.pricing import has_price
from vault_runner.agent.time_limit import Deadline, time_limit
from vault_runner.runs.execute.active_run import ActiveRun, RunOverrides
from vault_runner.runs.execute.asking import Asking, refuse_failed_edits, remark_on_made_up_links
from vault_runner.runs.execute.divide_changes import divide_changes
from vault_runner.runs.execute.output import write_output
from vault_runner.runs.execute.privacy import check_request, is_given, may_be_asked
from vault_runner.runs.execute.prompt_inputs import brief
from vault_runner.runs.execute.run_tools import run_tools
from vault_runner.runs.execute.steps import (
    as_material,
    for_the_model,
    leave_nothing_to_say,
    run_steps,
    with_shown,
)
from vault_runner.runs.execute.transcription import transcribe_audio
from vault_runner.runs.for_each.all_notes import for_each
from vault_runner.runs.job_state import goals
from vault_runner.runs.job_state.thread import save_for_next_run, unread_answers
from vault_runner.runs.json_views import run_view
from vault_runner.runs.ledger.runs import Run
from vault_runner.runs.request import GAVE_UP, LEFT_OUT, Outcome, RunRequest
from vault_runner.runs.services import Event
from vault_runner.runs.triggers import heartbeat
from vault_runner.runs.triggers.watch import News, news_for
from vault_runner.settings.jobs import Limits
from vault_runner.tools.base import Tool
from vault_runner.tools.catalog import VAULT_TOOLS

RunToEnd = Callable[[RunRequest, RunOverrides], Awaitable[Run]]


OWN_TOOLS = (*VAULT_TOOLS, transcribe_audio)
"""Those that a model or a step may call with no plugin."""
_WORK_WITHOUT_MODEL = {"heartbeat": heartbeat.check}


class NothingChanged(Exception):
    """Nothing that the job watches has changed, so its slot is skipped."""


async def attempt(run: ActiveRun, overrides: RunOverrides, run_to_end: RunToEnd) -> Outcome:
    """The outcome of a run that succeeds. Raises RunFailed or NothingChanged."""
    request, job, options = run.request, run.request.own_job, run.settings.options
    if job and not job.schedule.calls_model:
        return await asyncio.to_thread(_WORK_WITHOUT_MODEL[job.schedule.kind], run, job)
    if overrides.work:
        return await _succeed(run, await asyncio.to_thread(overrides.work, run))
    if request.quotes or "quotes" in request.event:
        await asyncio.to_thread(check_request, run)
    agent = agent_of(run.settings, request.agent_name)
    allowed = tool_classes(options, agent)
    run.classes = allowed.intersection(request.ceiling or allowed)
    caps = caps_of(options, run.job.limits if run.job else Limits(), agent.max_turns)
    within_goal = goals.within_goal(run.services.ledger.memos, job, caps)
    run.meter = Meter(within_goal, run.used_before, overrides.parent_meter)
    model = None if job and not has_model(run.settings, job) else _model_for(run, run.meter)
    run.takes_images = bool(model and any(ref.endpoint.takes_images for ref in model.choices))
    try:
        async with time_limit(caps.seconds) as deadline:
            answer = await _work(run, model, overrides, run_to_end, deadline)
    finally:
        if model:
            _remark_on_models(run, model)
    if run.verdict == "failed":
        reason = " ".join(answer.split())[:500] or "It gave no reason."
        advice = "Correct the task, or supply what it lacks."
        kept = answer if len(answer) > 500 else ""
        raise RunFailed(f"{GAVE_UP}: {reason}", advice, partial=kept)
    if job and job.goal and model:
        await goals.judge(run, job.goal, answer, model)
    elif job and run.verdict == "stop_condition_met":
        run.completes = "Its stop condition was met."
    output = job.output if job and answer and run.verdict != "nothing_new" else None
    if output and not output.is_for_each_note:
        await asyncio.to_thread(write_output, run, run.context, output, answer)
    return await _succeed(run, answer)


def _model_for(run: ActiveRun, meter: Meter) -> MeteredModel:
    services, request = run.services, run.request
    persona = persona_of(run.settings, request.agent_name)
    options = (
        run.job.model_options.over(persona.model_options) if run.job else persona.model_options
    )
    may_ask = partial(may_be_asked, run)
    return MeteredModel(
        services.models, persona.models, meter, run.call_log, services.clock, options, may_ask
    )


async def _work(
    run: ActiveRun,
    model: MeteredModel | None,
    overrides: RunOverrides,
    run_to_end: RunToEnd,
    deadline: Deadline,
) -> str:
    """Gather what the job needs, have the model judge it if there is one, and give the answer."""
    services, request, job = run.services, run.request, run.request.own_job
    news = await news_for(run, job) if job and job.watch else News([], [])
    if (
        job
        and job.watch
        and request.trigger == "schedule"
        and not (any(news) or unread_answers(run))
    ):
        raise NothingChanged
    view = run_view(services.ledger.runs.get(run.id), services.vault.name, request.zone)
    services.extensions.emit(Event("run_started", run.job, view, depth=request.depth))
    persona = persona_of(run.settings, request.agent_name) if model else None
    briefing = await asyncio.to_thread(
        brief, run, bool(persona and persona.uses_memory), news.paths
    )
    has_tools = bool(model and any(ref.takes_tools for ref in model.choices))
    tools = await _tools_for(run, has_tools or bool(job and job.steps))
    gathered = await run_steps(run, job, tools, run.context) if job else []
    found_nothing = gathered and all(each.is_empty for each in gathered)
    is_for_each = job is not None and job.for_each is not None
    has_news = any(news) or request.event or unread_answers(run)
    if job and job.quiet and found_nothing and not (is_for_each or has_news):
        run.verdict, model = "nothing_new", None
        if job.output:
            await asyncio.to_thread(write_output, run, run.context, job.output, "")
    if model and leave_nothing_to_say(gathered) and not (is_for_each or has_news):
        said = "\n\n".join(each.text for each in for_the_model(gathered))
        return with_shown(gathered, said)
    asking = None
    if model and persona:
        offered = [*tools]
        if request.rights.gets_run_tools and not is_for_each:
            offered += run_tools(run, partial(_delegate, run, model.meter, run_to_end))
        if run.job and run.job.tools is not None:
            offered = [tool for tool in offered if tool.name in run.job.tools]
        briefing.material.extend([*news.material, *as_material(gathered), *overrides.material])
        offered = [*overrides.tools, *offered] if has_tools else []
        asking = Asking(run, model, persona, briefing, offered)
    if job and is_for_each:
        return with_shown(gathered, await for_each(run, job, news.paths, tools, asking, deadline))
    return with_shown(gathered, await _ask(asking, overrides) if asking else None)


async def _tools_for(run: ActiveRun, with_plugins: bool) -> list[Tool]:
    tools = [*OWN_TOOLS]
    if with_plugins and run.request.rights.gets_plugin_tools:
        try:
            tools += await run.services.extensions.tools_for(run)
            _check_servers(run, tools)
        except RunFailed as failure:
            if not run.request.is_talk:
                raise
            run.remark(f"It had only the vault's tools. {failure}")
    return tools


async def _ask(asking: Asking, overrides: RunOverrides) -> str:
    run, role = asking.run, overrides.role
    if overrides.schema:
        conversation = asking.conversation(False, (), run.task, role)
        return (await asking.model.ask(conversation, schema=overrides.schema)).text
    toolbox = run.toolbox(asking.tools)
    conversation = asking.conversation(bool(toolbox.offered), (), run.task, role)
    answer = await converse(conversation, asking.model, toolbox, run)
    if "[[" in answer and run.allows("vault"):
        await asyncio.to_thread(remark_on_made_up_links, run, conversation, answer)
    if run.request.rights.gets_run_tools and not (run.question or run.verdict == "failed"):
        refuse_failed_edits(toolbox, answer)
    return answer


def _check_servers(run: ActiveRun, tools: list[Tool]) -> None:
    needed = run.job.mcp_servers if run.job and run.allows("mcp") else None
    if needed and not any(tool.tool_class == "mcp" for tool in tools):
        raise RunFailed(
            f"No tools are on offer from the job's MCP servers: {', '.join(needed)}.",
            "Check that the `mcp` plugin is on, with `vault-runner plugins`.",
        )


async def _delegate(
    run: ActiveRun, meter: Meter, run_to_end: RunToEnd, name: str, task: str
) -> str:
    request = run.request
    delegated = RunRequest.of(
        run.settings,
        request.job,
        purpose="dry_run" if run.is_dry_run else "agent",
        agent_name=name,
        task=task,
        depth=request.depth + 1,
        caller_id=run.id,
        ceiling=tuple(sorted(run.classes)),
        quotes=tuple(sorted(run.sight.quoted)),
    )
    run.had_outside_effect = True  # it lands its own changes, and leaves its own note
    ended = await run_to_end(delegated, RunOverrides(parent_meter=meter))
    note = f" ([[{ended.note.removesuffix('.md')}]])" if ended.note else ""
    run.remark(f"Handed work to {name}: {ended.status}{note}.")
    outcome = ended.outcome
    if not await asyncio.to_thread(is_given, run, outcome.quotes, f"the answer of {name}"):
        return f"Its status: {ended.status}. {LEFT_OUT}"
    return outcome.answer if ended.status == "ok" else f"Error: {outcome.error} {outcome.advice}"


def _remark_on_models(run: ActiveRun, model: MeteredModel) -> None:
    if lost := model.meter.used.unanswered:
        run.remark(f"{lost} call(s) were sent and not answered. Each is booked at an estimate.")
    for ref in dict.fromkeys(model.answered):
        if ref != model.choices[0]:
            run.remark(f"{ref} stood in for {model.choices[0]}.")
        if not ref.takes_tools:
            run.remark(
                f"{ref.model} is offered no tools. It saw only the notes placed in its prompt, "
                "and could change nothing."
            )
        unpriced = model.meter.caps.dollars and not model.meter.used.priced
        if unpriced and not has_price(ref, run.services.clock()):
            run.remark(
                f"No price is known for {ref.model}, so the cost cap cannot hold; the token cap "
                f"does. Add one under `providers.{ref.endpoint.id}.prices`."
            )


async def _succeed(run: ActiveRun, answer: str) -> Outcome:
    job, diff = run.request.own_job, ""
    if run.staging.staged():
        diff = await asyncio.to_thread(divide_changes, run, answer)
        answer = answer or (f"Done: {run.to_land.summary()}." if run.to_land else "")
    if run.is_dry_run:
        for ask in run.approval_requests:
            run.remark(f"Would wait for approval: {ask.summary}. {ask.reason}")
    if job:
        save_for_next_run(run, job, answer)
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
