name: Archive
description: Proposes to move finished notes into an archive, in a folder for the year in which they were finished.
does: move finished or completed notes to the archive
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
requests:
  - move completed projects into the archive a month after they end
  - get the finished stuff out of my projects folder
  - put old, closed notes away in a folder for each year
  - retire anything whose status is done
  - shelve the projects that were wrapped up a while back
  - tidy away delivered work so that only live projects remain
  - Once a project has been finished for 45 days, move it to the archive
  - Projects is cluttered with things we wrapped up long ago., clear out the ones completed over 90 days back into Attic, by year
  - Finished projects can go to Cold storage 60 days after completion, check
  - Move projects that were completed over 60 days ago into the Attic folder
  - Closed matters clutter up Projects. Put them away by year once they've been finished for 90 days
  - tidy completed projects out of the way
  - move what I have wrapped up into cold storage by year
  - sweep closed work into the archive after a while
