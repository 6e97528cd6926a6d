name: Name untitled notes
description: Proposes a name for each note that is still called "Untitled".
does: give untitled notes a proper title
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
requests:
  - give untitled notes a proper title
  - rename the files that are still called Untitled
  - think of names for notes that have none
  - I never name my notes, so suggest titles from their content
  - fix Untitled 1, Untitled 2 and so on
  - Give all those Untitled notes proper titles
  - I've got Untitled 1, Untitled 2 etc everywhere after lectures, suggest proper titles
  - come up with proper titles for Untitled 1, Untitled 2
  - rename the notes that I never named
