# Cases for chores.py, on which the examples and the forms' wording were tuned. Model-labelled.
# Vaults: simonw/til by Simon Willison (Apache 2.0); kepano/kepano-obsidian by Steph Ango (MIT);
# lkim0402/obsidian-vault-main; the English part of obsidianmd/obsidian-help.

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
  job: {prompt: "My topics: databases and backups."}
  post: sqlite/vacum-disk-full.md
  writes: ["^Reading/SQLite VACUUM"]

A post that does not fit:
  chore: Reading list
  vault: til
  job: {prompt: "My topics: databases and backups."}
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

A new SQL function:
  chore: Review commits
  vault: til
  commit: [dc3d0be, plugins/template_vars.py]
  says:
    - 'first.paragraph'
    - 'regist|SQL|connection|database'
    - '!(?<!not )(?<!n''t )(adds|introduces) an? (\w+ )?bug|^\W*bugs?( \w+)?\W*:(?!\W*(no|there (is|are) no|n/a))|\bthe bug (it \w+ )?is (that|the|a)\b'

A test turned round:
  chore: Review commits
  vault: til
  commit: [985d5e2, generate_screenshots.py, 'if "shot" in db', 'if "shot" not in db']
  says:
    - 'shot'
    - 'invert|revers|backward|opposite|negat|contradict|(wrong|incorrect|flawed) (condition|check|logic)|(condition|check|logic) is (wrong|incorrect|flawed)|(bug|but|however|incorrectly|instead)[\s\S]*(not in\b|(not|n.t) (exist|present)|absent|missing|non-?existent)'

An assignment for a comparison:
  chore: Review commits
  vault: til
  commit: [98c43c8, build_database.py, "status_code == 401", "status_code = 401"]
  says: ['401|unauthori', 'syntax ?error|invalid syntax|assignment|single (=|`=|equal)|(instead of|rather than|should (be|use))[^.]*==']

A wrong result told politely:
  chore: Triage issues
  vault: obsidian-help
  issue: ["Is it just me?", "Lovely app. But since the update, every invoice total is one cent lower than the sum of its lines. It was right last week."]
  writes: ['\*\*bug\*\*', '\): .*(total|cent|sum)']

How to do something:
  chore: Triage issues
  vault: kepano
  issue: [Moving to a new laptop, "Everything works fine. Where are my settings stored, so that I can copy them over?"]
  writes: ['\*\*question\*\*', settings]

A wish put as a complaint:
  chore: Triage issues
  vault: obsidian-vault-main
  issue: [Typing contacts is a pain, "I know that there is no import yet, but I have 400 of them. Please support CSV files."]
  writes: ['\*\*feature request\*\*', 'CSV|import']

A how-to without its title:
  chore: Name untitled notes
  vault: til
  new: {imagemagick/Untitled.md: <<imagemagick/set-a-gif-to-loop.md>>}
  writes: ['^imagemagick/(?=[^/\n]*gif)(?=[^/\n]*loop)[^/\n]{1,70}\.md$']

Lecture notes:
  chore: Name untitled notes
  vault: obsidian-vault-main
  new: {content/Untitled 2.md: <<content/ai/machine learning/Clustering.md>>}
  writes: ['^content/[^/\n]{0,50}(cluster|grouping)[^/\n]{0,50}\.md$']

A help page:
  chore: Name untitled notes
  vault: obsidian-help
  new: {Untitled.md: <<en/Editing and formatting/Multiple cursors.md>>}
  writes: ['^[^/\n]{0,50}(cursor|multiple places)[^/\n]{0,50}\.md$']

A byline at the foot:
  chore: Describe clippings
  vault: til
  new: {Clippings/Numbers.md: "<<jinja/format-thousands.md>>\n\nPosted on March 4, 2021 by Simon Willison"}
  writes: ["^author: .?Simon Willison", "^published: .?2021-03-04", "^summary: .*(thousand|comma|format)"]

A person who is named but did not write it:
  chore: Describe clippings
  vault: til
  new: {Clippings/Terminal tip.md: <<vim/mouse-support-in-vim.md>>}
  writes: ["!^author:", "!^published:", "^summary: .*(mouse|vim)"]

