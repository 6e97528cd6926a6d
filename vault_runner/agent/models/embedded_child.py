"""The process that holds the embedded model: `python -m <this module> MODEL`.

It answers each line of JSON on stdin with one on stdout, and ends when stdin does.
"""

import ctypes
import json
import os
import queue
import re
import signal
import sys
import threading
import zlib
from typing import Any

from vault_runner.agent.models.embedded_files import download
from vault_runner.errors import Refused

_PR_SET_PDEATHSIG = 1
_LOOP_RATIO = 3  # prose compresses to about a half, and a loop to far less


def main(model: str) -> None:
    replies = os.fdopen(os.dup(1), "w", encoding="ascii")
    os.dup2(2, 1)  # mistralrs logs to stdout
    requests = _listen()
    runner = None
    while True:
        request = json.loads(requests.get())
        try:
            runner = runner or _load(model)
            reply = _complete(runner, model, request["messages"], request["max_tokens"])
        except Refused as refusal:
            reply = {"refused": str(refusal)}
        print(json.dumps(reply), file=replies, flush=True)


def _listen() -> queue.SimpleQueue[bytes]:
    """Read requests in a thread, which ends the process as soon as the parent is gone."""
    if sys.platform == "linux":  # loading holds the GIL, which would keep that thread waiting
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def read() -> None:
        with open(0, "rb", closefd=False) as lines:
            for line in lines:
                requests.put(line)
        os._exit(0)

    threading.Thread(target=read, daemon=True).start()
    return requests


def _load(model: str) -> Any:
    folder = download(model)
    import mistralrs

    which: Any = mistralrs.Which.Plain(model_id=str(folder))  # its stub says Plain is no Which
    try:
        return mistralrs.Runner(
            which,
            in_situ_quant="Q8_0",  # on a CPU it reads a prompt several times faster than Q4_0
            max_seqs=1,
            prefix_cache_n=0,
            token_source="none",
        )
    except ValueError as error:
        raise Refused(
            f'Model "{model}" could not be loaded: {str(error).rstrip(".")}. Check that its files '
            "are whole and that there is enough free memory, or choose another model."
        ) from error


def _complete(
    runner: Any, model: str, messages: list[dict[str, str]], max_tokens: int
) -> dict[str, Any]:
    import mistralrs

    # Greedy decoding copies facts best: penalties on repeats garble numbers quoted from a note.
    # So only an answer that looped until its limit is made again, with a penalty.
    try:
        for penalty in (None, 0.3):
            response = runner.send_chat_completion_request(
                mistralrs.ChatCompletionRequest(
                    model="default",
                    messages=messages,
                    max_tokens=max_tokens,
                    temperature=0.1,
                    top_k=1,
                    frequency_penalty=penalty,
                )
            )
            if not _looped(response.choices[0]):
                break
    except ValueError as error:
        if limit := re.search(r"sequence length is greater than (\d+)", str(error)):
            raise Refused(
                f'The prompt is over the context length of model "{model}" ({limit[1]} tokens). '
                "Link fewer or shorter notes, or choose a larger model."
            ) from error
        raise Refused(
            f'Model "{model}" could not answer: {str(error).rstrip(".")}. Check that it is a chat '
            "(instruct) model, or choose another."
        ) from error
    choice, usage = response.choices[0], response.usage
    return {
        "id": f"embedded-{response.id}",
        "object": "chat.completion",
        "created": response.created,
        "model": model,
        "choices": [
            {
                "index": 0,
                "message": {"role": "assistant", "content": choice.message.content or ""},
                "finish_reason": choice.finish_reason,
            }
        ],
        "usage": {
            "prompt_tokens": usage.prompt_tokens,
            "completion_tokens": usage.completion_tokens,
            "total_tokens": usage.total_tokens,
        },
    }


def _looped(choice: Any) -> bool:
    text = (choice.message.content or "").encode()
    return choice.finish_reason == "length" and len(text) > _LOOP_RATIO * len(zlib.compress(text))


if __name__ == "__main__":
    main(sys.argv[1])
