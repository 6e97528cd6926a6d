"""The text of the jobs note. What users and models wrote stays plain text in it."""

import re
from collections.abc import Iterator
from datetime import datetime

from vault_runner.host.jobs.cards import JobCard
from vault_runner.host.jobs_note.boxes import Box, box_line, offer
from vault_runner.runs.finish.run_note_text import callout
from vault_runner.runs.json_views import RunView
from vault_runner.runs.services import Services
from vault_runner.runs.value_keys import OpenQuestion
from vault_runner.scheduling.describe import moment
from vault_runner.vault.syntax.active_content import make_inert

_MAX_LINE_CHARS = 600
_MARKUP = re.compile(r"[\\`*_\[\]<>#$~=|^%&]")
_INTRODUCTION = (
    "Vault Runner keeps this note, and moves what you type to its end. Tick a box, and it acts "
    "within a minute of reaching the host."
)


def note_body(services: Services, cards: list[JobCard], remarks: list[str]) -> str:
    """It offers the boxes that it shows, so it writes to the ledger, and blocks."""
    waiting, shown = [*_approvals(services)], list[str]()
    for card in cards:
        options = [box for each in card["questions"] for box in _options(card, each)]
        switches = _switches(card)
        tokens = offer(services.ledger, card["id"], [*options, *switches])
        lines = {box: box_line(_plain(box.label), token) for box, token in tokens.items()}
        for question in card["questions"]:
            boxes = "\n".join(lines[box] for box in _options(card, question))
            waiting += [_asking(card, question), boxes]
        shown += _card(services, card, "\n".join(lines[box] for box in switches))
    parts = [
        _INTRODUCTION,
        *(callout("warning", "Not done", _plain(remark)) for remark in remarks),
        "## Waiting for you",
        *(waiting or ["Nothing waits for you."]),
        "## Jobs",
        *(shown or ["There are no jobs yet."]),
    ]
    return "\n\n".join(filter(None, parts))


def _approvals(services: Services) -> Iterator[str]:
    """Each is decided in its run note, where its diff is."""
    for approval in services.ledger.approvals.waiting():
        run = services.ledger.runs.get(approval.run_id)
        link = _link(services, run.note)
        how = f"Read it and decide in [[{link}|its run note]]." if link else "Decide on the page."
        yield f"**{_plain(run.title)}:** {_plain(approval.summary)}. {how}"


def _options(card: JobCard, question: OpenQuestion) -> list[Box]:
    options = dict.fromkeys(question["options"])
    return [Box(card["id"], "answer", option, question["id"]) for option in options]


def _asking(card: JobCard, question: OpenQuestion) -> str:
    how = "" if question["options"] else " Answer on the page."
    return f"**{_plain(card['name'])} asks:** {_plain(question['text'])}{how}"


def _switches(card: JobCard) -> list[Box]:
    if card["state"] == "invalid":
        return []
    run = Box(card["id"], "run", "Run now")
    if card["enabled"]:
        return [run, Box(card["id"], "pause", "Pause")]
    return [run] if card["state"] == "completed" else [run, Box(card["id"], "resume", "Resume")]


def _card(services: Services, card: JobCard, boxes: str) -> Iterator[str]:
    yield f"### {_plain(card['name'])}"
    next_run = card["next_run"] and f"Next run: {_when(services, card['next_run'])}"
    facts = (f"**{card['state_label']}**", _plain(card["schedule_text"]), next_run)
    yield " · ".join(filter(None, facts))
    warnings = (
        card["reason"],
        *card["warnings"],
        *card["problems"],
        card["idle"],
        card["failover"],
    )
    for warning in dict.fromkeys(filter(None, warnings)):
        yield f"> {_plain(warning)}"
    yield boxes
    if run := card["last_run"]:
        yield _latest(services, run)


def _latest(services: Services, run: RunView) -> str:
    kind, title = ("quote", "Latest answer") if run["status"] == "ok" else ("failure", "Failed")
    if run["aftermath"] == "stopped":
        kind, title = "quote", "Stopped"
    link = _link(services, run["note"])
    body = f"![[{link}]]" if link else _plain(run["summary"]) or "It had nothing to say."
    return callout(kind, f"{title}, {_when(services, run['started_at'])}", body)


def _link(services: Services, note: str | None) -> str | None:
    """The target of a wikilink to a run note, if it is still there and can be linked to."""
    if note and not re.search(r"[#|^\[\]]|%%", note) and (services.vault.root / note).is_file():
        return note.removesuffix(".md")
    return None


def _when(services: Services, iso: str) -> str:
    """Never "today", which would be untrue on a device that has not synced since."""
    return moment(datetime.fromisoformat(iso), services.settings.zone)


def _plain(text: str) -> str:
    line = " ".join(text.replace("`", "").split())
    line = line if len(line) <= _MAX_LINE_CHARS else line[:_MAX_LINE_CHARS] + "…"
    return make_inert(_MARKUP.sub(r"\\\g<0>", line)).strip()
