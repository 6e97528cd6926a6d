"""One try at a run: from its request to an outcome. Nothing here touches the vault's files."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from functools import partial

from vault_runner.agent.chooser import ModelChooser
from vault_runner.agent.faults import RunFailed
from vault_runner.agent.gate import agent_of, has_model, tool_classes
from vault_runner.agent.limits import Meter, caps_of
from vault_runner.agent.models.pricing import has_price
from vault_runner.agent.time_limit import Deadline, time_limit
from vault_runner.errors import Refused
from vault_runner.rows.names import Names
from vault_runner.runs.execute.active_run import ActiveRun, RunOverrides
from vault_runner.runs.execute.asking import Asking
from vault_runner.runs.execute.divide_changes import divide_changes
from vault_runner.runs.execute.job_names import faults_in
from vault_runner.runs.execute.job_run import run_job
from vault_runner.runs.execute.judging import ask_freely
from vault_runner.runs.execute.privacy import check_request, is_given, may_be_asked
from vault_runner.runs.execute.prompt_inputs import brief
from vault_runner.runs.execute.run_tools import finish, run_tools
from vault_runner.runs.execute.steps import Steps
from vault_runner.runs.execute.transcription import transcribe_audio
from vault_runner.runs.execute.variables import names_of
from vault_runner.runs.job_state import goals
from vault_runner.runs.job_state.thread import save_for_next_run, unread_answers
from vault_runner.runs.json_views import run_view
from vault_runner.runs.ledger.runs import Run
from vault_runner.runs.memory.news import News, news_for
from vault_runner.runs.request import GAVE_UP, LEFT_OUT, Outcome, RunRequest
from vault_runner.runs.services import Event
from vault_runner.runs.triggers import heartbeat
from vault_runner.runs.value_keys import ANSWERS_READ, WARNINGS
from vault_runner.settings.jobs import Job, Limits
from vault_runner.tools.base import Tool
from vault_runner.tools.catalog import VAULT_TOOLS

RunToEnd = Callable[[RunRequest, RunOverrides], Awaitable[Run]]


OWN_TOOLS = (*VAULT_TOOLS, transcribe_audio)
"""Those that a model or a step may call with no plugin."""
_STOP_CONDITION = re.compile(r"\b(stop|finish|until|stop_condition_met)\b", re.I)
"""A prompt with such a word may say when the job is over, so `tools` leaves it `finish`."""
_WORK_WITHOUT_MODEL = {"heartbeat": heartbeat.check}


class NothingChanged(Exception):
    """Nothing that the job watches has changed, so its slot is skipped."""


async def attempt(
    run: ActiveRun, record: Run, overrides: RunOverrides, run_to_end: RunToEnd
) -> Outcome:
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
    within_goal = goals.within_goal(run.services.ledger.values, job, caps)
    run.meter = Meter(within_goal, run.used_before, overrides.parent_meter)
    model = None if job and not has_model(run.settings, job) else _model_for(run, run.meter)
    run.takes_images = bool(model and any(ref.endpoint.takes_images for ref in model.choices))
    try:
        async with time_limit(caps.seconds) as deadline:
            with run.progress.shown():
                answer = await _work(run, record, model, overrides, run_to_end, deadline)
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
    return await _succeed(run, answer)


def _model_for(run: ActiveRun, meter: Meter) -> ModelChooser:
    services, setup = run.services, run.setup
    options = run.job.model_options.over(setup.model_options) if run.job else setup.model_options
    may_ask = partial(may_be_asked, run)
    return ModelChooser(
        services.models, setup.models, meter, run.call_log, services.clock, options, may_ask
    )


async def _work(
    run: ActiveRun,
    record: Run,
    model: ModelChooser | None,
    overrides: RunOverrides,
    run_to_end: RunToEnd,
    deadline: Deadline,
) -> str:
    """When, Gather, Judge, Apply. It gives the run's answer."""
    services, request, job = run.services, run.request, run.request.own_job
    news = await news_for(run, job) if job and job.watch else News([], [])
    if (
        job
        and job.watch
        and request.trigger == "schedule"
        and not (any(news) or unread_answers(run))
    ):
        raise NothingChanged
    view = run_view(record, services.vault.name, request.zone)
    services.extensions.emit(Event("run_started", run.job, view, depth=request.depth))
    names = names_of(run)
    if job and (job.steps or job.then or job.output or job.for_each):
        await asyncio.to_thread(_refuse_faults, job, names)
    uses_memory = bool(model and run.setup.uses_memory)
    briefing = await asyncio.to_thread(brief, run, uses_memory, news.paths)
    has_tools = bool(model and any(ref.takes_tools for ref in model.choices))
    tools = await _tools_for(run, has_tools or bool(job and (job.steps or job.then)))
    asking = None
    if model:
        offered = [*overrides.tools, *_offered(run, tools, model, run_to_end)] if has_tools else []
        briefing.material.extend([*news.material, *overrides.material])
        asking = Asking(run, model, run.setup, briefing, offered)
    if job:
        has_news = bool(any(news) or request.event or ANSWERS_READ in run.values)
        steps = Steps(run, job, [*tools, finish], run.context, names)
        return await run_job(steps, asking, has_news, deadline)
    assert asking
    return await ask_freely(asking, overrides)


