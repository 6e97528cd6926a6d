name: Index by tag
description: Keeps a note that lists all the notes of a folder under their tags.
does: build an index of notes grouped by tag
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
requests:
  - build an index of notes grouped by tag
  - a map of content with a heading for each tag
  - list my notes under their hashtags
  - catalogue the library by topic tags
  - one page showing every tag and the notes that carry it
  - A table of contents for Resources, grouped by tag
  - Group the notes in Resources by their hashtags in a note named Topics, redo it
  - a MOC with a heading for each tag
  - group my notes under their hashtags on one page
  - a map of content organised by topic tags
