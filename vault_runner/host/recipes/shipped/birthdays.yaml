name: Birthdays
description: Whose birthday is in the coming days.
does: list upcoming birthdays or anniversaries
words: born bday turns
inputs:
  birthday: {type: property, label: Birthday property, default: birthday, like: [birthday, birthdate, date of birth, born, dob, geburtstag], find: dates}
  days: {type: days, label: Days ahead, default: 7}
  when: {type: time, label: When, default: mondays at 08:00}
  channel: {type: channel, label: Also send it to, optional: true}
suggest: {rank: 20, say: "{count} {birthday|birthdays} in the next ${days} days"}
job:
  schedule: ${when}
  steps:
    - tool: list_notes
      where: ["anniversary(${birthday}) <= +${days}d"]
      sort: ["anniversary(${birthday})"]
      columns: [file.link, "${birthday}"]
  changes: none
  quiet: true
  notify: {channels: ["${channel}"]}
