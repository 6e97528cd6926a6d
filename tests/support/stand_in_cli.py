"""Run as a script, in Claude Code's place: `stand_in_cli.py FOLDER ARGUMENTS...`.

It takes the next list of steps from FOLDER/script.json, and logs what it sees to FOLDER/log.
"""

import json
import os
import signal
import subprocess
import sys
import time
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit


def log(**entry):
    with (folder / "log").open("a") as file:
        print(json.dumps(entry), file=file)


def file_after(option):
    return Path(arguments[arguments.index(option) + 1]).read_text()


def post(method, token=None, **params):
    connection = HTTPConnection(urlsplit(url).netloc)
    headers = {"content-type": "application/json", "accept": "application/json, text/event-stream"}
    headers["authorization"] = f"Bearer {token or os.environ['VAULT_RUNNER_RUN_TOKEN']}"
    body = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    connection.request("POST", "/mcp", json.dumps(body), headers)
    reply = connection.getresponse()
    return json.load(reply)["result"] if reply.status == 200 else reply.status


if __name__ == "__main__":
    folder, arguments = Path(sys.argv[1]), sys.argv[2:]
    if arguments == ["--version"]:
        log(asked="version")
        sys.exit(print((folder / "version").read_text()))
    steps, *later = json.loads((folder / "script.json").read_text())
    (folder / "script.json").write_text(json.dumps(later or [steps]))
    url = json.loads(file_after("--mcp-config"))["mcpServers"].get("vault", {}).get("url")
    log(
        pid=os.getpid(),
        url=url,
        folder=os.getcwd(),
        files=os.listdir(),
        environment=dict(os.environ),
        arguments=arguments,
        system=file_after("--system-prompt-file"),
        prompt=json.load(sys.stdin)["message"]["content"][-1]["text"],
        tools=[tool["name"] for tool in post("tools/list")["tools"]] if url else [],
    )
    for step in steps:
        match step:
            case {"call": name, **rest}:
                log(result=post("tools/call", name=name, **rest))
            case "hang":
                signal.signal(signal.SIGTERM, signal.SIG_IGN)
                log(
                    child=subprocess.Popen([sys.executable, "-c", "import time;time.sleep(99)"]).pid
                )
                time.sleep(99)
            case {"crash": said}:
                sys.exit(said)
            case _:
                print(step if isinstance(step, str) else json.dumps(step), flush=True)
