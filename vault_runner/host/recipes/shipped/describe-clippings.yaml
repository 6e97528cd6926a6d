name: Describe clippings
description: Gives each new clipping the author, date and summary that it lacks.
does: fill in the author, date and summary of clipped articles
words: metadata properties frontmatter summarize summarise saved web published
needs: [model]
inputs:
  clippings: {type: folder, label: Clippings folder, default: Clippings, like: [clipping, clip, read later, readwise], find: clippings}
suggest:
  rank: 48
  say: "{count} {note|notes} in ${clippings} {has|have} no summary"
  step: {tool: list_notes, arguments: {folder: "${clippings}"}, where: [summary =]}
job:
  schedule: {kind: event, "on": note_created, path: "${clippings}/**"}
  forEach: true
  form:
    fields:
      summary: {type: text, ask: "The article's main point, in one sentence"}
      author: {type: quote, ask: The name of the person who wrote it}
      published: {type: date, ask: When it was published}
  then:
    - {if: [item.author =], tool: set_property, arguments: {path: "{{note}}", name: author, value: "{{answer.author}}"}}
    - {if: [item.published =], tool: set_property, arguments: {path: "{{note}}", name: published, value: "{{answer.published}}"}}
    - {if: [item.summary =], tool: set_property, arguments: {path: "{{note}}", name: summary, value: "{{answer.summary}}"}}
