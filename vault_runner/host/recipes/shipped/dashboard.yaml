name: Dashboard
description: Keeps an overview in one note, with overdue tasks, the coming week, and recently changed notes.
does: keep a dashboard note up to date with tasks and recent changes
words: home overview glance page refresh update upcoming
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
