"""What an agent CLI's failure means. The programs give little more than a sentence."""

import re

from vault_runner.agent.faults import ProviderRefusal, RateLimited, RunFailed
from vault_runner.agent.models import provider_errors
from vault_runner.agent.programs.description import Failed, Program

_STATUS = re.compile(r"(?:status|code|error)\W{1,4}([45]\d\d)\b", re.I)
_SIGNED_OUT = re.compile(
    r"not (logged|signed) in|(log|sign) ?in again|/login|unauthori[sz]ed|authenticat|authorization"
    r"|auth method|ProviderAuth|api.key|(access|refresh|oauth) token|invalid_grant",
    re.I,
)
_OUT_OF_QUOTA = re.compile(
    r"quota|usage.limit|hit your .{0,20}limit|limit reached|credit|billing|exhausted", re.I
)
_TOO_MANY = re.compile(r"too many requests|rate.limit", re.I)
_TOO_LONG = re.compile(r"context.{0,3}(length|window|overflow)|(prompt|input) is too long", re.I)
_NO_MODEL = re.compile(r"model.{0,80}(not.?found|not exist|not supported)|selected model", re.I)
_PASSING = re.compile(
    r"overloaded|high demand|unavailable|internal server|bad gateway"
    r"|connect|network|fetch failed|timed out|error sending request",
    re.I,
)


def failure_of(program: Program, model: str, failed: Failed) -> RunFailed:
    said = " ".join(failed.message.split())[:500].rstrip(".")
    named = _STATUS.search(said)
    status = failed.status or (int(named[1]) if named else 429 if _TOO_MANY.search(said) else 0)
    if status == 402 or _OUT_OF_QUOTA.search(said):
        advice = "Wait until it is renewed, or list a fallback model."
        return RunFailed(f"{program.label} is out of quota: {said}.", advice, "quota")
    if status == 401 or _SIGNED_OUT.search(said):
        advice = f"Sign in with `{program.sign_in}`, as the user that this host runs as."
        cause = f"{program.label} is not signed in: {said}."
        return ProviderRefusal(cause, advice, "quota").about("key")
    if status == 413 or _TOO_LONG.search(said):
        return provider_errors.overflow(model, said)
    cause = f"{program.label} failed: {said}."
    if status == 404 or _NO_MODEL.search(said):
        return ProviderRefusal(cause, "Check the model's name, and that you are signed in for it.")
    if status in (408, 429) or status >= 500 or _PASSING.search(said):
        kind = RateLimited if status == 429 else RunFailed
        return kind(cause, "This usually passes by itself.", "passing")
    return RunFailed(cause, f"Check that `{program.command}` works in a terminal.", "quota")
