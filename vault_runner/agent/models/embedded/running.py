"""Starting and ending the child process that serves the model, whose memory goes when it does."""

import asyncio
import json
import os
import re
import sys
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

from vault_runner.agent.progress import Preparing, report
from vault_runner.errors import Refused

MAX_ANSWER_TOKENS = 1024  # minutes of work for a CPU
CONTEXT_TOKENS = 16384

# A provider's key may be in a variable of any name, so the child gets only what it needs.
_INHERITED = re.compile(
    r"PATH|HOME|USERPROFILE|SYSTEMROOT|(LOCAL)?APPDATA|TMPDIR|TE?MP|LANG|LC_\w+|XDG_CACHE_HOME"
    r"|PYTHON(PATH|HOME|USERBASE|UTF8)|(DY)?LD_LIBRARY_PATH|(HTTPS?|ALL|NO)_PROXY"
    r"|SSL_CERT_(FILE|DIR)|HF_(HOME|ENDPOINT|HUB_\w+|XET_\w+)"
    r"|VAULT_RUNNER_MODEL(S|_THREADS)",
    re.IGNORECASE,
)
_OUT_OF_MEMORY = re.compile("memory allocation|MemoryError|out of memory|failed to allocate")
_LOADING = Preparing("Loading the model")
_REPORT_SECONDS = 0.5
_DYING_SECONDS = 0.2  # a connection breaks a moment before its process is seen to have ended


@dataclass(frozen=True)
class ModelServer:
    """A Chat Completions server on loopback."""

    url: str
    key: str = field(repr=False)
    context_tokens: int
    takes_tools: bool


class Embedded:
    """One model at a time, shared by its callers. It starts on first use, and ends when idle."""

    def __init__(self, idle_seconds: float = 120) -> None:
        self._idle_seconds = idle_seconds
        self._entering = asyncio.Lock()
        self._child: _Child | None = None
        self._callers = 0
        self._unused = asyncio.Event()
        self._unused.set()
        self._idle: asyncio.Task[None] | None = None
        self._closings = 0

    @asynccontextmanager
    async def serve(
        self, model: str, context_tokens: int | None = None
    ) -> AsyncIterator[ModelServer]:
        """A server for `model`, which stays up until the block ends.

        Its context is at least the size that is asked for, if the model can take that much.
        If the block fails because the server has ended, a refusal says why it did.
        """
        closings, context_tokens = self._closings, context_tokens or CONTEXT_TOKENS
        async with self._entering:
            if self._child and not self._child.can_serve(model, context_tokens):
                await self._unused.wait()
                await self._stop()
            if self._closings != closings:
                raise _stopped(model)
            child = self._child = self._child or _Child(model, context_tokens)
            self._callers += 1
            self._unused.clear()
            if self._idle:
                self._idle.cancel()
        given_up = False
        try:
            yield await child.server()
        except asyncio.CancelledError:
            given_up = True
            raise
        except Exception as error:
            await child.check_alive(error)
            raise
        finally:
            self._callers -= 1
            if not self._callers:
                self._unused.set()
                if given_up:  # only a kill stops a load, or a long prompt, at once
                    await self._stop()
                elif self._child:
                    self._idle = asyncio.create_task(self._stop_when_idle())

    async def close(self) -> None:
        """End the child now. Calls in flight or waiting are refused; a later one starts anew."""
        self._closings += 1
        if self._idle:
            self._idle.cancel()
        await self._stop()

    async def _stop_when_idle(self) -> None:
        await asyncio.sleep(self._idle_seconds)
        async with self._entering:
            await self._stop()

    async def _stop(self) -> None:
        child, self._child = self._child, None
        if child:
            await child.stop()


