"""The real agent CLIs, each with a scratch home, a made-up key and a scripted server."""

import json
import shlex
import sys
from pathlib import Path

from tests.support.model import ScriptedModel, error
from tests.support.providers import messages, responses, stream

KEY = "made-up-key"
MODELS = {"opencode": "anthropic/claude-sonnet-4-5"}
PREFIXES = {
    "claude": "mcp__vault__",
    "codex": "mcp__vault.",
    "gemini": "mcp_vault_",
    "opencode": "vault_",
}


def has_only_loopback():
    """Whether this process is in a network namespace from which nothing else can be reached."""
    if sys.platform != "linux":
        return False
    ipv4 = Path("/proc/net/route").read_text().splitlines()[1:]
    ipv6 = file.read_text().splitlines() if (file := Path("/proc/net/ipv6_route")).exists() else []
    return {line.split()[0] for line in ipv4} | {line.split()[-1] for line in ipv6} <= {"lo"}


class VendorServer(ScriptedModel):
    """Speaks Messages, Responses and Gemini's own protocol, as the path says."""

    def _answer(self, request):
        path = request.path.partition("?")[0]
        if path == "/oauth/token":
            return {"access_token": "renewed-access", "refresh_token": "renewed-refresh"}
        if not path.endswith(("/messages", "/responses", ":streamGenerateContent")):
            return error(404, "Not found")
        if not isinstance(answer := super()._answer(request), dict):
            return answer
        if path.endswith("/messages"):
            return stream(messages.events(messages.reply(answer, request, self), request))
        if path.endswith("/responses"):
            return stream(responses.events(self._response(answer, request), request))
        return stream([_gemini_reply(answer)])

    def _handler(self):
        class Handler(super()._handler()):
            def do_GET(self):
                self.reply(error(426 if "upgrade" in self.headers else 404))  # no WebSockets

        return Handler

    def sign(self):
        return "signed"

    def _response(self, answer, request):
        response = responses.reply(answer, request, self)
        for item in response["output"]:
            if item.get("name") == "apply_patch":
                item |= {
                    "type": "custom_tool_call",
                    "input": json.loads(item["arguments"])["input"],
                }
            elif "." in item.get("name", ""):
                item["namespace"], item["name"] = item["name"].split(".")
        return response


def _gemini_reply(completion):
    message, used = completion["choices"][0]["message"], completion["usage"]
    parts = [{"text": message["content"]}] if message.get("content") else []
    for call in (each["function"] for each in message.get("tool_calls", ())):
        parts.append(
            {"functionCall": {"name": call["name"], "args": json.loads(call["arguments"])}}
        )
    return {
        "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}],
        "usageMetadata": {
            "promptTokenCount": used["prompt_tokens"],
            "candidatesTokenCount": used["completion_tokens"],
            "totalTokenCount": used["prompt_tokens"] + used["completion_tokens"],
        },
    }


def offered(request):
    """The names of all the tools in a request, in any of the protocols."""
    added = [tool for item in request.get("input", ()) for tool in item.get("tools", ())]
    names = []
    for tool in [*request.get("tools", ()), *added]:
        if tool.get("type") == "namespace":
            names += [f"{tool['name']}.{each['name']}" for each in tool["tools"]]
        elif "functionDeclarations" in tool:
            names += [each["name"] for each in tool["functionDeclarations"]]
        else:
            names.append(tool.get("name") or json.dumps(tool))
    return names


class RealCli:
    """A script on PATH adds the server's address, and starts the unmodified program."""

    def __init__(self, name, program, folder):
        self.name, self.prefix = name, PREFIXES[name]
        self.server = VendorServer()
        self.home, self.bin = folder / "home", folder / "bin"
        self.script = self.bin / name
        address = self.server.url.removesuffix("/v1")
        self.variables, self.arguments = {}, []
        self._program = program
        if name == "claude":
            self.variables = {"ANTHROPIC_BASE_URL": address}
            signed_in = {"accessToken": KEY, "expiresAt": 2**42, "scopes": ["user:inference"]}
            self.sign_in = self.write(".claude/.credentials.json", {"claudeAiOauth": signed_in})
        elif name == "codex":
            self.variables = {"CODEX_REFRESH_TOKEN_URL_OVERRIDE": f"{address}/oauth/token"}
            self.arguments = ["-c", f'openai_base_url="{self.server.url}"']
            self.arguments += ["-c", f'chatgpt_base_url="{address}"']
            self.sign_in = self.write(".codex/auth.json", {"OPENAI_API_KEY": KEY})
        elif name == "gemini":
            self.variables = {"GOOGLE_GEMINI_BASE_URL": address}
            self.auth = {"security": {"auth": {"selectedType": "gemini-api-key"}}}
            self.write(".gemini/settings.json", self.auth)
            self.sign_in = self.write(".gemini/.env", f"GEMINI_API_KEY={KEY}\n")
        else:
            self.variables = {"ANTHROPIC_BASE_URL": self.server.url}
            signed_in = {"anthropic": {"type": "api", "key": KEY}}
            self.sign_in = self.write(".local/share/opencode/auth.json", signed_in)
        self.bin.mkdir()
        self.save_script()

    def save_script(self):
        variables = [f"{name}={value}" for name, value in self.variables.items()]
        command = shlex.join(["env", *variables, self._program, *self.arguments])
        self.script.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
        self.script.chmod(0o755)

    def write(self, path, content):
        (file := self.home / path).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content if isinstance(content, str) else json.dumps(content))
        return file

    @property
    def sent(self):
        return json.dumps(self.server.requests, ensure_ascii=False)
