"""What the messages say, and making text fit the Bot API."""

import hashlib
import json
import re
from typing import Any, NamedTuple

from vault_runner.plugins import PluginApi, RunResult
from vault_runner.plugins.telegram.state import Offer

MAX_TEXT = 4096
"""In UTF-16 units, as Telegram counts."""
MOST_PARTS = 5
MOST_BUTTONS = 50
_MOST_LABEL = 60
STAYS_HERE = "What it says comes from private or excluded notes, so it is not sent here."
ON_THE_PAGE = "Review it on the page, or in its run note."
HELP = """/jobs lists your jobs.
/run, /pause and /resume take a job's name, or ask for one.
/undo offers to take back the latest changes, or those of the job that you name.
Reply to a job's message to talk in that job's chat."""
_HIDDEN = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# Even in plain text, Telegram lets a command, a mention and an address be tapped.
_TAPPED = re.compile(r"(?<![\w/<>])/(?=\w)|(?<!\w)@(?=\w)|:(?=//)")


class Shown(NamedTuple):
    offer: Offer
    texts: list[str]


def plain(text: str) -> str:
    """Text from notes, models and settings, in which nothing is hidden or acts."""
    return _TAPPED.sub("\\g<0>\u200b", _HIDDEN.sub("", text))


def label(text: str) -> str:
    line = " ".join(_HIDDEN.sub("", text).split()) or "(blank)"
    return line if len(line) <= _MOST_LABEL else line[: _MOST_LABEL - 1] + "…"


def parts(text: str) -> list[str]:
    """`text` as messages, parted between lines where it can be. One too many shows it is cut."""
    found, rest = list[str](), text.strip()
    while rest and len(found) <= MOST_PARTS:
        units = rest[:MAX_TEXT].encode("utf-16-le")[: MAX_TEXT * 2]
        head = units.decode("utf-16-le", errors="ignore")  # of half an emoji
        if head != rest and "\n" in head[len(head) // 2 :]:
            head = head.rpartition("\n")[0]
        found.append(head)
        rest = rest[len(head) :].lstrip("\n")
    return [each for each in found if each.strip()]


def cut(text: str) -> list[str]:
    found = parts(text)
    more = ["There is more, on the page."] if found[MOST_PARTS:] else []
    return [*found[: MOST_PARTS - len(more)], *more]


def titled(api: PluginApi, job_id: str | None, what: str) -> str:
    job = api.vault_settings.entries.get(job_id or "")
    return plain(f"{job.name if job else 'Vault Runner'}{what}")


async def proposal(api: PluginApi, approval: dict[str, Any]) -> Shown:
    """It can be approved only if all that it would do is shown."""
    items = [each for each in approval["items"] if each["state"] == "waiting"]
    head = titled(api, approval["job_id"], " asks for your approval.")
    paths = [path for item in items for path in item["paths"]]
    repaired = [path for item in items for path in item["repaired"]]
    approve: list[tuple[str, str]] = []
    if not await api.may_send(approval["run_id"], paths):
        body = f"{STAYS_HERE} {ON_THE_PAGE}"
    else:
        lines = [*map(_item_line, items)] or [approval["summary"], "", approval["detail"]]
        body = plain("\n".join([*lines, "", approval["reason"]]))
        with_diff = f"{body}\n\n{plain(approval['detail'])}"
        if parts(f"{head}\n\n{body}")[MOST_PARTS:]:
            first = parts(body)[0].rpartition("\n")[0]
            body = f"{first}\n\nThe whole is too long to approve here. {ON_THE_PAGE}"
        else:
            approve = _ways_to_approve(items)
            is_short = items and not parts(with_diff)[1:]
            if is_short and await api.may_send(approval["run_id"], [*paths, *repaired], diffs=True):
                body = with_diff
    offer = Offer(
        subject="approval",
        id=approval["id"],
        job_id=approval["job_id"],
        mark=_digest(body, approval["detail"], [item["number"] for item in items]),
        choices=[*approve, ("Deny", "deny")],
    )
    return Shown(offer, parts(f"{head}\n\n{body}"))


async def question(api: PluginApi, asked: dict[str, Any]) -> Shown:
    options, body = list[str](), f"{STAYS_HERE} Read it on the page, or in its run note."
    if await api.may_send(asked["id"]):
        options = asked["options"][:MOST_BUTTONS]
        too_long = [f"• {each}" for each in options if label(each) != each]
        how = "Choose, or reply" if options else "Reply"
        body = plain("\n".join([asked["text"], *too_long, "", f"{how} to this message."]))
    offer = Offer(
        subject="question",
        id=asked["id"],
        job_id=asked["job_id"],
        mark=_digest(body, options),
        choices=[(label(each), each) for each in options],
    )
    return Shown(offer, cut(f"{titled(api, asked['job_id'], ' asks:')}\n\n{body}"))


async def undoing(api: PluginApi, run: RunResult) -> Shown:
    items = [each for each in run["items"] if each["state"] == "landed"]
    when = run["started_at"][:16].replace("T", " ")
    head = titled(api, run["job_id"], f" made these changes at {when}. Undo them?")
    body = STAYS_HERE
    if await api.may_send(run["id"], [path for item in items for path in item["paths"]]):
        body = plain("\n".join(f"{each['number']}. {each['words']}" for each in items))
    mark = _digest([each["number"] for each in items])
    offer = Offer(
        subject="undo", id=run["id"], job_id=run["job_id"], mark=mark, choices=[("Undo", "undo")]
    )
    return Shown(offer, cut(f"{head}\n\n{body}"))


async def result(api: PluginApi, run: RunResult, alerts: tuple[str, ...] = ()) -> str:
    head = titled(api, run["job_id"], " is done." if run["status"] == "ok" else " failed.")
    if not await api.may_send(run["id"], run["changed"]):
        return f"{head}\n\n{STAYS_HERE} Its run note has it."
    said = [run["error"], run["advice"]] if run["error"] else [run["answer"] or run["summary"]]
    return f"{head}\n\n" + plain("\n".join(filter(None, [*said, *alerts])))


def job_list(cards: list[dict[str, Any]]) -> str:
    """It has no result or error in it, since those can quote notes."""
    lines = (f"{each['name']}: {each['state_label']}. {each['schedule_text']}" for each in cards)
    return plain("\n".join(lines)) or "There are no jobs."


def _item_line(item: dict[str, Any]) -> str:
    return f"{item['number']}. {item['words']}" + " (unsure)" * (not item["is_sure"])


def _ways_to_approve(items: list[dict[str, Any]]) -> list[tuple[str, str]]:
    sure = sum(each["is_sure"] for each in items)
    if sure == len(items):
        return [("Approve", "approve")]
    only_sure = [(f"Approve the {sure} sure", "approve")] if sure else []
    return [*only_sure, (f"Approve all {len(items)}", "approve all")]


def _digest(*shown: object) -> str:
    return hashlib.sha256(json.dumps(shown).encode()).hexdigest()[:16]
