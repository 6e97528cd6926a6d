"""The one table of routes, from which the API, the remote client and the page's buttons are made.

Each kind of connection adds its own, by `routes_of`.

An operation's own signature gives its parameters. Those that the path names go in the path. The
one that `body` names is the whole body. The rest go in the query for a GET or DELETE, or if they
are all flags. Otherwise they are the keys of a JSON object.
"""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from operator import attrgetter
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, get_type_hints
from urllib.parse import quote, urlencode

from vault_runner.host.groups import group_class
from vault_runner.host.plugin_list import Kind
from vault_runner.plugins.connections import ConnectionView
from vault_runner.plugins.inputs import actions_of, inputs_of

if TYPE_CHECKING:
    from vault_runner.host.host import Host

Place = Literal["path", "query", "body", "key"]
LARGEST = 10**12
"""No number in a query is larger."""
_JSON_OF: dict[str, Any] = {
    "text": str,
    "number": int | float,
    "switch": bool,
    "lines": list[str],
    "pairs": dict[str, str],
}


class HttpCall(NamedTuple):
    method: str
    url: str
    body: Any


@dataclass(frozen=True)
class Route:
    method: str
    path: str
    operation: str
    """Its name on `Host`, such as `jobs.add`."""
    status: int = 200
    """202 is for an operation that starts a run, and takes `?wait=true`."""
    body: str | None = None
    defaults: Mapping[str, Any] = field(default_factory=dict)
    """Default arguments that replace the operation's own."""
    query: tuple[str, ...] = ()
    """Parameters that go in the query, though the others are keys of the body."""
    kind: Kind | None = None
    """The kind of connection that has the operation."""

    @property
    def group(self) -> str:
        return self.operation.rpartition(".")[0]

    @property
    def function(self) -> Callable[..., Any]:
        return getattr(self._owner, self.operation.rpartition(".")[2])  # type: ignore[no-any-return]

    @cached_property
    def signature(self) -> inspect.Signature:
        """The operation's signature, without `self` or its keyword-only callbacks.

        Callbacks cannot cross a network.
        """
        if self.kind and self.function.__name__ == "save":
            return _signature_of_save(self.kind)
        hints = get_type_hints(self.function)
        _, *parameters = inspect.signature(self.function).parameters.values()
        return inspect.Signature(
            [p.replace(annotation=hints[p.name]) for p in parameters if p.kind != p.KEYWORD_ONLY],
            return_annotation=hints["return"],
        )

    @cached_property
    def places(self) -> dict[str, Place]:
        parameters = self.signature.parameters
        named: dict[str, Place] = {
            name: "path" for name in parameters if f"{{{name}}}" in self.path
        }
        named |= dict.fromkeys(self.query, "query")
        named |= {self.body: "body"} if self.body else {}
        are_flags = all(p.default is False for p in parameters.values() if p.name not in named)
        rest: Place = "query" if are_flags or self.method in ("GET", "DELETE") else "key"
        return {name: named.get(name, rest) for name in parameters}

    def on(self, host: "Host") -> Callable[..., Any]:
        return attrgetter(self.operation)(host)  # type: ignore[no-any-return]

    def call(self, arguments: Mapping[str, Any]) -> HttpCall:
        """The request that passes these arguments."""
        placed: dict[str, dict[str, Any]] = {"path": {}, "query": {}, "body": {}, "key": {}}
        for name, value in arguments.items():
            placed[self.places[name]][name] = value
        path = self.path.format_map({k: segment(v) for k, v in placed["path"].items()})
        query = urlencode(
            {
                name: [f"{k}={v}" for k, v in value.items()] if isinstance(value, dict) else value
                for name, value in placed["query"].items()
                if value is not None
            },
            doseq=True,
        )
        body = placed["body"].get(self.body) if self.body else placed["key"] or None
        return HttpCall(self.method, f"{path}?{query}" if query else path, body)

    @property
    def _owner(self) -> Any:
        if self.kind:
            return self.kind
        return (
            group_class(self.group) if self.group else resolve_name("vault_runner.host.host:Host")
        )


def segment(name: object) -> str:
    """`name`, percent-encoded as one segment of a URL's path."""
    return quote(str(name), safe="", errors="replace")


