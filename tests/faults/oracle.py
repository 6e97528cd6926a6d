"""When a job is due, worked out from the design's rules alone: no cronsim, no Vault Runner.

It lists every slot of a job in advance, day by day, and looks up the latest one at each check.
"""

from bisect import bisect_right
from datetime import UTC, datetime, time, timedelta
from itertools import product
from zoneinfo import ZoneInfo

ON_TIME = timedelta(minutes=2)
MINUTE = timedelta(minutes=1)


def instants(wall, zone):
    """When the zone's clocks show `wall`: never in a gap, and twice in a repeated hour."""
    guesses = {wall.replace(tzinfo=zone, fold=fold).astimezone(UTC) for fold in (0, 1)}
    return sorted(at for at in guesses if at.astimezone(zone).replace(tzinfo=None) == wall)


def held(wall, zone):
    """A fixed local time: the end of the gap that skips it, or the first of its two comings."""
    while not (found := instants(wall, zone)):
        wall += MINUTE
    return found[0]


def field(text, low, high):
    values = set()
    for part in text.split(","):
        span, _, step = part.partition("/")
        ends = [low, high] if span == "*" else [int(end) for end in span.split("-")]
        values.update(range(ends[0], ends[-1] + 1, int(step or 1)))
    return values


def cron_slots(expression, zone, days):
    minute, hour, date, month, weekday = expression.split()
    times = [time(*pair) for pair in product(field(hour, 0, 23), field(minute, 0, 59))]
    either = any if "*" not in date + weekday else all  # as in every cron
    slots = set()
    for day in days:
        matches = day.day in field(date, 1, 31), day.isoweekday() % 7 in field(weekday, 0, 6)
        if day.month in field(month, 1, 12) and either(matches):
            for wall in (datetime.combine(day, at) for at in times):
                slots.update(instants(wall, zone) if "*" in minute + hour else [held(wall, zone)])
    return sorted(slots)


class Oracle:
    """One job, saved at `now`. `days` are all the dates that the clock may come near."""

    def __init__(self, job, now, days):
        self.schedule, self.zone = job["schedule"], ZoneInfo(job["timezone"])
        self.skips = job["missedFirePolicy"] == "skip"
        self.anchor, self.claimed, self.enabled = now, set(), True
        self.interval, self.slots = None, []
        match self.schedule:
            case {"kind": "interval", "minutes": minutes}:
                self.interval = minutes * MINUTE
            case {"kind": "daily"}:
                self.slots = [self._daily_slot(day) for day in days]
            case {"kind": "cron", "expression": expression}:
                self.slots = cron_slots(expression, self.zone, days)
            case {"kind": "one_shot", "at": at}:
                self.slots = [held(datetime.fromisoformat(at), self.zone)]

    def check(self, now):
        """The slot that a due-check at `now` runs, if any."""
        self.anchor = min(self.anchor, now)
        slot = self._latest(now)
        if not self.enabled or slot is None or slot <= self.anchor:
            return None
        on_time = now - slot <= ON_TIME
        self._move(slot if self.interval and (on_time or self.skips) else now)
        if slot in self.claimed or (self.skips and not on_time):
            return None
        self.claimed.add(slot)
        return slot

    def run_by_hand(self, now):
        self._move(now)
        if self.schedule["kind"] == "daily":
            self.claimed.add(self._daily_slot(now.astimezone(self.zone).date()))

    def pause(self):
        self.enabled = False

    def resume(self, now):
        self.enabled, self.anchor = True, now

    def upcoming(self, now):
        """The first slot after `now`, claimed or not."""
        if self.interval:
            return self._latest(now) + self.interval
        index = bisect_right(self.slots, now)
        return self.slots[index] if index < len(self.slots) else None

    def _latest(self, now):
        if self.interval:
            return now - (now - self.anchor) % self.interval
        index = bisect_right(self.slots, now)
        return self.slots[index - 1] if index else None

    def _move(self, anchor):
        self.anchor = anchor
        if self.schedule["kind"] == "one_shot" and anchor >= self.slots[0]:
            self.enabled = False

    def _daily_slot(self, day):
        return held(datetime.combine(day, time.fromisoformat(self.schedule["time"])), self.zone)
