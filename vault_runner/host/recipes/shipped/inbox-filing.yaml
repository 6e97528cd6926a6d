name: Inbox filing
description: Proposes a folder for each note or attachment that arrives in your inbox, by where you file others like it.
does: move new notes from the inbox to the right folders
needs: [folders]
inputs:
  inbox: {type: folder, label: Inbox folder, hint: / stands for the loose notes at the top of the vault., default: Inbox, like: [inbox, unsorted, eingang, fleeting, 收件箱], find: inbox}
suggest: {rank: 5, say: "{count} {note|notes} in ${inbox}"}
job:
  schedule: {kind: event, "on": note_created, path: "${inbox}/**/*.*"}
  forEach: true
  form: {folder: true}
  changes: review
requests:
  - move new notes from the inbox to the right folders
  - sort my inbox
  - file whatever I capture where it belongs
  - suggest a home for each loose note or attachment that arrives
  - empty the inbox by putting things in their place
  - organise unsorted notes into my existing folders
  - Whenever something lands in Inbox, work out where it belongs
  - I just dump everything in Inbox and never sort it lol. suggest a folder for each new one
  - Scans and PDFs keep piling up in Inbox. As they come in, propose where to move them
  - Whatever I dump in Inbox, suggest where it belongs
  - I dump everything there and never sort it, so work out where things belong
  - suggest a home for each captured note
