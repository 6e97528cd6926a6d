name: Reminder
description: Says something at a time that you choose, once or again and again.
does: remind me to do something myself
words: remember forget nudge ping tell
inputs:
  text: {type: text, label: What to remind you of}
  when: {type: time, label: When}
  channel: {type: channel, label: Also send it to, optional: true}
job:
  schedule: ${when}
  then: [{tool: finish, arguments: {outcome: done, summary: "${text}"}}]
  changes: none
  notify: {channels: ["${channel}"]}
