name: Meeting prep
description: Lists today's calendar events, each with its related notes.
does: prepare for today's calendar events by finding their related notes
needs: [calendar]
inputs:
  when: {type: time, label: When, default: weekdays at 08:00}
job:
  schedule: ${when}
  steps: [{tool: read_calendar, arguments: {related: true}}]
  changes: none
  quiet: true
requests:
  - prepare me for today's meetings
  - find the notes related to each calendar event
  - background on the people I am seeing today
  - before my appointments, gather what I have written about them
  - get me ready for my calls with the relevant context
  - For each event in today's calendar, find the related notes so I walk in prepared
  - List the day's appointments with the notes relevant to each
  - go through the day's appointments and dig up the notes I have for each
  - background for the calls on my calendar
  - get me ready for today's meetings
