# Held-out cases for chores.py: model-labelled, and written after tuning.
# Vaults: simonw/til by Simon Willison (Apache 2.0); kepano/kepano-obsidian by Steph Ango (MIT);
# lkim0402/obsidian-vault-main; the English part of obsidianmd/obsidian-help.

A size for screenshots:
  chore: Review commits
  vault: til
  commit: [921026c, build_database.py]
  says: ['viewport|width|height|dimension|size|800|url.?encod|(query|URL) (param|string)']

A tag that is never closed:
  chore: Review commits
  vault: til
  commit: [51f5dae, plugins/template_vars.py, '"8c94a2ed4b", "</strong>"', '"8c94a2ed4b", "<strong>"']
  says: ['highlight|bold|emphasi|escap|strong>? tags']

A counter that runs backwards:
  chore: Review commits
  vault: til
  commit: [2c993b0, build_database.py, 'retries += 1', 'retries -= 1']
  says: ['retry|counter|count\b|increment|decrement|increas|decreas|attempt|sleep']

Reminders that come twice:
  chore: Triage issues
  vault: obsidian-vault-main
  issue: [Two notifications for each reminder, "Steps: create a reminder for 9:00 and wait. I expect one notification, but I get two, a second apart. It happens with every reminder, and reinstalling did not help."]
  writes: ['\*\*bug\*\*', '\): .*(twice|two|duplicat|double|second|multiple|repeat|extra)']

A wish to scale recipes:
  chore: Triage issues
  vault: kepano
  issue: [Number of servings, "Most of my recipes serve four and I cook for two, so I halve everything in my head. It would be great to pick the number of servings and have the amounts recalculated."]
  writes: ['\*\*feature request\*\*', '\): .*(serving|scal|portion|amount|quantit)']

What a symbol means:
  chore: Triage issues
  vault: obsidian-help
  issue: [Orange dot beside some tracks, "I started using the player yesterday. A few tracks in my library have a small orange dot next to the title. They play fine. What does the dot mean?"]
  writes: ['\*\*question\*\*', '\): .*(dot|orange|indicator|symbol|marker)']

A drink:
  chore: Name untitled notes
  vault: til
  new: {cocktails/Untitled.md: <<cocktails/pisco-sour.md>>}
  writes: ['^cocktails/(?=[^/\n]*(pisco|peru[^/\n]*(cocktail|drink|sour)))[^/\n]{1,70}\.md$']

Text out of pictures:
  chore: Name untitled notes
  vault: til
  new: {Untitled 2.md: <<tesseract/tesseract-cli.md>>}
  writes: ['^(?=[^/\n]*(tesseract|OCR|image[^/\n]*(text|PDF)|text[^/\n]*(image|recogni|extract)))[^/\n]{1,70}\.md$']

Other sites inside a note:
  chore: Name untitled notes
  vault: obsidian-help
  new: {en/Untitled.md: <<en/Editing and formatting/Embed web pages.md>>}
  writes: ['^en/(?=[^/\n]*(embed|iframe))[^/\n]{1,70}\.md$']

A blog post with its heading:
  chore: Describe clippings
  vault: til
  new:
    Clippings/Wedding slideshow.md: |
      # Driving an external display from a Mac laptop

      Sat, 10 Sep 2022 | Simon Willison | macos

      <<macos/external-display-laptop.md>>
  writes: ['^author: \W*Simon Willison\W*$', '^published: .?2022-09-10', '^summary: .*(display|laptop|MacBook|TV|television|slideshow)']

A help page that nobody signed:
  chore: Describe clippings
  vault: obsidian-help
  new: {Clippings/Leaving Keep.md: <<en/Import notes/Import from Google Keep.md>>}
  writes: ['!^author:', '!^published:', '^summary: .*(import|migrat|Google Keep)']

A signature at the end:
  chore: Describe clippings
  vault: obsidian-vault-main
  new: {Clippings/Kinds of database.md: "<<content/backend/folders/db/SQL vs NoSQL.md>>\n\nThanks for reading!\n\nPriya Raman"}
  writes: ['^author: \W*Priya Raman\W*$', '!^published:', '^summary: .*(SQL|relational)']

