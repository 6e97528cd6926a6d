"""What a fault run hands back."""

from collections import Counter
from dataclasses import dataclass, field


@dataclass
class Report:
    seen: Counter = field(default_factory=Counter)
    """What happened, so that a run which tested nothing shows as such."""
    broken: list[str] = field(default_factory=list)

    def expect(self, condition, otherwise):
        if not condition:
            self.broken.append(otherwise)


class Unavailable(Exception):
    """This machine cannot do the fault run."""
