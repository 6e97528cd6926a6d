name: Review commits
description: Says what yesterday's commits in a project do, file by file, and which new lines look wrong.
does: review the git commits of a code project
needs: [model]
inputs:
  project: {type: project, label: Project, hint: "A folder outside the vault, added under Connections."}
  when: {type: time, label: When, default: every day at 07:00}
job:
  schedule: ${when}
  projects: ["${project}"]
  steps: [{tool: git_diff, arguments: {since: yesterday}, as: files}]
  forEach: files
  form:
    fields:
      does: {type: text, ask: "What does this change do, in one sentence?"}
      slips: corrections
  changes: none
  quiet: true
requests:
  - review yesterday's git commits
  - look over the code that was pushed for bugs
  - check the latest diffs in my repository
  - code review of recent changes in the repo
  - explain what each commit did and spot mistakes
  - Go over yesterday's git commits and flag anything that looks like a bug
  - walk me through what was committed to the repo and flag bugs
  - code review of yesterday's changes
  - look over the latest git diff for mistakes