class _Child:
    def __init__(self, model: str, context_tokens: int) -> None:
        self.model = model
        self._context_tokens = context_tokens
        self._process: asyncio.subprocess.Process | None = None
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (closed by stop)
        self._stopped = False
        self._preparing = _LOADING
        self.started = asyncio.create_task(self._start())

    async def server(self) -> ModelServer:
        """Cancelling this leaves the start alone, since other callers may wait for it too."""
        try:
            while not self.started.done():
                report(self._preparing)
                await asyncio.wait([self.started], timeout=_REPORT_SECONDS)
        finally:
            report(None)
        return self.started.result()

    def can_serve(self, model: str, context_tokens: int) -> bool:
        if model != self.model or context_tokens > self._context_tokens:
            return False
        if not self.started.done():
            return True
        return bool(self._process and self._process.returncode is None)

    async def check_alive(self, failure: Exception) -> None:
        """Raise the reason if the server was running, and is not any more."""
        if self._stopped:
            raise _stopped(self.model) from failure
        if self._process and not self.started.exception():
            with suppress(TimeoutError):
                status = await asyncio.wait_for(self._process.wait(), _DYING_SECONDS)
                raise self._died(status) from failure

    async def stop(self) -> None:
        self._stopped = True
        await self._kill()
        await asyncio.gather(self.started, return_exceptions=True)
        self._log.close()

    async def _start(self) -> ModelServer:
        try:
            process = self._process = await asyncio.create_subprocess_exec(
                # -P: the working folder may be the vault, and no file there is to be imported.
                *(sys.executable, "-P", "-m", f"{__package__}.child"),
                *(self.model, str(self._context_tokens)),
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                stderr=self._log,
                env={k: v for k, v in os.environ.items() if _INHERITED.fullmatch(k)}
                | {"NO_COLOR": "1"},
                start_new_session=True,  # Ctrl-C is for the parent, which then ends the child
            )
        except (OSError, ValueError) as error:
            raise Refused(
                f'Model "{self.model}" could not be started: {error}. Check its name and the '
                "free memory, or choose another provider."
            ) from error
        if self._stopped:
            await self._kill()
        while "stage" in (reply := await self._next_line(process)):
            doing = f"{reply['stage'].capitalize()} the model"
            is_over = reply["done"] >= reply["total"]
            self._preparing = (
                _LOADING if is_over else Preparing(doing, reply["done"], reply["total"])
            )
        if "url" in reply:
            return ModelServer(**reply)
        await self._kill()
        raise Refused(
            reply.get("refused")
            or f'Model "{self.model}" could not be loaded: '
            f"{self._last_words() or reply['not_loaded']}. Check that its files are whole and "
            "that there is enough free memory, or choose another model."
        )

    async def _next_line(self, process: asyncio.subprocess.Process) -> dict[str, Any]:
        assert process.stdout
        if not (line := await process.stdout.readline()):
            raise self._died(await process.wait())
        return dict(json.loads(line))

    async def _kill(self) -> None:
        if self._process:
            with suppress(ProcessLookupError):
                self._process.kill()
            await self._process.wait()

    def _died(self, status: int) -> Refused:
        if self._stopped:
            return _stopped(self.model)
        last_words = self._last_words()
        if status == -9 or _OUT_OF_MEMORY.search(last_words):
            return Refused(
                f'Model "{self.model}" was killed, most likely for running out of memory. Close '
                "other programs, or choose a smaller model or another provider."
            )
        if status == -4:
            return Refused(
                f'Model "{self.model}" cannot run here: llama.cpp was built for a newer kind of '
                "processor. Install Ollama or LM Studio and choose that provider."
            )
        return Refused(
            f'The process of model "{self.model}" died with status {status} '
            f"({last_words or 'no message'}). Run the job again, or choose another model or "
            "provider."
        )

    def _last_words(self) -> str:
        self._log.seek(0)
        lines = self._log.read().decode(errors="replace").strip().splitlines()
        return " ".join(lines[-6:])[-600:].rstrip(".")


def _stopped(model: str) -> Refused:
    return Refused(f'Model "{model}" was stopped before it answered. Run the job again.')
