"""The format version that settings are saved as: the lowest that reads all of their keys."""

from collections.abc import Mapping
from typing import Any

# Release 0.2 reads version 1, and passes over keys that it does not know. It would run a step
# without its `if`, and send private notes.
_KEYS_OF_VERSION_1 = {
    "steps": {"tool", "arguments", "title", "show"},
    "form": {"properties", "folder", "tasks"},
    "output": {"note", "heading"},
}


def version_needed(saved: Mapping[str, Any]) -> int:
    jobs = (job for job in saved.get("scheduledJobs") or () if isinstance(job, dict))
    return 2 if saved.get("private") or any(map(_has_new_keys, jobs)) else 1


def _has_new_keys(job: dict[str, Any]) -> bool:
    if job.get("then") or isinstance(job.get("forEach"), str):
        return True
    for key, known in _KEYS_OF_VERSION_1.items():
        parts = job[key] if isinstance(job.get(key), list) else [job.get(key)]
        if any(isinstance(part, dict) and part.keys() - known for part in parts):
            return True
    return False
