"""Curtis's temperature, output limit, reasoning effort and context size, as `modelOptions`."""

from typing import Any

from vault_runner.errors import Invalid
from vault_runner.host.curtis.import_plan import ImportPlan
from vault_runner.settings.agents import ModelOptions
from vault_runner.settings.edits import SavedJson
from vault_runner.settings.problems import validated

_OUR_KEYS = {
    "temperature": "temperature",
    "maxTokens": "maxOutputTokens",
    "reasoningEffort": "reasoningEffort",
    "numCtx": "contextSize",
}
_OUR_EFFORTS = {"off": "none", "max": "xhigh"}


def overrides(plan: ImportPlan, provider: str, model: str = "") -> list[SavedJson]:
    """What Curtis sets for a provider, and then for one of its models."""
    config = _inside(plan.theirs, "providerConfigs", provider)
    return [_inside(config, "modelOverrides"), _inside(config, "perModelOverrides", model)]


def model_options(plan: ImportPlan, subject: str, *layers: SavedJson) -> SavedJson:
    """A later layer wins. A value that is not valid is reported, and left out."""
    options: SavedJson = {}
    for layer in layers:
        for theirs, ours in _OUR_KEYS.items():
            if (value := layer.get(theirs)) is None:
                continue
            value = _OUR_EFFORTS.get(value, value) if isinstance(value, str) else value
            try:
                options |= validated(ModelOptions, {ours: value}, subject).saved()
            except Invalid as error:
                plan.skip(str(error))
        if layer.get("omitTemperature") is True:
            options.pop("temperature", None)
    return options


def _inside(value: Any, *keys: str) -> SavedJson:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}
