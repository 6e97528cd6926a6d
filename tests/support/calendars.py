"""One diary, written in the style of each of four calendar programs.

Berlin leaves summer time on 25 October 2026, and New York a week later.
"""

BERLIN = """BEGIN:VTIMEZONE
TZID:Europe/Berlin
X-LIC-LOCATION:Europe/Berlin
BEGIN:DAYLIGHT
TZOFFSETFROM:+0100
TZOFFSETTO:+0200
TZNAME:CEST
DTSTART:19700329T020000
RRULE:FREQ=YEARLY;BYMONTH=3;BYDAY=-1SU
END:DAYLIGHT
BEGIN:STANDARD
TZOFFSETFROM:+0200
TZOFFSETTO:+0100
TZNAME:CET
DTSTART:19701025T030000
RRULE:FREQ=YEARLY;BYMONTH=10;BYDAY=-1SU
END:STANDARD
END:VTIMEZONE"""

WINDOWS_BERLIN = """BEGIN:VTIMEZONE
TZID:W. Europe Standard Time
BEGIN:STANDARD
DTSTART:16010101T030000
TZOFFSETFROM:+0200
TZOFFSETTO:+0100
RRULE:FREQ=YEARLY;INTERVAL=1;BYDAY=-1SU;BYMONTH=10
END:STANDARD
BEGIN:DAYLIGHT
DTSTART:16010101T020000
TZOFFSETFROM:+0100
TZOFFSETTO:+0200
RRULE:FREQ=YEARLY;INTERVAL=1;BYDAY=-1SU;BYMONTH=3
END:DAYLIGHT
END:VTIMEZONE"""


def event(uid, title, *lines):
    head = ["BEGIN:VEVENT", f"UID:{uid}", "DTSTAMP:20261001T080000Z", f"SUMMARY:{title}"]
    return "\n".join([*head, *lines, "END:VEVENT"])


def calendar(*parts, maker="-//Test//EN"):
    """With CRLF, and folded at 75 bytes even inside a character."""
    text = "\n".join(["BEGIN:VCALENDAR", f"PRODID:{maker}", "VERSION:2.0", *parts, "END:VCALENDAR"])
    lines = (line.encode() for line in text.split("\n"))
    return b"".join(
        b"\r\n ".join(line[at : at + 74] for at in range(0, len(line), 74)) + b"\r\n"
        for line in lines
    )


def _standup(zone, *lines):
    start = (f"DTSTART;TZID={zone}:20260105T093000", f"DTEND;TZID={zone}:20260105T094500")
    return event("standup", "Standup", *start, "RRULE:FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR", *lines)


def _instance(zone, day, start, end, *lines):
    times = (f"DTSTART;TZID={zone}:{start}", f"DTEND;TZID={zone}:{end}")
    return event("standup", "Standup", f"RECURRENCE-ID;TZID={zone}:{day}T093000", *times, *lines)


def _moved(zone, *lines):
    return _instance(zone, "20261028", "20261026T160000", "20261026T161500", *lines)


def _call(zone):
    times = (f"DTSTART;TZID={zone}:20260907T090000", f"DTEND;TZID={zone}:20260907T100000")
    return event("call", "Supplier call", *times, "RRULE:FREQ=WEEKLY;UNTIL=20261102T140000Z")


_FAIR = ("DTSTART;VALUE=DATE:20261024", "DTEND;VALUE=DATE:20261026")
_IANA, _WINDOWS = "Europe/Berlin", "W. Europe Standard Time"

EXPORTS = {
    # Single events are in UTC, and an exception may come before its series.
    "google": calendar(
        "METHOD:PUBLISH",
        "X-WR-TIMEZONE:Europe/Berlin",
        BERLIN,
        _moved(_IANA, "SEQUENCE:1", "STATUS:CONFIRMED"),
        _standup(
            _IANA, f"EXDATE;TZID={_IANA}:20261027T093000", f"EXDATE;TZID={_IANA}:20261029T093000"
        ),
        _call("America/New_York"),
        event("fair", "Töpfermarkt", *_FAIR, "TRANSP:TRANSPARENT"),
        event("night", "Night firing", "DTSTART:20261024T223000Z", "DTEND:20261025T050000Z"),
        maker="-//Google Inc//Google Calendar 70.9054//EN",
    ),
    # Alarms have a UID of their own, and a place has a long line of parameters.
    "icloud": calendar(
        "X-APPLE-CALENDAR-COLOR:#34AADC",
        _standup(
            _IANA,
            f"EXDATE;TZID={_IANA}:20261027T093000",
            f"EXDATE;TZID={_IANA}:20261029T093000",
            "BEGIN:VALARM\nUID:alarm\nACTION:NONE\nTRIGGER;VALUE=DATE-TIME:19760401T005545Z",
            "END:VALARM",
        ),
        _moved(_IANA, "X-APPLE-TRAVEL-ADVISORY-BEHAVIOR:AUTOMATIC"),
        _call("US/Eastern"),
        event(
            "fair",
            "Töpfermarkt",
            *_FAIR,
            'X-APPLE-STRUCTURED-LOCATION;VALUE=URI;X-ADDRESS="Markt 1\\nBerlin, Germany";'
            "X-APPLE-RADIUS=70.5;X-TITLE=Markt:geo:52.52,13.40",
        ),
        event(
            "night",
            "Night firing",
            f"DTSTART;TZID={_IANA}:20261025T003000",
            f"DTEND;TZID={_IANA}:20261025T060000",
        ),
        BERLIN,
        maker="-//caldav.icloud.com//CALDAVJ 2514B607//EN",
    ),
    # Zones have Windows names, one has no definition, and whole days run between local midnights.
    "outlook": calendar(
        "METHOD:PUBLISH",
        WINDOWS_BERLIN,
        _standup(_WINDOWS, f"EXDATE;TZID={_WINDOWS}:20261027T093000,20261029T093000"),
        _moved(f'"{_WINDOWS}"', "X-MICROSOFT-CDO-INSTTYPE:3"),
        _call("Eastern Standard Time"),
        event(
            "fair",
            "Töpfermarkt",
            f"DTSTART;TZID={_WINDOWS}:20261024T000000",
            f"DTEND;TZID={_WINDOWS}:20261026T000000",
            "X-MICROSOFT-CDO-ALLDAYEVENT:TRUE",
        ),
        event(
            "night",
            "Night firing",
            f"DTSTART;TZID={_WINDOWS}:20261025T003000",
            f"DTEND;TZID={_WINDOWS}:20261025T060000",
        ),
        maker="Microsoft Exchange Server 2010",
    ),
    # A cancelled instance stays in the file, and there are to-dos among the events.
    "nextcloud": calendar(
        "REFRESH-INTERVAL;VALUE=DURATION:PT4H",
        BERLIN,
        _standup(_IANA, "SEQUENCE:3", f"EXDATE;TZID={_IANA}:20261027T093000"),
        _moved(_IANA, "SEQUENCE:4"),
        _instance(_IANA, "20261029", "20261029T093000", "20261029T094500", "STATUS:CANCELLED"),
        _call("America/New_York"),
        "BEGIN:VTODO\nUID:todo\nSUMMARY:Buy clay\nDUE;VALUE=DATE:20261026\nEND:VTODO",
        event("fair", "Töpfermarkt", *_FAIR),
        event("night", "Night firing", "DTSTART:20261024T223000Z", "DURATION:PT6H30M"),
        maker="-//SabreDAV//SabreDAV//EN",
    ),
}
