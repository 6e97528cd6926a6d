name: Dashboard
description: Keeps an overview in one note, with overdue tasks, the coming week, and recently changed notes.
does: keep a dashboard note up to date with tasks and recent changes
inputs:
  note: {type: note, label: Note to write in, default: Dashboard, new: true}
  when: {type: time, label: When, default: every day at 07:00}
job:
  schedule: ${when}
  steps:
    - {tool: list_tasks, arguments: {due_by: yesterday}, title: Overdue}
    - {tool: list_tasks, arguments: {due_from: today, due_by: +7d}, title: The next seven days}
    - {tool: list_changes, arguments: {since: 3d, by: user}, title: Changed lately}
  output: {note: "${note}", heading: At a glance}
requests:
  - keep a dashboard up to date
  - a home page that shows overdue tasks, the coming week and recent edits
  - maintain one overview note where I see everything at a glance
  - refresh my start page with what is due and what changed lately
  - a control panel note for the whole vault
  - Keep an overview in Home with late tasks, the week ahead and recently edited notes
  - Set up a dashboard called Start here and refresh it
  - Keep an overview in Home of late tasks, the week ahead and recently edited notes. Refresh
  - an at-a-glance page with late tasks, the week ahead and what I edited lately
  - keep a home page up to date with an overview
  - a command centre note that is always current
