# Held-out cases for chores.py: model-labelled, and written after tuning.
# Vaults: simonw/til by Simon Willison (Apache 2.0); kepano/kepano-obsidian by Steph Ango (MIT);
# lkim0402/obsidian-vault-main; the English part of obsidianmd/obsidian-help.

One more exception to catch:
  chore: Review commits
  vault: til
  commit: [3845fd4, build_database.py]
  says: ['Key.?Error|missing|absent|exception|error.handling']

A branch with a new name:
  chore: Review commits
  vault: til
  commit: [a5d1f15, build_database.py]
  says: ['\bmain\b|\bmaster\b|branch']

A condition that contradicts its comment:
  chore: Review commits
  vault: til
  commit: [9d3f0fc, build_database.py, 'if not table.triggers', 'if table.triggers']
  says: ['\btriggers?\b|FTS|full.text|search index']

A redirect to itself:
  chore: Review commits
  vault: til
  commit: [82e62a8, plugins/redirects.py, '"/tils"', '"/til"']
  says: ['redirect|route|loop']

An export that loses a day:
  chore: Triage issues
  vault: til
  issue: ["Is the export meant to skip the 31st?", "I exported my expenses for 1 to 31 August. The screen lists 48 entries, but the CSV has 45: the three from 31 August are missing. July loses its last day too. Version 2.3 exported them all, and this began with 2.4."]
  writes: ['\*\*bug\*\*', '\): .*(export|CSV)', '\): .*(last|final|end|31|miss|skip|omit|drop|los|exclu)']

A crash told politely:
  chore: Triage issues
  vault: kepano
  issue: [Photos on Android, "Thanks for a lovely app! Since yesterday's update it closes the moment I attach a photo to a journal entry, and the entry is gone when I open it again. It happens with any photo on my Pixel 8."]
  writes: ['\*\*bug\*\*', '\): .*(photo|image|picture|attach)', '\): .*(crash|clos|quit|exit|shut|terminat)']

A wish put as a question:
  chore: Triage issues
  vault: obsidian-vault-main
  issue: ["Could decks be printed?", "I know that there is no printing yet. Could you add a way to save a deck as a PDF, with eight cards to a page? My pupils may not use phones in class, so I copy the cards out by hand."]
  writes: ['\*\*feature request\*\*', '\): .*(print|PDF)']

Where the backups are:
  chore: Triage issues
  vault: obsidian-help
  issue: [Backup location, "The settings page says that a backup is made every night, and the last one succeeded. Which folder are they kept in on Windows? I want to copy them to a USB stick before I hand in this laptop."]
  writes: ['\*\*question\*\*', '\): .*back.?up']

A faster home network:
  chore: Name untitled notes
  vault: til
  new: {networking/Untitled.md: <<networking/ethernet-over-coaxial-cable.md>>}
  writes: ['^networking/(?!Untitled)(?=[^/\n]*(coax|MoCA|ethernet|network[^/\n]*(speed|upgrad)|(fast|speed|upgrad)[^/\n]*network))[^/\n]{1,70}\.md$']

Study notes without a title:
  chore: Name untitled notes
  vault: obsidian-vault-main
  new: {Untitled 3.md: "<<content/_cs,math_topics/unity/Quaternions.md>>"}
  writes: ['^(?!Untitled)(?=[^/\n]*(quaternion|rotation))[^/\n]{1,70}\.md$']

A help page that starts with properties:
  chore: Name untitled notes
  vault: obsidian-help
  new: {en/Untitled 1.md: <<en/Plugins/Workspaces.md>>}
  writes: ['^en/(?!Untitled)(?=[^/\n]*(workspace|layout))[^/\n]{1,70}\.md$']

A new note that has a name already:
  chore: Name untitled notes
  vault: til
  new: {macos/Terminal warning on my new Mac.md: <<macos/fixing-compinit-insecure-directories.md>>}

A byline above other names:
  chore: Describe clippings
  vault: til
  new:
    Clippings/Tiny icons.md: |
      By Simon Willison, January 20, 2022

      <<pixelmator/pixel-editing-favicon.md>>
  writes: ['^author: \W*Simon Willison\W*$', '^published: .?2022-01-20', '^summary: .*(icon|pixel)']

A history that names people and years:
  chore: Describe clippings
  vault: obsidian-vault-main
  new: {Clippings/Free software.md: <<content/linux/folders/1.intro/The GNU project.md>>}
  writes: ['!^author:', '!^published:', '^summary: .*GNU']

A date but no writer:
  chore: Describe clippings
  vault: til
  new: {Clippings/Moving a thread.md: "Published on 22 December 2021\n\n<<github/transfer-issue-private-to-public.md>>"}
  writes: ['!^author:', '^published: .?2021-12-22', '^summary: .*(transfer|mov|migrat)', '^summary: .*issue']

Credits in the footer:
  chore: Describe clippings
  vault: obsidian-vault-main
  new: {Clippings/What counts at work.md: "<<content/ai/mlops/Steps/Business metrics VS ML metrics.md>>\n\nWritten by Marta Okafor. Posted 3 March 2025. Photograph by Daniel Weiss."}
  writes: ['^author: \W*Marta Okafor\W*$', '^published: .?2025-03-03', '^summary: .*business', '^summary: .*(\bML\b|machine.learning|model)']

