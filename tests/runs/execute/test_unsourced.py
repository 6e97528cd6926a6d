"""Which notes, dates and numbers of an answer count as given to the model."""

import pytest

from vault_runner.runs.execute.unsourced import marked

SOURCES = """<note path="Work/Kiln plan.md">The budget is 1,200.50, due 3 Nov. See [[Glaze#Blue]],
[[Clay|mud]] and ![[kiln.png]]. Planning took four days, from 09:00.</note>"""


@pytest.mark.parametrize(
    ("line", "odd"),
    [
        ("[[Kiln plan]], [[work/kiln plan|it]], [[Glaze]], [[Clay]], ![[kiln.png]]", []),
        ("7. It is 1200.5, took 4 days from 9, and is due 2026-11-03. `[[Code]] 55`", []),
        ("[[Budget]] and [[Plann]] and [[Home/Kiln plan]]", ["Budget", "Plann", "Home/Kiln plan"]),
        ("[the plan](Kiln%20plan.md), [more](Other.md), [site](https://example.org)", ["Other.md"]),
        ("1,300 by 2026-11-04", ["1,300", "2026-11-04"]),
    ],
)
def test_a_line_is_marked_for_what_is_not_in_its_sources(line, odd):
    mark = f" ⚠ *Not in its sources: {', '.join(odd)}*" * bool(odd)
    assert marked(line, SOURCES, lambda _: False, True) == (line + mark, odd)
