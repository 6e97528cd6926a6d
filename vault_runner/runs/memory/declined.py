"""Keeping the edits that the user has declined out of a later run. It blocks."""

from collections.abc import Iterable

from vault_runner.agent.prompt import tagged
from vault_runner.runs.execute.active_run import ActiveRun
from vault_runner.runs.ledger.items import Remembered
from vault_runner.runs.memory.edits import declined_items, named_edits
from vault_runner.runs.memory.run_memory import tie_of
from vault_runner.runs.memory.sources import DECLINED
from vault_runner.tools.items import SourceItem
from vault_runner.vault.changes.change_set import ChangeSet
from vault_runner.vault.changes.items import in_words, list_items

_MOST_NAMED = 50
_ABOUT = "earlier proposals that the user declined: propose something else, or nothing"


class DeclinedEdits:
    """Those that still hold, because their note is as it was. Any of `paths` may be a new name."""

    def __init__(self, run: ActiveRun, paths: Iterable[str] = ()) -> None:
        self.words: dict[tuple[str, str], str] = {}
        """What each would have done, by its note and its name. The latest is first."""
        job, services = run.request.own_job, run.services
        if not (job and (rows := services.ledger.items.of_source(job.id, DECLINED))):
            return
        root = services.vault.root
        items = [
            SourceItem(DECLINED, row.key, path=row.path)
            for row in rows
            if row.path and (root / row.path).exists()
        ]
        look = run.memory.look(DECLINED, [*items, *(SourceItem(DECLINED, path=p) for p in paths)])
        for row in sorted(look.rows.values(), key=lambda row: -row.at):
            if not row.path or (row.version in ("", row.content) and (root / row.path).exists()):
                self.words[row.place] = row.label

    def hold_all_of(self, changes: ChangeSet, item: SourceItem) -> bool:
        """Whether the edits that were made for one item have all been declined."""
        given = [Remembered("", item.path, item.key, item.version, "done", about=tie_of(item))]
        found = declined_items(named_edits(changes, given), self.words)
        return bool(found) and found == set(changes.items)


def items_to_keep(run: ActiveRun, changes: ChangeSet) -> set[int] | None:
    """The run's changes but for those that were declined, by number. None if that is all."""
    paths = {
        path
        for action in changes.actions
        for path in (action.patches[0].source, action.about)
        if path
    }
    if not (declined := DeclinedEdits(run, paths).words):
        return None
    handed = run.memory.handed.values()
    given = [each.row._replace(about=each.tie) for each in handed if each.is_given]
    if not (dropped := declined_items(named_edits(changes, given), declined)):
        return None
    words = in_words(list_items(changes.only(dropped).actions, "denied"))
    run.remark(f"Not done, since you declined it before: {words}.")
    return set(changes.items) - dropped


def declined_material(run: ActiveRun) -> list[str]:
    """For the prompt of a job that has one conversation for all of its notes."""
    job = run.request.own_job
    if not job or job.for_each is not None or not (job.calls_model and run.allows("vault")):
        return []
    lines = list(dict.fromkeys(DeclinedEdits(run).words.values()))[:_MOST_NAMED]
    return [tagged("data", "\n".join(lines), about=_ABOUT)] if lines else []
