name: Meeting follow-up
description: Proposes the action items of a meeting note as tasks, half an hour after you stop typing.
does: turn the action items of a meeting note into tasks in that note
words: minutes call extract pull promises todo agreed next steps commitments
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
