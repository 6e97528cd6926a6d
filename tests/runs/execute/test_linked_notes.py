"""The notes that a prompt links to or embeds."""

import pytest

WEEK = "## Mon\n### Notes\nglaze\n## Tue\n### Notes\nfiring\n\nDry it. ^dry\n\n## Q&A: kiln\nhot\n"


@pytest.fixture
def given(vault, model, host):
    async def run(prompt, **keys):
        vault.add_job(prompt=prompt, **keys)
        assert (await host.run_job("brief"))["status"] == "ok"
        return model.requests[0].text

    return run


@pytest.mark.parametrize(
    ("link", "words"),
    [
        ("[[Week#Tue#Notes]]", ["firing", "Dry it"]),
        ("![[Week#Mon]]", ["glaze"]),
        ("![[Week#^dry]]", ["Dry it"]),
        ("[[Week#Q&A kiln|this]]", ["hot\n"]),
        ("%% [[Week]] %% `[[Week]]`", []),
    ],
)
async def test_only_the_linked_part_is_given(vault, given, link, words):
    vault.write("Week.md", WEEK)
    text = await given(f"Use {link}")
    assert [word for word in ("glaze", "firing", "Dry it", "hot\n") if word in text] == words


async def test_a_missing_heading_gives_the_whole_note_and_says_so(vault, given):
    vault.write("Week.md", WEEK)
    assert "glaze" in await given("Use [[Week#Wed]]")
    assert '[[Week]] has no "Wed"' in vault.run_notes()[0].content


async def test_embeds_in_a_linked_note_come_too_and_a_circle_ends(vault, given):
    vault.write("Hub.md", "hub text ![[Week#Mon]] ![[Loop]] ![[kiln.png]] [[Other]] ![[Week#No]]")
    vault.write("Loop.md", "loop text ![[Hub]] ![[Loop]]")
    vault.write("Other.md", "only linked")
    vault.write("kiln.png", "pixels")
    vault.write("Week.md", WEEK)
    text = await given("Use [[Hub]]")
    words = ("hub text", "loop text", "glaze", "firing", "only linked", "pixels")
    assert [text.count(word) for word in words] == [1, 1, 1, 0, 0, 0]


async def test_an_embed_does_not_reach_outside_the_jobs_folders(vault, given):
    vault.write("Work/Hub.md", "![[Diary]]")
    vault.write("Diary.md", "private words")
    assert "private words" not in await given("Use [[Hub]]", projects=["Work"])
    assert '"Work/Hub.md" embeds [[Diary]], which was not read' in vault.run_notes()[0].content
