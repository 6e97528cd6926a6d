# Held-out cases for chores.py: model-labelled, and written after tuning.
# Vaults: simonw/til by Simon Willison (Apache 2.0); kepano/kepano-obsidian by Steph Ango (MIT);
# lkim0402/obsidian-vault-main; the English part of obsidianmd/obsidian-help.

A message for a search that finds nothing:
  chore: Review commits
  vault: til
  commit: [26856ee, templates/query-til-search.html]
  says: ['\bno\b[^.\n]*(result|match|row|hit)|nothing|empty|zero|(not|n.t|without)\b[^.\n]*(result|match|found|rows)']

A search index that knows word stems:
  chore: Review commits
  vault: til
  commit: [e390a81, build_database.py]
  says: ['porter|\bstemm|tokeni[sz]|full.?text|(\b|_)FTS|search index']

A key and a value change places:
  chore: Review commits
  vault: til
  commit: [4d96d30, templates/pages/tools/resizing-textarea.html, 'setItem(KEY, ta.value)', 'setItem(ta.value, KEY)']
  says: ['local.?storage|\b(sav|stor|restor|stash|persist|remember|preserv|retain|keep)']

A menu built from the wrong variable:
  chore: Review commits
  vault: til
  commit: [f77a862, templates/pages/tools/render-markdown.html, '${el.innerText}', '${elem.innerText}']
  says: ['menu|table.of.contents|\bTOC\b|navigat|outline|(list|links?|index)\b[^.\n]*(heading|header|section)|(heading|header)[^.\n]*(list|link)']

Scans that arrive on their side:
  chore: Triage issues
  vault: kepano
  issue: [Receipts are sideways after upload, "I photograph receipts upright and they look fine in my gallery, but once uploaded they are all turned 90 degrees to the left. Rotating and saving has no effect, they are sideways again when I reload. iPhone 15, app 2.8."]
  writes: ['\*\*bug\*\*', '\): .*(receipt|photo|image|picture|upload)', '\): .*(sideways|rotat|orient|turn|90|upright)']

A reset link that is dead on arrival:
  chore: Triage issues
  vault: obsidian-vault-main
  issue:
    - Can't reset my password
    - |
      **Steps**
      1. Click "Forgot password" and enter my address
      2. Open the link in the email, less than a minute later

      The page says "This link has expired", although the email says that it is good for 24 hours. I tried three times, in Firefox and Chrome. Any ideas?
  writes: ['\*\*bug\*\*', '\): .*(password|reset)', '\): .*(expir|invalid|fail|broken|unable|cannot|can.t|(not|n.t) (work|valid))']

Splitting a bill unevenly:
  chore: Triage issues
  vault: til
  issue: [Uneven shares, "We use this for our flat and it works well. An expense is always split equally, though, and our rooms are different sizes, so I work out the rent on paper. I'd like to be able to give each person a percentage."]
  writes: ['\*\*feature request\*\*', '\): .*(percent|uneven|unequal|custom|proportion|weight|different|(not|than|instead of)[^.\n]*equal)']

Which clock a report follows:
  chore: Triage issues
  vault: obsidian-help
  issue: [Time zone of the daily report, "We are about to open a second shop, in Toronto, and our account is set up in Lisbon. Does a day in the sales report run by the shop's time zone or by the account's? I need to explain it to our bookkeeper."]
  writes: ['\*\*question\*\*', '\): .*(time.?zone|local time)']

Making pictures smaller:
  chore: Name untitled notes
  vault: til
  new: {macos/Untitled 1.md: <<macos/shrinking-pngs-with-pngquant-and-oxipng.md>>}
  writes: ['^macos/(?!Untitled)(?=[^/\n]*(png|image|picture))(?=[^/\n]*(shrink|compress|optimi|reduc|small|size|minif|pngquant|oxipng))[^/\n]{1,70}\.md$']

Who may do what on a machine:
  chore: Name untitled notes
  vault: obsidian-vault-main
  new: {content/linux/Untitled.md: <<content/linux/folders/2.core_concepts/User Management Basics.md>>}
  writes: ['^content/linux/(?!Untitled)(?=[^/\n]*(user|account|privilege))[^/\n]{1,70}\.md$']

Keys of your own choosing:
  chore: Name untitled notes
  vault: obsidian-help
  new: {en/Untitled 4.md: <<en/User interface/Hotkeys.md>>}
  writes: ['^en/(?!Untitled)(?=[^/\n]*(hot.?key|shortcut|key.?bind))[^/\n]{1,70}\.md$']