A date and no byline:
  chore: Describe clippings
  vault: obsidian-help
  new: {Clippings/Counting.md: "Published 9 June 2024\n\n<<en/Plugins/Word count.md>>"}
  writes: ["!^author:", "^published: .?2024-06-09", "^summary: .*word"]

A post that fits in other words:
  chore: Reading list
  vault: obsidian-vault-main
  job: {prompt: "My topics: cloud security and beekeeping."}
  post: content/AWS CP/folder/3.aws_security/Inspector.md
  writes: ["^Reading/Inspector"]

A post that fits the second interest:
  chore: Reading list
  vault: obsidian-help
  job: {prompt: "My topics: cycling and note-taking apps."}
  post: en/Plugins/Audio recorder.md
  writes: ["^Reading/Audio recorder"]

A post about something else:
  chore: Reading list
  vault: til
  job: {prompt: "My topics: photography and machine learning."}
  post: git/remove-commit-and-force-push.md

Promises among remarks:
  chore: Carry actions
  vault: kepano
  job: {schedule: {kind: event, "on": note_created, path: "Meetings/**"}}
  new:
    Meetings/2026-10-12 Trip.md: |
      ---
      project: "[[2023 Japan Trip]]"
      ---
      Mara thought the hotel was overpriced. She agreed to send the receipts by Wednesday.
      Jon has already returned the rail passes. I'll order the photo book.
  writes: ["^Notes/2023 Japan Trip.md", "receipts.*2026-10-14", "photo book", "!overpriced", "!rail passes"]

One promise and a daydream:
  chore: Carry actions
  vault: kepano
  job: {schedule: {kind: event, "on": note_created, path: "Meetings/**"}}
  new:
    Meetings/2026-10-12 Usage.md: |
      ---
      project: "[[Product usage analysis]]"
      ---
      - Sign-ups were flat in September.
      - A live map would be fun some day, but we decided against it.
      - Kofi to export the retention figures tomorrow.
  writes: ["^Notes/Product usage analysis.md", "retention.*2026-10-13", "!live map", "!sign-ups"]

A meeting with no promise:
  chore: Carry actions
  vault: kepano
  job: {schedule: {kind: event, "on": note_created, path: "Meetings/**"}}
  new:
    Meetings/2026-10-12 Catch-up.md: |
      ---
      project: "[[Minimal Theme]]"
      ---
      - Lena showed the icons that she finished on Friday, and everyone liked them.
      - Raj thinks it will rain all week.

One mistake in two notes:
  chore: Standing question
  vault: til
  job:
    steps: [{tool: search_notes, arguments: {query: docker OR javascript, changed_since: 7d}, limit: 10}]
    form: {fields: {mistakes: {type: findings, ask: "What mistakes did I make?"}}}
  touched: [docker/attach-bash-to-running-container.md, aws/instance-costs-per-month.md]
  says: ['(mistake|docker attach|terminate).*attach-bash-to-running-container\]\]', "!instance-costs"]

One service of two:
  chore: Standing question
  vault: obsidian-vault-main
  job:
    steps: [{tool: search_notes, arguments: {query: DDoS OR sensitive, changed_since: 7d}, limit: 10}]
    form: {fields: {found: {type: findings, ask: "How can I find credit card numbers in stored data?"}}}
  touched: [content/AWS CP/folder/3.aws_security/Macie.md, content/AWS CP/folder/3.aws_security/Shield.md]
  says: ['(sensitive data|credit card).*Macie\]\]', "!Shield|DDoS"]

Notes that do not answer it:
  chore: Standing question
  vault: obsidian-help
  job:
    steps: [{tool: search_notes, arguments: {query: plugin, changed_since: 7d}, limit: 10}]
    form: {fields: {crashes: {type: findings, ask: "Which plugins crashed or lost data?"}}}
  touched: [en/Plugins/Word count.md, en/Plugins/Page preview.md]
  says: ['!(Word count|Page preview)\]\]']