def routes_of(kind: Kind) -> dict[str, Route]:
    """The routes of a kind of connection, by the name of the method."""
    every, one = f"/api/{kind.id}", f"/api/{kind.id}/{{name}}"

    def route(method: str, path: str, name: str, status: int = 200, body: Any = None) -> Route:
        return Route(method, path, f"{kind.id.replace('-', '_')}.{name}", status, body, kind=kind)

    found = []
    for action in actions_of(kind):
        is_of_one = "name" in (each.name for each in inputs_of(getattr(kind, action.name)))
        method, _, path = action.route.partition(" ")
        own = f"{one if is_of_one else every}/{action.name.replace('_', '-')}"
        found += [
            route(method or "POST", f"/api{path}" if path else own, action.name, action.status)
        ]
    found += [
        route("GET", every, "list"),
        route("POST", every, "add", 201, "connection"),
        route("GET", one, "get"),
        route("PUT", one, "save"),
        route("PATCH", one, "change", body="patch"),
        route("DELETE", one, "delete", 204),
        route("POST", f"{one}/consent", "consent"),
        *[route("POST", f"{one}/test", "test", body="patch")] * kind.has_test(),
    ]
    return {each.operation.rpartition(".")[2]: each for each in found}


def _signature_of_save(kind: Kind) -> inspect.Signature:
    """`save` takes the kind's inputs, each of which may be left out."""
    parameter = partial(inspect.Parameter, kind=inspect.Parameter.POSITIONAL_OR_KEYWORD)
    inputs = [
        parameter(each.name, default=None, annotation=_JSON_OF[each.shape] | None)
        for each in kind.inputs()
    ]
    name, new = parameter("name", annotation=str), parameter("new", default=False, annotation=bool)
    return inspect.Signature([name, *inputs, new], return_annotation=ConnectionView)


