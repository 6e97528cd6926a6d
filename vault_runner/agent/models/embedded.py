"""The embedded provider: an open model in a child process, whose memory goes when it does."""

import asyncio
import json
import os
import re
import sys
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from typing import IO, Any, Self

from vault_runner.errors import Refused

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
MAX_ANSWER_TOKENS = 1024  # minutes of work for a CPU

# A provider's key may be in a variable of any name, so the child gets only what it needs.
_INHERITED = re.compile(
    r"PATH|HOME|USERPROFILE|SYSTEMROOT|(LOCAL)?APPDATA|TMPDIR|TE?MP|LANG|LC_\w+|XDG_CACHE_HOME"
    r"|PYTHON(PATH|HOME|USERBASE|UTF8)|(DY)?LD_LIBRARY_PATH|(HTTPS?|ALL|NO)_PROXY"
    r"|SSL_CERT_(FILE|DIR)|HF_(HOME|ENDPOINT|HUB_\w+|XET_\w+)|RAYON_NUM_THREADS",
    re.IGNORECASE,
)


class Embedded:
    """Serves one call at a time. The child starts on first use, and ends when idle."""

    def __init__(self, idle_seconds: float = 120) -> None:
        self._idle_seconds = idle_seconds
        self._turn = asyncio.Lock()
        self._child: _Child | None = None
        self._idle: asyncio.Task[None] | None = None
        self._closings = 0

    async def complete(
        self, model: str, messages: list[dict[str, Any]], max_tokens: int | None = None
    ) -> dict[str, Any]:
        """An OpenAI-shaped chat completion from `model`, a Hugging Face name or a folder."""
        request = {
            "messages": [{"role": m["role"], "content": m.get("content") or ""} for m in messages],
            "max_tokens": min(max_tokens or MAX_ANSWER_TOKENS, MAX_ANSWER_TOKENS),
        }
        closings = self._closings
        async with self._turn:
            if self._idle:
                self._idle.cancel()
            try:
                reply = await self._ask(model, request, closings)
            except BaseException:  # generation cannot be interrupted, only killed
                await self._stop()
                raise
            self._idle = asyncio.create_task(self._stop_when_idle())
        if "refused" in reply:
            raise Refused(reply["refused"])
        return reply

    async def close(self) -> None:
        """End the child now. Calls in flight or waiting are refused; a later one starts anew."""
        self._closings += 1
        await self._stop()
        async with self._turn:
            if self._idle:
                self._idle.cancel()

    async def _ask(self, model: str, request: dict[str, Any], closings: int) -> dict[str, Any]:
        if self._child and (self._child.model != model or not self._child.alive):
            await self._stop()
        if self._closings == closings:
            child = self._child = self._child or await _Child.start(model)
            if self._closings == closings and (reply := await child.ask(request)):
                return reply
            if self._closings == closings:
                raise Refused(await child.cause_of_death())
        raise Refused(f'Model "{model}" was stopped before it answered. Run the job again.')

    async def _stop_when_idle(self) -> None:
        await asyncio.sleep(self._idle_seconds)
        async with self._turn:
            await self._stop()

    async def _stop(self) -> None:
        child, self._child = self._child, None
        if child:
            await child.kill()


@dataclass
class _Child:
    model: str
    process: asyncio.subprocess.Process
    log: IO[bytes]

    @classmethod
    async def start(cls, model: str) -> Self:
        log = tempfile.TemporaryFile()  # noqa: SIM115 (closed by kill)
        try:
            process = await asyncio.create_subprocess_exec(
                # -P: the working folder may be the vault, and no file there is to be imported.
                *(sys.executable, "-P", "-m", "vault_runner.agent.models.embedded_child", model),
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                stderr=log,
                env={k: v for k, v in os.environ.items() if _INHERITED.fullmatch(k)}
                | {"NO_COLOR": "1", "RUST_LOG": "error"},
                limit=2**24,
                start_new_session=True,  # Ctrl-C is for the parent, which then ends the child
            )
        except (OSError, ValueError) as error:
            log.close()
            raise Refused(
                f'Model "{model}" could not be started: {error}. Check its name and the free '
                "memory, or choose another provider."
            ) from error
        return cls(model, process, log)

    @property
    def alive(self) -> bool:
        return self.process.returncode is None

    async def ask(self, request: dict[str, Any]) -> dict[str, Any] | None:
        """The child's reply, or None if it died first."""
        assert self.process.stdin
        assert self.process.stdout
        self.process.stdin.write(json.dumps(request, ensure_ascii=False).encode(errors="replace"))
        self.process.stdin.write(b"\n")
        line = await self.process.stdout.readline()
        return dict(json.loads(line)) if line.endswith(b"\n") else None

    async def cause_of_death(self) -> str:
        self.log.seek(0)
        log = self.log.read().decode(errors="replace")
        status = await self.process.wait()
        if status == -9 or re.search("memory allocation|MemoryError|out of memory", log):
            return (
                f'Model "{self.model}" was killed, most likely for running out of memory. Close '
                "other programs, or choose a smaller model or another provider."
            )
        last_words = " ".join(log.splitlines()[-3:])[-400:] or "no message"
        return (
            f'The process of model "{self.model}" died with status {status} ({last_words}). '
            "Run the job again, or choose another model or provider."
        )

    async def kill(self) -> None:
        with suppress(ProcessLookupError):
            self.process.kill()
        self.log.close()
        await self.process.wait()
