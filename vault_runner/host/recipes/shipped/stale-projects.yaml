name: Stale projects
description: A table of the unfinished projects that you have not touched for a while.
does: list the projects that have not been touched for a long time
inputs:
  projects: {type: folder, label: Projects folder, default: Projects, like: [project, projekte, effort]}
  days: {type: days, label: Days untouched, default: 30}
  status: {type: property, label: Status property, hint: "A project whose status has done, complete, cancel or archive in it is left out.", optional: true, like: [status, state]}
  note: {type: note, label: Note to write in, default: Stale projects, new: true}
  when: {type: time, label: When, default: mondays at 09:00}
suggest: {rank: 35, say: "{count} {project has|projects have} not been touched for ${days} days"}
job:
  schedule: ${when}
  steps:
    - tool: list_notes
      arguments: {folder: "${projects}"}
      where:
        - file.mtime < -${days}d
        - {any: ["${status} =", "${status} !~ done"]}
        - {any: ["${status} =", "${status} !~ complete"]}
        - {any: ["${status} =", "${status} !~ cancel"]}
        - {any: ["${status} =", "${status} !~ archive"]}
      sort: [file.mtime]
      columns: [file.link, "${status}", file.mtime]
      as: stale
      template: '{{stale if stale else "Every unfinished project was touched in the last ${days} days."}}'
  output: {note: "${note}", heading: Stale projects}
requests:
  - list the projects that have not been touched for a long time
  - which active projects have stalled
  - flag neglected projects
  - projects with no edits or progress lately
  - show dormant work that is gathering dust but is not finished
  - what projects have I abandoned
  - Each monday, list the projects I haven't touched in a note called Neglected
  - Which unfinished projects have gone quiet? Anything with no edits for 21 days counts. Report
  - Before our Tuesday catch-up I need a table of open projects nobody has worked on for 10 days, so
  - Tabulate the open projects that have been dormant for three weeks in Dormant matters
  - Make list of not finished projects which nobody modify since 10 days, in note Sleeping
  - which open projects are gathering dust
  - I start things and abandon them, show me those left alone
