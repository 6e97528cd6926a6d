name: Meeting follow-up
description: Proposes the action items of a meeting note as tasks, half an hour after you stop typing.
does: turn the action items of a meeting note into tasks in that note
needs: [model]
inputs:
  meetings: {type: folder, label: Meetings folder, default: Meetings, like: [meeting, minutes, besprechungen], find: meetings}
suggest: {rank: 70, say: "{count} {meeting note|meeting notes} in ${meetings}"}
job:
  schedule: {kind: event, "on": note_changed, path: "${meetings}/**", settleSeconds: 1800}
  forEach: true
  form: {tasks: Actions}
  changes: review
  quiet: true
requests:
  - turn the action items of a meeting note into tasks
  - find who promised what in the minutes and add checkboxes
  - extract next steps after a call
  - make a to-do list at the bottom of each meeting note
  - capture the commitments from my meetings as tasks
  - We agree on who does what and then it's buried in the minutes. when i'm done typing in Meetings, add those as checkboxes in that same note
  - Once I've stopped typing up a meeting, pull out who agreed to do what as tasks
  - pick out who promised to do what and suggest them as todos
  - turn my meeting minutes into checkboxes
  - extract the next steps once I finish typing up a call
