name: Review commits
description: Reviews yesterday's commits in a project, file by file, whatever their size. Use a large model, since the embedded one makes up bugs.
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
  prompt: Review this change. Say in one sentence what it does, and name any bug that it adds.
  tools: []
  changes: none
  quiet: true
