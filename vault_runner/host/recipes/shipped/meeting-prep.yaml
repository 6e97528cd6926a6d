name: Meeting prep
description: Lists today's calendar events, each with its related notes.
does: prepare for today's calendar events by finding their related notes
words: before appointments ready background context relevant
needs: [calendar]
inputs:
  when: {type: time, label: When, default: weekdays at 08:00}
job:
  schedule: ${when}
  steps: [{tool: read_calendar, arguments: {related: true}}]
  changes: none
  quiet: true
