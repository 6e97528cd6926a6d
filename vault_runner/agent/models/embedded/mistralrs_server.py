"""Chat Completions from mistralrs, for safetensors that cannot be converted. It takes no tools."""

import json
import secrets
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any

from vault_runner.agent.models.embedded.checkpoint import read_json
from vault_runner.agent.models.embedded.running import MAX_ANSWER_TOKENS, ModelServer


def start(folder: Path, key: str, context_tokens: int) -> ModelServer:
    import mistralrs

    which: Any = mistralrs.Which.Plain(model_id=str(folder))  # its stub says Plain is no Which
    runner = mistralrs.Runner(
        which,
        in_situ_quant="Q8_0",  # on a CPU it reads a prompt several times faster than Q4_0
        max_seqs=1,
        prefix_cache_n=0,
        token_source="none",
    )

    class Handler(BaseHTTPRequestHandler):
        timeout = 60  # calls are served one at a time, so a silent caller must not hold the rest

        def do_POST(self) -> None:
            given = self.headers.get("Authorization", "").encode()
            if secrets.compare_digest(given, f"Bearer {key}".encode()):
                request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                status, reply = _answer(runner, request)
            else:
                status, reply = 401, {"error": {"code": 401, "message": "The key is wrong."}}
            body = json.dumps(reply).encode()
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    server = HTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    longest = read_json(folder, "config.json").get("max_position_embeddings", context_tokens)
    return ModelServer(f"http://127.0.0.1:{server.server_port}/v1", key, longest, False)


def _answer(runner: Any, request: dict[str, Any]) -> tuple[int, dict[str, Any]]:
    import mistralrs

    schema = request.get("response_format", {}).get("json_schema", {}).get("schema")
    limit = request.get("max_tokens") or request.get("max_completion_tokens")
    try:
        response = runner.send_chat_completion_request(
            mistralrs.ChatCompletionRequest(
                model="default",
                messages=[
                    {"role": each["role"], "content": each.get("content") or ""}
                    for each in request["messages"]
                ],
                max_tokens=limit or MAX_ANSWER_TOKENS,
                temperature=0.1,
                top_k=1,
                frequency_penalty=request.get("frequency_penalty"),
                grammar=schema and json.dumps(schema),
                grammar_type=schema and "json_schema",
            )
        )
    except ValueError as error:
        too_long = "sequence length is greater than" in str(error)
        message = f"The prompt is over the context length: {error}" if too_long else str(error)
        return 400, {"error": {"message": message}}
    choice, usage = response.choices[0], response.usage
    message_out = {"role": "assistant", "content": choice.message.content or ""}
    return 200, {
        "id": f"embedded-{response.id}",
        "object": "chat.completion",
        "created": response.created,
        "model": request.get("model", ""),
        "choices": [{"index": 0, "message": message_out, "finish_reason": choice.finish_reason}],
        "usage": {
            "prompt_tokens": usage.prompt_tokens,
            "completion_tokens": usage.completion_tokens,
            "total_tokens": usage.total_tokens,
        },
    }
