name: Index by folder
description: Keeps a note that lists all the notes under their folders.
does: build a table of contents of notes grouped by folder
words: moc map catalog catalogue list toc subfolder
needs: [folders]
inputs:
  folder: {type: folder, label: Folder, hint: Blank for the whole vault., optional: true}
  note: {type: note, label: Note to write in, default: Index by folder, new: true}
  when: {type: time, label: When, default: every day at 04:00}
suggest: {rank: 90, say: "{count} {note|notes} to list under {its folder|their folders}"}
job:
  schedule: ${when}
  steps:
    - {tool: list_notes, arguments: {folder: "${folder}"}, groupBy: [file.folder]}
  output: ${note}