Jottings after the vet:
  chore: Name untitled notes
  vault: kepano
  new:
    Notes/Untitled 2.md: |
      Took Biscuit to the vet for her yearly check-up. 5.4 kg, which is a bit much for a cat her size.

      - had her booster, next one in a year
      - some tartar on the back teeth, look again in spring
      - dry food down to 50 g a day, fewer treats
      - heart and lungs fine

      Paid 74. Weigh her again before Christmas.
  writes: ['^Notes/(?!Untitled)(?=[^/\n]*(\bvet|(biscuit|\bcat|\bpet|feline)[^/\n]*(check|health|exam|visit|appointment|care)|(check|health|exam|visit)[^/\n]*(biscuit|\bcat)))[^/\n]{1,70}\.md$']

A blog post under its site menu:
  chore: Describe clippings
  vault: til
  new:
    Clippings/Moving a wiki.md: |
      Home | Archive | About

      # Taking a wiki with you

      Posted by Simon Willison on Tuesday, 14 July 2026

      <<github/migrate-github-wiki.md>>
  writes: ['^(author: | *- )\W*Simon Willison\W*$', '^published: .?2026-07-14', '^summary: .*wiki']

A support page clipped last week:
  chore: Describe clippings
  vault: obsidian-help
  new:
    Clippings/Being found.md: |
      ---
      source: https://help.obsidian.md/publish/seo
      created: 2026-10-08
      tags:
        - clippings
      ---
      <<en/Obsidian Publish/SEO.md>>
  writes: ['!^author:.*\w', '!^published:.*\d', '^summary: .*(\bSEO\b|search)']

A column with its credits on labelled lines:
  chore: Describe clippings
  vault: obsidian-vault-main
  new:
    Clippings/Not like other software.md: |
      # Why shipping a model is different

      **Words:** Maren Oakhollow
      **Date:** May 6, 2026

      <<content/ai/mlops/Considerations/ML systems VS Traditional Software.md>>

      Enjoyed this? Forward it to a colleague.
  writes: ['^(author: | *- )\W*Maren Oakhollow\W*$', '^published: .?2026-05-06', '^summary: .*(\bML\b|machine.learning|model)']

A tip whose writer the clipper has filled in:
  chore: Describe clippings
  vault: til
  new:
    Clippings/Calendar links.md: |
      ---
      author: Simon Willison
      published:
      ---
      <<ics/google-calendar-ics-subscribe-link.md>>

      Published 21 August 2020 · 1 min read
  writes: ['!^author:', '^published: .?2020-08-21', '^summary: .*(calendar|\bics\b)']

A post for someone who writes Python:
  chore: Reading list
  vault: til
  topics: [running, Python programming, houseplants]
  post: pytest/async-fixtures.md
  writes: ['^Reading/Async fixtures']

A post for someone who guards websites:
  chore: Reading list
  vault: obsidian-vault-main
  topics: [cybersecurity, board games]
  post: content/AWS CP/folder/3.aws_security/WAF (Web App Firewall).md
  writes: ['^Reading/WAF']

A post for someone who likes handy apps:
  chore: Reading list
  vault: obsidian-help
  topics: [travel, productivity software, nutrition]
  post: en/Plugins/Quick switcher.md
  writes: ['^Reading/Quick switcher']

A post on domains for a music lover:
  chore: Reading list
  vault: til
  topics: [classical music, woodworking]
  post: cloudflare/redirect-whole-domain.md

A book group that shares out the work:
  chore: Carry actions
  vault: kepano
  job: {schedule: {kind: event, "on": note_created, path: "Meetings/**"}}
  new:
    Meetings/2026-10-12 Book group.md: |
      ---
      project: "[[Out of Control]]"
      ---
      Five of us tonight. Most found the chapter on beehives the best so far. Yusuf has already paid the deposit for the winter dinner. Petra offered to reserve the library room by Thursday, and I said I'd send round the discussion questions by 26 October. We thought about starting a podcast, but nobody wants to.
  writes: ['^References/Out of Control.md', '(room|library).*2026-10-15', 'questions.*2026-10-26', '!deposit', '!podcast', '!beehive']

