name: Archive
description: Proposes to move finished notes into an archive, in a folder for the year in which they were finished.
does: move finished or completed notes to the archive
words: done closed old projects year away
inputs:
  projects: {type: folder, label: Folder to archive from, default: Projects, like: [project, projekte, effort]}
  finished: {type: property, label: Property with the day it was finished, default: completed, like: [completed, finished, done, closed], find: dates}
  days: {type: days, label: Days to wait, default: 30}
  archive: {type: folder, label: Archive folder, default: Archive, like: [archive, archiv], new: true}
  when: {type: time, label: When, default: every day at 03:00}
suggest: {rank: 38, say: "{count} {note|notes} in ${projects} {was|were} finished over ${days} days ago"}
job:
  schedule: ${when}
  steps:
    - tool: list_notes
      arguments: {folder: "${projects}"}
      where: ["${finished} < -${days}d", 'file.path !~ "${archive}/"']
      as: old
  forEach: old
  then:
    - tool: move_note
      arguments: {path: "{{note}}", to: "${archive}/{{item['${finished}']|date('YYYY')}}/"}
  changes: review
  quiet: true
