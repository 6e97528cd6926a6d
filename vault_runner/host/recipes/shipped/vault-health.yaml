name: Vault health
description: Broken links, each with its likeliest target, and orphaned notes.
does: find broken links and orphan notes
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
requests:
  - find broken links and orphan notes
  - check the health of my vault
  - which links lead to notes that do not exist
  - list the notes that nothing links to
  - scan for dangling or unresolved wikilinks
  - a maintenance check-up of my notes
  - Find links that point nowhere
  - Chek for brokn links and orphans
  - I renamed a load of notes over the summer and I suspect half my wikilinks are dead now. Can you audit that ?
  - Run a health check on my vault
  - Find dead wikilinks and pages nothing points to
  - Scan the vault for broken links
  - find dead wikilinks and notes that nothing points to
  - lint my vault
