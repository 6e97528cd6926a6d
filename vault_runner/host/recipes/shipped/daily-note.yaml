name: Daily note
description: Creates today's daily note from your template, and rolls over the unfinished tasks of the last one.
does: create today's daily note and carry yesterday's unfinished tasks over
inputs:
  when: {type: time, label: When, default: every day at 06:00}
job:
  schedule: ${when}
  steps: [{tool: create_periodic_note}, {tool: roll_over_tasks}]
  quiet: true
requests:
  - create today's daily note from the template
  - roll yesterday's unfinished tasks over to today
  - have a new journal page ready when I wake up
  - start each day with a fresh note and carry forward open to-dos
  - set up the day's note, with whatever is left undone from the last one
  - generate my daily note automatically
  - Make today's note from my template bring over whatever I didn't finish
  - New daily note, weekdays only, 5:15am
  - I'm tired of copying unchecked tasks into a fresh daily note by hand, do it for me
  - Have a fresh journal page ready, with whatever I didn't finish brought forward
  - Create the daily note
  - have today's page ready, with whatever I did not tick off brought across
  - start a fresh journal page and carry forward open items
