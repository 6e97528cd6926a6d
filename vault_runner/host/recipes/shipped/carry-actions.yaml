name: Carry actions
description: Proposes a meeting's action items as tasks in the project that the meeting links to.
does: copy the action items of a meeting into its project's note
needs: [model]
inputs:
  meetings: {type: folder, label: Meetings folder, default: Meetings, like: [meeting, minutes, besprechungen], find: meetings}
  link: {type: property, label: Property that links to the project, default: project, like: [project]}
job:
  schedule: {kind: event, "on": note_created, path: "${meetings}/**", settleSeconds: 1800}
  forEach: true
  form: {fields: {actions: tasks}}
  then:
    - if: ["item.${link} !=", answer.actions !=]
      tool: append_note
      arguments: {path: "{{item['${link}']}}", heading: Tasks, content: "{{answer.actions|tasks}}"}
  changes: review
  quiet: true
requests:
  - copy the action items of a meeting into its project's note
  - send the to-dos from the minutes over to the linked project
  - tasks agreed in a call belong on the project page
  - add each meeting's next steps to the project it is about
  - move follow-ups out of meeting notes and into the related project
  - Action items from meetings should end up in the note of the project that the meeting links to
  - When a new note lands in Meetings, copy its to-dos over to the project it links to
  - the to-dos agreed in a meeting should end up on its project's page
  - push next steps from meeting notes over to the linked project
  - copy what we agreed to do into the related project note
  - route the tasks from a call to the right project
