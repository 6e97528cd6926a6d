"""The peer: APScheduler 3 with its SQLite job store, as its guide sets it up.

Each job makes one model call on a pool of threads, and writes the answer as a note: with a plain
write, or flushed to disk with its folder, as ours is. As a command it idles, and runs one job for
each line that it reads.
"""

import os
import sys
import time
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from queue import SimpleQueue

from apscheduler.events import EVENT_JOB_ERROR, EVENT_JOB_EXECUTED
from apscheduler.executors.pool import ThreadPoolExecutor
from apscheduler.jobstores.sqlalchemy import SQLAlchemyJobStore
from apscheduler.schedulers.background import BackgroundScheduler

WORKERS = 4


@cache
def client(url):
    import openai  # on first use, as Vault Runner does, so that idle memory compares

    return openai.OpenAI(base_url=url, api_key="none")


def chore(url, folder, name, flushes=False):
    started = datetime.now(UTC)
    messages = [
        {"role": "system", "content": "You look after a vault of notes."},
        {"role": "user", "content": "Do the chore."},
    ]
    reply = client(url).chat.completions.create(model="some-model", messages=messages)
    note = Path(folder, f"{name} {started:%Y-%m-%d %H-%M}.md")
    note.write_text(
        f"---\njob: {name}\nstatus: ok\nran_at: {started.isoformat()}\n"
        f"tokens_in: {reply.usage.prompt_tokens}\n---\n{reply.choices[0].message.content}\n",
        encoding="utf-8",
    )
    for path in (note, folder) if flushes else ():
        os.fsync(descriptor := os.open(path, os.O_RDONLY))
        os.close(descriptor)


class Peer:
    """It starts paused, with `count` daily jobs."""

    def __init__(self, folder, url, count, flushes=False, **job_options):
        folder.mkdir()
        self._ended = SimpleQueue()
        self.scheduler = BackgroundScheduler(
            jobstores={"default": SQLAlchemyJobStore(url=f"sqlite:///{folder}/jobs.sqlite")},
            executors={"default": ThreadPoolExecutor(WORKERS)},
            job_defaults={"misfire_grace_time": None, "coalesce": True},
            timezone=UTC,
        )
        self.scheduler.add_listener(self._ended.put, EVENT_JOB_EXECUTED | EVENT_JOB_ERROR)
        self.scheduler.start(paused=True)
        hour = (datetime.now(UTC).hour + 12) % 24
        for n in range(count):
            arguments = (url, str(folder), f"Job {n}", flushes)
            self.scheduler.add_job(chore, "cron", arguments, id=str(n), hour=hour, **job_options)

    def wait(self, runs):
        for _ in range(runs):
            if error := self._ended.get(timeout=60).exception:
                raise error


def burst(folder, url, count, flushes):
    """Seconds from the moment that all the jobs are due to the last note."""
    peer = Peer(folder, url, count, flushes, next_run_time=datetime.now(UTC))
    chore(url, folder.parent, "Warm-up")
    start = time.perf_counter()
    peer.scheduler.resume()
    peer.wait(count)
    took = time.perf_counter() - start
    peer.scheduler.shutdown()
    return took


if __name__ == "__main__":
    peer = Peer(Path(sys.argv[1]), sys.argv[2], int(sys.argv[3]))
    peer.scheduler.resume()
    print("ready", flush=True)
    for _ in sys.stdin:
        peer.scheduler.modify_job("0", next_run_time=datetime.now(UTC))
        peer.wait(1)
        print("ran", flush=True)
