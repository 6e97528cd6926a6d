"""How well a job's form would choose in this vault, by the learner's tests on the vault's notes."""

import asyncio

from vault_runner.agent.gate import has_model
from vault_runner.host.previews.types import Forecast
from vault_runner.learning.learner import Rating
from vault_runner.learning.training_set import FEW_EXAMPLES
from vault_runner.runs.execute.active_run import ActiveRun
from vault_runner.runs.forms.choices import VaultChoices
from vault_runner.runs.request import RunRequest
from vault_runner.runs.services import Services
from vault_runner.settings.jobs import Job


async def forecasts(services: Services, job: Job) -> list[Forecast]:
    """One for the folder and for each property. What is learnt is kept for the job's first run."""
    if not (form := job.form):
        return []
    request = RunRequest.of(services.settings, job, purpose="dry_run")
    choices = VaultChoices(ActiveRun(services, request, classes=frozenset(("vault",))), job)
    asks_model = has_model(services.settings, job)
    has_rule = bool(job.prompt.strip() or job.prompt_file)

    def forecast(name: str, is_given: bool) -> Forecast:
        examples = len(choices.training_set(name).examples)
        rating = choices.learnt(name).rating if examples else Rating(0, 0, 0)
        text = _in_words(examples, rating)
        if asks_model and has_rule:
            text = f"the model chooses, by your rule. Without it: {text}"
        elif asks_model and is_given:
            text += " The model is asked where your notes do not settle it."
        elif asks_model and 0 < examples < FEW_EXAMPLES:
            text += " The model is asked too."
        text = f"{name or 'Folder'}: {text}"
        tested, sure, right = rating
        return Forecast(
            property=name, examples=examples, text=text, tested=tested, sure=sure, right=right
        )

    asked = {**({"": form.folder} if form.folder else {}), **form.properties}
    with choices.learner:
        return [await asyncio.to_thread(forecast, n, each is not True) for n, each in asked.items()]


def _in_words(examples: int, rating: Rating) -> str:
    tested, sure, right = rating
    if not examples:
        return "no note has one to learn from yet."
    if examples < FEW_EXAMPLES:
        notes = f"{examples} note{'s' * (examples != 1)}"
        return f"only {notes} to learn from, too few to say how well it would do."
    if not sure:
        return f"sure of none of the {tested} notes that it tested itself on, so you would pick."
    tenths = round(10 * sure / tested) or "under 1"
    return (
        f"sure of {tenths} in 10 of your notes, and right for {100 * right // sure}% of those "
        f"(tested on {tested})."
    )
