"""A recording, and how long it is."""

import io
from contextlib import suppress
from typing import NamedTuple

MAX_AUDIO_BYTES = 25 << 20
"""The most that the OpenAI transcription API takes."""
_BYTES_PER_SECOND = 4000
"""32 kbit/s, which few recorders go below, so a length from a file's size errs on the long side."""


class Recording(NamedTuple):
    data: bytes
    extension: str

    def minutes(self) -> float:
        """From its header, or else estimated from its size. Blocking."""
        from tinytag import TinyTag, TinyTagException

        with suppress(TinyTagException):
            tag = TinyTag.get(f"recording{self.extension}", io.BytesIO(self.data), tags=False)
            if tag.duration:
                return tag.duration / 60
        return len(self.data) / _BYTES_PER_SECOND / 60
