"""What can be said in a job's chat that needs no model to understand."""

import re
from typing import Literal

Command = Literal["run", "pause", "resume", "last_result", "delete", "reschedule"]

_IT = r"(?: (?:it|this|(?:this|the) (?:job|schedule|task|automation)))?"
_PATTERNS: dict[Command, str] = {
    "run": rf"run{_IT}(?: now| again)?",
    "pause": rf"(?:pause|disable){_IT}",
    "resume": rf"(?:resume|unpause|enable){_IT}",
    "last_result": r"(?:(?:show|show me|what was) )?(?:the )?(?:last|latest) (?:result|run|report)",
    "delete": rf"(?:delete|remove){_IT}",
    "reschedule": rf"(?:(?:change|move|reschedule){_IT} to|run{_IT}(?= every )) (?P<when>.+)",
}


def quick_command(words: str) -> tuple[Command, str] | None:
    """The command, and for `reschedule` the words that may be its new timing."""
    said = " ".join(words.split()).rstrip(".!?")
    for command, pattern in _PATTERNS.items():
        if match := re.fullmatch(
            rf"(?:please )?{pattern}", said.removesuffix(" please").rstrip(","), re.I
        ):
            return command, match.groupdict().get("when", "")
    return None
