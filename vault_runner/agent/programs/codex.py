"""Codex. Its tools come from its features and from its list of models, so both are emptied."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from vault_runner.agent.conversation import Tokens
from vault_runner.agent.programs.description import (
    OWN_CHOICE,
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

_SETTINGS = {
    "approval_policy": "never",
    "web_search": "disabled",
    "agents.enabled": False,
    "tools.experimental_request_user_input.enabled": False,
    "tools.update_plan.enabled": False,
    "skills.include_instructions": False,
    "skills.bundled.enabled": False,
    "project_doc_max_bytes": 0,
    "project_root_markers": [],
    "include_environment_context": False,
    "include_permissions_instructions": False,
    "include_collaboration_mode_instructions": False,
    "check_for_update_on_startup": False,
    "analytics.enabled": False,
    "feedback.enabled": False,
}
_WITHOUT_TOOLS: dict[str, Any] = {
    "shell_type": "disabled",
    "apply_patch_tool_type": None,
    "tool_mode": None,
    "multi_agent_version": None,
    "experimental_supported_tools": [],
    "supports_search_tool": False,
    "truncation_policy": {"mode": "tokens", "limit": 200_000},
}
_FEATURE_ON = re.compile(r"^(\S+) +(?!removed|deprecated)\w.*? true$", re.M)
_UNKNOWN_TOOL = re.compile(
    r"unsupported (custom tool )?call: \S+|failed to parse function arguments"
)
_OWN_ACTIONS = ("command_execution", "file_change", "web_search", "collab_tool_call")


def _command_line(work: Assignment) -> CommandLine:
    scratch = work.scratch
    # Even with --ignore-user-config it reads the AGENTS.md in its home, so it gets another.
    scratch.link(".codex/auth.json", users_folder("CODEX_HOME", ".codex") / "auth.json")
    listed = _listed(work.answers)
    model = next((each for each in listed if each["slug"] == work.model), listed[0])
    model = model | _WITHOUT_TOOLS | {"slug": work.model or model["slug"]}
    settings = _SETTINGS | {
        "model_catalog_json": scratch.write(".codex/models.json", {"models": [model]}),
        "model_instructions_file": scratch.write("system.md", work.system),
        **{f"features.{name}": False for name in _FEATURE_ON.findall(work.answers["features"])},
        **({"model_reasoning_effort": work.effort} if work.effort else {}),
    }
    if work.url:
        server = {
            "url": work.url,
            "bearer_token_env_var": TOKEN_VARIABLE,
            "required": True,
            "default_tools_approval_mode": "approve",  # or each call is cancelled
            "tool_timeout_sec": TOOL_SECONDS,
        }
        settings |= {f"mcp_servers.{SERVER}.{key}": value for key, value in server.items()}
    lines = (f"{key} = {json.dumps(each, ensure_ascii=False)}\n" for key, each in settings.items())
    scratch.write(".codex/config.toml", "".join(lines))
    images = (scratch.write(f"{number}.jpg", each.data) for number, each in enumerate(work.images))
    arguments = [
        *("exec", "--json", "--ephemeral", "--strict-config", "--ignore-rules"),
        *("--skip-git-repo-check", "--sandbox", "read-only", f"--model={model['slug']}"),
        *(f"--image={path}" for path in images),
    ]
    return CommandLine(arguments, {}, work.prompt)


def _listed(answers: Mapping[str, str]) -> list[dict[str, Any]]:
    """Its own choice comes first."""
    shown = (each for each in json.loads(answers["models"])["models"])
    return sorted(shown, key=lambda each: (each["visibility"] != "list", each["priority"]))


def _models(answers: Mapping[str, str]) -> list[str]:
    return [OWN_CHOICE, *(m["slug"] for m in _listed(answers) if m["visibility"] == "list")]


def _read(event: Any) -> Iterator[ProgramEvent]:
    match event:
        case {"type": "item.completed", "item": {"type": "agent_message", "text": text}}:
            yield Said(text)
        case {"item": {"type": kind}} if kind in _OWN_ACTIONS:
            yield Unconfined(f"it used a tool of its own ({kind})")
        case {"type": "item.completed", "item": {"type": "mcp_tool_call", "tool": tool} as call}:
            # Its three tools for MCP resources have no switch. They reach only our endpoint.
            if call["status"] == "failed" or "_mcp_resource" in tool:
                yield Denied(tool)
        case {"type": "turn.completed", "usage": used}:
            cached = used["cached_input_tokens"]
            yield Counted(Tokens(used["input_tokens"], used["output_tokens"], cached))
            yield Finished()
        case {"type": "turn.failed", "error": {"message": message}}:
            yield Failed(message)
        case str() if unknown := _UNKNOWN_TOOL.search(event):
            yield Denied(unknown[0])


CODEX = Program(
    label="Codex",
    command="codex",
    package="@openai/codex",
    sign_in="codex login",
    oldest=(0, 177, 3),
    quiet={},
    command_line=_command_line,
    read=_read,
    models=_models,
    questions={"features": ("features", "list"), "models": ("debug", "models", "--bundled")},
)