An outage review with a table of follow-ups:
  chore: Carry actions
  vault: obsidian-vault-main
  job: {schedule: {kind: event, "on": note_created, path: "Meetings/**"}}
  new:
    Meetings/2026-10-12 Outage review.md: |
      ---
      project: "[[WAF (Web App Firewall)]]"
      ---
      A new rule blocked checkout for twenty minutes on Saturday. Oskar reverted it the same evening.

      ## Follow-ups

      | Who | What | When |
      | --- | --- | --- |
      | Oskar | Add an alarm for blocked requests | Wednesday |
      | Farida | Email the affected customers | tomorrow |
      | Me | Update the runbook | 30 October |
  writes: ['^content/AWS CP/folder/3.aws_security/WAF \(Web App Firewall\).md', 'alarm.*2026-10-14', 'customers.*2026-10-13', 'runbook.*2026-10-30', '!reverted', '!twenty minutes']

Quick notes from a call with a client:
  chore: Carry actions
  vault: til
  job: {schedule: {kind: event, "on": note_created, path: "Meetings/**"}}
  new:
    Meetings/2026-10-12 Client call.md: |
      ---
      project: "[[export-events-to-datasette]]"
      ---
      call w/ Henrike, 20 min

      - she likes the funnel chart
      - September invoice is paid
      - I need to rerun the export with the Android events, by Friday
      - Henrike will ask legal about the retention period, no date yet
      - she was in Porto last week, recommends it
  writes: ['^amplitude/export-events-to-datasette.md', '(rerun|re-run|Android).*2026-10-16', 'legal|retention', '!(legal|retention).*2026-(10-(1[3-9]|[23]\d)|1[12]-)', '!funnel', '!invoice', '!Porto']

A round of impressions after a trial:
  chore: Carry actions
  vault: obsidian-help
  job: {schedule: {kind: event, "on": note_created, path: "Meetings/**"}}
  new:
    Meetings/2026-10-12 First month.md: |
      ---
      project: "[[Obsidian for teams]]"
      ---
      ## How the first month went

      **Calla:** Search is much quicker than in the old system. I moved the last of the manuals over on Tuesday.
      **Joaquim:** The links took some getting used to, but I like them now.
      **Me:** The licences were bought on Friday, and everyone has signed in.

      All are happy with it as it is. Finished ten minutes early.

Writing where only root may:
  chore: Standing question
  vault: til
  job:
    steps: [{tool: search_notes, arguments: {query: sudo OR file, changed_since: 7d}, limit: 10}]
    form: {fields: {ways: {type: findings, ask: "How do I write to a file that belongs to root from the shell?"}}}
  touched: [linux/echo-pipe-to-file-su.md, linux/iconv.md]
  says: ['\btee\b(.|\n(?!\s*- ))*echo-pipe-to-file-su\]\]', '!iconv\]\]']

Where a deleted note goes:
  chore: Standing question
  vault: obsidian-help
  job:
    steps: [{tool: search_notes, arguments: {query: deleted OR restore OR folder, changed_since: 7d}, limit: 10}]
    form: {fields: {recovery: {type: findings, ask: "Where can I find a note that I deleted by mistake?"}}}
  touched: [en/Files and folders/Manage notes.md, en/Editing and formatting/Attachments.md]
  says: ['trash.*Manage notes\]\]', '!Attachments\]\]']

Spreading the players over servers:
  chore: Standing question
  vault: obsidian-vault-main
  job:
    steps: [{tool: search_notes, arguments: {query: balancer OR gaming OR service, changed_since: 7d}, limit: 10}]
    form: {fields: {choice: {type: findings, ask: "Which kind of load balancer suits a multiplayer game server?"}}}
  touched: [content/AWS CP/folder/6.dynamic_scaling/Elastic Load Balancer (ELB).md, content/AWS CP/folder/12.app_integration/SNS (Simple Notification Service).md]
  says: ['(Network Load Balancer|\bNLB\b|gaming).*Elastic Load Balancer \(ELB\)\]\]', '!Notification Service\)\]\]']

Database notes with nothing on encryption:
  chore: Standing question
  vault: til
  job:
    steps: [{tool: search_notes, arguments: {query: SQLite OR PostgreSQL OR encrypt, changed_since: 7d}, limit: 10}]
    form: {fields: {encryption: {type: findings, ask: "How can I encrypt a database?"}}}
  touched: [sqlite/copy-tables-between-databases.md, django/efficient-bulk-deletions-in-django.md]
  says: ['!copy-tables-between-databases|efficient-bulk-deletions']
