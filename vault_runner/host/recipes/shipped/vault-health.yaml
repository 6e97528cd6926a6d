name: Vault health
description: Broken links, each with its likeliest target, and orphaned notes.
does: find broken links and orphan notes
words: dead dangling unresolved missing unlinked nowhere nothing wikilinks lint check
inputs:
  when: {type: time, label: When, default: sundays at 10:00}
suggest: {rank: 60, say: "{count} {link leads|links lead} nowhere"}
job:
  schedule: ${when}
  steps:
    - {tool: list_links, arguments: {kind: broken}, title: Broken links}
    - {tool: list_links, arguments: {kind: orphans}, title: Orphans}
  changes: none
  quiet: true
