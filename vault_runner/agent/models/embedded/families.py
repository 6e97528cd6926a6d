"""The families of model that can be converted, and how llama.cpp wants each described."""

from pathlib import Path
from typing import Any

from vault_runner.agent.models.embedded.checkpoint import NotConvertible, read_json

# `model_type` in config.json is also llama.cpp's name for each of these.
FAMILIES = ("llama", "smollm3", "qwen2", "qwen3")

_WORDS = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}%s"
    r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
# llama.cpp has the rules for splitting text into words built in, and knows each by a name.
_SPLITTERS = {
    ("Digits", "ByteLevel"): "smollm",
    (_WORDS % "{1,3}", "ByteLevel"): "llama-bpe",
    (_WORDS % "", "ByteLevel"): "qwen2",
}


class Description:
    """All of a model but its weights. Raises NotConvertible rather than guess."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.config = config = read_json(folder, "config.json")
        self.family: str = config.get("model_type", "unnamed")
        if self.family not in FAMILIES:
            raise NotConvertible(f'its architecture is "{self.family}"')
        self.heads: int = config["num_attention_heads"]
        self.head_size: int = config.get("head_dim") or config["hidden_size"] // self.heads
        self.rope: dict[str, Any] = {
            "rope_theta": config.get("rope_theta", 10000),
            **(config.get("rope_parameters") or config.get("rope_scaling") or {}),
        }
        self.rope_type: str = self.rope.get("rope_type") or self.rope.get("type") or "default"
        self._check_config()
        self._tokenizer = read_json(folder, "tokenizer.json")
        self._tokenizer_config = read_json(folder, "tokenizer_config.json")
        self._splitter = self._find_splitter()

    @property
    def pairs_rotary_halves(self) -> bool:
        """Whether llama.cpp rotates neighbouring numbers, where the original rotates halves."""
        return self.family in ("llama", "smollm3")

    def write(self, out: Any) -> None:
        """Add the model's shape and vocabulary to a GGUFWriter."""
        config = self.config
        out.add_block_count(config["num_hidden_layers"])
        out.add_context_length(config["max_position_embeddings"])
        out.add_embedding_length(config["hidden_size"])
        out.add_feed_forward_length(config["intermediate_size"])
        out.add_head_count(self.heads)
        out.add_head_count_kv(config.get("num_key_value_heads") or self.heads)
        out.add_key_length(self.head_size)
        out.add_value_length(self.head_size)
        out.add_rope_dimension_count(self.head_size)
        out.add_rope_freq_base(self.rope["rope_theta"])
        out.add_layer_norm_rms_eps(config["rms_norm_eps"])
        self._write_vocabulary(out)
        if template := chat_template(self._folder):
            out.add_chat_template(template)

    def _check_config(self) -> None:
        config = self.config
        if config.get("quantization_config") or config.get("quantization"):
            raise NotConvertible("its weights are quantised already")
        if self.rope_type != "default" and (self.family, self.rope_type) != ("llama", "llama3"):
            raise NotConvertible(f'it scales positions by "{self.rope_type}"')
        if config.get("use_sliding_window") or config.get("hidden_act", "silu") != "silu":
            raise NotConvertible("its layers differ from those of its family")
        if config.get("no_rope_layer_interval", 4) != 4:  # llama.cpp has SmolLM3's built in
            raise NotConvertible("its layers differ from those of its family")

    def _find_splitter(self) -> str:
        steps = (self._tokenizer.get("pre_tokenizer") or {}).get("pretokenizers", [])
        rules = tuple(step.get("pattern", {}).get("Regex", step["type"]) for step in steps)
        if self._tokenizer["model"].get("type") != "BPE" or rules not in _SPLITTERS:
            raise NotConvertible("its tokenizer is of another kind")
        return _SPLITTERS[rules]

    def _write_vocabulary(self, out: Any) -> None:
        from gguf import TokenType

        model = self._tokenizer["model"]
        size = self.config["vocab_size"]  # the weights may have rows to spare
        tokens = [(f"[PAD{number}]", TokenType.UNUSED) for number in range(size)]
        for text, number in model["vocab"].items():
            tokens[number] = (text, TokenType.NORMAL)
        for added in self._tokenizer.get("added_tokens", []):
            kind = TokenType.CONTROL if added["special"] else TokenType.USER_DEFINED
            tokens[added["id"]] = (added["content"], kind)
        out.add_tokenizer_model("gpt2")
        out.add_tokenizer_pre(self._splitter)
        out.add_token_list([text for text, _ in tokens])
        out.add_token_types([kind for _, kind in tokens])
        out.add_token_merges([m if isinstance(m, str) else " ".join(m) for m in model["merges"]])

        numbers = {text: number for number, (text, _) in enumerate(tokens)}
        for role, add in (("bos", out.add_bos_token_id), ("eos", out.add_eos_token_id)):
            named = self._tokenizer_config.get(f"{role}_token")
            text = named["content"] if isinstance(named, dict) else named
            number = numbers.get(text or "", self.config.get(f"{role}_token_id"))
            if number is not None:
                add(number[0] if isinstance(number, list) else number)
        out.add_add_bos_token(False)  # a chat template writes it where the model wants one


def chat_template(folder: Path) -> str | None:
    if (file := folder / "chat_template.jinja").exists():
        return file.read_text("utf-8")
    template = read_json(folder, "tokenizer_config.json").get("chat_template")
    if isinstance(template, list):
        template = {each["name"]: each["template"] for each in template}.get("default")
    return str(template) if template else None
