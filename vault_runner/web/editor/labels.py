"""Plain words for tools, their arguments and the fields of their rows."""

from collections.abc import Mapping
from typing import Any, NamedTuple

Options = tuple[tuple[str, str], ...]


class ToolLabels(NamedTuple):
    title: str
    first: tuple[str, ...] = ()
    """The arguments that are always shown, besides those that are needed."""
    rows: str = "result"
    """What its rows are called in `{{…}}`, unless the user names them."""
    has_notes: bool = False
    """Whether each row is a note, or a part of one."""
    starts_with: Mapping[str, Any] = {}
    for_an_item: Mapping[str, Any] = {}
    """The arguments that make it act on the note in hand."""


_THIS_NOTE = {"path": "{{note}}"}
_TOOLS = {
    "list_notes": ToolLabels("Notes", ("folder", "tag"), "notes", True),
    "list_tasks": ToolLabels("Tasks", ("status", "folder"), "tasks", True),
    "search_notes": ToolLabels("Search results", ("folder", "limit"), "hits", True),
    "list_changes": ToolLabels("Recent changes", ("since", "folder", "by"), "changes"),
    "read_table": ToolLabels("A spreadsheet", (), "sheet"),
    "read_feed": ToolLabels("A feed", (), "posts"),
    "read_calendar": ToolLabels("Calendar events", ("date", "days"), "events"),
    "list_links": ToolLabels("Links", ("folder",), "links", starts_with={"kind": "broken"}),
    "read_url": ToolLabels("A web page or API", (), "page"),
    "read_note": ToolLabels("The text of a note", (), "content"),
    "daily_note": ToolLabels("A daily note", ("date",), "daily"),
    "related_notes": ToolLabels("Similar notes", ("limit",), "similar", True),
    "vault_overview": ToolLabels("Counts of folders, tags and properties", ("folder", "property")),
    "transcribe_audio": ToolLabels("The words of a recording", (), "transcript"),
    "git_log": ToolLabels("A project's commits", ("project", "since"), "commits"),
    "git_diff": ToolLabels("A project's changes", ("project", "since"), "files"),
    "list_project_files": ToolLabels("A project's files", ("project", "path"), "files"),
    "read_project_file": ToolLabels("A file of a project", ("project",), "content"),
    "search_project": ToolLabels("Search results in a project", ("project",), "hits"),
    "move_note": ToolLabels("Move or rename a note", for_an_item=_THIS_NOTE),
    "set_property": ToolLabels("Set a property", for_an_item=_THIS_NOTE),
    "append_note": ToolLabels("Add text to a note", ("heading",)),
    "create_note": ToolLabels("Create a note", ("content",)),
    "send_notification": ToolLabels("Send a message"),
    "update_task": ToolLabels(
        "Change a task", ("status", "due"), for_an_item=_THIS_NOTE | {"line": "{{item.line}}"}
    ),
    "replace_section": ToolLabels("Replace a section"),
    "edit_note": ToolLabels("Replace a passage", for_an_item=_THIS_NOTE),
    "set_property_on_all": ToolLabels("Set a property on many notes", ("folder", "tag", "where")),
    "delete_note": ToolLabels("Delete a note", for_an_item=_THIS_NOTE),
    "create_periodic_note": ToolLabels("Create a daily or weekly note", ("period",)),
    "roll_over_tasks": ToolLabels("Carry open tasks over to today", ("heading",)),
    "finish": ToolLabels("End the job", starts_with={"outcome": "stop_condition_met"}),
}
TOOL_ORDER = list(_TOOLS)


class ArgumentLabels(NamedTuple):
    title: str
    pick: str = ""
    """What its value is, such as `folder`, `day`, `line` or `prose`. It decides the control."""
    blank: str = ""
    """What leaving it out means."""
    hint: str = ""


