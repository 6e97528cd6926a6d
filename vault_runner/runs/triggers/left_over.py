"""Notes that a run was given and did not deal with. They go to the job's next run."""

from collections.abc import Sequence

from vault_runner.runs.execute.active_run import ActiveRun
from vault_runner.runs.memo_keys import FURTHER_RUN, LEFT_OVER


def notes_for(run: ActiveRun) -> list[str]:
    """The notes that started the run, then those that earlier runs left or had denied. Blocks."""
    paths: list[str] = run.request.event.get("paths", [])
    if run.request.own_job and (left := run.recall(LEFT_OVER)):
        run.remember(LEFT_OVER, None)
        run.remember(FURTHER_RUN, None)
        paths = [*paths, *(path for path in left if (run.services.vault.root / path).exists())]
    denied = (path for path, denial in run.denials.items() if denial["was_given"])
    paths = [*paths, *(path for path in denied if (run.services.vault.root / path).exists())]
    run.given = list(dict.fromkeys(paths))
    return run.given


def leave_for_next_run(
    run: ActiveRun, given: Sequence[str], cut_off: Sequence[str], failed: Sequence[str] = ()
) -> None:
    """Of the notes `given`, pass on those that the run did not reach, and those that it failed on.

    A job that notes start gets a further run for those `cut_off`, provided that this run dealt
    with at least one. So there are fewer each time, and a note that keeps failing starts nothing.
    """
    left = list(dict.fromkeys([*cut_off, *failed]))
    # A watched file that is not marked as seen is new again at the next slot.
    if unwatched := [path for path in left if run.markers.pop(path, None) is None]:
        run.remember(LEFT_OVER, list(dict.fromkeys([*unwatched, *(run.recall(LEFT_OVER) or ())])))
        if set(cut_off) & set(unwatched) and len(left) < len(set(given)):
            run.remember(FURTHER_RUN, True)
