"""Importing Curtis's providers and MCP servers, without their secrets."""

import re
from contextlib import suppress
from typing import Any
from urllib.parse import SplitResult, urlsplit

from vault_runner.agent.models.providers import endpoint_of
from vault_runner.errors import Invalid, NotFound
from vault_runner.host.curtis.import_plan import ImportPlan, text
from vault_runner.settings.agents import Agent, Api, ModelOptions, Price
from vault_runner.settings.edits import SavedJson
from vault_runner.settings.options import Options
from vault_runner.settings.problems import validated
from vault_runner.settings.settings import read_settings

_KEYS = ("apiKey", "apiKeyRef", "oauthRef", "oauthJson")
_ROUTES: dict[str, Api] = {
    "/chat/completions": "chat",
    "/responses": "responses",
    "/messages": "anthropic",
}
_OUR_KEYS = {
    "temperature": "temperature",
    "maxTokens": "maxOutputTokens",
    "reasoningEffort": "reasoningEffort",
    "numCtx": "contextSize",
}
_OUR_EFFORTS = {"off": "none", "max": "xhigh"}


def import_providers(plan: ImportPlan) -> None:
    configs = plan.theirs.get("providerConfigs")
    configs = configs if isinstance(configs, dict) else {}
    custom = {text(item, "id"): item for item in plan.objects("customProviders")}
    for id in dict.fromkeys([*custom, *configs]):
        config = configs.get(id)
        has_key = any(text(config, key) for key in _KEYS)
        if address := text(config, "customEndpoint") or text(custom.get(id), "endpoint"):
            _import_provider(plan, id, address, custom.get(id, {}), has_key)
        elif id in custom:
            plan.skip(f'Provider "{id}": it has no endpoint.')
        if has_key:
            plan.skip(f'The key of provider "{id}". Keys are not copied into the vault.')


def import_active_model(plan: ImportPlan) -> None:
    """Jobs call tools, so Curtis's model for its agent mode comes before its model for chat."""
    id = text(plan.theirs, "agentProviderId") or text(plan.theirs, "activeProvider")
    model = text(plan.theirs, "agentModelId") or text(plan.theirs, "activeModel")
    if not id:
        return
    layers = [plan.theirs, *overrides(plan, id, model)]
    options, subject = read_settings(plan.ours).options, f"The default model {id}/{model}"
    try:
        endpoint = endpoint_of(options, id)
    except NotFound as error:
        plan.skip(f"{subject}: {error}")
        return
    id = id if {id, endpoint.id} & options.providers.keys() else endpoint.id
    if (options.active_provider, options.active_model or "") == (id, model):
        plan.report["already_here"].append(subject)
    elif options.active_provider or options.active_model:
        plan.skip(f"{subject}: Vault Runner has its own.")
    elif id in plan.skipped_providers:
        plan.skip(f"{subject}: its provider did not come over.")
    else:
        plan.ours |= {"activeProvider": id} | ({"activeModel": model} if model else {})
        plan.report["imported"].append(subject)
        report_key_variable(plan, options, id)
        asked = model_options(plan, subject, *layers)
        if size := asked.pop("contextSize", None):  # agents on other providers inherit the rest
            providers = plan.ours["providers"] = plan.ours.get("providers") or {}
            providers[id] = {"contextSize": size} | (providers.get(id) or {})
        if asked and not plan.ours.get("modelOptions"):
            plan.ours["modelOptions"] = asked
            plan.report["imported"].append("The setting `modelOptions`")


def report_key_variable(plan: ImportPlan, options: Options, provider_id: str) -> None:
    """If the provider needs a key, list its environment variable in the report."""
    endpoint = endpoint_of(options, provider_id)
    if endpoint.needs_key and endpoint.key_variable:
        plan.report["variables"].setdefault(endpoint.key_variable, _key_purpose(endpoint.id))


def import_mcp_servers(plan: ImportPlan) -> None:
    ours = {text(server, "name").casefold() for server in plan.before.options.mcp_servers}
    added = set()
    for item in plan.objects("mcpServers"):
        name, address = text(item, "name"), _address(text(item, "url"))
        subject, headers = f'MCP server "{name}"', _headers(item.get("headers") or [])
        if name and name.casefold() in ours:
            plan.report["already_here"].append(subject)
        elif not name or name.casefold() in added:
            plan.skip(f"{subject}: it needs a name of its own.")
        elif address is None:
            plan.skip(f"{subject}: its url is not a web address.")
        elif _has_login_or_query(address) or any(map(_is_like_a_token, address.path.split("/"))):
            plan.skip(
                f"{subject}: its url may hold a secret. Add it with `vault-runner mcp-servers "
                "add`, with the secret in a header if the server allows."
            )
        elif headers is None:
            plan.skip(f"{subject}: its headers should be a list of names and values.")
        else:
            added.add(name.casefold())
            plan.append("mcpServers", _server(plan, item, headers), subject)


