"""The tool that turns a recording into text: once for each file, and within the caps."""

import asyncio
import hashlib
import posixpath

from vault_runner.agent.gate import speech_model_of
from vault_runner.agent.limits import Estimate, Usage
from vault_runner.agent.models.providers import ModelRef
from vault_runner.agent.models.request import CallProgress
from vault_runner.errors import Invalid
from vault_runner.formats.audio import MAX_AUDIO_BYTES, Recording
from vault_runner.runs.execute.active_run import ActiveRun
from vault_runner.runs.execute.run_tools import active_run
from vault_runner.runs.value_keys import transcript_of
from vault_runner.tools.base import Arguments, Nothing, ToolContext, tool
from vault_runner.tools.read.shared import file_bytes, find_file
from vault_runner.vault.file_kinds import kind_of
from vault_runner.vault.privacy.visibility import Withheld

_HOSTED_DOLLARS_PER_MINUTE = 0.006
"""OpenAI's price for whisper-1, which the other presets' speech models are below."""


class RecordingArguments(Arguments):
    path: str


def _has_speech_model(context: ToolContext) -> bool:
    return active_run(context).settings.options.transcription is not None


@tool(RecordingArguments, "vault", "read", needs=_has_speech_model)
async def transcribe_audio(given: RecordingArguments, context: ToolContext) -> str:
    """Get the words spoken in a recording."""
    run = active_run(context)
    ref, ledger = speech_model_of(run.settings.options), run.services.ledger
    recording, digest = await asyncio.to_thread(_read, given.path, ref, context)
    if (text := await asyncio.to_thread(ledger.values.get, transcript_of(digest))) is None:
        text = await _paid_for(run, ref, recording)
        await run.call_log.entries.write(ledger.values.set, transcript_of(digest), text)
    return text or Nothing("No speech was found in the recording.")


def _read(name: str, ref: ModelRef, context: ToolContext) -> tuple[Recording, str]:
    path = find_file(context, name)
    if not (kind := kind_of(path)) or kind.name not in ("audio", "video"):
        raise Invalid(f'"{path}" is not a recording, so it was not sent to be transcribed.')
    visibility = context.staging.visibility
    if not visibility.may_send(
        labels := visibility.privacy.labels(context.staging.on_disk(path)), ref.is_local
    ):
        raise Withheld(
            f'"{path}" was not transcribed. It {visibility.why_not(labels, ref.is_local)}'
        )
    if not (data := file_bytes(context, path, MAX_AUDIO_BYTES)):
        raise Invalid(f'"{path}" is empty. It may still be syncing.')
    return Recording(data, posixpath.splitext(path)[1].lower()), hashlib.sha256(data).hexdigest()


async def _paid_for(run: ActiveRun, ref: ModelRef, recording: Recording) -> str:
    assert run.meter
    chosen = run.settings.options.transcription
    price = chosen.price_per_minute if chosen else None
    rate = _HOSTED_DOLLARS_PER_MINUTE * bool(ref.endpoint.vendor) if price is None else price
    minutes, progress = await asyncio.to_thread(recording.minutes), CallProgress()
    estimate = await run.meter.afford(Estimate(0, 0, minutes * rate))
    with run.meter.holding(estimate):
        async with run.call_log.reserving(estimate):
            run.call_log.log("asking", f"Waiting for {ref} to transcribe {minutes:.1f} minutes")
            try:
                return await run.services.models.transcribe(ref, recording, progress)
            finally:
                if progress.may_be_billed:  # it is, too, when it was sent and not answered
                    usage = Usage(1, dollars=estimate.dollars, priced=price is not None)
                    run.meter.add(usage)
                    run.call_log.spend(ref.model, usage)
