name: Out of touch
description: The people whom you have not been in contact with for a while.
does: list the people not contacted for a long time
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
requests:
  - list the people I have not contacted for a long time
  - which friends am I overdue to call
  - clients that I have not heard from in months
  - who should I reconnect with
  - contacts I have been neglecting and should catch up with
  - remind me who I have not talked to lately
  - Who haven't i spoken to
  - I would like to be better at maintaining relationships., kindly list everyone in People whose last contact was more than 120 days ago
  - Show me the people I've lost touch with, meaning no contact for 180 days
  - Tell me which clients in People have not heard from me in 45 days
  - Which old friends am I overdue to ring? Anyone I haven't spoken to. Once a month will do
  - who have I not spoken to lately
  - I am bad at keeping up with friends, show me the neglected ones
