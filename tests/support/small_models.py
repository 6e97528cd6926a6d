"""Models with random weights, small enough to make in a test, and a hub that serves files."""

import hashlib
import json
import struct
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

CHAT = "{% for m in messages %}{{ m.content }}{% endfor %}"
WORDS = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}%s"
    r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)


def write_model(folder, family="llama", template=CHAT, **config):
    """Two layers in bfloat16, with a token for each byte. Gives the weights as they were stored."""
    import numpy as np

    config = {
        "model_type": family,
        "hidden_size": 64,
        "intermediate_size": 96,
        "num_hidden_layers": 2,
        "num_attention_heads": 4,
        "num_key_value_heads": 2,
        "max_position_embeddings": 512,
        "rms_norm_eps": 1e-5,
        "rope_theta": 1000.0,
        "vocab_size": 288,
        **config,
    }
    head = config.get("head_dim", 16)
    shapes = {"model.embed_tokens.weight": (288, 64), "model.norm.weight": (64,)}
    shapes["lm_head.weight"] = (288, 64)
    layer = {
        "input_layernorm.weight": (64,),
        "post_attention_layernorm.weight": (64,),
        "self_attn.o_proj.weight": (64, 4 * head),
        "mlp.gate_proj.weight": (96, 64),
        "mlp.up_proj.weight": (96, 64),
        "mlp.down_proj.weight": (64, 96),
    }
    for name, heads in {"q": 4, "k": 2, "v": 2}.items():
        layer[f"self_attn.{name}_proj.weight"] = (heads * head, 64)
        if family == "qwen2":
            layer[f"self_attn.{name}_proj.bias"] = (heads * head,)
        if family == "qwen3" and name != "v":
            layer[f"self_attn.{name}_norm.weight"] = (head,)
    for number in range(config["num_hidden_layers"]):
        shapes |= {f"model.layers.{number}.{name}": shape for name, shape in layer.items()}

    random, weights, header, data = np.random.default_rng(1), {}, {}, b""
    for name, shape in shapes.items():
        numbers = random.normal("norm" in name, 0.2, shape).astype(np.float32)
        stored = (numbers.view(np.uint32) >> 16).astype("<u2")
        weights[name] = (stored.astype(np.uint32) << 16).view(np.float32)
        offsets = [len(data), len(data) + stored.nbytes]
        header[name] = {"dtype": "BF16", "shape": shape, "data_offsets": offsets}
        data += stored.tobytes()
    folder.mkdir(parents=True, exist_ok=True)
    start = json.dumps(header).encode()
    (folder / "model.safetensors").write_bytes(struct.pack("<Q", len(start)) + start + data)
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "tokenizer.json").write_text(json.dumps(_tokenizer(family)))
    settings = {"eos_token": "<|im_end|>", "chat_template": template}
    (folder / "tokenizer_config.json").write_text(json.dumps(settings))
    return weights


def _tokenizer(family):
    visible = [*range(33, 127), *range(161, 173), *range(174, 256)]
    letters = [chr(code) for code in (*visible, *range(256, 256 + 256 - len(visible)))]
    pattern = WORDS % ("" if family.startswith("qwen") else "{1,3}")
    steps = [{"type": "Split", "pattern": {"Regex": pattern}}, {"type": "ByteLevel"}]
    vocabulary = {text: number for number, text in enumerate([*letters, "ab"])}
    return {
        "added_tokens": [{"id": 257, "content": "<|im_end|>", "special": True}],
        "pre_tokenizer": {"type": "Sequence", "pretokenizers": steps},
        "model": {"type": "BPE", "vocab": vocabulary, "merges": [["a", "b"]]},
    }


class LocalHub(ThreadingHTTPServer):
    """`repositories` holds each one's files, or the status to refuse it with."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _HubHandler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repositories = {}
        self.requests = []
        self.sent = []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()


class _HubHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        path = urlsplit(self.path).path.removeprefix("/api/models")
        owner, name, action, _, file = [*path.strip("/").split("/", 4), "", "", "", ""][:5]
        files = self.server.repositories.get(f"{owner}/{name}", 404)
        if isinstance(files, int):
            return self._send(files, b"", {"X-Error-Code": "RepoNotFound"} if files == 404 else {})
        if action == "tree":
            listed = [
                {"type": "file", "path": path, "size": len(data), "oid": "0"}
                for path, data in files.items()
            ]
            return self._send(200, json.dumps(listed).encode(), {})
        if self.command == "GET":
            self.server.sent.append(file)
        etag = hashlib.sha256(files[file]).hexdigest()
        return self._send(200, files[file], {"ETag": etag, "X-Repo-Commit": "a" * 40})

    do_HEAD = do_GET

    def _send(self, status, body, headers):
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(body)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def log_message(self, *arguments):
        pass
