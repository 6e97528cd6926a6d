"""Runs that make the tool calls that a test gives them."""

from tests.support.model import calls, tool_call


def append(path, content, heading=None):
    return "append_note", {"path": path, "content": content, "heading": heading}


def create(path, content):
    return "create_note", {"path": path, "content": content}


def edit(path, old, new):
    return "edit_note", {"path": path, "old": old, "new": new}


def move(path, to):
    return "move_note", {"path": path, "to": to}


def delete(path):
    return "delete_note", {"path": path}


def making(*steps):
    """A model's turn that makes these calls."""
    return calls(*(tool_call(*step, id=f"call-{n}") for n, step in enumerate(steps)))


async def run_with(host, model, *steps, job="brief"):
    model.script(making(*steps), "Done.")
    return await host.run_job(job)
