"""Run notes as files: writing one, finding it again, and the checkboxes in it. All of it blocks."""

import re
from collections.abc import Callable
from contextlib import suppress
from itertools import count

from vault_runner.agent.prompt import fill
from vault_runner.errors import Refused
from vault_runner.runs.finish.approval_boxes import boxes_of, checkboxes, decided_mark, ticks_in
from vault_runner.runs.finish.run_note_text import note_text
from vault_runner.runs.ledger.runs import Run
from vault_runner.runs.services import Services
from vault_runner.runs.stored_items import items_of_run, proposed_items
from vault_runner.vault.paths import portable_name


def write_note(services: Services, run: Run) -> str:
    """Write the run's note and return its path. After a crash it finds the one it wrote."""
    ledger = services.ledger
    approvals = [(each, proposed_items(ledger, each)) for each in ledger.approvals.of_run(run.id)]
    text = note_text(run, items_of_run(ledger, run.id), approvals)
    started = run.started_at.astimezone(run.request.zone)
    dated = fill(run.request.folder, {"year": f"{started:%Y}", "month": f"{started:%m}"})
    folder = services.vault.locate(dated)
    stem = f"{folder}/{portable_name(run.title)} {started:%Y-%m-%d %H-%M}"
    for number in count(1):
        path = f"{stem}.md" if number == 1 else f"{stem} {number}.md"
        is_taken = (services.vault.root / path).exists()
        if is_taken and _read_if_of(services, path, run) is None:
            continue
        try:
            services.vault.create(path, text.encode())  # repeating it clears the draft of a crash
            break
        except FileExistsError:
            if is_taken:
                break
    services.index.touch([path])
    return path


def find_note(services: Services, run: Run) -> tuple[str, str] | None:
    """The note's path and text, wherever the user has moved it."""
    if run.note is None:
        return None
    if (text := _read_if_of(services, run.note, run)) is not None:
        return run.note, text
    for found in services.index.run_notes({"run_id": run.id}, limit=1):
        if (text := _read_if_of(services, found["path"], run)) is not None:
            services.ledger.runs.mark_noted(run.id, found["path"])
            return found["path"], text
    return None


def replace_checkboxes(services: Services, approval_id: str, text: str) -> None:
    """Say in the note what became of an approval. What still waits gets its boxes again."""

    def change(note: str, line_end: str) -> str:
        approval = services.ledger.approvals.get(approval_id)
        below = decided_mark(approval)
        if approval.state == "waiting":
            items = proposed_items(services.ledger, approval)
            below = checkboxes(approval, items, ticks_in(note, approval))
        replacements = iter([f"{text}\n\n{below}\n".replace("\n", line_end)])
        return boxes_of(approval).sub(lambda _: next(replacements, ""), note)

    run_id = services.ledger.approvals.get(approval_id).run_id
    _amend(services, services.ledger.runs.get(run_id), change)


def append_line(services: Services, run: Run, line: str) -> None:
    _amend(services, run, lambda note, line_end: note + f"\n{line}\n".replace("\n", line_end))


def _amend(services: Services, run: Run, change: Callable[[str, str], str]) -> None:
    # The ledger has the decision. A note that cannot be amended is only out of date.
    with services.landing_lock, suppress(OSError, Refused):
        if found := find_note(services, run):
            path, note = found
            services.vault.replace(path, change(note, "\r\n" if "\r\n" in note else "\n").encode())
            services.index.touch([path])


def _read_if_of(services: Services, path: str, run: Run) -> str | None:
    try:
        text = (services.vault.read_bytes(path) or b"").decode()
    except (Refused, UnicodeDecodeError):
        return None
    return text if re.search(rf"^run_id: ['\"]?{run.id}\b", text[:4096], re.M) else None
