"""One day of a calendar with 20,000 events over ten years, against one with 2,000.

The day is in the last year. One event in fifty is a weekly series with a day left out and a day
moved; a fifth of those never end. Processor time of the work on the file, in this process, since
starting the process that reads it would flatter the ratio. Medians of five turns each.
"""

import random
import statistics
import time
from datetime import date, datetime, timedelta

from tests.benchmarks.common import at_most, require
from tests.support.calendars import BERLIN, calendar, event
from vault_runner.formats.ical import expand

DAY = date(2026, 10, 26)


def measure():
    files = [diary(20_000), diary(2_000)]
    turns = [[seconds_for(file) for file in files] for _ in range(6)]
    many, few = (statistics.median(times) for times in zip(*turns[1:], strict=True))
    remark = f"; the larger file is {len(files[0]) / 1e6:.1f} MB"
    return [at_most(12, "A day of 20,000 events against 2,000", many, few, remark=remark)]


def seconds_for(file):
    start = time.process_time()
    [(events, problems, fault)] = expand([file], DAY, DAY, "Europe/Berlin")
    require(events and not problems and not fault, "the day was not read")
    return time.process_time() - start


def diary(count):
    def at(name, when):
        return f"{name};TZID=Europe/Berlin:{when:%Y%m%dT%H%M%S}"

    chance, events, week = random.Random(1), [], timedelta(weeks=1)
    for n in range(count):
        start = datetime.fromisoformat("2017-01-01T08:00") + timedelta(
            days=chance.randrange(3652), hours=chance.randrange(10)
        )
        lines = [at("DTSTART", start), at("DTEND", start + timedelta(hours=1))]
        lines += ["DESCRIPTION:" + "Points to go through. " * 8, "ATTENDEE:mailto:a@example.org"]
        if n % 50 == 0:
            lines += ["RRULE:FREQ=WEEKLY" + ";COUNT=26" * bool(n % 250), at("EXDATE", start + week)]
            moved = at("RECURRENCE-ID", start + 2 * week), at("DTSTART", start + 2.5 * week)
            events.append(event(n, f"Meeting {n}", *moved))
        events.append(event(n, f"Meeting {n}", *lines))
    return calendar(BERLIN, *events)
