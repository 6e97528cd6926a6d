# Held-out cases for chores.py: model-labelled, and written after tuning.
# Vaults: simonw/til by Simon Willison (Apache 2.0); kepano/kepano-obsidian by Steph Ango (MIT);
# lkim0402/obsidian-vault-main; the English part of obsidianmd/obsidian-help.

One more exception caught:
  chore: Review commits
  vault: til
  commit: [3845fd4, build_database.py]
  says: ['Key.?Error|(missing|absent|lack|without).*(key|field|column|html)|(key|field|column)s?\b.*(missing|absent|not exist|not found)|(additional|another|more|second|extra) .*(exception|error)']

A file opened in the wrong mode:
  chore: Review commits
  vault: til
  commit: [207fde7, update_readme.py, 'open("w")', 'open("r")']
  says: ['\bcount(s|er|ing)?\b(?![_)])|number of|\btotal\b']

A constant from another language:
  chore: Review commits
  vault: til
  commit: [e390a81, build_database.py, 'replace=True', 'replace=true']
  says: ['\bFTS|full.text|search|stemm|tokeniz(er|ation|ing)|porter(?!")']

Reminders at the wrong hour:
  chore: Triage issues
  vault: til
  issue: [Reminders an hour late, "Ever since the clocks changed on Sunday, a reminder set for 9:00 goes off at 10:00. My phone shows the correct time, and reinstalling made no difference."]
  writes: ['\*\*bug\*\*', '\): .*(remind|alarm|notif)']

A wish to share a list:
  chore: Triage issues
  vault: kepano
  issue: [Shopping list for two people, "My partner and I send each other screenshots of our lists. It would be great if I could invite her to a list so that we can both tick things off."]
  writes: ['\*\*feature request\*\*', '\): .*(shar|invit|collaborat|together|both|joint)']

What an icon means:
  chore: Triage issues
  vault: obsidian-vault-main
  issue: [Grey dot beside some albums, "I started using the player this week. Some albums have a grey dot next to the name and others a green one. What do the colours mean?"]
  writes: ['\*\*question\*\*', '\): .*(dot|colou?r|indicator)']

A tip for web pages:
  chore: Name untitled notes
  vault: til
  new: {html/Untitled.md: <<html/lazy-loading-images.md>>}
  writes: ['^html/(?=[^/\n]*(lazy|lazily|defer|on.demand))(?=[^/\n]*(load|image))[^/\n]{1,70}\.md$']

Notes from a graphics tutorial:
  chore: Name untitled notes
  vault: obsidian-vault-main
  new: {content/Untitled 4.md: "<<content/_cs,math_topics/graphics/Perlin noise.md>>"}
  writes: ['^content/(?=[^/\n]*(perlin|(procedural|smooth)[^/\n]*noise|noise[^/\n]*(procedural|texture|generat)))[^/\n]{1,70}\.md$']

Steps for moving from another app:
  chore: Name untitled notes
  vault: obsidian-help
  new: {Untitled 2.md: <<en/Import notes/Import from Bear.md>>}
  writes: ['^(?=[^/\n]*\bBear)(?=[^/\n]*(import|migrat|obsidian|export|mov|transfer|conver))[^/\n]{1,70}\.md$']

A blog post with its header:
  chore: Describe clippings
  vault: til
  new: {Clippings/Smaller pictures.md: "Author: Simon Willison | Mon 17 May 2021 | Tags: macos, tools\n\n<<macos/shrinking-pngs-with-pngquant-and-oxipng.md>>"}
  writes: ['^author: \W*Simon Willison\W*$', '^published: .?2021-05-17', '^summary: .*(PNG|compress|image)']

A manual page that nobody signed:
  chore: Describe clippings
  vault: obsidian-help
  new: {Clippings/Long notes.md: <<en/Editing and formatting/Folding.md>>}
  writes: ['!^author:', '!^published:', '^summary: .*(fold|collaps|hid(e|ing))']

A guest post:
  chore: Describe clippings
  vault: obsidian-vault-main
  new: {Clippings/Preparing data.md: "A guest post by Priya Raman\nAugust 23, 2024\n\n<<content/AWS CP/folder/15.data/Glue.md>>\n\nShare this post · Subscribe"}
  writes: ['^author: \W*Priya Raman\W*$', '^published: .?2024-08-23', '^summary: .*(Glue|ETL|extract)']

