name: Describe clippings
description: Gives each new clipping the author, date and summary that it lacks.
does: fill in the author, date and summary of clipped articles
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
      author: {type: name, ask: The author of this article}
      published: {type: date, ask: When it was published}
  then:
    - {if: [item.author =], tool: set_property, arguments: {path: "{{note}}", name: author, value: "{{answer.author}}"}}
    - {if: [item.published =], tool: set_property, arguments: {path: "{{note}}", name: published, value: "{{answer.published}}"}}
    - {if: [item.summary =], tool: set_property, arguments: {path: "{{note}}", name: summary, value: "{{answer.summary}}"}}
requests:
  - fill in the author, date and summary of clipped articles
  - add the missing metadata to web pages that I save
  - give each new clipping a short description in its properties
  - who wrote it and when it was published should go in the frontmatter of saved articles
  - sum up every article I clip in one sentence
  - My web clipper often leaves out the author and the date. When an article comes in, fill those in and add a one-line summary
  - Articles I save to Clippings often don't say who wrote them or when, fill that in and add a short abstract
  - the clipper leaves out who wrote the article and when, so fill those in
  - add the missing metadata to saved articles
  - give each web clip a byline, a date and a tl;dr
