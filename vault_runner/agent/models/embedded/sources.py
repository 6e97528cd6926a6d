"""What a model's name stands for: files on this machine, or files still to download."""

import hashlib
import os
import re
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path

from platformdirs import user_cache_path

from vault_runner.agent.models.embedded import checkpoint, families, gguf_files, hub
from vault_runner.agent.models.embedded.convert import BYTES_PER_WEIGHT
from vault_runner.errors import Refused

DEFAULT_MODEL = "HuggingFaceTB/SmolLM3-3B"
_READY_MADE = {DEFAULT_MODEL: "ggml-org/SmolLM3-3B-GGUF"}  # a third of the download
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)
_WITH_CHOICE = re.compile(r"(.{2,}):([\w.-]+)", re.ASCII)
# Repositories also hold ONNX copies and training logs, many times the size of the weights.
_CHECKPOINT_FILE = re.compile(
    r"(?!trainer_state|consolidated|.*_results\.json)[^/]+\.(safetensors|json|jinja)"
)


@dataclass(frozen=True)
class ModelSource:
    """A GGUF file, a folder of safetensors, or the downloads that will make one of them."""

    path: Path | None = None
    repository: str = ""
    downloads: dict[str, int] = field(default_factory=dict)
    """Sizes by name. Weights come last, so a folder that has them has the rest."""
    converted: Path | None = None
    """Where safetensors go as a GGUF file. None if the source is one."""
    quantisation: str | None = None


def check_installed() -> None:
    if not all(map(find_spec, ("huggingface_hub", "xllamacpp", "gguf"))):
        raise Refused(
            'The embedded provider needs the "local" extra, which is not installed. Run '
            '`pip install ".[local]"` in the Vault Runner folder. If pip finds no xllamacpp for '
            "this platform, install Ollama or LM Studio and choose that provider."
        )


def is_hub_name(model: str) -> bool:
    """Whether it reads as a Hugging Face name, which is downloaded unless it is here."""
    name, _ = _split(model)
    return bool(_HUB_NAME.fullmatch(name)) and not name.lower().endswith(".gguf")


def is_here(model: str) -> bool:
    with suppress(Refused, OSError, ValueError, LookupError, TypeError):
        return find_here(model) is not None
    return False


def takes_tools(model: str) -> bool:
    """Known without loading it. Its chat template must have a place for them, or they are lost."""
    with suppress(Refused, OSError, ValueError, LookupError, TypeError):  # the run will say why
        if (source := find_here(model)) and (path := source.path):
            if path.is_dir():
                family = checkpoint.read_json(path, "config.json")["model_type"]
                template = families.chat_template(path)
            else:
                family, template = gguf_files.architecture(path), gguf_files.chat_template(path)
            return family == "smollm3" or "tools" in (template or "")
    return "smollm2" not in model.lower()


def find_here(model: str) -> ModelSource | None:
    """The model, if it needs no download. Never touches the network."""
    check_installed()
    name, choice = _split(model)
    path = Path(name).expanduser()
    if name and os.path.exists(path):
        return _at_path(model, path.absolute(), choice)
    if not is_hub_name(model):
        raise Refused(
            f'Model "{model}" was not found: it is not a file, a folder or a Hugging Face name. '
            'Give the full path of a .gguf file or a folder, or a name like "owner/model".'
        )
    converted = _converted_file(name.replace("/", "--"), choice)
    if converted.exists():
        return ModelSource(converted)
    for repository in _repositories(name, choice):
        if (folder := hub.cached(repository)) and (file := _gguf_in(folder, choice)):
            return ModelSource(file)
    if (folder := hub.cached(name)) and checkpoint.is_whole(folder):
        return ModelSource(folder, converted=converted, quantisation=_quantisation(model, choice))
    return None