def _server(plan: ImportPlan, item: SavedJson, headers: list[str]) -> SavedJson:
    name, enabled = text(item, "name"), item.get("enabled", True) is True
    if enabled and plan.theirs.get("enableMcp") is False:
        enabled = False
        plan.report["warnings"].append(f'MCP server "{name}" is off, as MCP is off in Curtis.')
    pairs = []
    for header in headers:
        purpose = f'The whole {header} header of MCP server "{name}"'
        pairs.append({"name": header, "value": f"${{{plan.variable(purpose, name, header)}}}"})
    if pairs:
        plan.report["warnings"].append(
            f'MCP server "{name}" is sent a secret, so it needs your consent on each machine: '
            f'`vault-runner mcp-servers consent "{name}"`. `vault-runner mcp-servers secret '
            "VARIABLE` keeps a secret in the keyring."
        )
    return {"name": name, "url": text(item, "url"), "enabled": enabled, "headers": pairs}


def _has_login_or_query(address: SplitResult) -> bool:
    return "@" in address.netloc or bool(address.query or address.fragment)


def _is_like_a_token(part: str) -> bool:
    """Whether a path segment looks like a token. Hosted MCP services often put one there."""
    return len(part) >= 32 or (len(part) >= 10 and re.search(r"[\dA-Z]", part) is not None)


def _headers(given: Any) -> list[str] | None:
    """The names of the headers that have a value, or None if `given` is malformed.

    Rows with no value are skipped, since Curtis's form saves empty ones.
    """
    if isinstance(given, dict):
        given = [{"name": name, "value": value} for name, value in given.items()]
    if not isinstance(given, list) or not all(isinstance(pair, dict) for pair in given):
        return None
    names = [text(pair, "name") for pair in given if text(pair, "name") and pair.get("value")]
    return names if all(re.fullmatch(r"[\w.-]+", name) for name in names) else None


def _import_provider(
    plan: ImportPlan, id: str, endpoint: str, item: SavedJson, has_key: bool
) -> None:
    subject, options = f'Provider "{id}"', plan.before.options
    try:
        url, api = _base_url(id, endpoint, item)
        if _url_of(options, id) == url:
            plan.report["already_here"].append(subject)
            return
        if id in options.providers or id in _providers_in_use(plan):
            raise Invalid("Vault Runner has it at another address.")
    except Invalid as error:
        plan.skipped_providers.add(id)
        plan.skip(f"{subject}: {error}")
        return
    provider: SavedJson = {"baseUrl": url} | ({"api": api} if api != "chat" else {})
    if has_key or text(item, "authType") in ("bearer", "anthropic"):
        provider["apiKeyEnv"] = plan.variable(_key_purpose(id), id, "api key")
    if prices := _prices(item.get("models")):
        provider["prices"] = prices
    plan.ours["providers"] = (plan.ours.get("providers") or {}) | {id: provider}
    plan.report["imported"].append(subject)


def _base_url(id: str, endpoint: str, item: SavedJson) -> tuple[str, Api]:
    """Convert a Curtis endpoint to a base URL and its protocol, or raise Invalid.

    No message quotes the endpoint, which may hold a key.
    """
    by_hand = f"Add it with `vault-runner providers add {id} --url URL`."
    if not id or "/" in id:
        raise Invalid("its id should be a word with no slash.")
    if (address := _address(endpoint)) is None:
        raise Invalid("its endpoint is not a web address.")
    if _has_login_or_query(address):
        raise Invalid(f"its endpoint has a login or a query, which may be secret. {by_hand}")
    path = address.path.rstrip("/")
    if id == "ollama" and path in ("", "/api/chat"):  # Curtis speaks Ollama's own dialect
        path = "/v1"
    root = f"{address.scheme}://{address.netloc}"
    for route, api in _ROUTES.items():
        if path.endswith(route):
            return root + path.removesuffix(route), api
    if not path.endswith("/v1"):
        raise Invalid(f"its endpoint ends in none of {', '.join(_ROUTES)}. {by_hand}")
    return root + path, "anthropic" if "anthropic" in (id, text(item, "authType")) else "chat"


def _address(url: str) -> SplitResult | None:
    with suppress(ValueError):
        address = urlsplit(url)
        if address.scheme in ("http", "https") and address.hostname and address.port != 0:
            return address
    return None


def _url_of(options: Options, id: str) -> str | None:
    with suppress(NotFound):
        return endpoint_of(options, id).url
    return None


def _providers_in_use(plan: ImportPlan) -> set[str | None]:
    """The ids of the providers that our settings use. An import must not change their address."""
    options = plan.before.options
    agents = [agent for agent in plan.before.agents.values() if isinstance(agent, Agent)]
    fallbacks = [*options.fallbacks, *(each for agent in agents for each in agent.fallbacks or ())]
    ids = {options.active_provider, *(each.provider_id for each in agents)}
    ids |= {each.provider_id for each in fallbacks}
    return {id for id in ids if id and _url_of(options, id)}


def _prices(models: Any) -> SavedJson:
    prices = {}
    for model in models if isinstance(models, list) else ():
        if id := text(model, "id"):
            price = {"input": model.get("inputPrice"), "output": model.get("outputPrice")}
            with suppress(Invalid):
                if any(price.values()):  # a price of nothing would hide that none is known
                    prices[id] = validated(Price, price, "A price").saved()
    return prices


def _key_purpose(id: str) -> str:
    return f'The key of provider "{id}" (or run `vault-runner keys set {id}`)'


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
