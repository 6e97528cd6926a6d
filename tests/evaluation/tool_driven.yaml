# For comparison: the task of each of the first eight recipes as one prompt, with every tool on offer.
Morning brief:
  prompt: Write my brief for {{weekday}} {{date}}. List the open tasks that are overdue or due today,
    then sum up the notes changed since {{since}} in at most five bullets. Link each note.
  changes: none
Inbox filing:
  prompt: For each note that has just arrived, find the existing folder that holds notes like it, and
    move it there. Leave it where it is if none fits. Say where each went, and why.
  changes: review
Task sweep:
  prompt: Find the open tasks that were due before {{date}}. Add a bullet for each, with a link to its
    note, under the heading Overdue in {{daily_note}}, and create that note if it is missing. If there
    are none, finish with nothing_new.
Weekly review:
  prompt: 'Review the notes changed from {{period}}. Write three short sections: what moved forward, what
    stalled, and the three things that matter most next week. Link the note behind each point.'
  changes: none
Feed digest:
  prompt: Sum up each new feed item in one sentence, with its link.
  watch:
  - https://obsidian.md/feed.xml
  changes: none
Vault health:
  prompt: List the vault's broken links, each with the note that it most likely meant, and then up to
    ten orphans. If there are none of either, finish with nothing_new.
  changes: none
Meeting follow-up:
  prompt: In each changed meeting note that has no Actions heading yet, add one with a task for everything
    that someone agreed to do. If nothing needs adding, finish with nothing_new.
  watch:
  - Meetings/**
  changes: review
Spreadsheet summary:
  prompt: Use read_table on the table that changed. Report the number of rows and the totals that matter,
    grouped by its main category. Let the tool do the sums.
  watch:
  - '**/*.{csv,xlsx}'
  changes: none