def find_on_hub(model: str) -> ModelSource:
    """What to download, for a model that `find_here` did not find."""
    name, choice = _split(model)
    for repository in _repositories(name, choice)[:-1]:
        with suppress(Refused):  # a mirror may carry the original alone
            if source := _gguf_on_hub(repository, hub.offered(repository), None):
                return source
    sizes = hub.offered(name)
    if source := _gguf_on_hub(name, sizes, choice):
        return source
    files = sorted(filter(_CHECKPOINT_FILE.fullmatch, sizes), key=is_weights)
    if not any(map(is_weights, files)):
        raise _no_such_file(model, gguf_files.models_among(sizes))
    return ModelSource(
        repository=name,
        downloads={file: sizes[file] for file in files},
        converted=_converted_file(name.replace("/", "--"), choice),
        quantisation=_quantisation(model, choice),
    )


def is_weights(name: str) -> bool:
    return name.endswith(".safetensors")


def _split(model: str) -> tuple[str, str | None]:
    """The name, and the quantisation or file that is chosen after a colon."""
    if not os.path.exists(os.path.expanduser(model)) and (match := _WITH_CHOICE.fullmatch(model)):
        return match[1], match[2]
    return model, None


def _repositories(name: str, choice: str | None) -> list[str]:
    return [_READY_MADE[name], name] if name in _READY_MADE and not choice else [name]


def _at_path(model: str, path: Path, choice: str | None) -> ModelSource:
    if path.is_dir() and checkpoint.is_whole(path):
        files = [*checkpoint.weight_files(path), *path.glob("*.json"), *path.glob("*.jinja")]
        state = sorted((file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files)
        converted = _converted_file(f"folder-{_digest(path.resolve())}", choice, _digest(state))
        if converted.exists():
            return ModelSource(converted)
        return ModelSource(path, converted=converted, quantisation=_quantisation(model, choice))
    if not (file := _gguf_in(path, choice) if path.is_dir() else path):
        raise _no_such_file(model, gguf_files.models_among(os.listdir(path)))
    if not gguf_files.is_gguf(file):
        raise Refused(
            f'Model "{model}" is not a GGUF file. Name a .gguf file, or the folder that holds '
            "config.json, tokenizer.json and the .safetensors weights."
        )
    return ModelSource(file)


def _gguf_in(folder: Path, choice: str | None) -> Path | None:
    files = [*folder.glob("*.gguf"), *folder.glob("*/*.gguf")]
    names = {file.relative_to(folder).as_posix() for file in files if file.is_file()}
    whole = [n for n in gguf_files.models_among(names) if names.issuperset(gguf_files.parts(n))]
    return folder / name if (name := gguf_files.choose(whole, choice)) else None


def _gguf_on_hub(repository: str, sizes: dict[str, int], choice: str | None) -> ModelSource | None:
    if not (name := gguf_files.choose(gguf_files.models_among(sizes), choice)):
        return None
    downloads = {part: sizes.get(part, 0) for part in gguf_files.parts(name)}
    return ModelSource(repository=repository, downloads=downloads)


def _no_such_file(model: str, models: list[str]) -> Refused:
    if not models:
        return Refused(
            f'"{model}" holds no model: it needs a .gguf file, or config.json, tokenizer.json '
            "and all the .safetensors weights. Name the folder or repository that has them."
        )
    return Refused(
        f'Model "{model}" does not pick out one of its files. After a colon, give the '
        f"quantisation or the name of one of these: {', '.join(models[:30])}."
    )


def _quantisation(model: str, choice: str | None) -> str | None:
    if choice and choice.upper() not in BYTES_PER_WEIGHT:
        raise Refused(
            f'Model "{model}" has safetensors weights, which cannot be converted to {choice}. '
            f"Choose one of {', '.join(BYTES_PER_WEIGHT)}, or name a GGUF repository."
        )
    return choice and choice.upper()


def _converted_file(name: str, choice: str | None, version: str = "model") -> Path:
    """Each is alone in its folder, but for a lock and for versions that it replaces."""
    cache = os.environ.get("VAULT_RUNNER_MODELS") or user_cache_path("vault-runner") / "models"
    return Path(cache, f"{name}--{choice.upper()}" if choice else name, f"{version}.gguf")


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:16]
