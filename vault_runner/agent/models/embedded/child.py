"""The process that holds the embedded model: `python -m <this module> MODEL CONTEXT_TOKENS`.

It prepares and loads the model, writes lines of JSON (how far it is, and last the server or why
there is none), and ends when its standard input does.
"""

import ctypes
import json
import math
import os
import secrets
import signal
import sys
import threading
import time
import urllib.request
from dataclasses import asdict
from pathlib import Path
from typing import Any, TextIO

from vault_runner.agent.models.embedded import gguf_files
from vault_runner.agent.models.embedded.preparation import OnProgress, Stage, prepare
from vault_runner.agent.models.embedded.running import MAX_ANSWER_TOKENS, ModelServer
from vault_runner.errors import Refused

_PR_SET_PDEATHSIG = 1
_TELL_SECONDS = 0.25
_PROMPT_CACHE_MIB = 512

_started: list[Any] = []  # a server stops when nothing refers to it


def main(model: str, context_tokens: int) -> None:
    to_parent = os.fdopen(os.dup(1), "w", encoding="ascii")
    os.dup2(2, 1)  # the libraries log to stdout
    if sys.platform == "linux":  # loading holds the GIL, which would keep the thread waiting
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    try:
        path = prepare(model, _teller(to_parent))
        try:
            reply = asdict(_start_server(path, secrets.token_urlsafe(32), context_tokens))
        except (RuntimeError, ValueError) as error:
            reply = {"not_loaded": str(error)}
    except Refused as refusal:
        reply = {"refused": str(refusal)}
    print(json.dumps(reply), file=to_parent, flush=True)
    threading.Event().wait()


def _teller(to_parent: TextIO) -> OnProgress:
    told_at = -math.inf

    def tell(stage: Stage, done: int, total: int) -> None:
        nonlocal told_at
        if done >= total or time.monotonic() - told_at >= _TELL_SECONDS:
            told_at = time.monotonic()
            to_parent.write(json.dumps({"stage": stage, "done": done, "total": total}) + "\n")
            to_parent.flush()

    return tell


def _start_server(file: Path, key: str, context_tokens: int) -> ModelServer:
    import xllamacpp

    params = xllamacpp.CommonParams()
    params.model.path = str(file)
    params.hostnames, params.port, params.api_keys = ["127.0.0.1"], 0, [key]
    params.ui = params.endpoint_slots = False
    params.verbosity = 1  # errors alone: the log is read only to explain a failure
    params.n_ctx = min(context_tokens, gguf_files.context_length(file) or context_tokens)
    params.n_parallel, params.kv_unified = 1, True
    params.n_batch = params.n_ubatch  # a call that was given up is noticed between batches
    # With no test of likeness, the last prompt is always put in the cache before the next is read.
    params.cache_ram_mib, params.slot_prompt_similarity = _PROMPT_CACHE_MIB, 0
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = _threads()
    # Greedy decoding copies facts best, and gives the same answer each time.
    params.sampling.temp, params.n_predict = 0, MAX_ANSWER_TOKENS
    params.enable_reasoning = 0
    params.default_template_kwargs = {"enable_thinking": "false"}
    if gguf_files.architecture(file) == "smollm3":
        params.chat_template = Path(__file__).with_name("smollm3.jinja").read_text("utf-8")
    _started.append(server := xllamacpp.Server(params))

    request = urllib.request.Request(
        f"{server.listening_address}/props", headers={"Authorization": f"Bearer {key}"}
    )
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
        about = json.load(response)
    return ModelServer(
        url=f"{server.listening_address}/v1",
        key=key,
        context_tokens=about["default_generation_settings"]["n_ctx"],
        takes_tools=about["chat_template_caps"]["supports_tools"],
    )


def _threads() -> int:
    if value := os.environ.get("VAULT_RUNNER_MODEL_THREADS"):
        if not value.isdecimal() or not 1 <= int(value) <= 512:
            raise Refused(
                f'VAULT_RUNNER_MODEL_THREADS is "{value}". Set it from 1 to 512, or unset it.'
            )
        return int(value)
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    # Past four, half of the processors: the rest are often second threads, or slow cores.
    return min(usable or 1, max(4, (usable or 1) // 2), 16)


def _end_with_parent() -> None:
    while os.read(0, 1):
        pass
    os._exit(0)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
