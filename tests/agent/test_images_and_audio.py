"""Images and recordings: what is sent, to whom, and what it costs."""

import base64
import io
import json
import re
import wave

import pytest
from PIL import Image

from tests.support.model import call, calls, error, tool_call
from tests.support.pdfs import pdf
from tests.support.providers import APIS
from tests.support.recipes import recipe_job
from tests.support.speech import SpeechServer
from vault_runner.errors import Invalid
from vault_runner.formats.images import scaled


def picture(size=(40, 20), kind="PNG", mode="RGB", colour="red", **options):
    saved = io.BytesIO()
    Image.new(mode, size, colour).save(saved, kind, **options)
    return saved.getvalue()


def recording(seconds):
    saved = io.BytesIO()
    with wave.open(saved, "wb") as sound:
        sound.setparams((1, 1, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(8000 * seconds))
    return saved.getvalue()


def save(vault, path, data):
    (vault.root / path).parent.mkdir(exist_ok=True)
    (vault.root / path).write_bytes(data)


def sizes_sent(request):
    found = re.findall(r"/9j/[\w+/=]+", json.dumps(request))
    return [Image.open(io.BytesIO(base64.b64decode(each))).size for each in found]


@pytest.mark.parametrize("api", APIS)
async def test_embedded_and_asked_for_images_reach_the_model(vault, own_server, run_job, api):
    server = own_server(api, images=True)
    save(vault, "Board.png", picture((4000, 1000)))
    save(vault, "Scans/Receipt.webp", picture(kind="WEBP"))
    server.script(call("read_note", path="Receipt.webp"), "Seen.")
    run = await run_job(prompt="Describe ![[Board.png]]")
    assert (run["answer"], server.refused) == ("Seen.", [])
    assert [sizes_sent(each) for each in server.requests] == [
        [(1568, 392)],
        [(1568, 392), (40, 20)],
    ]


async def test_a_model_that_takes_no_images_is_told_what_the_file_is(vault, model, run_job):
    save(vault, "Board.png", picture())
    model.script(call("read_note", path="Board.png"), "Done.")
    run = await run_job(prompt="Describe ![[Board.png]]")
    assert not sizes_sent(model.requests[1])
    assert model.requests[1].text.count('"Board.png" is an image') == 2
    assert "[[Board.png]], which was not read" in vault.read(run["note"])


@pytest.mark.parametrize("status", [400, 500])
async def test_a_refused_image_is_left_out_and_the_model_is_told(
    vault, own_server, run_job, status
):
    server = own_server("chat", images=True)
    save(vault, "Board.png", picture())
    server.script(error(status, "image input is not supported"), "I cannot see it.")
    assert (await run_job(prompt="Describe ![[Board.png]]"))["answer"] == "I cannot see it."
    assert not sizes_sent(server.requests[1])
    assert "You cannot be shown images" in server.requests[1].text


async def test_images_count_against_the_token_cap(vault, own_server, run_job):
    server = own_server("chat", images=True)
    for name in "ab":
        save(vault, f"{name}.png", picture())
    run = await run_job(prompt="![[a.png]] ![[b.png]]", tools=[], limits={"maxTokens": 3000})
    assert "limit of 3,000 tokens" in run["error"]
    assert not server.requests


async def test_a_turn_and_a_prompt_hold_eight_images(vault, host, own_server, run_job):
    server = own_server("chat", images=True)
    for number in range(9):
        save(vault, f"{number}.png", picture())
    reads = (tool_call("read_note", {"path": f"{n}.png"}, f"c{n}") for n in range(9))
    server.script(calls(*reads), "Done.")
    await run_job()
    assert len(sizes_sent(server.requests[1])) == 8
    await host.jobs.change("brief", {"prompt": " ".join(f"![[{n}.png]]" for n in range(9))})
    assert "9 images, and the limit is 8" in (await host.run_job("brief"))["error"]


async def test_steps_and_for_each_pass_images_on(vault, own_server, run_job):
    server = own_server("chat", images=True)
    save(vault, "Logo.png", picture((10, 10)))
    save(vault, "Scans/Receipt.jpg", picture(kind="JPEG"))
    await run_job(
        steps=[{"tool": "read_note", "arguments": {"path": "Logo.png"}}],
        forEach={"folder": "Scans", "attachments": True},
        tools=[],
    )
    assert [sizes_sent(each) for each in server.requests] == [[(10, 10), (40, 20)]]


async def test_a_linked_pdf_comes_with_the_prompt(vault, model, run_job):
    save(vault, "Lease.pdf", pdf("Cover", "The deposit is 2400 euros."))
    await run_job(prompt="Sum up [[Lease.pdf#page=2]]")
    assert "[[Lease.pdf#page=2]]\nThe deposit" in model.requests[0].text
    assert "Cover" not in model.requests[0].text


def test_a_photo_is_turned_upright_and_loses_its_metadata():
    exif = Image.Exif()
    exif.update({0x0112: 6, 0x010F: "Maker of the camera"})
    sent = scaled("p.jpg", picture(kind="JPEG", exif=exif)).jpeg
    assert Image.open(io.BytesIO(sent)).size == (20, 40)
    assert b"Maker" not in sent


def test_a_clear_background_becomes_white():
    sent = scaled("p.png", picture(mode="RGBA", colour=(0, 0, 0, 0))).jpeg
    assert Image.open(io.BytesIO(sent)).getpixel((0, 0)) == (255, 255, 255)


@pytest.mark.parametrize(
    ("data", "says"),
    [
        (b"", "cannot be opened"),
        (picture((300, 300))[:-400], "cannot be opened"),
        (picture((9000, 9000), mode="1", colour=0), "80 million pixels"),
    ],
    ids=["empty", "cut short", "huge"],
)
def test_an_image_that_cannot_be_shown_says_why(data, says):
    with pytest.raises(Invalid, match=says):
        scaled("p.png", data)


@pytest.fixture
def speech(vault):
    with SpeechServer() as server:
        providers = vault.settings["providers"] | {"speech": {"baseUrl": server.url}}
        chosen = {"providerId": "speech", "modelId": "whisper", "pricePerMinute": 0.6}
        vault.configure(providers=providers, transcription=chosen)
        save(vault, "Memo; to self.wav", recording(5))
        yield server


def transcribing(path="Memo; to self.wav"):
    return {"prompt": "", "steps": [{"tool": "transcribe_audio", "arguments": {"path": path}}]}


async def test_a_recording_is_transcribed_once_whatever_it_is_called(vault, host, speech, run_job):
    first = await run_job(**transcribing())
    assert (first["answer"], first["cost_usd"]) == (speech.text, 0.05)
    [sent] = speech.forms
    assert sent == {"model": b"whisper", "response_format": b"json", "recording.wav": recording(5)}
    save(vault, "Copy.wav", recording(5))
    await host.jobs.change("brief", transcribing("Copy.wav"))
    again = await host.run_job("brief")
    assert (again["answer"], again["cost_usd"], len(speech.forms)) == (speech.text, None, 1)


@pytest.mark.parametrize(
    ("settings", "says"),
    [
        ({"budget": {"dailyUsd": 0.04}}, "daily budget"),
        ({"limits": {"maxCostUsd": 0.04}}, "cost limit"),
        ({"transcription": None}, "No speech model is set"),
        ({"transcription": {"providerId": "embedded", "modelId": "x"}}, "has no speech model"),
    ],
)
async def test_a_recording_that_cannot_be_afforded_or_sent_stays_here(
    vault, speech, run_job, settings, says
):
    vault.configure(**settings)
    assert says in (await run_job(**transcribing()))["error"]
    assert not speech.forms


async def test_only_recordings_are_sent(speech, run_job):
    assert "is not a recording" in (await run_job(**transcribing("a.md")))["error"]
    assert not speech.forms


async def test_a_refused_recording_costs_nothing_and_is_tried_again(host, speech, run_job):
    speech.status = 503
    failed = await run_job(**transcribing())
    assert (failed["status"], failed["cost_usd"]) == ("error", None)
    speech.status = 200
    assert (await host.run_job("brief"))["answer"] == speech.text


async def test_the_tool_is_offered_only_with_a_speech_model(vault, host, model, speech, run_job):
    await run_job()
    vault.configure(transcription=None)
    await host.run_job("brief")
    assert ["transcribe_audio" in each.tools for each in model.requests] == [True, False]


async def test_a_voice_memo_becomes_a_note_with_its_tasks(vault, host, model, speech):
    job = await host.jobs.add(recipe_job("Voice memos"))
    task = {"quote": speech.text, "who": "", "what": "Order tins", "when": ""}
    model.script(json.dumps({"tasks": [task]}), json.dumps({"answer": "promise"}))
    started = await host.jobs.run(job["id"], old_notes=True)  # the recording came before the job
    await host.runs.wait(started["id"])
    for proposal in await host.approvals.list():
        await host.approvals.approve(proposal["id"])
    assert vault.read("Voice memos/Memo; to self.md") == (
        f"## Transcript\n![[Memo; to self.wav]]\n\n{speech.text}\n\n## Tasks\n- [ ] Order tins\n"
    )
    vault.configure(transcription=None)
    assert "No speech model" in str((await host.previews.of_saved(job["id"]))["warnings"])