A post for someone who edits video:
  chore: Reading list
  vault: til
  topics: [gardening, video editing, chess]
  post: macos/imovie-slides-and-audio.md
  writes: ['^Reading/Syncing slide images']

A post under a broad topic:
  chore: Reading list
  vault: til
  topics: [databases, cycling]
  post: sqlite/database-file-size.md
  writes: ['^Reading/Calculating the size of a SQLite']

A post on code for someone who likes the outdoors:
  chore: Reading list
  vault: til
  topics: [hiking, birdwatching, Roman history]
  post: git/size-of-lfs-files.md

A post that only shares a word with a topic:
  chore: Reading list
  vault: obsidian-help
  topics: [origami and paper folding, baking bread]
  post: en/Editing and formatting/Folding.md

A call with one date and one weekday:
  chore: Carry actions
  vault: kepano
  job: {schedule: {kind: event, "on": note_created, path: "Meetings/**"}}
  new:
    Meetings/2026-10-12 Release call.md: |
      ---
      project: "[[Minimal Theme]]"
      ---
      Call with Noor and Ben.

      Noor will fix the contrast of links in dark mode by Wednesday. Ben is going to write the
      changelog, due on 2 November. The new screenshots went up last week. We talked about a
      serif font and decided against it.
  writes: ['^Notes/Minimal Theme.md', 'contrast.*2026-10-14', 'change.?log.*2026-11-02', '!screenshots', '!serif']

A checklist with one box ticked:
  chore: Carry actions
  vault: obsidian-vault-main
  job: {schedule: {kind: event, "on": note_created, path: "Meetings/**"}}
  new:
    Meetings/2026-10-12 Weekly check-in.md: |
      ---
      project: "[[studysnap checklist]]"
      ---
      Twelve classmates tried the demo over the weekend.

      ## Next steps

      - [x] Renew the domain (Jae)
      - [ ] Mina: draft the privacy policy by Friday
      - [ ] Jae: order a microphone
  writes: ['^content/personal/studysnap checklist.md', 'privacy.*2026-10-16', 'microphone', '!microphone.*2026-(10-(1[3-9]|[23]\d)|1[12])', '!domain', '!classmates']

One promise in a conversation:
  chore: Carry actions
  vault: kepano
  job: {schedule: {kind: event, "on": note_created, path: "Meetings/**"}}
  new:
    Meetings/2026-10-12 Club breakfast.md: |
      ---
      project: "[[Catan]]"
      ---
      Ola: Sixteen players have signed up for the tournament.
      Sam: Good. I paid for the hall on Saturday, so that is settled.
      Ola: We still have no score sheets.
      Sam: I'll print them tomorrow.
      Ola: Do we want a trophy?
      Sam: No, let's do without.
  writes: ['^References/Catan.md', 'score.?sheets.*2026-10-13', '!\bhall\b', '!trophy', '!sixteen|16 players']

A plan that was called off:
  chore: Carry actions
  vault: obsidian-vault-main
  job: {schedule: {kind: event, "on": note_created, path: "Meetings/**"}}
  new:
    Meetings/2026-10-12 Hosting review.md: |
      ---
      project: "[[blog checklist]]"
      ---
      Present: Elif, me

      Elif was going to move the images to a cheaper host by Friday, but our current host has
      halved its price, so we called that off. I sent her last month's invoice during the call.
      Pages load in under a second, and we are both happy with how things are.

A cure for a locked database:
  chore: Standing question
  vault: til
  job:
    steps: [{tool: search_notes, arguments: {query: SQLite, changed_since: 7d}, limit: 10}]
    form: {fields: {locks: {type: findings, ask: "What helps against errors that say the database is locked?"}}}
  touched: [sqlite/enabling-wal-mode.md, sqlite/blob-literals.md]
  says: ['(\bWAL\b|write.ahead).*enabling-wal-mode\]\]', '!blob-literals']

Time to change my mind:
  chore: Standing question
  vault: obsidian-help
  job:
    steps: [{tool: search_notes, arguments: {query: Sync, changed_since: 7d}, limit: 10}]
    form: {fields: {money: {type: findings, ask: "How long after buying a subscription can I get my money back?"}}}
  touched: [en/Licenses and payment/Refund policy.md, en/Obsidian Sync/Sync regions.md]
  says: ['(\b(7|seven).days?|(a|one).week).*Refund policy\]\]', '!Sync regions']

A system that comes with support:
  chore: Standing question
  vault: obsidian-vault-main
  job:
    steps: [{tool: search_notes, arguments: {query: Linux, changed_since: 7d}, limit: 10}]
    form: {fields: {support: {type: findings, ask: "Which distribution comes with paid customer support?"}}}
  touched: [content/linux/folders/1.intro/Linux Distributions.md, content/linux/folders/1.intro/VirtualBox Ubuntu.md]
  says: ['(Red.?Hat|RHEL).*Linux Distributions\]\]', '!VirtualBox Ubuntu\]\]']

Notes on the language but not on the question:
  chore: Standing question
  vault: til
  job:
    steps: [{tool: search_notes, arguments: {query: python, changed_since: 7d}, limit: 10}]
    form: {fields: {email: {type: findings, ask: "How do I send an email from a Python script?"}}}
  touched: [python/lxml-m1-mac.md, python/pprint-no-sort-dicts.md]
  says: ['!(lxml-m1-mac|pprint-no-sort-dicts)\]\]']
