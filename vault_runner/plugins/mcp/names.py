"""What a server's tools are called. Providers take 64 ASCII letters, digits, `_` and `-`.

A name depends on nothing but its server and tool, since "Always allow" is kept by name.
"""

import hashlib
import re
import unicodedata

_LONGEST_NAME = 64
_LONGEST_LABEL = 24
_SERVER = rf"\bmcp__([A-Za-z0-9_-]{{1,{_LONGEST_LABEL}}}?)__"


def label_of(server: str) -> str:
    """The server's part of a tool name. It never contains `__`, which is the separator."""
    server = unicodedata.normalize("NFC", " ".join(server.split()))
    label = "_".join(re.findall(r"[A-Za-z0-9-]+", server))
    if server.isascii() and 0 < len(label) <= _LONGEST_LABEL:
        return label
    return _with_digest(label, server.casefold(), _LONGEST_LABEL)


def key_of(server: str) -> str:
    """A lookup key that is the same for every spelling of a server's name."""
    return label_of(server).lower()


def tool_name(server: str, tool: str) -> str:
    prefix = f"mcp__{label_of(server)}__"
    room, legal = _LONGEST_NAME - len(prefix), re.sub(r"[^A-Za-z0-9_-]", "_", tool)
    fits = legal == tool and len(tool) <= room
    return prefix + (tool if fits else _with_digest(legal, tool, room))


def servers_named_in(task: str) -> list[str]:
    return re.findall(_SERVER, task)


def tools_named_in(task: str) -> list[str]:
    """The full names in a prompt. `mcp__desk__*` and `mcp__desk__list_*` name no one tool."""
    found = re.finditer(rf"{_SERVER}[A-Za-z0-9_*-]*[A-Za-z0-9*]", task)
    names = (re.sub(r"\*\*$", "", each[0]) for each in found)  # the end of bold text
    return list(dict.fromkeys(name for name in names if "*" not in name))


def _with_digest(legal: str, original: str, room: int) -> str:
    digest = hashlib.sha256(original.encode(errors="replace")).hexdigest()[:6]
    return f"{legal[: room - 7].strip('_')}_{digest}".lstrip("_")
