"""The notes that a task links to, and those that they embed, as material for the model."""

import re
from collections import deque
from contextlib import suppress

from vault_runner.agent.faults import RunFailed
from vault_runner.agent.prompt import tagged
from vault_runner.errors import Invalid, NotFound, VaultRunnerError
from vault_runner.runs.execute.active_run import ActiveRun
from vault_runner.tools.read.text import start_of
from vault_runner.vault.file_kinds import kind_of
from vault_runner.vault.paths import is_note, path_key
from vault_runner.vault.privacy.visibility import Withheld
from vault_runner.vault.syntax.links import Link, LinkResolver, find_links, wikilinks
from vault_runner.vault.syntax.sections import linked_part
from vault_runner.vault.vault import Vault

_LINKED_CHARS = 60_000
_PDF_CHARS = 16_000
_MOST_EMBEDS = 50


def resolver_for(vault: Vault) -> LinkResolver:
    # The index may be in its first build, and a run does not wait for that.
    return LinkResolver(entry.path for entry in vault.walk())


def is_sent_with_prompts(path: str) -> bool:
    """Whether a file that is not text can be given to a model all the same."""
    kind = kind_of(path)
    return bool(kind and kind.name in ("pdf", "image"))


def linked_notes(run: ActiveRun, text: str) -> list[str]:
    """What each link in `text` leads to. An embed in that is part of it, so it comes too."""
    links = wikilinks(text)
    if not links or not run.allows("vault"):
        return []
    resolver = resolver_for(run.services.vault)
    waiting = deque((link, "") for link in links)
    notes: list[str] = []
    seen: set[tuple[str, str]] = set()
    room = _LINKED_CHARS
    while waiting and len(seen) < len(links) + _MOST_EMBEDS:
        link, source = waiting.popleft()
        path = resolver.resolve(link.target, source)
        name = path or path_key(link.target)
        if {(name, ""), (name, path_key(link.subpath))} & seen:
            continue
        if source and not (room and path and is_note(path)):  # such as an image
            continue
        seen.add((name, path_key(link.subpath)))
        try:
            body = _part(run, path, link, source)
        except VaultRunnerError as error:
            who = f'"{source}" embeds' if source else "The task links to"
            run.remark(f"{who} [[{link.target}]], which was not read. {error}")
            notes.append(tagged("data", str(error), about=f"[[{link.target}]]"))
            continue
        if cut := "\n[The rest is left out.]" * (len(body) > room):
            run.remark(f"The prompt lacked the last {len(body) - room:,} characters of {name}.")
        notes.append(tagged("note", body[:room] + cut if cut else body, path=name))
        waiting += [(each, name) for each in find_links(body) if each.embed and not each.hidden]
        room = max(0, room - len(body))
    return notes


def require_a_linked_note(run: ActiveRun, task: str) -> None:
    """Raise if all the notes that the job's own task links to are missing, as the run has it.

    A link with a {{name}} in it, such as to today's note, may well lead nowhere on some days.
    """
    targets = list(dict.fromkeys(link.target for link in wikilinks(task)))
    if not (targets and run.allows("vault")) or any("{{" in each or not each for each in targets):
        return
    with suppress(Invalid, Withheld):  # such a note is there, and a remark says why it is not read
        if any(run.staging.exists(run.staging.find(f"[[{each}]]")) for each in targets):
            return
        resolver = resolver_for(run.services.vault)
        if not any(resolver.resolve(each, "") for each in targets):
            links = " or ".join(f"[[{each}]]" for each in targets)
            raise RunFailed(f"There is no note {links}.", "Correct the link in the job's `prompt`.")


def _part(run: ActiveRun, path: str | None, link: Link, source: str) -> str:
    if path is None:
        raise NotFound("There is no such note.")
    if is_sent_with_prompts(path):
        page = re.match(r"page=([1-9]\d{0,6})", link.subpath)
        return start_of(
            run.staging.locate(path), run.context, _PDF_CHARS, int(page[1]) if page else 1
        )
    text = run.staging.read_text(run.staging.locate(path))
    if (part := linked_part(text, link.subpath)) is not None:
        return part
    if source:
        raise NotFound(f'It has no "{link.subpath}".')
    run.remark(f'[[{link.target}]] has no "{link.subpath}", so the whole note was read.')
    return text
