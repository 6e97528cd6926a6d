name: Stale projects
description: A table of the unfinished projects that you have not touched for a while.
does: list the projects that have not been touched for a long time
words: neglected inactive idle untouched stalled forgotten dormant edited updated quiet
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
