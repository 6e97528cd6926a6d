"""Changes to data.json. Each is checked first, and touches only the keys that it names."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from vault_runner.errors import Invalid, NotFound
from vault_runner.settings.agents import Agent
from vault_runner.settings.jobs import Job, StoppedAs, slug
from vault_runner.settings.problems import validated
from vault_runner.settings.schedules import OneShot, OnEvent
from vault_runner.settings.settings import AGENTS, JOBS, Settings, read_settings
from vault_runner.settings.store import SettingsStore, merge_patch

SavedJson = dict[str, Any]


def job_from(saved: SavedJson) -> Job:
    return validated(Job, saved, f'Job "{saved["name"]}"' if saved.get("name") else "The job")


def saved_job(settings: Settings, id_or_name: str) -> SavedJson:
    """A job's JSON as it stands in the file, valid or not."""
    item = settings.saved[JOBS][_place(settings, id_or_name)]
    return item if isinstance(item, dict) else {}


def patched_job(settings: Settings, id_or_name: str, patch: SavedJson) -> SavedJson:
    """The job's JSON after `patch`. It keeps its id when it is renamed."""
    entry = settings.entry(id_or_name)
    before = saved_job(settings, entry.id)
    if isinstance(entry, Job) and patch.get("id", entry.id) != entry.id:
        raise Invalid("A job's id cannot change: its history hangs on it.", {"id": "cannot change"})
    schedule, old_schedule = patch.get("schedule"), before.get("schedule")
    if isinstance(schedule, dict) and isinstance(old_schedule, dict):
        kind = old_schedule.get("kind")
        if schedule.get("kind", kind) != kind:
            before = before | {"schedule": {}}
    if isinstance(entry, Job) and "enabled" not in patch and _gets_a_new_date(entry, patch):
        patch = patch | {"enabled": True}
    if patch.get("enabled") is True:
        patch = patch | {"stoppedAs": None, "stoppedReason": None}
    if patch.get("name", entry.name) != entry.name and not before.get("id"):
        patch = {"id": entry.id} | patch
    after = dict(merge_patch(before, patch))
    _order_fields(after, patch)
    if "watch" not in patch:
        after = with_its_notes(saved_job(settings, entry.id), after)
    has_new_zone = after.get("timezone") != before.get("timezone")
    if isinstance(entry, Job) and has_new_zone and after.get("schedule") == old_schedule:
        _keep_instant(settings, entry, after)
    return after


def with_its_notes(before: SavedJson, after: SavedJson) -> SavedJson:
    """A job that works on the notes that start it keeps their folder under any schedule.

    The folder moves between the event and `watch`.
    """
    was, now = _event_path(before), _event_path(after)
    if after.get("forEach") is not True or bool(was) == bool(now):
        return after
    if was and not after.get("watch"):
        return after | {"watch": [was]}
    if now and after.get("watch") == [now]:
        return {key: value for key, value in after.items() if key != "watch"}
    return after


def _event_path(saved: SavedJson) -> str | None:
    with suppress(ValueError):
        event = OnEvent.model_validate(saved.get("schedule"))
        return event.path if event.is_about_notes else None
    return None


def _order_fields(saved: SavedJson, patch: SavedJson) -> None:
    """A form's fields are asked in order, so a patch that names them all also sets that."""
    given = patch["form"].get("fields") if isinstance(patch.get("form"), dict) else None
    if isinstance(given, dict) and (fields := saved["form"]["fields"]).keys() <= given.keys():
        saved["form"]["fields"] = {name: fields[name] for name in given if name in fields}


def add_job(
    store: SettingsStore,
    new: SavedJson,
    has_history: Callable[[str], bool],
    clear: Callable[[str], None],
) -> Job:
    """Save a new job. `clear` is first given its id, to drop an earlier job's state.

    Unless it brings an id, it gets one that no job has had, and so inherits no history.
    """
    with store.edit() as saved:
        taken, job = store.current.entries, job_from(new)
        if new.get("id") and job.id in taken:
            raise Invalid(f'The id "{job.id}" is taken. Give another.', {"id": "is taken"})
        _refuse_taken_name(store.current, job.name, None)
        id, number = job.id, 1
        while id in taken or (has_history(id) and not new.get("id")):
            id = f"{slug(job.name)}-{(number := number + 1)}"
        clear(id)
        saved[JOBS] = [*(saved.get(JOBS) or []), merge_patch({"id": id}, new | {"id": id})]
    return store.current.jobs[id]


def change_job(
    store: SettingsStore,
    id_or_name: str,
    patch: SavedJson,
    check: Callable[[Job], None] | None = None,
) -> Job:
    with store.edit() as saved:
        place = _place(store.current, id_or_name)
        saved[JOBS][place] = patched_job(store.current, id_or_name, patch)
        job, old = job_from(saved[JOBS][place]), store.current.entry(id_or_name)
        if job.id != old.id and job.id in store.current.entries:
            raise Invalid(f'The id "{job.id}" is taken. Give another.', {"id": "is taken"})
        if job.name != old.name:
            _refuse_taken_name(store.current, job.name, old.id)
            _rename_followed(store.current, saved[JOBS], old.name, job)
        if check:
            check(job)
    return job