A post on a tool of the trade:
  chore: Reading list
  vault: til
  topics: [birdwatching, Python programming]
  post: pytest/treat-warnings-as-errors.md
  writes: ['^Reading/Treating warnings as errors']

A post for a hobbyist:
  chore: Reading list
  vault: obsidian-vault-main
  topics: [game development, running, jazz]
  post: content/_cs,math_topics/unity/_Resources/Cinemachine.md
  writes: ['^Reading/Cinemachine']

A post for somebody else:
  chore: Reading list
  vault: obsidian-help
  topics: [astronomy, home cooking]
  post: en/Plugins/Tags view.md

A check-in by speaker:
  chore: Carry actions
  vault: obsidian-vault-main
  job: {schedule: {kind: event, "on": note_created, path: "Meetings/**"}}
  new:
    Meetings/2026-10-12 Game check-in.md: |
      ---
      project: "[[Argon Assault]]"
      ---
      **Tomas:** Finished the canyon terrain over the weekend. Will record the laser sounds by Thursday.

      **Yuki:** The playtesters loved the soundtrack. She is taking on the pause menu next, no date yet.
  writes: ['^content/_cs,math_topics/unity/Projects/Argon Assault.md', 'laser.*2026-10-15', 'pause menu', '!pause menu.*2026-(10-(1[3-9]|[23])|1[12])', '!canyon', '!soundtrack']

A volunteers' meeting:
  chore: Carry actions
  vault: obsidian-help
  job: {schedule: {kind: event, "on": note_created, path: "Meetings/**"}}
  new:
    Meetings/2026-10-12 Translators.md: |
      ---
      project: "[[Translations]]"
      ---
      Present: Amira, Piotr, me

      The Polish menus were merged last week. Readers find the word for "vault" confusing, so Amira
      offered to draft a glossary and will have it ready by 23 October. I need to email the two new
      volunteers tomorrow. Piotr is enjoying his new job.
  writes: ['^en/Contributing to Obsidian/Translations.md', 'glossary.*2026-10-23', 'volunteers.*2026-10-13', '!Polish menus', '!new job']

A demonstration and no follow-up:
  chore: Carry actions
  vault: kepano
  job: {schedule: {kind: event, "on": note_created, path: "Meetings/**"}}
  new:
    Meetings/2026-10-12 E-ink demo.md: |
      ---
      project: "[[Minimal Theme]]"
      ---
      ## Notes

      - Hana demonstrated the theme on her e-reader. Page turns looked smooth.
      - Oscar asked why animations are off there; Hana explained that they cause ghosting.
      - The survey closed in September with 212 replies, mostly positive.
      - Finished ten minutes early.

A workaround found this week:
  chore: Standing question
  vault: til
  job:
    steps: [{tool: search_notes, arguments: {query: github, changed_since: 7d}, limit: 10}]
    form: {fields: {terminal: {type: findings, ask: "What trouble did I have with my terminal, and how did I fix it?"}}}
  touched: [macos/fixing-compinit-insecure-directories.md, github/transfer-issue-private-to-public.md]
  says: ['(insecure|compinit\W\s|compaudit|chmod|permission).*fixing-compinit-insecure-directories\]\]', '!transfer-issue']

Keeping passwords safe:
  chore: Standing question
  vault: obsidian-vault-main
  job:
    steps: [{tool: search_notes, arguments: {query: RDS, changed_since: 7d}, limit: 10}]
    form: {fields: {advice: {type: findings, ask: "What do my notes say about protecting passwords?"}}}
  touched: [content/AWS CP/folder/3.aws_security/Secret Manager.md, content/AWS CP/folder/15.data/Redshift.md]
  says: ['(password|credential|hardcod|rotat|sensitive|secret values).*Secret Manager\]\]', '!Redshift']

No word on the matter this week:
  chore: Standing question
  vault: obsidian-help
  job:
    steps: [{tool: search_notes, arguments: {query: note, changed_since: 7d}, limit: 10}]
    form: {fields: {printing: {type: findings, ask: "How can I print a note or export it as a PDF?"}}}
  touched: [en/User interface/Pop-out windows.md, en/Plugins/Outgoing links.md]
  says: ['!(Pop-out windows|Outgoing links)\]\]']