_TABLE = (
    Route("GET", "/api/jobs", "jobs.list"),
    Route("POST", "/api/jobs", "jobs.add", 201, body="job"),
    Route("GET", "/api/jobs/{id}", "jobs.get"),
    Route("PATCH", "/api/jobs/{id}", "jobs.change", body="patch"),
    Route("DELETE", "/api/jobs/{id}", "jobs.delete", 204),
    Route("POST", "/api/jobs/{id}/run", "jobs.run", 202),
    Route("POST", "/api/jobs/{id}/stop", "jobs.stop"),
    Route("POST", "/api/jobs/{id}/pause", "jobs.pause"),
    Route("POST", "/api/jobs/{id}/resume", "jobs.resume"),
    Route("GET", "/api/jobs/{id}/saved", "jobs.saved"),
    Route("GET", "/api/jobs/{id}/preview", "previews.of_saved"),
    Route("POST", "/api/jobs/{id}/preview", "previews.of_change", body="patch"),
    Route("GET", "/api/jobs/{id}/errors", "jobs.errors"),
    Route("DELETE", "/api/jobs/{id}/allowed-tools/{tool}", "jobs.revoke_tool", 204),
    Route("GET", "/api/jobs/{id}/memory", "memory.get"),
    Route("POST", "/api/jobs/{id}/memory/retry", "memory.retry"),
    Route("POST", "/api/jobs/{id}/memory/skip", "memory.skip"),
    Route("POST", "/api/jobs/{id}/memory/forget", "memory.forget"),
    Route("POST", "/api/jobs/{id}/memory/start-from-now", "memory.start_from_now"),
    Route("POST", "/api/preview", "previews.of_new", body="job"),
    Route("POST", "/api/rehearse", "previews.dry_run", 202, body="job"),
    Route("POST", "/api/preview/work", "previews.work"),
    Route("POST", "/api/preview/one-item", "previews.one_item", 202),
    Route("GET", "/api/preview/names", "previews.names"),
    Route("GET", "/api/tools", "previews.tools"),
    Route("GET", "/api/recipes", "recipes.list"),
    Route("GET", "/api/recipes/suggestions", "recipes.suggestions"),
    Route("POST", "/api/recipes/plan", "recipes.plan"),
    Route("POST", "/api/recipes/add", "recipes.add", 201),
    Route("POST", "/api/jobs/{id}/recipe", "recipes.save", 201),
    Route("POST", "/api/retry-first-model", "jobs.retry_first_model", 204),
    Route("POST", "/api/signals/{name}", "signal", body="payload"),
    Route("GET", "/api/runs", "runs.notes", defaults={"limit": 100}),
    Route("GET", "/api/history", "runs.history"),
    Route("GET", "/api/decisions", "runs.decisions"),
    Route("GET", "/api/runs/{id}", "runs.get"),
    Route("GET", "/api/runs/{id}/result", "runs.wait"),
    Route("GET", "/api/runs/{id}/events", "runs.events"),
    Route("POST", "/api/runs/{id}/stop", "runs.stop"),
    Route("POST", "/api/runs/{id}/undo", "runs.undo"),
    Route("GET", "/api/changes", "page.changes"),
    Route("GET", "/api/approvals", "approvals.list"),
    Route("GET", "/api/decided-approvals", "approvals.decided"),
    Route("GET", "/api/known-values", "approvals.known_values"),
    Route("POST", "/api/approvals/{id}/approve", "approvals.approve", query=("always",)),
    Route("POST", "/api/approvals/{id}/deny", "approvals.deny"),
    Route("POST", "/api/approvals/{id}/revert", "approvals.revert"),
    Route("GET", "/api/questions", "approvals.questions"),
    Route("GET", "/api/agents", "agents.list"),
    Route("POST", "/api/agents", "agents.add", 201, body="agent"),
    Route("PATCH", "/api/agents/{name}", "agents.change", body="patch"),
    Route("DELETE", "/api/agents/{name}", "agents.delete", 204),
    Route("POST", "/api/agents/{name}/run", "agents.run", 202),
    Route("GET", "/api/providers", "providers.list"),
    Route("PATCH", "/api/providers/{id}", "providers.save", body="provider"),
    Route("DELETE", "/api/providers/{id}", "providers.delete", 204),
    Route("POST", "/api/providers/{id}/use", "providers.use"),
    Route("PUT", "/api/providers/{id}/local", "providers.mark_local"),
    Route("GET", "/api/providers/{id}/models", "providers.models"),
    Route("POST", "/api/providers/{id}/test", "providers.test"),
    Route("PUT", "/api/providers/{id}/key", "providers.set_key"),
    Route("DELETE", "/api/providers/{id}/key", "providers.delete_key", 204),
    Route("GET", "/api/embedded-model", "embedded.status"),
    Route("POST", "/api/embedded-model", "embedded.fetch"),
    Route("POST", "/api/drafts", "talk.draft"),
    Route("POST", "/api/drafts/accept", "talk.accept", 201, body="job"),
    Route("GET", "/api/jobs/{id}/chat", "talk.chat"),
    Route("POST", "/api/jobs/{id}/chat", "talk.tell"),
    Route("POST", "/api/jobs/{id}/answer", "talk.answer"),
    Route("DELETE", "/api/jobs/{id}/questions/{question}", "talk.dismiss", 204),
    Route("PUT", "/api/jobs/{id}/always-allowed", "talk.allow_always", 204),
    Route("POST", "/api/jobs/{id}/fix", "talk.fix"),
    Route("DELETE", "/api/jobs/{id}/fix", "talk.revert_fix"),
    Route("GET", "/api/consents", "consent.list"),
    Route("GET", "/api/consents/{id}", "consent.get"),
    Route("PUT", "/api/consents/{id}", "consent.give"),
    Route("DELETE", "/api/consents/{id}", "consent.withdraw"),
    Route("GET", "/api/settings", "config.get"),
    Route("PATCH", "/api/settings", "config.change", body="patch"),
    Route("GET", "/api/status", "config.status"),
    Route("POST", "/api/take-over", "config.take_over"),
    Route("GET", "/api/plugins", "config.plugins"),
    Route("PUT", "/api/plugins/{id}", "config.switch_plugin"),
    Route("GET", "/api/skills", "config.skills"),
    Route("GET", "/api/costs", "costs.get"),
    Route("GET", "/api/doctor", "doctor.examine"),
    Route("GET", "/api/search", "notes.search"),
    Route("GET", "/api/unsearched", "notes.unsearched"),
)
ROUTES = {route.operation: route for route in _TABLE}
