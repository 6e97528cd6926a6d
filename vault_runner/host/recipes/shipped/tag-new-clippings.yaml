name: Tag new clippings
description: Gives each note that arrives in a folder the tags that you gave notes like it, and asks when it is unsure.
does: add tags to new notes or clippings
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
requests:
  - add tags to new clippings
  - label the articles that I save
  - tag incoming notes automatically, like my others
  - categorise each web clip with my existing tags
  - suggest tags for untagged pages from the web clipper
  - Auto-tag stuff I save to Clippings
  - New articles in Clippings should be given the same tags as the similar ones I have already done myself
  - I can never decide which tags to use, so pick them for me whenever there's a new web clipping
  - Label each new arrival in Clippings the way I labelled similar ones
  - auto-tag articles as I save them, the way I did the older ones
  - label new clips with my usual tags
