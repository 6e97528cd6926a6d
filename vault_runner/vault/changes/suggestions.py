"""A folder or a property's value that a run suggests for a note, with what else it could be."""

from typing import Any, NamedTuple

from typing_extensions import TypedDict


class Candidate(NamedTuple):
    value: str
    reason: str = ""


class ShownCandidate(TypedDict):
    value: str
    reason: str


class Grounds(TypedDict):
    """What a step keeps of the suggestion that it carries out."""

    candidates: list[ShownCandidate]
    reason: str
    is_sure: bool


class Suggestion(NamedTuple):
    property: str
    """Its name, or "" for the note's folder."""
    values: tuple[str, ...]
    """One folder, one value, or the values to add to a list."""
    candidates: tuple[Candidate, ...] = ()
    """The best first."""
    reason: str = ""
    is_sure: bool = True
    """One that is not is made only if the user picks it."""
    is_list: bool = False
    example: Any = None
    """A value that some note has, which shows the property's type."""

    def grounds(self) -> Grounds:
        reasons = dict(self.candidates)
        values = [*(value for value in self.values if value not in reasons), *reasons]
        shown = [ShownCandidate(value=value, reason=reasons.get(value, "")) for value in values]
        return Grounds(candidates=shown, reason=self.reason, is_sure=self.is_sure)
