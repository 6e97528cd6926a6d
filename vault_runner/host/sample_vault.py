"""Copying the sample vault, for the demo."""

import os
import re
from datetime import date, datetime, timedelta
from pathlib import Path

from vault_runner.errors import Invalid

_WRITTEN_FOR = date(2026, 10, 12)
_SAVED_LATELY = ("Stock.md", "Waiting on.md")
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")


def copy_sample_vault(target: Path, now: datetime | None = None) -> None:
    """With `now`, its dates move so that its last day is today, and two notes were just saved."""
    package = Path(__file__).parents[1]
    # It lies inside an installed package, and beside the package in a checkout.
    source = next(
        p for p in (package / "sample_vault", package.parent / "sample_vault") if p.is_dir()
    )
    if target.exists() and (target.is_file() or any(target.iterdir())):
        raise Invalid(f"{target} is in use. Give a folder that is new or empty.")
    shift = now.date() - _WRITTEN_FOR if now else timedelta()

    def moved(text: str) -> str:
        return _ISO_DAY.sub(lambda day: str(date.fromisoformat(day[0]) + shift), text)

    for file in filter(Path.is_file, source.rglob("*")):
        copy = target / moved(file.relative_to(source).as_posix())
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(moved(file.read_text("utf-8")).encode())
        if now:
            age = timedelta(minutes=5) if file.name in _SAVED_LATELY else timedelta(days=9)
            os.utime(copy, ((now - age).timestamp(),) * 2)