def _refuse_faults(job: Job, names: Names) -> None:
    """A job that was typed into data.json has not been checked on saving."""
    for key, fault in faults_in(job, names):
        raise RunFailed(f"In the job's `{key.partition('.')[0]}`, {fault}.", "Correct it.")


def _offered(
    run: ActiveRun, tools: list[Tool], model: ModelChooser, run_to_end: RunToEnd
) -> list[Tool]:
    job = run.request.own_job
    if run.request.rights.gets_run_tools and not (job and job.for_each is not None):
        tools = tools + run_tools(run, partial(_delegate, run, model.meter, run_to_end))
    if not run.job or run.job.tools is None:
        return tools
    named = {*run.job.tools, *(["finish"] if job and _STOP_CONDITION.search(run.task) else [])}
    return [tool for tool in tools if tool.name in named]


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
        quotes=tuple(sorted(run.visibility.quoted)),
    )
    run.had_outside_effect = True  # it lands its own changes, and leaves its own note
    ended = await run_to_end(delegated, RunOverrides(parent_meter=meter))
    note = f" ([[{ended.note.removesuffix('.md')}]])" if ended.note else ""
    run.remark(f"Handed work to {name}: {ended.status}{note}.")
    outcome = ended.outcome
    if not await asyncio.to_thread(is_given, run, outcome.quotes, f"the answer of {name}"):
        return f"Its status: {ended.status}. {LEFT_OUT}"
    if ended.status != "ok":
        raise Refused(f"{outcome.error} {outcome.advice}")
    return outcome.answer


def _remark_on_models(run: ActiveRun, model: ModelChooser) -> None:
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
        if unpriced and ref.endpoint.program:
            run.remark(f"The cost of {ref} is unknown, so only the token cap holds.")
        elif unpriced and not has_price(ref, run.services.clock()):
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
        for message in run.staging.messages:
            run.remark(f"A real run would send to {', '.join(message.channels)}: {message.text}")
    if job:
        save_for_next_run(run, job, answer)
    # A quiet job still tells, once, of rows that it could not read or a field that none has.
    told = run.recall(WARNINGS) or [] if job and job.quiet else run.warnings
    if told != run.warnings:
        run.remember(WARNINGS, run.warnings or None)
    idle = run.verdict == "nothing_new" and not (run.has_acted or run.question)
    return Outcome(
        status="ok",
        answer=answer or ("" if run.question else "Nothing new." if idle else "It gave no answer."),
        quiet=bool(idle and job and job.quiet and set(run.warnings) <= set(told)),
        completes=run.completes,
        question=run.question,
        cut_short=run.cut_short,
        remarks=tuple(run.remarks),
        messages=() if run.is_dry_run else tuple(run.staging.messages),
        diff=diff,
    )
