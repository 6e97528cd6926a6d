"""Hugging Face: what its cache on this machine holds, what a repository offers, and downloads."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from vault_runner.errors import Refused

_ABANDONED_SECONDS = 3600


def cache_folder(repository: str) -> Path:
    from huggingface_hub.constants import HF_HUB_CACHE

    return Path(HF_HUB_CACHE, f"models--{repository.replace('/', '--')}")


def cached(repository: str) -> Path | None:
    """The folder of the files that were downloaded, if any were. Never touches the network."""
    try:
        revision = (cache_folder(repository) / "refs" / "main").read_text("ascii").strip()
    except FileNotFoundError:
        return None
    return cache_folder(repository) / "snapshots" / revision


def offered(repository: str) -> dict[str, int]:
    """The size of each file in the repository, by its path."""
    from huggingface_hub import HfApi
    from huggingface_hub.hf_api import RepoFile

    with _hub_errors(repository):
        entries = HfApi().list_repo_tree(repository, recursive=True)
        return {each.path: each.size for each in entries if isinstance(each, RepoFile)}


def download(repository: str, name: str, advance: Callable[[int], None]) -> Path:
    """Fetch one file into the cache. `advance` is told each further count of bytes."""
    from huggingface_hub import hf_hub_download
    from huggingface_hub.utils.tqdm import tqdm

    class Meter(tqdm):
        """The hub reports progress only to a tqdm class. This one draws nothing."""

        def __init__(self, **options: Any) -> None:
            super().__init__(disable=True)  # type: ignore[no-untyped-call]

        def update(self, n: float | None = 1) -> None:
            advance(int(n or 0))

        def update_transfer(self, n: float | None = 1) -> None:
            """Without this, Xet opens a second bar and each byte is counted twice."""

        def set_transfer_postfix_str(self, postfix: str, refresh: bool = False) -> None:
            """Xet calls this on a bar that has `update_transfer`."""

    with _hub_errors(repository):
        _drop_abandoned_parts(repository)
        return Path(hf_hub_download(repository, name, tqdm_class=Meter))


def _drop_abandoned_parts(repository: str) -> None:
    # The hub neither resumes nor removes the part that a killed download leaves.
    for part in cache_folder(repository).rglob("*.incomplete"):
        if time.time() - part.stat().st_mtime > _ABANDONED_SECONDS:
            part.unlink(missing_ok=True)


@contextmanager
def _hub_errors(repository: str) -> Iterator[None]:
    """Turn the hub's failures into refusals."""
    import httpx2
    from huggingface_hub import errors

    try:
        yield
    except (OSError, httpx2.HTTPError, errors.HFValidationError, errors.XetDownloadError) as error:
        if isinstance(error, errors.GatedRepoError):
            why = "is gated. Accept its terms on huggingface.co, then run `hf auth login`."
        elif isinstance(error, errors.RepositoryNotFoundError | errors.HFValidationError):
            why = (
                "was not found, on Hugging Face or on this machine. Check the name, or run "
                "`hf auth login` if it is private."
            )
        else:
            detail = str(error).strip().partition("\n")[0] or type(error).__name__
            why = (
                f"could not be downloaded ({detail}). Check the connection and try again. Or "
                "copy a .gguf file to this machine and give its path as the model, or choose "
                "another provider, such as ollama."
            )
        raise Refused(f'Model "{repository}" {why}') from error
