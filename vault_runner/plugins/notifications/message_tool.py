"""The tool with which an agent messages its job's own channels."""

from pydantic import Field

from vault_runner.plugins import Arguments, Job, Refused, Tool, ToolContext, tool
from vault_runner.plugins.notifications.notices import MAX_TEXT, notice
from vault_runner.plugins.notifications.outbox import Outbox

MAX_MESSAGES = 3


class SendMessage(Arguments):
    message: str = Field(pattern=r"\S", max_length=MAX_TEXT, description="Plain text.")
    channel: str | None = Field(None, description="One of the job's channels. Else all of them.")


def message_tool(outbox: Outbox, job: Job) -> Tool:
    """Build `send_notification` for one run. The tool counts that run's messages."""
    own = list(dict.fromkeys(job.notify.channels))
    sent = 0

    async def send_notification(given: SendMessage, context: ToolContext) -> str:
        nonlocal sent
        if given.channel and given.channel not in own:
            raise Refused(f'This job has no channel "{given.channel}". It has: {", ".join(own)}.')
        if sent >= MAX_MESSAGES:
            raise Refused(
                f"A run sends at most {MAX_MESSAGES} messages. Put the rest in the answer."
            )
        sent += 1
        names = [given.channel] if given.channel else own
        failed = await outbox.post(names, notice(job.name, given.message), job.id, context.run.id)
        if failed:
            return f"It has not reached {', '.join(failed)} yet, and is queued. Do not repeat it."
        return f"Sent to {', '.join(names)}."

    send_notification.__doc__ = (
        f"Send the user a short message now, on this job's channels ({', '.join(own)}). "
        f"At most {MAX_MESSAGES} in a run."
    )
    return tool(SendMessage, "job", "outside")(send_notification)
