name: Task sweep
description: Lists the overdue tasks in a note, such as today's daily note.
does: list the overdue tasks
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
requests:
  - list my overdue tasks
  - which to-dos are past their due date
  - gather everything that is late in one place
  - show the deadlines I have missed
  - what has slipped or fallen behind
  - round up expired tasks from all my notes
  - List my overdue tasks in my daily note
  - Please compile all tasks under Projects that are past their deadline into the note Late work
  - What's overdue? I want that list waiting in Monday planning
  - Put all the to-dos I've missed the deadline for in a note called Catch up
  - Overdue tasks from Projects only -> Late
  - anything past its due date, list it
  - the to-dos whose deadlines have gone by
  - collect late tasks
  - past-due todos into a note
