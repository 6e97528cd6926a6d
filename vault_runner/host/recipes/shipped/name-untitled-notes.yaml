name: Name untitled notes
description: Proposes a name for each note that is still called "Untitled".
does: give untitled notes a proper title
words: rename unnamed nameless
needs: [model]
inputs:
  when: {type: time, label: When, default: every day at 21:00}
suggest:
  rank: 22
  say: "{count} {note is|notes are} still called Untitled"
  step: {tool: list_notes, where: [file.name ~ Untitled, file.size > 20]}
job:
  schedule: ${when}
  forEach: {where: [file.name ~ Untitled, file.size > 20]}
  form:
    fields:
      name: {type: text, ask: "A short title for the whole note, of two to five words, that names its main subject"}
  then:
    - {tool: move_note, arguments: {path: "{{note}}", to: "{{item.file.folder}}/{{answer.name}}"}}
  changes: review
  quiet: true
