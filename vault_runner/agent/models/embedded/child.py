"""The process that holds the embedded model: `python -m <this module> MODEL CONTEXT_TOKENS`.

It prepares and loads the model, writes one line of JSON (the server, or why there is none), and
ends when its standard input does.
"""

import ctypes
import json
import os
import secrets
import signal
import sys
import threading
from dataclasses import asdict

from vault_runner.agent.models.embedded import llama_server, mistralrs_server
from vault_runner.agent.models.embedded.preparation import prepare
from vault_runner.errors import Refused

_PR_SET_PDEATHSIG = 1


def main(model: str, context_tokens: int) -> None:
    to_parent = os.fdopen(os.dup(1), "w", encoding="ascii")
    os.dup2(2, 1)  # the libraries log to stdout
    if sys.platform == "linux":  # loading holds the GIL, which would keep the thread waiting
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    try:
        path = prepare(model)
        start = mistralrs_server.start if path.is_dir() else llama_server.start
        try:
            reply = asdict(start(path, secrets.token_urlsafe(32), context_tokens))
        except (RuntimeError, ValueError) as error:
            reply = {"not_loaded": str(error)}
    except Refused as refusal:
        reply = {"refused": str(refusal)}
    print(json.dumps(reply), file=to_parent, flush=True)
    threading.Event().wait()


def _end_with_parent() -> None:
    while os.read(0, 1):
        pass
    os._exit(0)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
