name: Index by folder
description: Keeps a note that lists all the notes under their folders.
does: build a table of contents of notes grouped by folder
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
requests:
  - build a table of contents grouped by folder
  - a map of the vault that follows its directory structure
  - list all my notes under their subfolders
  - keep an index with a section for each folder
  - a sitemap of what is in which folder
  - List every note in the vault, folder by folder, in a note called Contents. refresh it
  - I would like a table of contents of my whole vault, folder by folder, in a note called Contents
  - Rebuild a note called Project map listing everything in Projects under its subfolder
  - a table of contents for the vault, folder by folder
  - a site map of my notes that follows the directory tree
  - catalogue every note by where it lives
