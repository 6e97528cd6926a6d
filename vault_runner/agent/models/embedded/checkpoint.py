"""A model as its makers publish it: a folder of safetensors weights and JSON files."""

import json
import math
import struct
from dataclasses import dataclass
from pathlib import Path
from typing import Any

_NUMBER_BYTES = {"BF16": 2, "F16": 2, "F32": 4}
_MAX_HEADER_BYTES = 100_000_000  # the format's own limit


class NotConvertible(Exception):
    """The model may be sound, but has something that the conversion does not know."""


@dataclass(frozen=True)
class StoredTensor:
    name: str
    file: Path
    start: int
    number_type: str
    shape: tuple[int, ...]

    @property
    def size(self) -> int:
        return math.prod(self.shape) * _NUMBER_BYTES[self.number_type]


def read_json(folder: Path, name: str) -> dict[str, Any]:
    """Empty for a file that is not there."""
    file = folder / name
    return dict(json.loads(file.read_bytes())) if file.exists() else {}


def weight_files(folder: Path) -> list[Path]:
    if index := read_json(folder, "model.safetensors.index.json"):
        return [folder / name for name in sorted(set(index["weight_map"].values()))]
    return sorted(folder.glob("*.safetensors"))


def is_whole(folder: Path) -> bool:
    weights = weight_files(folder)
    needed = [folder / "config.json", folder / "tokenizer.json", *weights]
    return bool(weights) and all(file.is_file() for file in needed)


def stored_tensors(folder: Path) -> list[StoredTensor]:
    return [tensor for file in weight_files(folder) for tensor in _tensors_in(file)]


def _tensors_in(file: Path) -> list[StoredTensor]:
    with file.open("rb") as opened:
        (length,) = struct.unpack("<Q", opened.read(8).ljust(8, b"\xff"))
        if length > _MAX_HEADER_BYTES:
            raise ValueError(f"{file.name} is not a safetensors file")
        header = json.loads(opened.read(length))
    header.pop("__metadata__", None)
    tensors = []
    for name, about in header.items():
        if about["dtype"] not in _NUMBER_BYTES:
            raise NotConvertible(f"its weights are stored as {about['dtype']}")
        start = 8 + length + about["data_offsets"][0]
        tensors.append(StoredTensor(name, file, start, about["dtype"], tuple(about["shape"])))
        if start + tensors[-1].size > file.stat().st_size:
            raise ValueError(f"{file.name} is cut short")
    return tensors
