name: Inbox filing
description: Proposes a folder for each note or attachment that arrives in your inbox, by where you file others like it.
does: move new notes from the inbox to the right folders
words: file sort organize organise tidy clear process belong put away place unsorted suggest folder
needs: [folders]
inputs:
  inbox: {type: folder, label: Inbox folder, hint: / stands for the loose notes at the top of the vault., default: Inbox, like: [inbox, unsorted, eingang, fleeting, 收件箱], find: inbox}
suggest: {rank: 5, say: "{count} {note|notes} in ${inbox}"}
job:
  schedule: {kind: event, "on": note_created, path: "${inbox}/**/*.*"}
  forEach: true
  form: {folder: true}
  changes: review
