"""The jobs that docs/steps.md teaches by."""

import json
import re
from pathlib import Path

_PAGE = Path(__file__).parents[2] / "docs" / "steps.md"


def examples(site=None):
    """With `site`, its address takes the place of example.org."""
    text = _PAGE.read_text(encoding="utf-8")
    text = text.replace("https://example.org", f"http://{site.host}") if site else text
    jobs = map(json.loads, re.findall(r"```json\n(.*?)```", text, re.S))
    return {job["name"]: job for job in jobs}


def example(name, site=None):
    return examples(site)[name]
