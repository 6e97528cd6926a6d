"""The groups of operations on a `Host`, and where the class of each one is."""

from pkgutil import resolve_name
from typing import Any

_CLASSES = {
    "agents": "operations.agents:AgentOperations",
    "approvals": "operations.approvals:ApprovalOperations",
    "config": "operations.config:ConfigOperations",
    "consent": "operations.consent:ConsentOperations",
    "costs": "operations.costs:CostOperations",
    "curtis": "curtis.operations:CurtisOperations",
    "doctor": "operations.doctor:DoctorOperations",
    "embedded": "operations.embedded:EmbeddedOperations",
    "jobs": "jobs.operations:JobOperations",
    "memory": "operations.memory:MemoryOperations",
    "notes": "operations.notes:NoteOperations",
    "page": "operations.page:PageOperations",
    "previews": "previews.operations:PreviewOperations",
    "providers": "operations.providers:ProviderOperations",
    "recipes": "recipes.operations:RecipeOperations",
    "runs": "operations.runs:RunOperations",
    "service": "service:ServiceOperations",
    "setup": "operations.setup:SetupOperations",
    "talk": "talk.operations:TalkOperations",
}


def group_class(name: str) -> Any:
    """It is imported now, so that a command pays only for the groups that it uses."""
    return resolve_name(f"vault_runner.host.{_CLASSES[name]}")
