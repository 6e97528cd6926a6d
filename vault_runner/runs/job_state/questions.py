"""The questions that a job's runs have left for the user, and the answers that later runs get.

Whatever changes them is called inside a ledger transaction.
"""

from vault_runner.errors import Invalid, Refused
from vault_runner.runs.ledger.values import StoredValues
from vault_runner.runs.request import RunQuestion
from vault_runner.runs.value_keys import ANSWERS, QUESTION, QUESTIONS, Answer, OpenQuestion

MOST_OPEN = 20
"""For each job. An older one is then only in its run note."""


def open_questions(values: StoredValues, job_id: str) -> list[OpenQuestion]:
    """Oldest first."""
    unnamed = values.get(QUESTION.of(job_id))
    first = [OpenQuestion(id="first", **unnamed)] if unnamed else []
    return [*first, *(values.get(QUESTIONS.of(job_id)) or ())]


def add_question(values: StoredValues, job_id: str, run_id: str, question: RunQuestion) -> None:
    """One that is open already, word for word, waits once."""
    waiting = open_questions(values, job_id)
    new = OpenQuestion(id=run_id, text=question.text, options=list(question.options))
    if not any(each | {"id": run_id} == new for each in waiting):
        _save(values, job_id, [*waiting, new][-MOST_OPEN:])


def close_question(values: StoredValues, job_id: str, id: str | None) -> OpenQuestion:
    """Take the question off the list. With no `id`, there must be only one."""
    waiting = open_questions(values, job_id)
    named = [each for each in waiting if id in (None, each["id"])]
    if not named:
        raise Refused("That question is no longer open." if id else "The job has no open question.")
    if named[1:]:
        listed = "; ".join(f"{each['id']}: {each['text']}" for each in named)
        raise Invalid(f"Say which question is meant. {listed}", {"question": "is needed"})
    _save(values, job_id, [each for each in waiting if each is not named[0]])
    return named[0]


def record_answer(values: StoredValues, job_id: str, id: str | None, text: str) -> str:
    """Close the question, and keep its answer for the job's next run. Returns its id."""
    question, earlier = close_question(values, job_id, id), values.get(ANSWERS.of(job_id)) or []
    number = earlier[-1]["number"] + 1 if earlier else 1
    answer = Answer(number=number, question=question["text"], text=text)
    values.set(ANSWERS.of(job_id), [*earlier, answer][-MOST_OPEN:])
    return question["id"]


def _save(values: StoredValues, job_id: str, questions: list[OpenQuestion]) -> None:
    values.set(QUESTION.of(job_id), None)
    values.set(QUESTIONS.of(job_id), questions or None)
