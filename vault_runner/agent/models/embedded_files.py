"""The embedded model's files: a folder of the user's, or a download into the Hugging Face cache."""

import importlib.util
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from vault_runner.errors import Refused

# Repositories also hold ONNX copies and training logs, many times the size of the weights.
_WANTED = ["*.safetensors", "*.json", "*.jinja"]
_UNWANTED = ["*/*", "trainer_state.json", "*_results.json"]
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)
_ABANDONED_SECONDS = 3600


def download_size(model: str) -> int:
    """Bytes still to fetch: 0 for a folder or a model that is cached."""
    if _on_disk(model):
        return 0
    with _hub_errors(model):
        return sum(_missing(model).values())


def download(model: str, progress: Callable[[int, int], None] | None = None) -> Path:
    """The model's folder, fetched first if need be. `progress` is told (bytes done, total)."""
    if folder := _on_disk(model):
        return folder
    from huggingface_hub import hf_hub_download
    from huggingface_hub.utils.tqdm import tqdm

    with _hub_errors(model):
        missing = _missing(model)
        total = sum(missing.values())
        # A snapshot records the list of files, by which a download cut short is later known.
        folder = Path(_snapshot(model, ["config.json"]))
        done = missing.pop("config.json", 0)

        class Meter(tqdm):
            """The hub reports progress only to a tqdm class. This one draws nothing."""

            def __init__(self, **options: Any) -> None:
                super().__init__(disable=True)  # type: ignore[no-untyped-call]

            def update(self, n: float | None = 1) -> None:
                nonlocal done
                done = min(total, done + int(n or 0))
                if progress:
                    progress(done, total)

            def update_transfer(self, n: float | None = 1) -> None:
                """Without this, Xet opens a second bar and each byte is counted twice."""

            def set_transfer_postfix_str(self, postfix: str, refresh: bool = False) -> None:
                """Xet calls this on a bar that has `update_transfer`."""

        _drop_abandoned_parts(model)
        for name in missing:
            hf_hub_download(model, name, revision=folder.name, tqdm_class=Meter)
    return folder


def _on_disk(model: str) -> Path | None:
    """The model's folder if it is all here. Never touches the network."""
    if not all(importlib.util.find_spec(name) for name in ("huggingface_hub", "mistralrs")):
        raise Refused(
            'The embedded provider needs the "local" extra, which is not installed. Run '
            '`pip install ".[local]"` in the Vault Runner folder, or choose another provider.'
        )
    folder = Path(model).expanduser()
    if model and folder.is_dir():
        if not _holds_model(folder):
            raise Refused(
                f'Folder "{model}" holds no model: it needs config.json, tokenizer.json and '
                "weights as .safetensors. Name the folder that has them."
            )
        return folder.resolve()
    if not _HUB_NAME.fullmatch(model):
        raise Refused(
            f'Model "{model}" was not found: it is neither a folder nor a Hugging Face name. '
            'Give the full path of a folder, or a name in the form "owner/model".'
        )
    with _hub_errors(model):
        try:
            folder = Path(_snapshot(model, _WANTED, local_files_only=True))
        except FileNotFoundError:
            return None
    return folder if _holds_model(folder) else None


def _holds_model(folder: Path) -> bool:
    needed = ("config.json", "tokenizer.json", "*.safetensors")
    return all(any(folder.glob(pattern)) for pattern in needed)


def _snapshot(model: str, wanted: list[str], **options: Any) -> Any:
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils.tqdm import tqdm

    silent: Any = partial(tqdm, disable=True)
    return snapshot_download(
        model, allow_patterns=wanted, ignore_patterns=_UNWANTED, tqdm_class=silent, **options
    )


def _missing(model: str) -> dict[str, int]:
    """Sizes of the files to fetch, by name."""
    files = _snapshot(model, _WANTED, dry_run=True)
    if not any(file.filename.endswith(".safetensors") for file in files):
        raise Refused(
            f'Model "{model}" has no .safetensors weights, which the embedded provider needs. '
            "Choose the original model, not a GGUF or ONNX copy."
        )
    return {file.filename: file.file_size for file in files if file.will_download}


def _drop_abandoned_parts(model: str) -> None:
    # The hub neither resumes nor removes the part that a killed download leaves.
    from huggingface_hub.constants import HF_HUB_CACHE

    for part in Path(HF_HUB_CACHE, f"models--{model.replace('/', '--')}").rglob("*.incomplete"):
        if time.time() - part.stat().st_mtime > _ABANDONED_SECONDS:
            part.unlink(missing_ok=True)


@contextmanager
def _hub_errors(model: str) -> Iterator[None]:
    """Turn the hub's failures into refusals."""
    import httpx2
    from huggingface_hub import errors

    try:
        yield
    except (OSError, httpx2.HTTPError, errors.HFValidationError, errors.XetDownloadError) as error:
        cause = (error.__cause__ or error) if isinstance(error, errors.DryRunError) else error
        if isinstance(cause, errors.GatedRepoError):
            why = "is gated. Accept its terms on huggingface.co, then run `hf auth login`."
        elif isinstance(cause, errors.RepositoryNotFoundError | errors.HFValidationError):
            why = (
                "was not found, on Hugging Face or as a folder. Check the name, or run "
                "`hf auth login` if it is private."
            )
        else:
            detail = str(cause).partition("\n")[0] or type(cause).__name__
            why = (
                f"could not be downloaded ({detail}). Check the connection and the free disk "
                "space and try again, or name a folder that holds the model."
            )
        raise Refused(f'Model "{model}" {why}') from error
