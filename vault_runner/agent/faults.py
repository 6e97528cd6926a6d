"""Why a run failed, and whose fault it was."""

from typing import Literal

from vault_runner.errors import Refused

Fault = Literal["own", "quota", "passing", "budget", "stopped"]
"""`own` and `quota` count toward pausing a job. `passing` is tried again later. `passing` and
`quota` hand over to a fallback model. `budget` and `stopped` are the user's own doing."""


class RunFailed(Refused):
    """Ends a run as an error. `advice` is the way out, and `partial` any text worth keeping."""

    def __init__(
        self,
        cause: str,
        advice: str = "",
        fault: Fault = "own",
        *,
        retry_after: float | None = None,
        partial: str = "",
    ) -> None:
        super().__init__(f"{cause} {advice}".strip())
        self.cause = cause
        self.advice = advice
        self.fault: Fault = fault
        self.retry_after = retry_after
        self.partial = partial


class ContextOverflow(RunFailed):
    """The conversation is longer than the model can take."""
