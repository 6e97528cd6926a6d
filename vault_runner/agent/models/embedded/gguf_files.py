"""GGUF files: which of a repository's to take, and what one says that it is."""

import mmap
import re
from collections.abc import Iterable
from pathlib import Path

# Best first for a CPU. Q4_0 reads a prompt fastest; the later ones are larger.
_PREFERRED = ("Q4_0", "Q4_K_M", "Q4_K_S", "Q5_K_M", "Q6_K", "Q8_0", "F16", "BF16")
_PART = re.compile(r"-(\d{5})-of-(\d{5})(?=\.gguf$)")
_HEADER_BYTES = 2**25  # room for the largest vocabularies
_NUMBER, _TEXT = 4, 8  # the format's codes for these types of value


def models_among(names: Iterable[str]) -> list[str]:
    """Each model's file, or its first part. An `mmproj` file only adds sight to a model."""
    return sorted(
        name
        for name in names
        if name.lower().endswith(".gguf") and "mmproj" not in name and parts(name)[0] == name
    )


def choose(models: list[str], wanted: str | None) -> str | None:
    """The file of that name or quantisation. With none wanted, the best for a CPU."""
    for label in [wanted] if wanted else _PREFERRED:
        word = re.compile(rf"(^|[-_./]){re.escape(label)}($|[-./])", re.IGNORECASE)
        if matches := [name for name in models if word.search(name)]:
            return min(matches, key=len)
    return models[0] if len(models) == 1 and not wanted else None


def parts(name: str) -> list[str]:
    """All the files of a model that is split in several."""
    if not (part := _PART.search(name)):
        return [name]
    return [_PART.sub(f"-{n:05}-of-{part[2]}", name) for n in range(1, max(int(part[2]), 1) + 1)]


def is_gguf(file: Path) -> bool:
    with file.open("rb") as opened:
        return opened.read(4) == b"GGUF"


def architecture(file: Path) -> str:
    return _value(file, "general.architecture", _TEXT).decode(errors="replace")


def chat_template(file: Path) -> str:
    return _value(file, "tokenizer.chat_template", _TEXT).decode(errors="replace")


def context_length(file: Path) -> int:
    return int.from_bytes(_value(file, f"{architecture(file)}.context_length", _NUMBER), "little")


def _value(file: Path, key: str, kind: int) -> bytes:
    """Empty if it is not there. The gguf library would parse the whole vocabulary, for seconds."""
    marker = len(key).to_bytes(8, "little") + key.encode() + kind.to_bytes(4, "little")
    with file.open("rb") as opened, mmap.mmap(opened.fileno(), 0, access=mmap.ACCESS_READ) as data:
        if (found := data.find(marker, 0, _HEADER_BYTES)) < 0:
            return b""
        data.seek(found + len(marker))
        length = int.from_bytes(data.read(8), "little") if kind == _TEXT else 4
        return data.read(min(length, _HEADER_BYTES))