_ARGUMENTS = {
    "folder": ArgumentLabels("In folder", "folder", "The whole vault"),
    "tag": ArgumentLabels("With tag", "tag", "Any"),
    "path": ArgumentLabels("Note", "note"),
    "to": ArgumentLabels("To", "destination", hint="A folder ends in /. Else it is a new name."),
    "query": ArgumentLabels("With the words"),
    "where": ArgumentLabels("Only those where"),
    "url": ArgumentLabels("Address", "address"),
    "rows": ArgumentLabels("In JSON, the list to take"),
    "include_hidden": ArgumentLabels("Also run notes and templates"),
    "attachments": ArgumentLabels("Also attachments"),
    "changed_since": ArgumentLabels("Changed since", "past", "Any time"),
    "changed_before": ArgumentLabels("Last changed before", "past", "Any time"),
    "since": ArgumentLabels("Since", "past"),
    "until": ArgumentLabels("Until", "day", "Now"),
    "before": ArgumentLabels("Before", "day", "Now"),
    "date": ArgumentLabels("Day", "day"),
    "days": ArgumentLabels("For this many days"),
    "due_from": ArgumentLabels("Due on or after", "day", "Any day"),
    "due_by": ArgumentLabels("Due on or before", "day", "Any day"),
    "happens_by": ArgumentLabels("Due, scheduled or starting by", "day", "Any day"),
    "due": ArgumentLabels("Due", "day", "As it is"),
    "scheduled": ArgumentLabels("Scheduled", "day", "As it is"),
    "start": ArgumentLabels("Starts", "day", "As it is"),
    "by": ArgumentLabels("Made by"),
    "kind": ArgumentLabels("Which"),
    "limit": ArgumentLabels("How many"),
    "lines": ArgumentLabels("Changed lines to show"),
    "show": ArgumentLabels("Properties beside each note"),
    "name": ArgumentLabels("Property", "property"),
    "property": ArgumentLabels("Values of the property", "property"),
    "value": ArgumentLabels("Value", "line"),
    "remove": ArgumentLabels("Remove the property instead"),
    "add": ArgumentLabels("Add to its list"),
    "content": ArgumentLabels("Text", "prose"),
    "message": ArgumentLabels("Message", "prose"),
    "old": ArgumentLabels("Find", "prose"),
    "new": ArgumentLabels("Replace with", "prose"),
    "heading": ArgumentLabels("Under heading", "line"),
    "template": ArgumentLabels("From template", "template", "None"),
    "project": ArgumentLabels("Project", "project", "Choose…"),
    "channel": ArgumentLabels("Only on channel", "channel", "All of the job's"),
    "all": ArgumentLabels("Also posts seen before"),
    "related": ArgumentLabels("Also find notes about each"),
    "read_table.path": ArgumentLabels("File", "table"),
    "read_table.summary": ArgumentLabels("Guess what to group and add up"),
    "read_table.decimal": ArgumentLabels("Decimal mark"),
    "read_table.dates": ArgumentLabels("Dates are written"),
    "create_note.path": ArgumentLabels("Folder and name", "destination"),
    "transcribe_audio.path": ArgumentLabels("Recording", "note"),
}
_CHOICES = {
    "in_progress": "In progress",
    "user": "You",
    "by.all": "Anyone",
    "status.all": "Any",
    "backlinks": "Links to a note",
    "outgoing": "Links from a note",
    "broken": "Broken links",
    "orphans": "Notes that nothing links to",
    "auto": "Work it out",
    "dmy": "Day first",
    "mdy": "Month first",
    "ymd": "Year first",
    "stop_condition_met": "It is over: stop running",
    "outcome.failed": "This run failed",
    "outcome.done": "This run is done",
    "nothing_new": "This run found nothing new",
}

_FILE_FIELDS = {
    "file.name": "Name",
    "file.link": "Link to the note",
    "file.folder": "Folder",
    "tags": "Tags",
    "file.mtime": "Last changed",
    "file.ctime": "Created",
    "file.day": "Date in the name",
    "file.outlinks": "Links to",
    "file.size": "Size in bytes",
    "file.path": "Path",
}
TASK_DAYS = {
    "due": "Due",
    "scheduled": "Scheduled",
    "start": "Starts",
    "happens": "Due, scheduled or starts",
    "done": "Done on",
    "created": "Created on",
    "cancelled": "Cancelled on",
}
_TASK_FIELDS = {
    "text": "Task",
    **TASK_DAYS,
    **{name: name.capitalize() for name in ("priority", "status", "tags", "heading", "line")},
    "repeat": "Repeats",
    "project": "Project",
    **{f"note.{name}": f"Its note: {label.lower()}" for name, label in _FILE_FIELDS.items()},
    "note.file.name": "Note",
    "note.file.link": "Link to its note",
}
SAME_AS_ANOTHER = ("description", "completion", "starts", "recurrence")
"""A task's fields that have two names."""

