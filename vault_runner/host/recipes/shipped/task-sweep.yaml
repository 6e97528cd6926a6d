name: Task sweep
description: Lists the overdue tasks in a note, such as today's daily note.
does: list the overdue tasks
words: late past due deadline missed behind slipped todo
needs: [tasks]
inputs:
  note: {type: note, label: Note to write in, default: "{{daily_note}}", new: true}
  folder: {type: folder, label: Only tasks in, optional: true}
  when: {type: time, label: When, default: weekdays at 08:00}
suggest:
  rank: 10
  say: "{count} {task is|tasks are} overdue"
  step: {tool: list_tasks, arguments: {status: all, folder: "${folder}"}, where: [due < today, open = true]}
job:
  schedule: ${when}
  steps:
    - {tool: list_tasks, arguments: {due_by: yesterday, folder: "${folder}"}}
  output: {note: "${note}", heading: Overdue}
  quiet: true
