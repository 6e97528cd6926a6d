"""Making a model ready to load: downloading it and converting it, each once."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from filelock import FileLock

from vault_runner.agent.models.embedded import hub, sources
from vault_runner.agent.models.embedded.checkpoint import NotConvertible, weight_files
from vault_runner.agent.models.embedded.convert import BYTES_PER_WEIGHT, Conversion
from vault_runner.agent.models.embedded.families import Description
from vault_runner.agent.models.embedded.sources import ModelSource
from vault_runner.errors import Refused

Stage = Literal["downloading", "converting"]
OnProgress = Callable[[Stage, int, int], None]
"""Told the stage, its bytes done and its total. It may raise, to stop the work."""

_SPARE_BYTES = 200_000_000


@dataclass(frozen=True)
class WorkLeft:
    download_bytes: int = 0
    convert_bytes: int = 0
    """The size of the weights to convert, once they are here."""

    @property
    def ready(self) -> bool:
        return not (self.download_bytes or self.convert_bytes)


def is_ready(model: str) -> bool:
    """Whether the model can be loaded as it is. Never touches the network."""
    with _as_refusals(model):
        return (source := sources.find_here(model)) is not None and _work(model, source).ready


def prepare(model: str, progress: OnProgress = lambda stage, done, total: None) -> Path:
    """The model's GGUF file. This blocks."""
    with _as_refusals(model):
        source = sources.find_here(model) or sources.find_on_hub(model)
        path = source.path or _download(model, source, progress)
        if not source.converted:
            return path
        _convert(model, Conversion(path, source.quantisation), source.converted, progress)
        return source.converted


def _work(model: str, source: ModelSource) -> WorkLeft:
    if not source.path:
        weights = sum(size for name, size in source.downloads.items() if sources.is_weights(name))
        return WorkLeft(sum(_missing(source).values()), weights)
    if source.converted:
        Conversion(source.path, source.quantisation)  # refuses what cannot be converted
        return WorkLeft(0, sum(file.stat().st_size for file in weight_files(source.path)))
    return WorkLeft()


def _missing(source: ModelSource) -> dict[str, int]:
    folder = hub.cached(source.repository)
    return {
        n: size for n, size in source.downloads.items() if not (folder and (folder / n).exists())
    }


def _download(model: str, source: ModelSource, progress: OnProgress) -> Path:
    work = _work(model, source)
    converted_bytes = work.convert_bytes / 2 * BYTES_PER_WEIGHT[source.quantisation or "Q4_0"]
    _check_disk(model, hub.cache_folder(source.repository), work.download_bytes + converted_bytes)
    advance = _counter("downloading", work.download_bytes, progress)
    files: list[Path] = []
    for name in source.downloads:
        if files and sources.is_weights(name) and not sources.is_weights(files[-1].name):
            Description(files[0].parent)  # refuse now, and not after gigabytes
        files.append(hub.download(source.repository, name, advance))
    advance(work.download_bytes)  # another process may have fetched some
    return files[0].parent if source.converted else files[0]


def _convert(model: str, conversion: Conversion, file: Path, progress: OnProgress) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    part, lock = file.with_name("unfinished"), FileLock(file.with_name("lock"))
    advance = _counter("converting", conversion.bytes_to_read, progress)
    with lock:
        if not file.exists():  # else another process made it while this one waited
            for outdated in (part, *file.parent.glob("*.gguf")):
                outdated.unlink(missing_ok=True)
            _check_disk(model, file.parent, conversion.bytes_to_write)
            try:
                conversion.write(part, advance)
                part.replace(file)
            finally:
                part.unlink(missing_ok=True)
    advance(conversion.bytes_to_read)


def _counter(stage: Stage, total: int, progress: OnProgress) -> Callable[[int], None]:
    done = 0

    def advance(count: int) -> None:
        nonlocal done
        done = min(total, done + count)
        progress(stage, done, total)

    advance(0)
    return advance


def _check_disk(model: str, folder: Path, needed: float) -> None:
    existing = next(each for each in (folder, *folder.absolute().parents) if each.exists())
    needed, free = needed + _SPARE_BYTES, shutil.disk_usage(existing).free
    if free < needed:
        raise Refused(
            f'Model "{model}" needs {needed / 1e9:.1f} GB of disk in {folder}, and '
            f"{free / 1e9:.1f} GB is free. Make room, or move the caches with HF_HOME and "
            "VAULT_RUNNER_MODELS."
        )


@contextmanager
def _as_refusals(model: str) -> Iterator[None]:
    try:
        yield
    except NotConvertible as why:
        raise Refused(
            f'Model "{model}" cannot be converted for llama.cpp: {why}. Name a GGUF copy of it, '
            "or serve it with Ollama or LM Studio and choose that provider."
        ) from why
    except OSError as error:
        raise Refused(
            f'Model "{model}" could not be prepared: {error}. Check the free disk space and the '
            "folder's permissions."
        ) from error
    except (ValueError, LookupError, TypeError) as error:
        raise Refused(
            f'Model "{model}" could not be loaded: its files are damaged ({error!r}). Download '
            "them again, or choose another model."
        ) from error
