"""Who runs a task: the default assistant, or a named agent that passes the gate."""

from dataclasses import dataclass, replace
from typing import get_args

from vault_runner.agent.faults import RunFailed
from vault_runner.agent.models.embedded.sources import DEFAULT_MODEL, is_here
from vault_runner.agent.models.providers import ModelRef, endpoint_of
from vault_runner.errors import NotFound, way_out
from vault_runner.settings.agents import Agent, ModelOptions
from vault_runner.settings.jobs import Job
from vault_runner.settings.options import Options
from vault_runner.settings.settings import Broken, Settings
from vault_runner.tools.base import ToolClass

DEFAULT_ASSISTANT = "default assistant"


@dataclass(frozen=True)
class AgentSetup:
    """An agent with everything that it inherits filled in."""

    instructions: tuple[str, ...]
    models: tuple[ModelRef, ...]
    """The first choice, then its fallbacks."""
    withheld_fallbacks: tuple[str, ...]
    """Why each fallback that lacks consent on this machine is not among `models`."""
    tool_classes: frozenset[ToolClass]
    max_turns: int | None
    uses_memory: bool
    model_options: ModelOptions


def pass_gate(settings: Settings, name: str) -> Agent:
    """The one place that decides whether a named agent may be run, whoever is asking."""
    agent = settings.agents.get(name.strip().casefold())
    if agent is None:
        way = way_out("Choose another, or add it", f'agents add "{name}"', "agents")
        raise RunFailed(f'There is no agent "{name}".', way)
    if isinstance(agent, Broken):
        raise RunFailed(agent.error, "Correct it under Agents, or in data.json.")
    if not agent.remote:
        command = f'agents edit "{agent.name}" --remote-invocation'
        way = way_out("Turn it on", command, "agents", agent.name)
        way["words"] += ', or set `"remote": true` on it in data.json'
        raise RunFailed(f'Agent "{agent.name}" has Remote invocation off.', way)
    return agent


def agent_of(settings: Settings, agent_name: str | None) -> Agent:
    """The named agent, once it has passed the gate, or the default assistant."""
    return pass_gate(settings, agent_name) if agent_name else Agent(name=DEFAULT_ASSISTANT)


def agent_setup(settings: Settings, agent_name: str | None) -> AgentSetup:
    options = settings.options
    agent = agent_of(settings, agent_name)
    first, *fallbacks = _models(options, agent)
    return AgentSetup(
        instructions=(options.system_prompt, agent.system_prompt),
        models=(first, *(ref for ref in fallbacks if not ref.endpoint.withheld)),
        withheld_fallbacks=tuple(filter(None, (ref.endpoint.withheld for ref in fallbacks))),
        tool_classes=tool_classes(options, agent),
        max_turns=agent.max_turns,
        uses_memory=options.memory_enabled if agent.memory == "inherit" else agent.memory == "on",
        model_options=agent.model_options.over(options.model_options),
    )


def needs_model(job: Job) -> bool:
    """A form that only chooses a folder or values does without, unless the job has a task too."""
    only_chooses = job.form and not (
        job.form.tasks or job.form.fields or job.prompt.strip() or job.prompt_file
    )
    return job.calls_model and not only_chooses


def has_model(settings: Settings, job: Job) -> bool:
    """Whether the job's runs may ask a model: it needs one, or has a use for one that is set up."""
    if needs_model(job) or not job.calls_model:
        return job.calls_model
    try:
        return not agent_setup(settings, job.agent_name).models[0].endpoint.withheld
    except RunFailed:
        return False


def tool_classes(options: Options, agent: Agent) -> frozenset[ToolClass]:
    return frozenset(
        name
        for name in get_args(ToolClass)
        if name == "job" or (getattr(options.tools, name) and getattr(agent.tools, name))
    )


def _models(options: Options, agent: Agent) -> tuple[ModelRef, ...]:
    provider, model = agent.model_over(options.active_provider, options.active_model)
    if provider is None:
        raise RunFailed(
            "No model is chosen.",
            way_out("Choose one", "providers use PROVIDER MODEL", "providers"),
        )
    choices = [(provider, model)]
    # An agent that was given its own provider may have been given it for privacy.
    inherited = () if agent.provider_id else options.fallbacks
    fallbacks = inherited if agent.fallbacks is None else agent.fallbacks
    choices += [(choice.provider_id, choice.model_id) for choice in fallbacks]
    return tuple(_model(options, *choice) for choice in choices)


def _model(options: Options, provider_id: str, model: str | None) -> ModelRef:
    try:
        endpoint = endpoint_of(options, provider_id)
    except NotFound as error:
        raise RunFailed(str(error)) from error
    model = model or endpoint.usual_model
    if model is None and not endpoint.is_embedded:
        raise RunFailed(
            f"No model is chosen for {endpoint}.",
            way_out("Set one on the agent, or", f"providers use {provider_id} MODEL", "providers"),
        )
    model = model or DEFAULT_MODEL
    refusal = options.withheld("model", model) if endpoint.is_embedded else None
    if refusal and not is_here(model):
        endpoint = replace(endpoint, withheld=refusal)
    return ModelRef(endpoint, model)


def speech_model_of(options: Options) -> ModelRef:
    """The model that transcribes recordings. Raises RunFailed if there is none that could."""
    advice = "Set `transcription.providerId` and `transcription.modelId`."
    if not (chosen := options.transcription):
        raise RunFailed("No speech model is set for recordings.", advice)
    try:
        endpoint = endpoint_of(options, chosen.provider_id)
    except NotFound as error:
        raise RunFailed(str(error)) from error
    if not endpoint.url or endpoint.api == "anthropic":
        raise RunFailed(f"The {endpoint} has no speech model.", advice)
    return ModelRef(endpoint, chosen.model_id)
