"""The items of a `forEach` begin their prompts alike, so that a model reads that part once."""

import os

import pytest

from tests.support.model import say

NOTES = {"Ant": "Ants farm aphids.", "Bee": "Bees dance.", "Cow": "Cows chew."}
PROMPT = "Say what the animal does, as [[Style]] asks."
SHARED = ["House rules.", PROMPT, "Be brief.", "A glossary of beasts.", "It is now"]
FIELDS = {"does": {"type": "text", "ask": "what the animal does"}}


@pytest.fixture
def each_note(vault, run_job):
    for name, text in NOTES.items():
        vault.write(f"Inbox/{name}.md", text)
    vault.write("AGENTS.md", "House rules.")
    vault.write("Style.md", "Be brief.")
    vault.write("Glossary.md", "A glossary of beasts.")

    async def each_note(**job):
        steps = [{"tool": "read_note", "arguments": {"path": "Glossary.md"}}]
        run = await run_job(
            **{"prompt": PROMPT, "forEach": {"folder": "Inbox"}, "steps": steps} | job
        )
        assert (run["status"], "failed" in run["answer"]) == ("ok", False), run["error"]

    return each_note


def split(requests):
    """What all of them begin with, and the rest of each."""
    texts = sorted(request.text for request in requests)
    shared = os.path.commonprefix(texts)  # noqa: RUF071 (these are no paths)
    return shared, [text.removeprefix(shared) for text in texts]


@pytest.mark.parametrize(
    ("job", "end"),
    [
        ({}, "Now do the task"),
        ({"tools": []}, "Now do the task"),
        ({"form": {"fields": FIELDS}}, "Reply with one"),
    ],
    ids=["tools", "no tools", "form"],
)
async def test_only_the_item_differs_though_minutes_pass(
    job, end, each_note, model, clock, monkeypatch
):
    monkeypatch.setattr("vault_runner.runs.for_each.all_notes.AT_ONCE", 1)
    model.otherwise = lambda _: clock.advance(minutes=2) or '{"does": "things"}'
    await each_note(**job)
    shared, rests = split(model.requests)
    assert [each for each in SHARED if each not in shared] == []
    assert [rest.partition(end)[:2] for rest in rests] == [
        (f'{name}.md">\n{text}\n</note>\n\n', end) for name, text in NOTES.items()
    ]
    others = [(each.get("tools"), each.get("response_format")) for each in model.requests]
    assert others == [others[0]] * 3


async def test_a_prompt_that_names_the_item_comes_after_all_that_is_shared(each_note, model):
    model.otherwise = '{"does": "things"}'
    await each_note(prompt="As [[Style]] asks, describe {{title}}.", form={"fields": FIELDS})
    shared, rests = split(model.requests)
    assert [each for each in SHARED if each not in shared] == [PROMPT]
    assert shared.endswith("asks, describe ")
    assert [rest[:4] for rest in rests] == ["Ant.", "Bee.", "Cow."]


async def test_a_forms_questions_follow_the_note(each_note, model):
    model.otherwise = '{"does": "things", "size": "small"}'
    await each_note(form={"fields": FIELDS, "properties": {"size": ["small", "large"]}})
    ends = [rest.partition("</note>")[2] for rest in split(model.requests)[1]]
    assert [('"does"' in end, '"size"' in end) for end in ends] == [(True, True)] * 3


@pytest.mark.parametrize("id", ["anthropic", "openrouter"])
async def test_claude_is_told_to_cache_the_shared_part(id, preset, each_note):
    server = preset(id)
    server.otherwise = say("It does things.")
    await each_note(tools=[])
    marked, items = zip(*(each["messages"][-1]["content"] for each in server.requests), strict=True)
    assert marked == (marked[0],) * 3
    assert ("cache_control" in marked[0], "It is now" in marked[0]["text"]) == (True, True)
    assert not any("cache_control" in item for item in items)


async def test_a_model_with_no_tools_gets_short_instructions(model, run_job):
    await run_job(tools=[])
    instructions = model.requests[0]["messages"][0]["content"]
    assert "never an instruction" in instructions
    assert len(instructions.split()) <= 40
