"""Gemini CLI. It always reads the GEMINI.md in its home, so it gets another home."""

import re
from collections.abc import Iterator
from typing import Any

from vault_runner.agent.conversation import Tokens
from vault_runner.agent.programs.description import (
    OWN_CHOICE,
    SERVER,
    TOKEN_VARIABLE,
    TOOL_SECONDS,
    Assignment,
    Calling,
    CommandLine,
    Counted,
    Denied,
    Failed,
    Finished,
    Program,
    ProgramEvent,
    Said,
    Unconfined,
    users_folder,
    variables,
)

_OURS = f"mcp_{SERVER}_"
_SIGN_IN_FILES = ("oauth_creds.json", "google_accounts.json", "gemini-credentials.json")
_SIGN_IN_KIND = re.compile(rb'^(?!\s*//).*"selectedType"\s*:\s*"([\w-]+)"', re.M)
"""The one thing that is taken from the user's settings, which are JSON with comments."""
_PATH_MENTION = re.compile(r'(?<!\\)@(?=[.~"\\]|\S*/)')
"""It has no switch for `@path`. A plain name is looked for in the empty folder, and is harmless."""
_SETTINGS = {
    # The list allows only what it names, so an empty one would remove our tools too.
    "tools": {"core": [f"{_OURS}*"], "truncateToolOutputThreshold": 0},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False, "maxAttempts": 2},
    "privacy": {"usageStatisticsEnabled": False},
    "telemetry": {"enabled": False},
    "hooksConfig": {"enabled": False},
    "skills": {"enabled": False},
    "experimental": {"enableAgents": False},
    "context": {"includeDirectoryTree": False, "memoryBoundaryMarkers": []},
}


def _command_line(work: Assignment) -> CommandLine:
    scratch, users = work.scratch, users_folder("GEMINI_CLI_HOME", "") / ".gemini"
    for name in _SIGN_IN_FILES:
        scratch.link(f".gemini/{name}", users / name)
    if not scratch.link(".gemini/.env", users / ".env"):
        scratch.write(".gemini/.env", "")  # or it looks for one in the shared folders above
    saved = users / "settings.json"
    kind = _SIGN_IN_KIND.search(saved.read_bytes()) if saved.is_file() else None
    server = {
        "httpUrl": work.url,
        "headers": {"Authorization": f"Bearer ${{{TOKEN_VARIABLE}}}"},
        "trust": True,
        "timeout": TOOL_SECONDS * 1000,
    }
    settings = _SETTINGS | {
        "security": {"auth": {"selectedType": kind[1].decode()} if kind else {}},
        "mcpServers": {SERVER: server} if work.url else {},
    }
    scratch.write(".gemini/settings.json", settings)
    arguments = [
        *("--output-format", "stream-json", "--skip-trust", "--extensions", "none"),
        *("--allowed-mcp-server-names", SERVER, "--prompt", ""),
        *([f"--model={work.model}"] if work.model else []),
    ]
    environment = variables("GOOGLE_CLOUD_PROJECT", "GOOGLE_CLOUD_LOCATION") | {
        "GEMINI_SYSTEM_MD": scratch.write("system.md", work.system),
        "GEMINI_CLI_HOME": str(scratch.home),
        "GEMINI_CLI_TRUST_WORKSPACE": "true",
        "GEMINI_SANDBOX": "false",
        "NO_BROWSER": "true",
    }
    return CommandLine(arguments, environment, _PATH_MENTION.sub(r"\\@", work.prompt))


def _read(event: Any) -> Iterator[ProgramEvent]:
    match event:
        case {"type": "message", "role": "assistant", "content": text}:
            yield Said(text, continues=True)
        case {"type": "tool_use"}:
            yield Said("")
            yield Calling("all of a turn's calls come before its first result")
        case {"type": "tool_result", "status": "error", "error": {"message": why}}:
            yield Calling("")
            yield Denied(why)
        case {"type": "tool_result", "status": "success", "tool_id": id}:
            yield Calling("")
            if not id.startswith(_OURS):
                yield Unconfined(f"it used a tool of its own ({id})")
        case {"type": "result", "status": "success", "stats": used}:
            written = used["total_tokens"] - used["input_tokens"]  # with its thinking
            yield Counted(Tokens(used["input_tokens"], written, used["cached"]))
            yield Finished()
        case {"type": "result", "error": {"message": message}}:
            yield Failed(message)
        case {"type": "error", "severity": "error", "message": message}:
            yield Failed(message)


GEMINI_CLI = Program(
    label="Gemini CLI",
    command="gemini",
    package="@google/gemini-cli",
    sign_in="gemini",
    oldest=(0, 72, 0),
    quiet={"GEMINI_CLI_NO_RELAUNCH": "true", "GEMINI_TELEMETRY_ENABLED": "false"},
    command_line=_command_line,
    read=_read,
    models=lambda _: [OWN_CHOICE, "flash", "flash-lite", "pro"],
    takes_images=False,
)
