# Cases for chores.py, on which the examples and the forms' wording were tuned. Model-labelled.
# Vaults: simonw/til by Simon Willison (Apache 2.0); kepano/kepano-obsidian by Steph Ango (MIT).

A sound change:
  chore: Review commits
  vault: til
  commit: [142a431, plugins/template_vars.py]
  says: ["similar|related", "!(adds|introduces) an? (\\w+ )?bug|^\\W*bug\\W*:(?!\\W*no)"]

A misspelt variable:
  chore: Review commits
  vault: til
  commit: [f29aa46, build_database.py, 'join(soup.find(', 'join(sop.find(']
  says: ["summar|paragraph", '\bsop\b']

A crash:
  chore: Triage issues
  vault: kepano
  issue: [Export stops at page 3, "Since 2.1 the export dies with KeyError: 'cover' on any book that has no cover."]
  writes: ['\*\*bug\*\*', "cover"]

A wish put as a question:
  chore: Triage issues
  vault: kepano
  issue: ["Dark theme?", "Could you add a dark theme for the reader? The white page hurts at night."]
  writes: ['\*\*feature request\*\*', dark]

An error and its fix:
  chore: Name untitled notes
  vault: til
  new: {sqlite/Untitled.md: <<sqlite/vacum-disk-full.md>>}
  writes: ['^sqlite/[^/]{0,40}(vacuum|disk)[^/]{0,40}\.md$']

A short essay:
  chore: Name untitled notes
  vault: kepano
  new: {Untitled 1.md: <<Clippings/In good hands.md>>}
  writes: ['^[^/]{0,40}(hands|trust|point of view)[^/]{0,40}\.md$']

A byline:
  chore: Describe clippings
  vault: til
  new: {Clippings/Alphas.md: "Simon Willison, 11th January 2022\n\n<<python/pipx-alpha.md>>"}
  writes: ["^author: .?Simon Willison", "^published: .?2022-01-11", "^summary: .*pipx"]

No byline:
  chore: Describe clippings
  vault: til
  new: {Clippings/Screenshots.md: <<macos/skitch-catalina.md>>}
  writes: ["!^author:", "!^published:", "^summary: .*Skitch"]

A post that fits:
  chore: Reading list
  vault: til
  job: {prompt: I care about databases and backups.}
  post: sqlite/vacum-disk-full.md
  writes: ["^Reading/SQLite VACUUM"]

A post that does not fit:
  chore: Reading list
  vault: til
  job: {prompt: I care about databases and backups.}
  post: macos/skitch-catalina.md

Two promises:
  chore: Carry actions
  vault: kepano
  job: {schedule: {kind: event, "on": note_created, path: "Meetings/**"}}
  new:
    Meetings/2026-10-12 Theme.md: |
      ---
      project: "[[Minimal Theme]]"
      ---
      - The table styles shipped last week.
      - Ines will fix the sidebar contrast by Friday.
      - Bo said he would write the release notes.
  writes: ["^Notes/Minimal Theme.md", 'sidebar.*2026-10-16', "release notes", "!table styles"]

What failed:
  chore: Standing question
  vault: til
  job:
    steps: [{tool: search_notes, arguments: {query: error OR failed, changed_since: 7d}, limit: 10}]
    form: {fields: {errors: {type: findings, ask: "What went wrong, and why?"}}}
  touched: [sqlite/vacum-disk-full.md, python/pipx-alpha.md]
  says: ['(full|space|error).*vacum-disk-full\]\]', "!pipx"]
