"""OpenCode. It always merges in the settings in its home, so it gets another home."""

import json
import re
from collections.abc import Iterator
from typing import Any

from vault_runner.agent.conversation import Tokens
from vault_runner.agent.programs.description import (
    SERVER,
    TOKEN_VARIABLE,
    TOOL_SECONDS,
    Assignment,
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
)

_OURS = f"{SERVER}_"
_AGENT = "vault-runner"
_OFF = ("PROJECT_CONFIG", "CLAUDE_CODE", "EXTERNAL_SKILLS", "LSP_DOWNLOAD", "PRUNE")
_LOGGED_FAILURE = re.compile(
    r'message=(?:"stream error"|failed ref=).*? error[.\w]*="((?:\\.|[^"])*)"'
)
_SETTINGS = {
    "share": "disabled",
    "snapshot": False,
    "lsp": False,
    "formatter": False,
    "tool_output": {"max_lines": 1_000_000, "max_bytes": 1_000_000},
}


def _command_line(work: Assignment) -> CommandLine:
    scratch = work.scratch
    for variable, usual, name in (
        ("XDG_DATA_HOME", ".local/share", "opencode/auth.json"),
        ("XDG_CACHE_HOME", ".cache", "opencode/models.json"),
    ):
        scratch.link(f"{usual}/{name}", users_folder(variable, usual) / name)
    permission = {"*": "deny", f"{_OURS}*": "allow"}
    # Written into the settings, `{file:path}` in the prompt would pull that file in.
    prompt = f"{{file:{scratch.write('system.md', work.system)}}}"
    server = {
        "type": "remote",
        "url": work.url,
        "headers": {"Authorization": f"Bearer {{env:{TOKEN_VARIABLE}}}"},
        "oauth": False,
        "timeout": TOOL_SECONDS * 1000,
    }
    settings = _SETTINGS | {
        "permission": permission,
        "agent": {_AGENT: {"mode": "primary", "prompt": prompt, "permission": permission}},
        "mcp": {SERVER: server} if work.url else {},
    }
    images = (scratch.write(f"{number}.jpg", each.data) for number, each in enumerate(work.images))
    arguments = [
        *("run", "--format", "json", "--pure", "--agent", _AGENT, "--title", _AGENT),
        *("--print-logs", "--log-level", "ERROR", f"--model={work.model}"),
        *([f"--variant={work.effort}"] if work.effort else []),
        *(f"--file={path}" for path in images),
    ]
    environment = {f"OPENCODE_DISABLE_{each}": "1" for each in _OFF}
    environment["OPENCODE_CONFIG_CONTENT"] = json.dumps(settings, ensure_ascii=False)
    return CommandLine(arguments, environment, work.prompt)


def _read(event: Any) -> Iterator[ProgramEvent]:
    match event:
        case {"type": "step_start"}:  # it can come after the step's calls, so it marks no turn
            yield Said("")
        case {"type": "text", "part": {"text": text}}:
            yield Said(text, continues=True)
        case {"type": "tool_use", "part": {"tool": name, "state": state}}:
            if name == "invalid" or state["status"] == "error":
                yield Denied(state.get("error", name))
            elif not name.startswith(_OURS):
                yield Unconfined(f"it used a tool of its own ({name})")
        case {"type": "step_finish", "part": {"tokens": used, "reason": reason}}:
            read, written = used["cache"]["read"], used["cache"]["write"]
            whole = used["input"] + read + written
            yield Counted(Tokens(whole, used["output"] + used["reasoning"], read, written))
            if reason == "stop":
                yield Finished()
            elif reason != "tool-calls":
                yield Failed(f'The answer ended with "{reason}"')
        case {"type": "error", "error": {"name": name, "data": about}} if "ref" not in about:
            yield Failed(f"{name}: {about.get('message', '')}", about.get("statusCode"))
        # Only its log says why. Out of quota, it would wait for hours without an event.
        case str() if logged := _LOGGED_FAILURE.search(event):
            if logged[1].startswith("ProviderModelNotFound"):  # it knows only those signed in to
                yield Failed(f"none of its sign-ins offers this model ({logged[1]})", 401)
            else:
                yield Failed(logged[1])


OPENCODE = Program(
    label="OpenCode",
    command="opencode",
    package="opencode-ai",
    sign_in="opencode auth login",
    oldest=(1, 19, 5),
    quiet={
        "OPENCODE_DISABLE_AUTOUPDATE": "1",
        "OPENCODE_DISABLE_MODELS_FETCH": "1",
        "npm_config_offline": "true",  # or it fetches its plugin library into each new home
    },
    command_line=_command_line,
    read=_read,
    models=lambda _: [],
    has_own_choice=False,  # signed out, it would choose a free hosted model
)
