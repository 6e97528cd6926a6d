"""Running one case's recipe in a new vault, on Monday 2026-10-12 at 08:00 in Berlin."""

import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import NamedTuple
from xml.sax.saxutils import escape

from tests.evaluation.cases import files_of, load, save
from tests.support.recipes import recipe_job
from tests.support.speech import SpeechServer
from tests.support.vaults import SetClock
from vault_runner.host.host import Host

_OF_THE_RECIPE = ("name", "schedule", "quiet")


class Result(NamedTuple):
    faults: list
    tokens_in: int
    seconds: float
    answer: str


async def run_case(case, root, settings, tool_driven=False):
    """`settings` name the model. Whatever the run proposes is approved."""
    clock, job = SetClock(), recipe_job(case.recipe, feed="http://feed.test")
    if tool_driven:
        job = {key: job[key] for key in _OF_THE_RECIPE if key in job}
        job |= load("tool_driven")[case.recipe]
    clock.advance(days=-30)
    case.make_vault(root, clock())
    with _feed(case.feed) as address, SpeechServer() as speech:
        async with Host(root, clock=clock) as host:
            web = {"tools": {"web": True}, "plugins": {"web": {"allowedHosts": [address]}}}
            await host.config.change({"timezone": "Europe/Berlin"} | settings)
            if case.feed:
                await host.config.change(web)
                job["watch"] = [f"http://{address}/feed.xml"]
            for heard in (text for path, text in case.new.items() if path.endswith(".wav")):
                speech.text = heard
                await host.providers.save("speech", {"baseUrl": speech.url})
                await host.config.change(
                    {"transcription": {"providerId": "speech", "modelId": "m"}}
                )
            clock.advance(days=10)
            host.runtime.services.index.keep_history()
            clock.advance(days=19, hours=12)
            host.runtime.services.index.keep_history()
            clock.advance(hours=1)
            save(root, case.new, clock())
            clock.advance(hours=11)
            id, earlier = (await host.jobs.add(job))["id"], files_of(root)
            started = time.monotonic()
            old_notes = bool((await host.memory.get(id))["old_notes"])  # they came before the job
            run = await host.runs.wait((await host.jobs.run(id, old_notes=old_notes))["id"])
            seconds = time.monotonic() - started
            # The ledger also has an estimate for a call that was not answered in time.
            tokens_in = host.runtime.services.ledger.runs.get(run["id"]).usage.tokens_in
            for approval in await host.approvals.list():
                await host.approvals.approve(approval["id"])
    faults = list(case.faults(run, earlier, files_of(root)))
    return Result(faults, tokens_in, seconds, run["answer"] or "")


@contextmanager
def _feed(items):
    entries = "".join(
        "<item><title>{}</title><link>{}</link><description>{}</description></item>".format(
            *map(escape, item)
        )
        for item in items
    )

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "application/rss+xml; charset=utf-8")
            self.end_headers()
            self.wfile.write(f'<rss version="2.0"><channel>{entries}</channel></rss>'.encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
