"""Rules about the shape of the code that no linter holds."""

import ast
from collections import Counter
from pathlib import Path
from typing import get_args

import vault_runner
from vault_runner.runs import value_keys
from vault_runner.runs.ledger.values import HostKey, JobKey, RunKey
from vault_runner.runs.states import RIGHTS, Purpose
from vault_runner.settings.job_field_rules import FIELD_RULES
from vault_runner.settings.jobs import Job

PACKAGE = Path(vault_runner.__file__).parent
MODULES = {
    file.relative_to(PACKAGE).as_posix(): ast.parse(file.read_bytes())
    for file in PACKAGE.rglob("*.py")
}
# Each of these keeps slow imports away from quick commands. docs/architecture.md says how.
LATE_IMPORTS = {
    "__init__.py",
    "agent/models/client.py",
    "host/host.py",
    "host/jobs/check.py",
    "host/jobs/operations.py",
    "host/jobs/saving.py",
    "host/previews/operations.py",
    "host/jobs/standing_permissions.py",
    "host/privacy_view.py",
    "host/references.py",
    "host/runtime.py",
    "host/talk/draft.py",
    "host/talk/draft_forms.py",
    "plugins/mcp/pool.py",
    "rows/names.py",
    "runs/services.py",
    "runs/triggers/anchors.py",
    "settings/store.py",
    "web/mcp/endpoint.py",
    "web/server.py",
}


def test_our_own_modules_are_imported_late_only_where_start_up_needs_it():
    late = {
        path
        for path, module in MODULES.items()
        for function in ast.walk(module)
        if isinstance(function, ast.FunctionDef | ast.AsyncFunctionDef)
        for node in ast.walk(function)
        if isinstance(node, ast.ImportFrom) and node.module.startswith("vault_runner")
    }
    assert {path for path in late if not path.startswith("cli/")} == LATE_IMPORTS


def test_no_two_classes_share_a_name():
    names = Counter(
        node.name
        for module in MODULES.values()
        for node in module.body
        if isinstance(node, ast.ClassDef) and not node.name.startswith("_")
    )
    assert [name for name, count in names.items() if count > 1] == []


def test_every_job_key_and_every_purpose_has_its_rules():
    assert FIELD_RULES.keys() == Job.model_fields.keys()
    assert RIGHTS.keys() == set(get_args(Purpose))


def test_the_released_value_keys_keep_their_spelling():
    def keys(kind):
        values = (each for each in vars(value_keys).values() if isinstance(each, kind))
        return {getattr(where, "key", where) for where in values}

    of_jobs = """allowed_tools answers answers_read baseline changes_always_allowed finding
        fix_on_trial fixes_tried goal_feedback goal_progress held_up_by kept_in_mind last_fix
        last_success question reported thread unsaved_stop unsettled"""
    of_host = "awaiting_repair budget_announced overdue ping_problem resting schedule_here ticked"
    assert keys(JobKey) >= set(of_jobs.split())
    assert keys(HostKey) >= {*of_host.split(), "tidied"}
    assert keys(RunKey) >= {"before"}
