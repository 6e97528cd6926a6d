name: Birthdays
description: Whose birthday is in the coming days.
does: list upcoming birthdays or anniversaries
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
requests:
  - whose birthday is coming up
  - warn me ahead of my friends' birthdays
  - list upcoming anniversaries from my people notes
  - who turns a year older soon
  - so that I never miss a bday again, show the next ones
  - remind me of birthdays in the coming week
  - I keep forgetting people's birthdays, it's embarrassing. Could you give me a heads-up on my phone about any in the next 10 days?
  - Cards take a while to post, so show who has a birthday within three weeks
  - Anyone got a birthday in the next 3 days? Check
  - I keep forgetting when the grandchildren turn a year older. Give me 10 days' warning on my phone
  - Tell me who has birthday in next 14 days
  - upcoming bdays
  - warn me before somebody has a birthday