DAYS: Options = (("today", "Today"), ("yesterday", "Yesterday"), ("tomorrow", "Tomorrow"))
PAST: Options = (
    ("{{since}}", "The last run"),
    *(("-1d", "A day ago"), ("-7d", "7 days ago"), ("-30d", "30 days ago")),
    *(("-90d", "90 days ago"), ("-365d", "A year ago")),
)
AHEAD: Options = (
    ("+7d", "7 days from now"),
    ("+14d", "14 days from now"),
    ("+30d", "30 days from now"),
)
PERIODS: Options = (
    *((f"{which} week", f"{which.capitalize()} week") for which in ("this", "last", "next")),
    *(("-7d to today", "In the last 7 days"), ("today to +7d", "In the next 7 days")),
    ("-30d to today", "In the last 30 days"),
    *((f"{which} month", f"{which.capitalize()} month") for which in ("this", "last", "next")),
    *(("this year", "This year"), ("last year", "Last year")),
)
_PRESENCE: Options = (("filled", "has a value"), ("empty", "is empty"))
_EQUALITY: Options = (("=", "is"), ("!=", "is not"))
_AMOUNTS: Options = (
    (">=", "is at least"),
    (">", "is above"),
    ("<=", "is at most"),
    ("<", "is below"),
)
TESTS: dict[str, Options] = {
    "text": (*_EQUALITY, ("~", "contains"), ("!~", "does not contain"), *_PRESENCE, *_AMOUNTS),
    "number": (*_EQUALITY, *_AMOUNTS, *_PRESENCE),
    "rank": (*_EQUALITY, *_AMOUNTS),
    "date": (
        *_EQUALITY,
        *(("<", "is before"), ("<=", "is on or before"), (">", "is after")),
        *((">=", "is on or after"), ("returns", "has its anniversary by"), *_PRESENCE),
    ),
}
DIRECTIONS: dict[str, Options] = {
    "text": (("up", "A to Z"), ("down", "Z to A")),
    "number": (("up", "Smallest first"), ("down", "Largest first")),
    "rank": (("up", "Lowest first"), ("down", "Highest first")),
    "date": (("up", "Earliest first"), ("down", "Latest first")),
}
ANSWER_TYPES: Options = (
    *(("text", "Text"), ("boolean", "Yes or no"), ("choice", "One of my choices")),
    *(("date", "A date"), ("number", "A number"), ("list", "A list")),
    *(
        ("quote", "Words from the item"),
        ("name", "A name from the item"),
        ("tasks", "Promises, as tasks"),
        ("findings", "Quotes that answer it"),
        ("corrections", "Lines to correct"),
    ),
)
ANY_TEST = {"in": "is within", **dict(TESTS["date"]), **dict(TESTS["text"])}


def tool_labels(tool: str) -> ToolLabels:
    return _TOOLS.get(tool) or ToolLabels(_in_words(tool) or "Another tool")


def argument_labels(tool: str, name: str) -> ArgumentLabels:
    """Those of a plugin's tool come from their names, which may mean something else there."""
    if tool not in _TOOLS:
        return ArgumentLabels(_in_words(name), "line")
    if name == "path" and "project" in _TOOLS[tool].first:
        return ArgumentLabels("File or folder")
    return _ARGUMENTS.get(f"{tool}.{name}") or _ARGUMENTS.get(name, ArgumentLabels(_in_words(name)))


def argument_label(tool: str, name: str) -> str:
    return argument_labels(tool, name).title


def choice_label(argument: str, value: str) -> str:
    return _CHOICES.get(f"{argument}.{value}") or _CHOICES.get(value) or _in_words(value)


def field_labels(fields: Mapping[str, object]) -> Mapping[str, str]:
    """For the fields that every note or task has. Any other is called as the user calls it."""
    return _TASK_FIELDS if "happens" in fields else _FILE_FIELDS if "file.name" in fields else {}


def _in_words(name: str) -> str:
    return name.replace("_", " ").strip().capitalize()
