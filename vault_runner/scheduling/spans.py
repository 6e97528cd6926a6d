"""Spans of time as people type them, such as 30m or 7d."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import durationpy

from vault_runner.errors import Invalid
from vault_runner.scheduling.slots import in_utc


def past_instant(text: str, now: datetime, zone: ZoneInfo, day_end: bool) -> datetime:
    try:
        instant = datetime.fromisoformat(text.strip())
        whole_day = day_end and len(text.strip()) == len("2026-10-12")
        return in_utc(instant + timedelta(days=whole_day), zone)
    except (ValueError, OverflowError):
        span = min(parse_span(text), now - datetime(1970, 1, 1, tzinfo=UTC))
        return now - span


def parse_span(text: str) -> timedelta:
    try:
        span: timedelta = durationpy.from_str(text.replace(" ", "").lower())
    except ValueError:
        span = timedelta()
    if span <= timedelta():
        raise Invalid(f'"{text}" is not a span of time. Write it as 30m, 1h30m or 7d.')
    return span
