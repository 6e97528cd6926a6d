"""Jobs that take notes one by one, and what their model was asked about."""

import re

from tests.support.model import call

HOURLY = {"kind": "interval", "minutes": 60}
TOPIC = {"properties": {"topic": ["tea"]}}
TEA = '{"topic": "tea"}'


def on(what="note_created", folder="Inbox"):
    return {"kind": "event", "on": what, "path": f"{folder}/**", "settleSeconds": 0}


STARTS = {
    "note_created": {"schedule": on("note_created"), "forEach": True},
    "note_changed": {"schedule": on("note_changed"), "forEach": True},
    "watch": {"schedule": HOURLY, "watch": ["Inbox/**"], "forEach": True},
    "filter": {"schedule": HOURLY, "forEach": {"folder": "Inbox"}},
}


def in_hand(request):
    return re.search(r'<note path="(.*?)">', request.text)[1]


def asked(model):
    """The notes of the conversations since the last call, in order of name."""
    notes = sorted(in_hand(request) for request in model.requests if not request.results)
    model.requests.clear()
    return notes


def file_in(folder):
    return lambda request: (
        "Filed." if request.results else call("move_note", path=in_hand(request), to=f"{folder}/")
    )


def rename(vault, old, new):
    (vault.root / new).parent.mkdir(exist_ok=True)
    (vault.root / old).replace(vault.root / new)


async def waiting(host):
    """The words of each item that waits for approval."""
    items = [item for each in await host.approvals.list() for item in each["items"]]
    return sorted(item["words"] for item in items if item["state"] == "waiting")
