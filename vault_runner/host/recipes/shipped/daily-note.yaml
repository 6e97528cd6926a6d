name: Daily note
description: Creates today's daily note from your template, and rolls over the unfinished tasks of the last one.
does: create today's daily note and carry yesterday's unfinished tasks over
words: journal make roll forward template open incomplete
inputs:
  when: {type: time, label: When, default: every day at 06:00}
job:
  schedule: ${when}
  steps: [{tool: create_periodic_note}, {tool: roll_over_tasks}]
  quiet: true
