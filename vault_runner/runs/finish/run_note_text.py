"""The text of a run note. Nothing in it that came from a model loads or runs in Obsidian."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import frontmatter
import yaml

from vault_runner.runs.approval_views import approval_detail
from vault_runner.runs.finish.approval_boxes import checkboxes, decided_mark, item_words
from vault_runner.runs.json_views import iso
from vault_runner.runs.ledger.approvals import Approval
from vault_runner.runs.ledger.runs import Run
from vault_runner.scheduling.describe import describe
from vault_runner.vault.changes.items import Item
from vault_runner.vault.privacy import QUOTES
from vault_runner.vault.syntax.active_content import fenced, make_inert
from vault_runner.vault.syntax.tasks import without_live_tasks

NO_CHANGE = "*No note was changed.*"
_MAX_DETAIL_CHARS = 100_000


class _Time(str):
    """Written without quotes, so that Obsidian takes it for a date and time."""


class _Times(yaml.representer.SafeRepresenter):
    def represent_data(self, data: Any) -> yaml.Node:
        if isinstance(data, _Time):
            return self.represent_scalar("tag:yaml.org,2002:timestamp", str(data))
        return super().represent_data(data)


class _Dumper(_Times, yaml.SafeDumper):
    pass


class _QuickDumper(_Times, yaml.CSafeDumper):
    """Several times as fast, but it escapes emoji."""


def note_text(
    run: Run, landed: Sequence[Item], approvals: Sequence[tuple[Approval, Sequence[Item]]]
) -> str:
    outcome = run.outcome
    sections = [*(_failure(run) if run.status == "error" else [as_report(outcome.answer)])]
    if question := outcome.question:
        how = f'Answer in the job\'s chat, or with `vault-runner tell {run.job_id} "…"`.'
        lines = (question.text, *(f"- {option}" for option in question.options), "", how)
        sections.append(notice("question", "Question", *lines))
    if outcome.remarks:
        sections.append(
            notice("info", "About this run", *(f"- {each}" for each in outcome.remarks))
        )
    if landed:
        diff = "".join(item["diff"] for item in landed)
        notes = dict.fromkeys((verb, path) for item in landed for verb, path in item["notes"])
        sections += ["## Changes", change_list(notes), _folded("Diff", diff, "diff")]
    elif run.status == "ok" and not approvals and _could_edit(run):
        sections.append(NO_CHANGE)
    sections += (approval_section(approval, items) for approval, items in approvals)
    post = frontmatter.Post("\n\n".join(filter(None, map(str.rstrip, sections))))
    post.metadata.update(_properties(run))
    dumper = _QuickDumper if str(post.metadata).isascii() else _Dumper
    text = frontmatter.dumps(post, Dumper=dumper, sort_keys=False, allow_unicode=True, width=2**20)
    return f"{text}\n"


def _could_edit(run: Run) -> bool:
    """Whether a model's answer might speak of edits."""
    job = run.request.job
    return bool(run.model and run.rights.may_write and not (job and job.changes == "none"))


def as_report(text: str) -> str:
    """A model's text in a form that loads nothing, runs nothing and adds no task to the vault."""
    return make_inert(without_live_tasks(text))


def item_lines(items: Iterable[Item], before: str = "") -> str:
    return "\n".join(f"- {before}{item_words(item)}" for item in items)


def change_list(notes: Iterable[tuple[str, str]]) -> str:
    return "\n".join(_line(f"- {verb.capitalize()} {_link(path)}") for verb, path in notes)


def notice(kind: str, title: str, *lines: str) -> str:
    """A callout of untrusted lines. Their prefix affects what is code, so it is added first."""
    title, *body = (" ".join(line.split()) for line in (title, *lines))
    return as_report(callout(kind, title, "\n".join(body)))


def callout(kind: str, title: str, body: str, folded: bool = False) -> str:
    lines = re.split(r"\r\n?|\n", body.rstrip())
    return f"> [!{kind}]{'-' * folded} {title}\n" + "\n".join(
        f"> {line}".rstrip(" ") for line in lines
    )


def _properties(run: Run) -> dict[str, Any]:
    request, zone = run.request, run.request.zone
    job = request.job if run.rights.moves_job else None
    properties = {
        "curtis": "scheduled-run",
        "job": job and job.name,
        "job_id": job and job.id,
        "agent": request.agent,
        "trigger": run.trigger,
        "schedule": job and describe(job.schedule, zone),
        "status": run.status,
        "ran_at": _Time(iso(run.started_at, zone)),
        "duration_ms": run.duration_ms,
        "slot": run.slot and _Time(iso(run.slot, zone)),
        "run_id": run.id,
        "called_by": run.caller_id,
        "model": run.model,
        **run.usage.known(),
        QUOTES: run.outcome.all_quotes or None,
    }
    return {
        name: _line(value) if isinstance(value, str) and "<%" in value else value
        for name, value in properties.items()
        if value is not None
    }


def _failure(run: Run) -> Iterable[str]:
    outcome = run.outcome
    ended = "was stopped" if outcome.fault == "stopped" else "failed"
    yield notice("failure", f"{run.title} {ended}", outcome.error)
    if outcome.advice:
        yield _line(f"**What to do:** {outcome.advice}")
    if outcome.answer:
        yield from ("## Partial answer", as_report(outcome.answer))
    if outcome.task:
        yield from ("## Task", fenced(outcome.task))


def approval_section(approval: Approval, items: Sequence[Item]) -> str:
    """The boxes stand above the diffs, which may be long."""
    decided = f"**{approval.state.capitalize()}.** {decided_mark(approval)}"
    parts = [
        f"## Approval {approval.id}",
        _line(f"{approval.summary}? {approval.reason}"),
        checkboxes(approval, items) if approval.state == "waiting" else decided,
    ]
    if not items:
        parts.append(_folded("Details", approval_detail(approval, items), "json"))
    room = _MAX_DETAIL_CHARS
    for item in items:
        if room <= 0:
            parts.append("The other diffs are in the run's history.")
            break
        title = f"Diff of {item_words(item)}" if items[1:] else "Diff"
        parts.append(_folded(title, item["diff"], "diff"))
        room -= len(item["diff"])
    return "\n\n".join(parts)


def _folded(title: str, text: str, language: str) -> str:
    more = "\n\nThe rest is in the run's history." if len(text) > _MAX_DETAIL_CHARS else ""
    return callout("note", title, fenced(text[:_MAX_DETAIL_CHARS], language) + more, folded=True)


def _link(path: str) -> str:
    linkable = not re.search(r"[#|^\[\]]", path)
    return f"[[{path.removesuffix('.md')}]]" if linkable else path


def _line(text: str) -> str:
    return make_inert(" ".join(text.split())).strip()
