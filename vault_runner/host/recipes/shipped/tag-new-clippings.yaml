name: Tag new clippings
description: Gives each note that arrives in a folder the tags that you gave notes like it, and asks when it is unsure.
does: add tags to new notes or clippings
words: label categorize categorise topics untagged articles clipped auto
needs: [tags]
inputs:
  clippings: {type: folder, label: Clippings folder, default: Clippings, like: [clipping, clip, read later, readwise], find: clippings}
suggest:
  rank: 25
  say: "{count} {note|notes} in ${clippings} {has|have} no tag"
  step: {tool: list_notes, arguments: {folder: "${clippings}"}, where: [tags =]}
job:
  schedule: {kind: event, "on": note_created, path: "${clippings}/**"}
  forEach: true
  form: {properties: [tags]}
