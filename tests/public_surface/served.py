"""What a serving host offers over HTTP. It is started the way that an installed service is."""

import json
import os
import subprocess
import sys
import urllib.request
from contextlib import contextmanager
from pathlib import Path

import vault_runner
from tests.public_surface import facts

TOKEN = "a-token-that-is-only-for-this-test"


@contextmanager
def serving(vault):
    vault.configure(serveMcp={"http": True, "writes": True})
    vault.add_job("Served", schedule={"kind": "manual"})
    env_file = vault.root.parent / "service.env"
    env_file.write_text(f"VAULT_RUNNER_TOKEN={TOKEN}\n")
    command = [sys.executable, "-m", "vault_runner", "service", "exec", "--env-file", env_file]
    command += ["--", "serve", "--vault", vault.root, "--port", "0", "--json"]
    this_code = {"PYTHONPATH": str(Path(vault_runner.__file__).parents[1])}
    with subprocess.Popen(
        command, cwd=vault.root.parent, env=os.environ | this_code, stdout=subprocess.PIPE
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def describe(process):
    """The host's address, and its facts."""
    printed = b""
    for line in process.stdout:
        printed += line
        if line.rstrip().endswith(b"}"):
            break
    assert printed, "`python -m vault_runner service exec -- serve` did not start a host"
    started = json.loads(printed)
    url = started["url"]
    found = ["start python -m vault_runner service exec"]
    found += [f"json serve: gives {key}" for key in facts.keys_of_json(started)]
    found += _routes(_ask(f"{url}/api/openapi.json"))
    found += ["route GET /api/openapi.json", "environment VAULT_RUNNER_TOKEN"]
    listed = _ask(f"{url}/mcp", {"jsonrpc": "2.0", "id": 1, "method": "tools/list"})
    for tool in listed["result"]["tools"]:
        found += facts.of_input_schema(f"mcp {tool['name']}", tool["inputSchema"])
    return url, found


def _ask(url, body=None):
    headers = {
        "Authorization": f"Bearer {TOKEN}",
        "Accept": "application/json, text/event-stream",
        "Content-Type": "application/json",
    }
    request = urllib.request.Request(url, body and json.dumps(body).encode(), headers)
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(request, timeout=60) as reply:
        return json.load(reply)


def _routes(schema):
    for path, methods in schema["paths"].items():
        for method, route in methods.items():
            subject = f"route {method.upper()} {path}"
            yield from (subject, f"{subject}: has the id {route['operationId']}")
            for each in route.get("parameters", ()):
                yield from facts.of_input(subject, f"{each['in']} {each['name']}", each["required"])
            if body := route.get("requestBody"):
                shape = _json_of(body)
                keys = list(facts.of_input_schema(f"{subject} body", shape, schema))
                # The schema calls it required even when all of its keys may be left out.
                needed = any(key.startswith(f"{subject} body{facts.REQUIRES}") for key in keys)
                yield from (*keys, *facts.of_input(subject, "a body", needed))
            for status, reply in route["responses"].items():
                yield f"{subject}: answers {status}"
                owner = "route errors" if status == "4XX" else f"{subject} {status}"
                for key in facts.keys_of_schema(_json_of(reply), schema):
                    yield f"{owner}: gives {key}"


def _json_of(message):
    return message.get("content", {}).get("application/json", {}).get("schema", {})