def stop_job(store: SettingsStore, id: str, how: StoppedAs, reason: str) -> Job:
    return change_job(store, id, {"enabled": False, "stoppedAs": how, "stoppedReason": reason})


def delete_job(store: SettingsStore, id_or_name: str) -> None:
    with store.edit() as saved:
        del saved[JOBS][_place(store.current, id_or_name)]


def add_agent(store: SettingsStore, new: SavedJson) -> Agent:
    with store.edit() as saved:
        agent = _checked_agent(store.current, new, None)
        saved[AGENTS] = [*(saved.get(AGENTS) or []), merge_patch({}, new)]
    return agent


def change_agent(store: SettingsStore, name: str, patch: SavedJson) -> Agent:
    """The jobs that name a renamed agent follow it."""
    with store.edit() as saved:
        place, key = _agent_place(store.current, name), name.strip().casefold()
        saved[AGENTS][place] = merge_patch(saved[AGENTS][place], patch)
        agent = _checked_agent(store.current, saved[AGENTS][place], key)
        if agent.name.casefold() != key:
            for job in store.current.jobs.values():
                item = saved[JOBS][_place(store.current, job.id)]
                if (job.agent_name or "").casefold() == key:
                    item["agentName"] = agent.name
                if job.agents:
                    item["agents"] = [agent.name if a.casefold() == key else a for a in job.agents]
    return agent


def delete_agent(store: SettingsStore, name: str) -> None:
    with store.edit() as saved:
        del saved[AGENTS][_agent_place(store.current, name)]


def change_options(store: SettingsStore, patch: SavedJson) -> None:
    if JOBS in patch or AGENTS in patch:
        raise Invalid("Jobs and agents are changed one at a time, by their own commands.")
    with store.edit() as saved:
        merged = merge_patch(saved, patch)
        if merged.get("timezone") != saved.get("timezone"):
            for place, job in enumerate(store.current.entries.values()):
                if isinstance(job, Job) and not job.timezone:
                    _keep_instant(store.current, job, merged[JOBS][place])
        if typos := set(read_settings(merged).warnings) - set(store.current.warnings):
            raise Invalid(" ".join(sorted(typos)).replace("is ignored", "is not a setting"))
        saved.clear()
        saved.update(merged)


def _gets_a_new_date(job: Job, patch: SavedJson) -> bool:
    """Whether the job was completed by a date, and `patch` changes that date."""
    keys = ["schedule"] * isinstance(job.schedule, OneShot) + ["endsAt"] * bool(job.ends_at)
    saved = job.saved()
    dates = {key: patch[key] for key in keys if key in patch}
    return job.stopped_as == "completed" and merge_patch(saved, dates) != saved


def _keep_instant(settings: Settings, job: Job, saved: SavedJson) -> None:
    """Before its zone changes, write the old zone's offset into the time of a one-shot job."""
    if isinstance(job.schedule, OneShot) and job.schedule.at.tzinfo is None:
        with suppress(Invalid):  # the old zone had no name
            at = job.schedule.at.replace(tzinfo=settings.zone_of(job))
            saved["schedule"] = saved["schedule"] | {"at": at.isoformat()}


def _rename_followed(settings: Settings, saved: list[Any], old_name: str, job: Job) -> None:
    for place, other in enumerate(settings.entries.values()):
        event = other.schedule if isinstance(other, Job) else None
        followed = event.job or "" if isinstance(event, OnEvent) else ""
        if followed != job.id and followed.casefold() == old_name.casefold():
            saved[place]["schedule"]["job"] = job.name


def _place(settings: Settings, id_or_name: str) -> int:
    return list(settings.entries).index(settings.entry(id_or_name).id)


def _agent_place(settings: Settings, name: str) -> int:
    if name.strip().casefold() not in settings.agents:
        raise NotFound(f'There is no agent "{name}". `vault-runner agents` lists them.')
    return list(settings.agents).index(name.strip().casefold())


def _refuse_taken_name(settings: Settings, name: str, own_id: str | None) -> None:
    for other in settings.entries.values():
        if other.id != own_id and other.name.casefold() == name.casefold():
            raise Invalid(f'There is a job named "{other.name}" already.', {"name": "is taken"})


def _checked_agent(settings: Settings, saved: SavedJson, own_key: str | None) -> Agent:
    agent = validated(Agent, saved, "The agent")
    if agent.name.casefold() != own_key and agent.name.casefold() in settings.agents:
        raise Invalid(f'There is an agent named "{agent.name}" already.', {"name": "is taken"})
    return agent
