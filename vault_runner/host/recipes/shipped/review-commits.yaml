name: Review commits
description: Reviews yesterday's commits in a project, file by file, whatever their size.
does: review the git commits of a code project
words: repo repository diff bugs pushed
needs: [model]
inputs:
  project: {type: project, label: Project, hint: "A folder outside the vault, added under Connections."}
  when: {type: time, label: When, default: every day at 07:00}
job:
  schedule: ${when}
  projects: ["${project}"]
  steps: [{tool: git_diff, arguments: {since: yesterday}, as: files}]
  forEach: files
  prompt: "Say in one sentence what this change does. If an added line has a clear mistake, such as a misspelt name or a reversed test, quote that line. If not, say: No mistake found."
  tools: []
  changes: none
  quiet: true