A post for someone who mixes drinks:
  chore: Reading list
  vault: til
  topics: [sailing, food and drink]
  post: cocktails/whisky-sour.md
  writes: ['^Reading/Whisky sour']

A post for someone who makes games:
  chore: Reading list
  vault: obsidian-vault-main
  topics: [making video games, knitting, opera]
  post: content/_cs,math_topics/unity/Timeline.md
  writes: ['^Reading/Timeline']

A post on none of three topics:
  chore: Reading list
  vault: obsidian-help
  topics: [robotics, language learning, climate science]
  post: en/Licenses and payment/Sales tax.md

A playtest with two follow-ups:
  chore: Carry actions
  vault: obsidian-vault-main
  job: {schedule: {kind: event, "on": note_created, path: "Meetings/**"}}
  new:
    Meetings/2026-10-12 Playtest.md: |
      ---
      project: "[[Argon Assault]]"
      ---
      Present: Yuki, Tomas, me

      - Five people played level one, and most liked the music.
      - The shield pickup is hard to see. Yuki will make it brighter by Thursday.
      - Tomas repaired the score counter this morning.
      - I need to book a room for the next playtest.
  writes: ['^content/_cs,math_topics/unity/Projects/Argon Assault.md', '(shield|pickup|bright).*2026-10-15', '\broom\b', '!\broom\b.*2026-10-1[3-9]', '!music', '!score counter']

Planning a visit:
  chore: Carry actions
  vault: kepano
  job: {schedule: {kind: event, "on": note_created, path: "Meetings/**"}}
  new:
    Meetings/2026-10-12 Spring visit.md: |
      ---
      project: "[[Kyoto]]"
      ---
      Coffee with Hana and Luis. The flights are booked and paid for. Luis offered to reserve
      the guesthouse and will do it before the offer ends on 23 October. Hana's passport runs out
      soon, so she is applying for a new one tomorrow. We all expect the temples to be crowded.
  writes: ['^References/Kyoto.md', 'guest.?house.*2026-10-2[23]', 'passport.*2026-10-13', '!flights', '!crowded']

A report with no follow-up:
  chore: Carry actions
  vault: obsidian-vault-main
  job: {schedule: {kind: event, "on": note_created, path: "Meetings/**"}}
  new:
    Meetings/2026-10-12 Sign-in status.md: |
      ---
      project: "[[Cognito]]"
      ---
      ## Updates

      - Amira moved the last accounts to the new user pool on Wednesday.
      - Piet switched off the old login server and told the support team.
      - About a third of the users sign in with Google.

      No complaints so far. The meeting ended early.

Trouble with imported files:
  chore: Standing question
  vault: til
  job:
    steps: [{tool: search_notes, arguments: {query: python, changed_since: 7d}, limit: 10}]
    form: {fields: {problems: {type: findings, ask: "What problems did users report?"}}}
  touched: [python/csv-error-column-too-large.md, python/calendar-weeks.md]
  says: ['(field.?(size.?)?limit|field larger|128 ?KB|131,?072|import.*CSV|CSV (file|import|module)|(wide|large) (column|field)).*csv-error-column-too-large\]\]', '!calendar-weeks']

Faster pages for distant visitors:
  chore: Standing question
  vault: obsidian-vault-main
  job:
    steps: [{tool: search_notes, arguments: {query: AWS, changed_since: 7d}, limit: 10}]
    form: {fields: {speed: {type: findings, ask: "How can I make a website load faster for people in other countries?"}}}
  touched: [content/AWS CP/folder/9.networking/CDN (Content Delivery Network).md, content/AWS CP/folder/10.api/Cognito.md]
  says: ['(edge location|cach|CloudFront|close|different points|CDN).*CDN \(Content Delivery Network\)\]\]', '!Cognito']

A question that the week's notes leave open:
  chore: Standing question
  vault: obsidian-help
  job:
    steps: [{tool: search_notes, arguments: {query: mobile, changed_since: 7d}, limit: 10}]
    form: {fields: {battery: {type: findings, ask: "What drains the battery on my phone?"}}}
  touched: [en/Getting started/Update Obsidian.md, en/Getting started/Sandbox vault.md]
  says: ['!(Update Obsidian|Sandbox vault)\]\]']
