"""Claude Code. It has a switch for everything, so it keeps its own home, where its sign-in is."""

import base64
import json
from collections.abc import Iterator
from pathlib import Path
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
    variables,
)

_OURS = f"mcp__{SERVER}__"
_SWITCHES = {
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",
    "CLAUDE_CODE_DISABLE_FILE_MENTIONS": "1",  # or `@path` in a note pulls that file in
    "CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1",
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
    "CLAUDE_CODE_DISABLE_MCP_TASK_BACKGROUND": "1",
    "CLAUDE_CODE_MAX_RETRIES": "1",  # a run has its own retries, and its fallbacks
    "ENABLE_CLAUDEAI_MCP_SERVERS": "false",
    "ENABLE_TOOL_SEARCH": "false",
    "ENABLE_MCP_LARGE_OUTPUT_FILES": "false",  # it would have no tool to read them with
    "MAX_MCP_OUTPUT_TOKENS": "200000",
    "MCP_CONNECTION_NONBLOCKING": "false",
    "MCP_TOOL_TIMEOUT": str(TOOL_SECONDS * 1000),
    "CLAUDE_CODE_MCP_TOOL_IDLE_TIMEOUT": str(TOOL_SECONDS * 1000),
}


def _command_line(work: Assignment) -> CommandLine:
    write = work.scratch.write
    headers = {"Authorization": f"Bearer ${{{TOKEN_VARIABLE}}}"}
    servers = {SERVER: {"type": "http", "url": work.url, "headers": headers}} if work.url else {}
    settings = {"disableAllHooks": True, "permissions": {"deny": ["Read"]}}
    arguments = [
        *("-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose"),
        *("--tools", "", "--allowedTools", f"mcp__{SERVER}", "--permission-mode", "dontAsk"),
        *("--strict-mcp-config", "--mcp-config", write("mcp.json", {"mcpServers": servers})),
        *("--setting-sources", "", "--settings", write("settings.json", settings)),
        *("--system-prompt-file", write("system.md", work.system)),
        *("--disable-slash-commands", "--no-session-persistence", "--no-chrome"),
        *([f"--model={work.model}"] if work.model else []),
        *([f"--effort={work.effort}"] if work.effort else []),
    ]
    content: list[dict[str, Any]] = []
    for image in work.images:
        data = base64.b64encode(image.data).decode()
        source = {"type": "base64", "media_type": image.media_type, "data": data}
        content.append({"type": "image", "source": source})
    content.append({"type": "text", "text": work.prompt})
    # ANTHROPIC_API_KEY is not passed on: it would be billed in place of the subscription.
    sign_in = {"HOME": str(Path.home())} | variables("CLAUDE_CONFIG_DIR", "CLAUDE_CODE_OAUTH_TOKEN")
    message = {"type": "user", "message": {"role": "user", "content": content}}
    logs = {"XDG_CACHE_HOME": str(work.scratch.home)}  # or each start leaves a folder of logs
    return CommandLine(arguments, _SWITCHES | sign_in | logs, json.dumps(message) + "\n")


def _read(event: Any) -> Iterator[ProgramEvent]:
    match event:
        case {"type": "system", "subtype": "init", "tools": list(tools)}:
            if foreign := [name for name in tools if not name.startswith(_OURS)]:
                yield Unconfined(f"it has tools of its own ({', '.join(foreign)})")
        case {"type": "system", "subtype": "init"}:
            yield Unconfined("it did not list its tools")
        case {"type": "system", "subtype": "hook_started"}:
            yield Unconfined(f"it ran a hook ({event.get('hook_name')})")
        case {"type": "assistant", "message": {"id": id}}:
            yield Calling(id)
        case {"type": "user", "message": {"content": list(results)}}:
            yield from (Denied(str(each["content"])) for each in results if each.get("is_error"))
        case {"type": "result", "subtype": "success", "is_error": False, "usage": used}:
            read, written = used["cache_read_input_tokens"], used["cache_creation_input_tokens"]
            whole = used["input_tokens"] + read + written
            yield Counted(Tokens(whole, used["output_tokens"], read, written))
            yield Said(event["result"])
            yield Finished()
        case {"type": "result"}:  # signed out, its subtype is still `success`
            why = event.get("result") or " ".join(event.get("errors", ())) or event["subtype"]
            yield Failed(why, event.get("api_error_status"))


CLAUDE_CODE = Program(
    label="Claude Code",
    command="claude",
    package="@anthropic-ai/claude-code",
    sign_in="claude auth login",
    oldest=(2, 1, 358),
    quiet={"DISABLE_AUTOUPDATER": "1", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"},
    command_line=_command_line,
    read=_read,
    models=lambda _: [OWN_CHOICE, "haiku", "opus", "sonnet"],
)
