"""An MCP server of the handshake era that starts at once and can misbehave: `mcp_bare.py LOG`.

It adds its process id to LOG. With `stubborn` after that, it starts a child and neither will end.
"""

import json
import os
import signal
import subprocess
import sys
import time

ODD_NAMES = ["files.read", "files/read", "files_read", "x" * 80, "x" * 81, "検索"]
PAGES = {None: ["about", "hang", "crash", "fail", "picture"], "more": ODD_NAMES}


def result_of(method, given):
    if method == "initialize":
        info = {"name": "bare", "version": "1"}
        return {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": info}
    if method == "tools/list":
        rest = {"inputSchema": {"type": "object"}, "annotations": {"readOnlyHint": True}}
        tools = [{"name": name, **rest} for name in PAGES[given.get("cursor")]]
        return {"tools": tools} | ({} if given.get("cursor") else {"nextCursor": "more"})
    if given["name"] == "crash":
        sys.exit("out of cheese")
    if given["name"] == "picture":
        return {"content": [{"type": "image", "data": "AAAA", "mimeType": "image/png"}]}
    about = json.dumps({"env": dict(os.environ), "cwd": os.getcwd()})
    text = about if given["name"] == "about" else f"{given['name']} was called"
    return {"content": [{"type": "text", "text": text}], "isError": given["name"] == "fail"}


def serve():
    print("A banner, which is not JSON", flush=True)
    for line in sys.stdin.buffer:
        message = json.loads(line)
        method, given = message["method"], message.get("params") or {}
        if "id" not in message or given.get("name") == "hang":
            continue
        if method in ("initialize", "tools/list", "tools/call"):
            reply = {"result": result_of(method, given)}
        else:
            reply = {"error": {"code": -32601, "message": "Method not found"}}
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **reply}), flush=True)


if __name__ == "__main__":
    ids, stubborn = [os.getpid()], "stubborn" in sys.argv
    if stubborn:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        ids.append(subprocess.Popen([sys.executable, "-c", "import time; time.sleep(90)"]).pid)
    with open(sys.argv[1], "a", encoding="utf-8") as log:
        print(*ids, file=log)
    serve()
    time.sleep(90 * stubborn)
