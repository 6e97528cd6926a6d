name: Out of touch
description: The people whom you have not been in contact with for a while.
does: list the people not contacted for a long time
words: friends talked spoken called reach catch heard seen clients crm
inputs:
  people: {type: folder, label: Only people in, optional: true, like: [people, contact, person, crm]}
  contacted: {type: property, label: Property with the last contact, default: last_contact, like: [last contact, last contacted, contacted, last seen, last met], find: dates}
  days: {type: days, label: Days without contact, default: 90}
  when: {type: time, label: When, default: on the 1st of every month at 09:00}
suggest: {rank: 40, say: "{count} {person has|people have} not heard from you for ${days} days"}
job:
  schedule: ${when}
  steps:
    - tool: list_notes
      arguments: {folder: "${people}"}
      where: ["${contacted} < -${days}d"]
      sort: ["${contacted}"]
      columns: [file.link, "${contacted}"]
  changes: none
