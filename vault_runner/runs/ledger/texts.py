"""Long texts, cut into parts that are each stored once, so that versions of a note share them."""

import hashlib
import json
import zlib
from collections.abc import Iterator

from vault_runner.runs.ledger.database import LedgerTable

_REFERENCE = '{"parts": '
_USUAL_PART = 32_768
_LEAST_PART, _MOST_PART = 2_048, 262_144
_COLUMNS = (
    ("approvals", "payload"),
    ("approvals", "items"),
    ("landings", "changes"),
    ("landings", "items"),
)


class Texts(LedgerTable):
    def put(self, text: str) -> str:
        """What a row holds for this JSON text. Write the row in the same transaction."""
        if len(text) < _USUAL_PART:
            return text
        digests = []
        for part in _parts(text.encode()):
            digests.append(hashlib.sha256(part).hexdigest()[:32])
            self._db.change("INSERT OR IGNORE INTO texts VALUES (?, ?)", digests[-1], part)
        return json.dumps({"parts": digests})

    def get(self, stored: str) -> str:
        if not stored.startswith(_REFERENCE):
            return stored
        sql = """SELECT data FROM json_each(?, '$.parts') AS part
            JOIN texts ON digest = part.value ORDER BY part.key"""
        return b"".join(row[0] for row in self._db.all(sql, stored)).decode()

    def drop_unused(self) -> None:
        used = " UNION ".join(
            f"""SELECT part.value FROM {table}, json_each({column}, '$.parts') AS part
            WHERE substr({column}, 1, {len(_REFERENCE)}) = '{_REFERENCE}'"""
            for table, column in _COLUMNS
        )
        self._db.change(f"DELETE FROM texts WHERE digest NOT IN ({used})")


def _parts(data: bytes) -> Iterator[bytes]:
    """A part ends at a line that its own checksum picks, so an insertion shifts no later cut."""
    start = end = 0
    for line in data.split(b"\\n"):
        end += len(line) + 2
        while end - start > _MOST_PART:
            yield data[start : (start := start + _MOST_PART)]
        if end - start >= _LEAST_PART and zlib.crc32(line) % _USUAL_PART < len(line) + 2:
            yield data[start : (start := end)]
    yield data[start:]
