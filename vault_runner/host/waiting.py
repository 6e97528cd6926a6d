"""All that waits for the user: proposals, calls, repairs and questions. There is one count."""

from vault_runner.runs.job_state.questions import open_questions
from vault_runner.runs.services import Services
from vault_runner.runs.value_keys import OpenQuestion


class WaitingQuestion(OpenQuestion):
    job_id: str
    job_name: str


def waiting_questions(services: Services) -> list[WaitingQuestion]:
    return [
        WaitingQuestion(**question, job_id=job.id, job_name=job.name)
        for job in services.settings.entries.values()
        for question in open_questions(services.ledger.values, job.id)
    ]


def count_waiting(services: Services) -> int:
    return len(services.ledger.approvals.waiting()) + len(waiting_questions(services))
