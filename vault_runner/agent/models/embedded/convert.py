"""Writing safetensors weights as a GGUF file, a few megabytes at a time."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from vault_runner.agent.models.embedded.checkpoint import (
    NotConvertible,
    StoredTensor,
    stored_tensors,
)
from vault_runner.agent.models.embedded.families import Description
from vault_runner.files import flush_to_disk

BYTES_PER_WEIGHT = {"Q4_0": 18 / 32, "Q5_0": 22 / 32, "Q8_0": 34 / 32, "F16": 2.0}
_BLOCK = 32  # weights are quantised in blocks of this many, and tensors are aligned to it
_NUMBERS_AT_ONCE = 2**18


@dataclass(frozen=True)
class _Tensor:
    name: str
    kind: str
    stored: StoredTensor


class Conversion:
    """Checks the whole model when it is made, so that `write` does not fail half-way."""

    def __init__(self, folder: Path, quantisation: str | None) -> None:
        import gguf

        self._model = model = Description(folder)
        stored = [each for each in stored_tensors(folder) if not each.name.endswith(".inv_freq")]
        weights = sum(math.prod(each.shape) for each in stored)
        # A small model loses too much at four bits, and is quick at eight.
        quantisation = quantisation or ("Q4_0" if weights > 1e9 else "Q8_0")
        architecture = gguf.MODEL_ARCH[model.family.upper()]
        names = gguf.get_tensor_name_map(architecture, model.config["num_hidden_layers"])
        self._tensors = []
        for each in stored:
            if not (name := names.get_name(each.name, try_suffixes=(".weight", ".bias"))):
                raise NotConvertible(f'it has weights called "{each.name}"')
            self._tensors.append(_Tensor(name, _kind(name, each.shape, quantisation), each))
        self.bytes_to_read = sum(each.size for each in stored)
        self.bytes_to_write = sum(_size(each) for each in self._tensors)

    def write(self, file: Path, advance: Callable[[int], None]) -> None:
        """`advance` is told each further count of bytes read."""
        import gguf

        kinds = gguf.GGMLQuantizationType
        factors = self._rope_factors()
        header = gguf.GGUFWriter(file, self._model.family)
        self._model.write(header)
        for tensor in self._tensors:
            shape, kind = tensor.stored.shape, kinds[tensor.kind]
            header.add_tensor_info(tensor.name, shape, factors.dtype, _size(tensor), kind)
        if factors.size:
            header.add_tensor_info(
                "rope_freqs.weight", factors.shape, factors.dtype, factors.nbytes
            )
        try:
            header.write_header_to_file()
            header.write_kv_data_to_file()
            header.write_ti_data_to_file()
        finally:
            header.close()
        with file.open("ab") as out:  # the writer would want each tensor whole, in memory
            for tensor in self._tensors:
                out.write(bytes(-out.tell() % _BLOCK))
                for rows, size in self._rows(tensor):
                    out.write(gguf.quantize(rows, kinds[tensor.kind]).tobytes())
                    advance(size)
            out.write(bytes(-out.tell() % _BLOCK) + factors.tobytes())
            out.write(bytes(-out.tell() % _BLOCK))
            out.flush()
            flush_to_disk(out.fileno())

    def _rows(self, tensor: _Tensor) -> Iterator[tuple[Any, int]]:
        """Runs of whole attention heads, as 32-bit numbers, each with the bytes read for it."""
        import numpy as np

        stored, head = tensor.stored, self._model.head_size
        width = math.prod(stored.shape[1:])
        row_bytes = stored.size // stored.shape[0]
        step = head * max(1, _NUMBERS_AT_ONCE // (head * width))
        rotated = tensor.name.split(".")[-2] in ("attn_q", "attn_k")
        with stored.file.open("rb") as file:
            file.seek(stored.start)
            for first in range(0, stored.shape[0], step):
                data = file.read(row_bytes * min(step, stored.shape[0] - first))
                rows: Any
                if stored.number_type == "BF16":  # the upper half of a 32-bit number
                    rows = (np.frombuffer(data, "<u2").astype(np.uint32) << 16).view(np.float32)
                else:
                    number = "<f2" if stored.number_type == "F16" else "<f4"
                    rows = np.frombuffer(data, number).astype(np.float32)
                if rotated and self._model.pairs_rotary_halves:
                    rows = rows.reshape(-1, 2, head // 2, width).transpose(0, 2, 1, 3)
                yield rows.reshape(-1, width), len(data)

    def _rope_factors(self) -> Any:
        """By how much Llama 3 slows each rotation to reach its long context. Else empty."""
        import numpy as np

        rope, head = self._model.rope, self._model.head_size
        if self._model.rope_type != "llama3":
            return np.empty(0, np.float32)
        wavelengths = 2 * math.pi * rope["rope_theta"] ** (np.arange(0, head, 2) / head)
        turns = rope["original_max_position_embeddings"] / wavelengths
        bounds = rope["low_freq_factor"], rope["high_freq_factor"]
        return (1 / np.interp(turns, bounds, (1 / rope["factor"], 1))).astype(np.float32)


def _kind(name: str, shape: tuple[int, ...], quantisation: str) -> str:
    if len(shape) == 1:
        return "F32"
    if quantisation == "F16" or shape[-1] % _BLOCK:
        return "F16"
    # Errors in these two reach every token's choice directly.
    return "Q8_0" if name in ("token_embd.weight", "output.weight") else quantisation


def _size(tensor: _Tensor) -> int:
    return int(math.prod(tensor.stored.shape) * BYTES_PER_WEIGHT.get(tensor.kind, 4))
