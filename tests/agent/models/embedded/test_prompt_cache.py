"""llama.cpp reads the shared part of prompts once. The model here has a token for each byte."""

import pytest

from tests.evaluation.shared_beginning import JOBS, calls_of, was_read_once
from tests.support.small_models import write_model
from tests.support.watched_calls import WatchedClient
from vault_runner.agent.conversation import Conversation
from vault_runner.agent.models.providers import ModelRef, endpoint_from
from vault_runner.agent.models.request import CallProgress, ModelRequest
from vault_runner.settings.agents import Provider


@pytest.fixture
def small_model(folder):
    write_model(folder, "smollm3", max_position_embeddings=4096)
    return str(folder)


async def test_later_items_of_a_job_are_read_from_where_they_differ(small_model, tmp_path):
    run, sent = await calls_of(JOBS["form"], tmp_path / "vault", small_model)
    assert (run["status"], len(sent), sent[0].reply.tokens.cached) == ("ok", 3, 0)
    assert was_read_once(sent)
    for each in sent[1:]:
        told, tokens = each.request.conversation, each.reply.tokens
        template_after_the_task = 60
        own = len(told.task) - told.shared_chars + template_after_the_task
        assert tokens.input - tokens.cached < own


@pytest.mark.parametrize("rules", ["", "A rule. " * 60], ids=["short", "long instructions"])
async def test_another_question_between_two_long_items_loses_nothing(rules, small_model, clock):
    client, ref = WatchedClient(clock), ModelRef(endpoint_from("embedded", Provider()), small_model)
    shared = "The same. " * 30

    async def cached(task, shared_chars=0):
        told = Conversation(f"Fill in a form. {rules}", task, shared_chars=shared_chars)
        reply = await client.complete(ref, ModelRequest(told, max_tokens=2), CallProgress())
        return reply.tokens.cached

    try:
        await cached(shared + "x" * 3000, len(shared))
        instructions = await cached("Is this a task?")
        await cached("And is this one?")
        assert await cached(shared + "y" * 3000, len(shared)) >= instructions + len(shared)
    finally:
        await client.close()
    assert len(client.sent) == 5
