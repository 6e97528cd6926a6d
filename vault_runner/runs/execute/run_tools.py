"""The tools that act on the run itself: ending it, asking, proposing, and delegating."""

from collections.abc import Awaitable, Callable
from typing import Annotated

from pydantic import Field

from vault_runner.errors import Invalid
from vault_runner.runs.approval_requests import ApprovalRequest
from vault_runner.runs.execute.active_run import ActiveRun, Verdict
from vault_runner.runs.request import RunQuestion
from vault_runner.runs.value_keys import KEPT_IN_MIND
from vault_runner.scheduling.describe import describe
from vault_runner.scheduling.phrases import parse_when
from vault_runner.settings.edits import job_from
from vault_runner.settings.job_field_rules import FIELD_RULES
from vault_runner.settings.jobs import Job
from vault_runner.tools.base import Arguments, Tool, ToolContext, tool

Delegate = Callable[[str, str], Awaitable[str]]
_INHERITED = {name for name, rule in FIELD_RULES.items() if rule.inherited}


class Finish(Arguments):
    outcome: Verdict
    summary: str = Field("", description="Your whole answer, or why it failed")


class AskUser(Arguments):
    question: str = Field(min_length=1, max_length=1000)
    options: list[Annotated[str, Field(min_length=1, max_length=80)]] = Field([], max_length=6)
    summary: str = Field("", description="Your work so far")


class FollowUp(Arguments):
    when: str = Field(description='Like "in two days"')
    task: str = Field(min_length=1)


class KeepInMind(Arguments):
    text: str = Field(max_length=4000)


class Fact(Arguments):
    fact: str = Field(min_length=1, max_length=500)


class Skill(Arguments):
    name: str = Field(pattern=r"^[a-z][a-z0-9-]{0,60}$")
    instructions: str = Field(min_length=1)


class Delegation(Arguments):
    name: str
    task: str = Field(min_length=1, description="All that it needs: it sees nothing of this run.")


RUN_TOOL_NAMES = (
    *("finish", "ask_user", "keep_in_mind", "run_agent"),
    *("propose_follow_up", "propose_memory", "propose_skill"),
)


def run_tools(run: ActiveRun, delegate: Delegate) -> list[Tool]:
    """The run tools that this run has a use for."""
    job = run.request.own_job
    tools = [finish, propose_memory, propose_skill]
    if job:
        tools += [ask_user, propose_follow_up]
        tools += [keep_in_mind] if job.context == "thread" else []
        tools += [_run_agent(job, delegate)] if job.agents else []
    return tools


def active_run(context: ToolContext) -> ActiveRun:
    assert isinstance(context.run, ActiveRun)
    return context.run


@tool(Finish, "job", "read")
async def finish(arguments: Finish, context: ToolContext) -> str:
    """End the run. nothing_new: nothing to report. stop_condition_met: only if the task says
    when to stop, and that has come."""
    run = active_run(context)
    run.verdict, run.final_answer = arguments.outcome, arguments.summary.strip()
    return (context.is_step and run.final_answer) or "The run is over."


@tool(AskUser, "job", "read")
async def ask_user(arguments: AskUser, context: ToolContext) -> str:
    """End the run with a question that only the user can answer."""
    run = active_run(context)
    run.question = RunQuestion(text=arguments.question, options=tuple(arguments.options))
    run.final_answer = arguments.summary.strip()
    return "The question is passed on."


@tool(KeepInMind, "job", "read")
async def keep_in_mind(arguments: KeepInMind, context: ToolContext) -> str:
    """Replace the notes that every later run of this job is shown, such as what has been reported
    already. Older runs fade from the thread, and this does not."""
    active_run(context).remember(KEPT_IN_MIND, arguments.text)
    return "Kept."


@tool(FollowUp, "job", "read")
async def propose_follow_up(arguments: FollowUp, context: ToolContext) -> str:
    """Propose one later, one-time run."""
    run = active_run(context)
    assert run.job
    if any(ask.kind == "new_job" for ask in run.approval_requests):
        raise Invalid("A run may propose only one follow-up.")
    schedule = parse_when(arguments.when, run.services.clock().astimezone(run.request.zone))
    if schedule["kind"] != "one_shot":
        raise Invalid("A follow-up happens once. Give a single time.")
    saved = run.job.model_dump(mode="json", exclude_unset=True, include=_INHERITED)
    name = f"{run.job.name[:150]} follow-up {run.id}"
    saved |= {"name": name, "prompt": arguments.task, "schedule": schedule}
    when = describe(job_from(saved).schedule, run.request.zone)
    run.approval_requests.append(ApprovalRequest.for_new_job(saved, when))
    return "Proposed. It waits for the user's approval."


def _has_memory(context: ToolContext) -> bool:
    return active_run(context).setup.uses_memory


@tool(Fact, "vault", "write", needs=_has_memory)
def propose_memory(arguments: Fact, context: ToolContext) -> str:
    """Propose a lasting fact about the user."""
    path, line = active_run(context).settings.options.memory_file, " ".join(arguments.fact.split())
    with context.staging.together(f"Remember: {line}", is_proposal=True):
        context.staging.apply("append", path, {"content": f"- {line}"}, if_missing="")
    return "Proposed. It waits for the user's review."


@tool(Skill, "vault", "write")
def propose_skill(arguments: Skill, context: ToolContext) -> str:
    """Propose reusable instructions."""
    folder = active_run(context).settings.options.skills_folder
    with context.staging.together(f"Add the skill /{arguments.name}", is_proposal=True):
        context.staging.create(f"{folder}/{arguments.name}/SKILL.md", arguments.instructions)
    return "Proposed. It waits for the user's review."


def _run_agent(job: Job, delegate: Delegate) -> Tool:
    async def run_agent(arguments: Delegation, context: ToolContext) -> str:
        if arguments.name.casefold() not in map(str.casefold, job.agents):
            raise Invalid(f"This job may hand work only to: {', '.join(job.agents)}.")
        return await delegate(arguments.name, arguments.task)

    run_agent.__doc__ = (
        f"Hand one task to another agent, and get its answer. Agents: {', '.join(job.agents)}."
    )
    return tool(Delegation, "job", "read")(run_agent)
