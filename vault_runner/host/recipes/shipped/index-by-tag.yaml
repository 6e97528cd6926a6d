name: Index by tag
description: Keeps a note that lists all the notes of a folder under their tags.
does: build an index of notes grouped by tag
words: moc map contents catalog catalogue list topic
needs: [tags]
inputs:
  folder: {type: folder, label: Folder, hint: Blank for the whole vault., optional: true}
  note: {type: note, label: Note to write in, default: Index by tag, new: true}
  when: {type: time, label: When, default: every day at 04:00}
suggest:
  rank: 65
  say: "{count} {note has|notes have} tags to be listed under"
  step: {tool: list_notes, arguments: {folder: "${folder}"}, where: [tags !=]}
job:
  schedule: ${when}
  steps:
    - {tool: list_notes, arguments: {folder: "${folder}"}, groupBy: [tags]}
  output: ${note}
