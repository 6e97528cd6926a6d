"""`send_notification`: a message to the job's own channels, which goes once the run commits."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any

from pydantic import Field

from vault_runner.plugins import Arguments, Invalid, Job, Refused, Tool, ToolContext, tool
from vault_runner.plugins.kit import BlankIsUnset, Message, WebAddress, validated
from vault_runner.plugins.notifications.notices import MAX_TEXT, Notice, notice

NAME = "send_notification"
MAX_FROM_A_MODEL = 3
MAX_SENT_APART = 50


class SendMessage(Arguments):
    message: str = Field(pattern=r"\S", description=f"Plain text, of up to {MAX_TEXT} characters.")
    channel: str | None = Field(None, description="One of the job's channels. Else all of them.")


class SendMessageStep(SendMessage):
    link: Annotated[WebAddress | None, BlankIsUnset] = None
    """Unlike an address in `message`, it can be followed. So a model cannot give one."""


def notification_tool(job: Job, channels: Sequence[str]) -> Tool:
    """Build the tool for one run. It counts the messages of that run's model."""
    from_the_model = 0

    def names_for(given: SendMessage) -> tuple[str, ...]:
        if not channels:
            raise Invalid("The job has no channel. Name one in its `notify.channels`.")
        if given.channel and given.channel not in channels:
            has = ", ".join(channels)
            raise Invalid(f'This job has no channel "{given.channel}". It has: {has}.')
        return (given.channel,) if given.channel else tuple(channels)

    async def send_notification(given: SendMessageStep, context: ToolContext) -> str:
        nonlocal from_the_model
        names = names_for(given)
        if not context.is_step:
            if given.link or not job.notify.channels:
                raise Refused("Only a step may give a link, or use the default channels.")
            if from_the_model >= MAX_FROM_A_MODEL:
                raise Refused(
                    f"You may send at most {MAX_FROM_A_MODEL} messages. Put the rest in the answer."
                )
            from_the_model += 1
        link = "%20".join((given.link or "").split())
        context.staging.messages.append(Message(given.message, names, link))
        return f"To {', '.join(names)}: {given.message}"

    def check(arguments: dict[str, Any]) -> None:
        """A link is left out, since it is known only once its names are filled in."""
        names_for(validated(SendMessageStep, arguments | {"link": None}, "The message"))

    send_notification.__doc__ = (
        f"Send the user a short message when the run ends, on this job's channels "
        f"({', '.join(channels)}). At most {MAX_FROM_A_MODEL} in a run."
    )
    made = tool(SendMessageStep, "job", "message", needs=lambda _: bool(job.notify.channels))
    whole = made(send_notification)
    brief = dict(whole.brief_parameters or {})
    brief["properties"] = {name: brief["properties"][name] for name in SendMessage.model_fields}
    return replace(whole, check=check, brief_parameters=brief)


def notices_of(title: str, messages: Sequence[Message]) -> list[tuple[str, Notice]]:
    """Each with its channel, in order. Those past a channel's limit are put together in one."""
    found = []
    for name in dict.fromkeys(name for each in messages for name in each.channels):
        own = [each for each in messages if name in each.channels]
        apart, rest = own[:MAX_SENT_APART], own[MAX_SENT_APART:]
        found += [(name, notice(title, each.text, link=each.link)) for each in apart]
        if rest:
            lines = [f"And {len(rest)} more:", *(each.text for each in rest[:MAX_TEXT])]
            found.append((name, notice(title, "\n".join(lines))))
    return found
