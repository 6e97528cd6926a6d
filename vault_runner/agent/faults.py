"""Why a run failed, and whose fault it was."""

from typing import Literal, Self

from vault_runner.errors import Refused, WayOut, masked

SetUpPart = Literal["address", "key", "model", "tools", "context"]
Fault = Literal["own", "quota", "passing", "budget", "stopped"]
"""`own` and `quota` count toward pausing a job. `passing` is tried again later. `passing` and
`quota` hand over to a fallback model. `budget` and `stopped` are the user's own doing."""


class RunFailed(Refused):
    """Ends a run as an error. `advice` is the way out, and `partial` any text worth keeping."""

    def __init__(
        self,
        cause: str,
        advice: str | WayOut = "",
        fault: Fault = "own",
        *,
        retry_after: float | None = None,
        partial: str = "",
    ) -> None:
        if not isinstance(advice, str):
            self.way_out, advice = advice, f"{advice['words']}."
        super().__init__(f"{cause} {advice}".strip())
        self.cause = masked(cause)
        self.advice = masked(advice)
        self.fault: Fault = fault
        self.retry_after = retry_after
        self.partial = partial


class ContextOverflow(RunFailed):
    """The conversation is longer than the model can take."""

    part: SetUpPart = "context"
    size: int | None = None
    """The model's context in tokens, if the provider's refusal gave it."""


class CapReached(RunFailed):
    """A cap on tokens or money, or the vault's budget, has no room for another call."""


class CutOff(RunFailed):
    """The answer reached the model's output limit."""


class RateLimited(RunFailed):
    """The provider asks for fewer requests."""


class UnusableReply(RunFailed):
    """The model's turn went wrong, and may go right if it is asked again."""


class ProviderRefusal(RunFailed):
    """A failure that shows which part of a provider's set-up is wrong."""

    part: SetUpPart = "model"

    def about(self, part: SetUpPart) -> Self:
        self.part = part
        return self
