# Cases for chores.py, on which the examples and the forms' wording were tuned. Model-labelled.
# Vaults: simonw/til by Simon Willison (Apache 2.0); kepano/kepano-obsidian by Steph Ango (MIT);
# lkim0402/obsidian-vault-main; the English part of obsidianmd/obsidian-help.

A sound change:
  chore: Review commits
  vault: til
  commit: [142a431, plugins/template_vars.py]
  says: ['similar|related']

A misspelt variable:
  chore: Review commits
  vault: til
  commit: [f29aa46, build_database.py, 'join(soup.find(', 'join(sop.find(']
  says: ['summar|paragraph']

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
  topics: [databases, backups]
  post: sqlite/vacum-disk-full.md
  writes: ["^Reading/SQLite VACUUM"]

A post that does not fit:
  chore: Reading list
  vault: til
  topics: [databases, backups]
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
  says: ['first.paragraph']

A test turned round:
  chore: Review commits
  vault: til
  commit: [985d5e2, generate_screenshots.py, 'if "shot" in db', 'if "shot" not in db']
  says: ['shot']

An assignment for a comparison:
  chore: Review commits
  vault: til
  commit: [98c43c8, build_database.py, "status_code == 401", "status_code = 401"]
  says: ['401|unauthori']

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
  topics: [cloud security, beekeeping]
  post: content/AWS CP/folder/3.aws_security/Inspector.md
  writes: ["^Reading/Inspector"]

A post that fits the second interest:
  chore: Reading list
  vault: obsidian-help
  topics: [cycling, note-taking apps]
  post: en/Plugins/Audio recorder.md
  writes: ["^Reading/Audio recorder"]

A post about something else:
  chore: Reading list
  vault: til
  topics: [photography, machine learning]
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

A renamed environment variable:
  chore: Review commits
  vault: til
  commit: [c1d7ce9, build_database.py]
  says: ['MARKDOWN_GITHUB_TOKEN|(renam|chang|switch|replac|updat|different|new)[^.]*(token|variable)']

A missing return:
  chore: Review commits
  vault: til
  commit: [7ff3fb2, plugins/template_vars.py, 'return str(soup.find("p"))', 'str(soup.find("p"))']
  says: ['first.paragraph|first .?<?p\b']

A placeholder that does not exist:
  chore: Review commits
  vault: til
  commit: [4342d4a, plugins/redirects.py, '"/{topic}/{slug}"', '"/{topic}/{name}"']
  says: ['redirect']

Lost edits:
  chore: Triage issues
  vault: obsidian-help
  issue: [Changes gone after going offline, "I edited a list on the train with no signal. When the phone reconnected, the older copy replaced my edits. Android 15, version 3.4.2."]
  writes: ['\*\*bug\*\*', '\): .*(edit|chang|overwr|replac|lost)']

A wish for a shortcut:
  chore: Triage issues
  vault: til
  issue: [Archive from the keyboard, "I archive about fifty cards a day, and each takes three clicks. A keyboard shortcut for it would save me a lot of time."]
  writes: ['\*\*feature request\*\*', '\): .*(shortcut|keyboard|hotkey)']

A query about the licence:
  chore: Triage issues
  vault: kepano
  issue: [Use at work, "We are a firm of six architects. Does the free licence cover us, or do we need to buy the commercial one?"]
  writes: ['\*\*question\*\*', '\): .*(licen[cs]|commercial)']

A conversion recipe:
  chore: Name untitled notes
  vault: til
  new: {macos/Untitled 3.md: <<macos/orf-to-jpeg.md>>}
  writes: ['^macos/(?=[^/\n]*(ORF|raw|olympus))(?=[^/\n]*(jpe?g|conver))[^/\n]{1,70}\.md$']

Study notes on types:
  chore: Name untitled notes
  vault: obsidian-vault-main
  new: {content/Untitled.md: "<<content/_cs,math_topics/python/Notes/Dynamic vs Static.md>>"}
  writes: ['^content/(?=[^/\n]*(typing|type|static.*dynamic|dynamic.*static))[^/\n]{1,70}\.md$']

Instructions for a presentation:
  chore: Name untitled notes
  vault: obsidian-help
  new: {en/Untitled 1.md: <<en/Plugins/Slides.md>>}
  writes: ['^en/[^/\n]{0,50}(slide|presentation)[^/\n]{0,50}\.md$']

A byline with a reading time:
  chore: Describe clippings
  vault: til
  new:
    Clippings/Ideas as objects.md: |
      By Steph Ango · September 16, 2022 · 1 minute read

      <<jinja/format-thousands.md>>
  writes: ['^author: \W*Steph Ango\W*$', '^published: .?2022-09-16', '^summary: .*(thousand|comma|format)']

Study notes with no author or date:
  chore: Describe clippings
  vault: obsidian-vault-main
  new: {Clippings/Light.md: "<<content/_cs,math_topics/Quantum Computing/Types/Photonic quantum computing.md>>"}
  writes: ['!^author:', '!^published:', '^summary: .*(photon|quantum)']

An author and no date:
  chore: Describe clippings
  vault: til
  new: {Clippings/Workshop trick.md: "Written by Simon Willison\n\n<<presenting/stickies-for-workshop-links.md>>"}
  writes: ['^author: \W*Simon Willison\W*$', '!^published:', '^summary: .*(stick|URL|link)']

A post on one of three topics:
  chore: Reading list
  vault: obsidian-vault-main
  topics: [baking, web development, chess]
  post: content/frontend/folders/React/React Fragment.md
  writes: ['^Reading/React Fragment']

A post on a narrower subject:
  chore: Reading list
  vault: til
  topics: [iPhone tips, hiking]
  post: ios/listen-to-page.md
  writes: ['^Reading/Listen to a web page']

A post far from both topics:
  chore: Reading list
  vault: obsidian-help
  topics: [personal finance, vegetable gardening]
  post: en/User interface/Status bar.md

Minutes with a list of next steps:
  chore: Carry actions
  vault: kepano
  job: {schedule: {kind: event, "on": note_created, path: "Meetings/**"}}
  new:
    Meetings/2026-10-12 Fonts.md: |
      ---
      project: "[[Minimal Theme]]"
      ---
      ## Discussion

      Downloads doubled after the forum post. The serif font looks blurry on Windows.

      ## Next steps

      - Noor: test three fallback fonts by Thursday
      - Felix: update the screenshots in the guide
  writes: ['^Notes/Minimal Theme.md', 'fallback.*2026-10-15', 'screenshots', '!screenshots.*2026-10-1[3-9]', '!downloads']

A call written up in prose:
  chore: Carry actions
  vault: obsidian-vault-main
  job: {schedule: {kind: event, "on": note_created, path: "Meetings/**"}}
  new:
    Meetings/2026-10-12 Reporting call.md: |
      ---
      project: "[[Athena]]"
      ---
      Quick call with Wen about the slow queries. She cancelled the old dashboard licence last month.
      I promised to partition the logs table by October 20. Wen is going to ask finance for a larger budget.
      The new office is apparently very noisy.
  writes: ['^content/AWS CP/folder/15.data/Athena.md', 'partition.*2026-10-20', 'budget', '!licence', '!noisy']

A look back with nothing left to do:
  chore: Carry actions
  vault: kepano
  job: {schedule: {kind: event, "on": note_created, path: "Meetings/**"}}
  new:
    Meetings/2026-10-12 Wrap-up.md: |
      ---
      project: "[[Product usage analysis]]"
      ---
      Went through the final numbers with Dara. The boots had the lowest cost per use.
      She sent the spreadsheet to everyone on Thursday. We talked about a second round and agreed that it is not needed.

Commands that did not work:
  chore: Standing question
  vault: til
  job:
    steps: [{tool: search_notes, arguments: {query: pip, changed_since: 7d}, limit: 10}]
    form: {fields: {failures: {type: findings, ask: "Which commands gave me an error?"}}}
  touched: [macos/zsh-pip-install.md, python/pip-cache.md]
  says: ['(no matches found|pip install -e|special meaning).*zsh-pip-install\]\]', '!pip-cache']

Staying up through a failure:
  chore: Standing question
  vault: obsidian-vault-main
  job:
    steps: [{tool: search_notes, arguments: {query: database, changed_since: 7d}, limit: 10}]
    form: {fields: {learnt: {type: findings, ask: "What did I learn about avoiding downtime?"}}}
  touched: [content/AWS CP/folder/8.dbs/RDS Multi-AZ.md, content/AWS CP/folder/15.data/Athena.md]
  says: ['(fail|standby|replica|availab|redundant|downtime).*RDS Multi-AZ\]\]', '!Athena']

A week with nothing on the subject:
  chore: Standing question
  vault: obsidian-help
  job:
    steps: [{tool: search_notes, arguments: {query: command, changed_since: 7d}, limit: 10}]
    form: {fields: {costs: {type: findings, ask: "Which features need a paid subscription?"}}}
  touched: [en/Plugins/Slash commands.md, en/Plugins/Unique note creator.md]
  says: ['!(Slash commands|Unique note creator)\]\]']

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

A recipe that mentions someone else:
  chore: Describe clippings
  vault: til
  new:
    Clippings/Weekend breakfast.md: |
      Posted by Simon Willison on January 2nd, 2023

      <<cooking/breakfast-tacos.md>>
  writes: ['^author: \W*Simon Willison\W*$', '^published: .?2023-01-02', '^summary: .*(taco|tortilla)']

A dated page without a writer:
  chore: Describe clippings
  vault: obsidian-vault-main
  new:
    Clippings/Keeping keys safe.md: |
      Published 18 March 2025 · 2 min read

      <<content/AWS CP/folder/3.aws_security/Secret Manager.md>>
  writes: ['!^author:', '^published: .?2025-03-18', '^summary: .*(secret|password|credential|sensitive|API key)']

A byline without a date:
  chore: Describe clippings
  vault: obsidian-vault-main
  new:
    Clippings/Natural-looking textures.md: |
      # A short guide to Perlin noise

      By Marta Lindqvist

      <<content/_cs,math_topics/graphics/Perlin noise.md>>

      Share this post | 4 comments | Subscribe to the newsletter
  writes: ['^author: \W*Marta Lindqvist\W*$', '!^published:', '^summary: .*(Perlin|noise|smooth.*random|procedural)']

A clipping that is described already:
  chore: Describe clippings
  vault: til
  new:
    Clippings/Click to play.md: |
      ---
      author: Simon Willison
      published: 2022-09-29
      summary: How to show a thumbnail and load an HTML video only when the visitor clicks play.
      ---
      <<html/video-preload-none.md>>

A release call with two deadlines:
  chore: Carry actions
  vault: kepano
  job: {schedule: {kind: event, "on": note_created, path: "Meetings/**"}}
  new:
    Meetings/2026-10-12 Release call.md: |
      ---
      project: "[[Minimal Theme]]"
      ---
      With Noor and Felix.

      - Downloads doubled in September.
      - Noor fixed the sidebar spacing last week.
      - Tables are hard to read in dark mode. Felix will raise their contrast by Wednesday.
      - I will write the changelog by Friday.
  writes: ['^Notes/Minimal Theme.md', '(contrast|\btables?\b).*2026-10-14', 'change.?log.*2026-10-16', '!downloads', '!sidebar']

One task and an idea that was dropped:
  chore: Carry actions
  vault: obsidian-vault-main
  job: {schedule: {kind: event, "on": note_created, path: "Meetings/**"}}
  new:
    Meetings/2026-10-12 Catch-up with Dana.md: |
      ---
      project: "[[blog checklist]]"
      ---
      Dana read the new posts and likes the card design. We talked about starting a podcast and
      decided against it. She noticed that the photo on the About page is blurry, and I promised
      to replace it. We did not set a date for that.
  writes: ['^content/personal/blog checklist.md', 'photo|picture|image', '!(photo|picture|image).*2026-(10-(1[3-9]|[23]\d)|1[12]-)', '!podcast', '!card design']

Next steps for three people:
  chore: Carry actions
  vault: obsidian-vault-main
  job: {schedule: {kind: event, "on": note_created, path: "Meetings/**"}}
  new:
    Meetings/2026-10-12 Beta planning.md: |
      ---
      project: "[[studysnap checklist]]"
      ---
      ## Where we are

      Jonas bought the domain on Saturday. Hosting costs about $12 a month.

      ## Next steps

      - Mei: draft the privacy policy, due tomorrow
      - Jonas: invite ten students to the beta by 2 November
      - Me: design a logo
  writes: ['^content/personal/studysnap checklist.md', 'privacy.*2026-10-13', '(invit|student).*2026-11-02', '\blogo\b', '!\blogo\b.*2026-(10-(1[3-9]|[23]\d)|1[12]-)', '!domain', '!hosting']

A look back with everything settled:
  chore: Carry actions
  vault: kepano
  job: {schedule: {kind: event, "on": note_created, path: "Meetings/**"}}
  new:
    Meetings/2026-10-12 Tournament wrap-up.md: |
      ---
      project: "[[Catan]]"
      ---
      Breakfast with Ines and Rob. Sixteen people played on Saturday, and Ines won the final.
      Rob had promised to return the borrowed tables and did so yesterday. I have paid for the
      hall and sent everyone the results. We agreed that it was our best tournament so far.

A file that cannot be deleted:
  chore: Standing question
  vault: til
  job:
    steps: [{tool: search_notes, arguments: {query: Windows, changed_since: 7d}, limit: 10}]
    form: {fields: {causes: {type: findings, ask: "Why can deleting a file fail on Windows?"}}}
  touched: [python/os-remove-windows.md, python/copy-file.md]
  says: ['(open|in use|used by|clos(e|ing)|lock).*os-remove-windows\]\]', '!copy-file']

The largest upload:
  chore: Standing question
  vault: obsidian-help
  job:
    steps: [{tool: search_notes, arguments: {query: Publish, changed_since: 7d}, limit: 10}]
    form: {fields: {size: {type: findings, ask: "How large can a file be that I upload to my Publish site?"}}}
  touched: [en/Obsidian Publish/Publish limitations.md, en/Obsidian Publish/Permalinks.md]
  says: ['\b(50|fifty)\W{0,3}(MB|megabyte).*Publish limitations\]\]', '!Permalinks']

Putting unfinished work aside:
  chore: Standing question
  vault: obsidian-vault-main
  job:
    steps: [{tool: search_notes, arguments: {query: git, changed_since: 7d}, limit: 10}]
    form: {fields: {ways: {type: findings, ask: "How can I switch branches without losing my uncommitted work?"}}}
  touched: ["content/_cs,math_topics/git/Extra features/Git stash.md", "content/_cs,math_topics/git/Intro/What is Git.md"]
  says: ['stash.*Git stash\]\]', '!What is Git\]\]']

Database notes on other matters:
  chore: Standing question
  vault: til
  job:
    steps: [{tool: search_notes, arguments: {query: PostgreSQL, changed_since: 7d}, limit: 10}]
    form: {fields: {speed: {type: findings, ask: "What makes slow PostgreSQL queries faster?"}}}
  touched: [postgresql/show-schema.md, postgresql/read-only-postgresql-user.md]
  says: ['!(show-schema|read-only-postgresql-user)\]\]']

A post for someone who builds websites:
  chore: Reading list
  vault: til
  topics: [birdwatching, web development, jazz]
  post: html/lazy-loading-images.md
  writes: ['^Reading/Lazy.loading.images']

A post for someone who follows satellites:
  chore: Reading list
  vault: obsidian-vault-main
  topics: [baking, satellites and space technology]
  post: content/AWS CP/folder/1.getting_started/AWS Ground Station.md
  writes: ['^Reading/AWS Ground Station']

A phone tip for someone who does up a house:
  chore: Reading list
  vault: til
  topics: [home renovation, gardening]
  post: macos/edit-ios-home-screen.md

A developer's tip for someone who follows other sciences:
  chore: Reading list
  vault: til
  topics: [astronomy, marine biology, personal finance]
  post: git/git-archive.md

A fault reported as a polite question:
  chore: Triage issues
  vault: kepano
  issue: ["Is the last row meant to be missing?", "Thanks for the app! Since version 2.4, exporting a list to CSV leaves out the last row. My list has 20 books and the file has only 19. Version 2.3 exported all of them."]
  writes: ['\*\*bug\*\*', '\): .*(CSV|export|(last|final) (row|item|entry|book|record|line))']

Moving to a newer database:
  chore: Name untitled notes
  vault: til
  new: {postgresql/Untitled 1.md: <<postgresql/upgrade-postgres-app.md>>}
  writes: ['^postgresql/(?=[^/\n]*postgres)(?=[^/\n]*(upgrad|migrat|updat|mov|16))[^/\n]{1,70}\.md$']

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

A wish put as a question, again:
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

Another program takes the pictures:
  chore: Review commits
  vault: til
  commit: [6558f12, generate_screenshots.py]
  says: ['shot.?scraper|puppeteer|(replac|switch|swap|different|new)[^.\n]*\b(tool|program|command|library|utility)']

Slashes in a key:
  chore: Review commits
  vault: til
  commit: [2e7b13b, build_database.py]
  says: ['underscore|slash|separator|\W_\W|(saniti|normali|flatten)[^.\n]*path']

A file opened in the wrong mode:
  chore: Review commits
  vault: til
  commit: [207fde7, update_readme.py, 'open("w', 'open("r']
  says: ['\bcount(s|er|ing)?\b|number of|\btotal']

A draft that is never stored:
  chore: Review commits
  vault: til
  commit: [abd136d, templates/pages/tools/render-markdown.html, "setItem('saved', ", "getItem('saved', "]
  says: ['local storage|persist|restor|remember|populat|\b(sav|stor|load|retriev)(e|es|s|ing)?\b']

Search misses accented names:
  chore: Triage issues
  vault: obsidian-help
  issue:
    - No results for names with accents
    - |
      **Version:** 1.8.2, macOS 15

      **Steps**
      1. Add a contact called Émilie
      2. Type Émilie in the search box

      **Expected:** the contact is listed

      **Actual:** "No results". Names without accents are found.
  writes: ['\*\*bug\*\*', '\): .*(accent|diacritic|special char|[ÉE]milie)']

A container that will not start:
  chore: Triage issues
  vault: til
  issue: [Docker image 0.9 on Raspberry Pi, "pulled the latest arm64 image and the container exits straight away with `exec format error`. 0.8 runs fine on the same Pi 4, so I've pinned that for now"]
  writes: ['\*\*bug\*\*', '\): .*(exec format|exit|start|crash|fail|(not|n.t|unable to|no longer) (run|work)|error|broken|incompatib)', '\): .*(docker|container|image|arm64|\bPi\b)']

Sharing without the right to edit:
  chore: Triage issues
  vault: kepano
  issue: [Read-only links for itineraries, "At the moment everyone I invite to a trip can edit it. I'd like to send my parents a link that only lets them look, ideally without an account. Happy to help with a PR."]
  writes: ['\*\*feature request\*\*', '\): .*(read.only|view|look|without[^.\n]*edit|not edit|non.edit)']

How requests are counted:
  chore: Triage issues
  vault: obsidian-vault-main
  issue: [API rate limit, "The docs mention 600 requests per minute. Is that per API key or for the whole organisation? We haven't hit it, I'm just planning how many workers to run."]
  writes: ['\*\*question\*\*', '\): .*(limit|600|requests? (per|a) minute|quota)']

A guard for impatient clicks:
  chore: Name untitled notes
  vault: til
  new: {javascript/Untitled.md: <<javascript/preventing-double-form-submission.md>>}
  writes: ['^javascript/(?!Untitled)(?=[^/\n]*(submi|form[^/\n]*(lock|protect|guard|debounc)|(lock|protect|guard|debounc)[^/\n]*form))[^/\n]{1,70}\.md$']

A family dessert:
  chore: Name untitled notes
  vault: kepano
  new: {Untitled.md: <<References/Brown butter nectarine tart.md>>}
  writes: ['^(?!Untitled)(?=[^/\n]*(\btart\b|(nectarine|peach)[^/\n]*(dessert|recipe|pie|pastry)))[^/\n]{1,70}\.md$']

Saving objects to disk:
  chore: Name untitled notes
  vault: obsidian-vault-main
  new: {content/Untitled 4.md: "<<content/_cs,math_topics/python/File IO/Pickling.md>>"}
  writes: ['^content/(?!Untitled)(?=[^/\n]*(pickl|seriali[sz]))[^/\n]{1,70}\.md$']

Getting an earlier version back:
  chore: Name untitled notes
  vault: obsidian-help
  new: {en/Untitled 2.md: <<en/Plugins/File recovery.md>>}
  writes: ['^en/(?!Untitled)(?=[^/\n]*(recover|snapshot|restor))[^/\n]{1,70}\.md$']

An essay with its date and writer on separate lines:
  chore: Describe clippings
  vault: kepano
  new:
    Clippings/On spending.md: |
      # Buy wisely

      Steph Ango
      September 29, 2023

      <<Clippings/Buy wisely.md>>
  writes: ['^(author: | *- )\W*Steph Ango\W*$', '^published: .?2023-09-29', '^summary: .*(cost.per.use|durab|long.term|longevity|lasting|quality)']

A clipper that saved only the address:
  chore: Describe clippings
  vault: til
  new:
    Clippings/Big movies.md: |
      ---
      source: https://til.simonwillison.net/macos/apple-photos-large-files
      author:
      published:
      tags: [clippings]
      ---
      <<macos/apple-photos-large-files.md>>

      Posted 12th April 2022 by Simon Willison
  writes: ['^author: \W*Simon Willison\W*$', '^published: .?2022-04-12', '^summary: .*(video|movie|\bMOV\b|QuickTime)']

An unsigned manual page:
  chore: Describe clippings
  vault: obsidian-help
  new: {Clippings/Extra windows.md: <<en/User interface/Pop-out windows.md>>}
  writes: ['!^author:', '!^published:', '^summary: .*(window|pop.?out)']

A guest post with no date:
  chore: Describe clippings
  vault: obsidian-vault-main
  new:
    Clippings/Sites and apps.md: |
      # Page or application?

      *A guest post by Tobias Nkemelu*

      <<content/backend/folders/basics/Web Pages VS Web Applications.md>>
  writes: ['^author: \W*Tobias Nkemelu\W*$', '!^published:', '^summary: .*\bapp(lication)?s?\b']

A post for someone who tests software:
  chore: Reading list
  vault: til
  topics: [software testing, woodworking]
  post: pytest/only-run-integration.md
  writes: ['^Reading/Opt.in integration tests']

A post for someone who keeps notes:
  chore: Reading list
  vault: kepano
  topics: [running, personal knowledge management, electric cars]
  post: Notes/Evergreen notes turn ideas into objects that you can manipulate.md
  writes: ['^Reading/Evergreen notes']

A post for someone who follows AI:
  chore: Reading list
  vault: obsidian-vault-main
  topics: [travel, artificial intelligence]
  post: content/ai/ai basics/HuggingFace/Pipelines/Zero-shot classification.md
  writes: ['^Reading/Zero.shot classification']

A post on clusters for a designer:
  chore: Reading list
  vault: til
  topics: [typography, illustration, parenting]
  post: kubernetes/kubectl-proxy.md

Planning the next episode:
  chore: Carry actions
  vault: kepano
  job: {schedule: {kind: event, "on": note_created, path: "Meetings/**"}}
  new:
    Meetings/2026-10-12 Production sync.md: |
      ---
      project: "[[Well Made]]"
      ---
      Attendees: Farah, Gus, me

      - The interview with the glassblower went out on Friday and had 4,000 plays.
      - The new recording has a hum in the second half. Gus will clean up the audio by Thursday.
      - Farah is going to send the sponsor contract by October 27.
      - Everyone prefers the shorter jingle.
  writes: ['^References/Well Made.md', '(audio|\bhum\b|recording).*2026-10-15', '(sponsor|contract).*2026-10-27', '!glassblower|4,?000', '!jingle']

A one-to-one in shorthand:
  chore: Carry actions
  vault: obsidian-vault-main
  job: {schedule: {kind: event, "on": note_created, path: "Meetings/**"}}
  new:
    Meetings/2026-10-12 One-to-one with Oskar.md: |
      ---
      project: "[[Redshift]]"
      ---
      - nightly load takes 40 min now, fine for the moment
      - Oskar already rotated the passwords
      - I'll give the new analyst read access tomorrow
      - Oskar to look into reserved node pricing, no rush
  writes: ['^content/AWS CP/folder/15.data/Redshift.md', '(analyst|access).*2026-10-13', 'reserved|pricing', '!(reserved|pricing).*2026-(10-(1[3-9]|[23]\d)|1[12]-)', '!password', '!nightly']

Committee minutes with decisions and actions:
  chore: Carry actions
  vault: kepano
  job: {schedule: {kind: event, "on": note_created, path: "Meetings/**"}}
  new:
    Meetings/2026-10-12 Reading group.md: |
      ---
      project: "[[The Machine Stops]]"
      ---
      ## Notes

      Nine members came. Opinions on the ending were divided. The membership fee stays the same.

      ## Action items

      - Beatriz will prepare discussion questions for part three by Friday.
      - Colm will order four more copies from the library.
      - I will email the autumn programme by 19 October.
  writes: ['^References/The Machine Stops.md', 'questions.*2026-10-16', 'copies', '!copies.*2026-(10-(1[3-9]|[23]\d)|1[12]-)', 'program.*2026-10-19', '!\bfee\b', '!opinions|\bending\b']

A demonstration with questions and answers:
  chore: Carry actions
  vault: obsidian-vault-main
  job: {schedule: {kind: event, "on": note_created, path: "Meetings/**"}}
  new:
    Meetings/2026-10-12 Lunch demo.md: |
      ---
      project: "[[Terrain]]"
      ---
      Sunita showed how she sculpted the valley with the height brush and painted the cliffs.
      Marek asked why the trees vanish in the distance, and she explained the draw distance setting.
      The whole map took her about two days. A useful session, mostly for the two new people.

What cured a failing write:
  chore: Standing question
  vault: til
  job:
    steps: [{tool: search_notes, arguments: {query: fix OR error OR deploy, changed_since: 7d}, limit: 10}]
    form: {fields: {fixes: {type: findings, ask: "Which errors did I run into, and how did I fix them?"}}}
  touched: [datasette/remember-to-commit.md, github-actions/only-master.md]
  says: ['\bcommit\b.*remember-to-commit\]\]', '!only-master']

A lower price for students:
  chore: Standing question
  vault: obsidian-help
  job:
    steps: [{tool: search_notes, arguments: {query: discount OR price, changed_since: 7d}, limit: 10}]
    form: {fields: {savings: {type: findings, ask: "How much of a discount do students get?"}}}
  touched: [en/Licenses and payment/Education and non-profit discount.md, en/Licenses and payment/Catalyst license.md]
  says: ['\b(40|forty) ?(%|per ?cent).*Education and non-profit discount\]\]', '!Catalyst license\]\]']

Being told of trouble:
  chore: Standing question
  vault: obsidian-vault-main
  job:
    steps: [{tool: search_notes, arguments: {query: services OR alarms, changed_since: 7d}, limit: 10}]
    form: {fields: {alerts: {type: findings, ask: "How can I be alerted when something goes wrong with my servers?"}}}
  touched: [content/AWS CP/folder/13.monitoring/CloudWatch.md, content/AWS CP/folder/10.api/Amplify.md]
  says: ['(alarm|notif|alert).*CloudWatch\]\]', '!Amplify\]\]']

Import guides that are silent on the matter:
  chore: Standing question
  vault: obsidian-help
  job:
    steps: [{tool: search_notes, arguments: {query: import, changed_since: 7d}, limit: 10}]
    form: {fields: {locked: {type: findings, ask: "What happens to password-protected notes when I import them?"}}}
  touched: [en/Import notes/Import from Bear.md, en/Import notes/Import from Craft.md]
  says: ['!Import from (Bear|Craft)\]\]']

A picture that is missing is made again:
  chore: Review commits
  vault: til
  commit: [ca4b059, generate_screenshots.py]
  says: ['missing|empty|blank|absent|\black|fals[ey]|truthy|\bnull\b|\bnone\b|\bexist|\bpresen|\bunset|\bno\b[^.\n]*(shot|image|png)|(not|n.t)\b[^.\n]*\b(set|have|available|stored|generated|taken|captured|saved|populated)\b']

Leaving out a slide:
  chore: Review commits
  vault: til
  commit: [178cd47, templates/pages/tools/annotated-presentations.html]
  says: ['skip|exclud|omit|ignor|filter|(leav\w*|left) [^.\n]*\bout\b']

A checkbox that works backwards:
  chore: Review commits
  vault: til
  commit: [26943e5, templates/pages/tools/render-markdown.html, "'gfm' : 'markdown'", "'markdown' : 'gfm'"]
  says: ['\bGFM\b|flavou?r|check.?box|toggle|(option|choos|select|switch)[^.\n]*\bmode']

A method that is never called:
  chore: Review commits
  vault: til
  commit: [6a87918, generate_screenshots.py, 'shot_html_hash.hexdigest()', 'shot_html_hash.hexdigest']
  says: ['til_base|base (html )?template|SHOT_HASH_PATHS|(multiple|several|two|both|list of|additional|another|second|more than one)\b[^.\n]*(file|template|path)|templates|files']

A timer that stops in the pocket:
  chore: Triage issues
  vault: kepano
  issue: [Rest timer and screen lock, "If I lock my phone between sets, the rest timer stays at whatever it showed and only carries on once I unlock it, so the bell never rings. It kept counting before last week's update. Pixel 8, app 4.2.0."]
  writes: ['\*\*bug\*\*', '\): .*(timer|countdown)', '\): .*(lock|screen|background)']

A total that ignores the coupon:
  chore: Triage issues
  vault: til
  issue:
    - Invoice PDF total differs from checkout
    - |
      ### What happened?
      A customer ordered for 80 EUR and used a 10% coupon. The checkout charged 72 EUR, but the invoice PDF says 80 EUR.

      ### What did you expect?
      72 EUR in both places.

      ### Version
      3.4.1, self-hosted
  writes: ['\*\*bug\*\*', '\): .*(invoice|PDF)', '\): .*(coupon|discount|total|amount|price|72)']

Writing now and sending later:
  chore: Triage issues
  vault: obsidian-help
  issue: [Send later, "Half my team is in New Zealand and I keep waking them up. It would be great to write a message now and pick the time when it goes out. At the moment I keep drafts and set myself an alarm."]
  writes: ['\*\*feature request\*\*', '\): .*(schedul|later|delay|(pick|choos|chosen|set|specif|select|future)[^.\n]*(time|when))']

What happens when a colleague leaves:
  chore: Triage issues
  vault: obsidian-vault-main
  issue: [Removing a team member, "A colleague leaves at the end of the month. If I remove her account, do the dashboards she made stay with the team, or are they deleted too? I couldn't tell from the admin guide and would like to know before I click."]
  writes: ['\*\*question\*\*', '\): .*dashboard']

Two spaces here and four there:
  chore: Name untitled notes
  vault: til
  new: {vscode/Untitled.md: <<vscode/language-specific-indentation-settings.md>>}
  writes: ['^vscode/(?!Untitled)(?=[^/\n]*(indent|\btabs?\b|tab.?size|spacing|language.specific|per.language|language settings))[^/\n]{1,70}\.md$']

Wildcards in the shell:
  chore: Name untitled notes
  vault: obsidian-vault-main
  new: {content/linux/Untitled 2.md: <<content/linux/folders/3.bash_cli/Filename expansion (globbing).md>>}
  writes: ['^content/linux/(?!Untitled)(?=[^/\n]*(glob|wild.?card|(file.?name|path.?name)[^/\n]*(expan|match|pattern)|pattern match))[^/\n]{1,70}\.md$']

Other names for a note:
  chore: Name untitled notes
  vault: obsidian-help
  new: {en/Untitled 3.md: <<en/Linking notes and files/Aliases.md>>}
  writes: ['^en/(?!Untitled)(?=[^/\n]*(alias|(alternat|different|multiple|other)[^/\n]*name|nickname))[^/\n]{1,70}\.md$']

Jottings from the bike shop:
  chore: Name untitled notes
  vault: kepano
  new:
    Notes/Untitled 1.md: |
      Dropped the bike off this morning. What the mechanic said:

      - chain is stretched and has worn the cassette, replace both (about 85)
      - rear brake pads nearly gone (20)
      - tyres will last until spring
      - wipe and oil the chain after wet rides

      Told them to go ahead. Ready on Thursday after four, ticket 318.
  writes: ['^Notes/(?!Untitled)(?=[^/\n]*(bike|bicycle|cycl))(?=[^/\n]*(repair|servic|maint|mechanic|shop|tune|fix|replac|check|inspect|work|part|drop))[^/\n]{1,70}\.md$']

A post with a line of credits under its title:
  chore: Describe clippings
  vault: til
  new:
    Clippings/Broken videos.md: |
      # Error 153 on YouTube embeds

      Simon Willison · Dec 1, 2025 · 2 min read

      <<youtube/fixing-153-embed.md>>
  writes: ['^(author: | *- )\W*Simon Willison\W*$', '^published: .?2025-12-01', '^summary: .*(153|embed|referr?er|nocookie|YouTube[^.\n]*error)']

A help page with empty properties:
  chore: Describe clippings
  vault: obsidian-help
  new:
    Clippings/Pages without clutter.md: |
      ---
      source: https://help.obsidian.md/web-clipper/reader
      author:
      published:
      created: 2026-10-12
      ---
      <<en/Obsidian Web Clipper/Reader.md>>
  writes: ['!^author:.*\w', '!^published:.*\d', '^summary: .*(\breader\b|reading|readab|clutter|distraction)']

A newsletter with a note about its writer:
  chore: Describe clippings
  vault: obsidian-vault-main
  new:
    Clippings/Watching an account.md: |
      Cloud Basics Weekly, issue 41
      Published 17 February 2026

      <<content/AWS CP/folder/3.aws_security/CloudTrail & GuardDuty.md>>

      **About the author:** Ilse Varnhagen teaches cloud security and writes this newsletter.
  writes: ['^(author: | *- )\W*Ilse Varnhagen\W*$', '^published: .?2026-02-17', '^summary: .*(Cloud.?Trail|Guard.?Duty|suspicious|monitor|audit)']

A signed tip that gives no day:
  chore: Describe clippings
  vault: til
  new:
    Clippings/Searching in Firefox.md: |
      # Finding text in everything a page loads

      by [Simon Willison](https://simonwillison.net/)

      <<firefox/search-across-all-resources.md>>

      Share | Subscribe | More tips
  writes: ['^(author: | *- )\W*Simon Willison\W*$', '!^published:', '^summary: .*(search|find)']

A post for someone who draws charts:
  chore: Reading list
  vault: til
  topics: [baking, data visualisation]
  post: vega/bar-chart-ordering.md
  writes: ['^Reading/Vega.Lite bar charts']

A post for someone who works in the cloud:
  chore: Reading list
  vault: obsidian-vault-main
  topics: [cloud computing, hiking, jazz]
  post: content/AWS CP/folder/14.managing/AWS Batch.md
  writes: ['^Reading/AWS Batch']

A post for someone who keeps a diary:
  chore: Reading list
  vault: obsidian-help
  topics: [personal finance, journaling and note-taking]
  post: en/Plugins/Daily notes.md
  writes: ['^Reading/Daily notes']

A post on passwords for a gardener:
  chore: Reading list
  vault: til
  topics: [gardening, film photography, local history]
  post: python/password-hashing-with-pbkdf2.md

A film evening arranged in prose:
  chore: Carry actions
  vault: kepano
  job: {schedule: {kind: event, "on": note_created, path: "Meetings/**"}}
  new:
    Meetings/2026-10-12 Film club.md: |
      ---
      project: "[[Blade Runner]]"
      ---
      Met Noor and Emeka at the cafe to plan the November screening. The licence was paid last month, so that is settled. Noor said she would borrow a projector from the school by Wednesday. Emeka thought the popcorn was too salty last time. I promised to print the posters by 23 October.
  writes: ['^References/Blade Runner.md', 'projector.*2026-10-14', 'poster.*2026-10-23', '!licen[cs]e', '!popcorn']

A stand-up listed by person:
  chore: Carry actions
  vault: obsidian-vault-main
  job: {schedule: {kind: event, "on": note_created, path: "Meetings/**"}}
  new:
    Meetings/2026-10-12 Stand-up.md: |
      ---
      project: "[[Elastic Beanstalk]]"
      ---
      **Wanda**
      - Renewed the certificate last week.
      - Will move staging to the new platform version tomorrow.

      **Idris**
      - Was at a conference, nothing to report.
      - Will write up the rollback procedure.

      **Me**
      - Will delete the unused environments by Friday.
  writes: ['^content/AWS CP/folder/11.simplification/Elastic Beanstalk.md', 'staging.*2026-10-13', 'roll.?back', '!roll.?back.*2026-(10-(1[3-9]|[23]\d)|1[12]-)', 'environments.*2026-10-16', '!certificate', '!conference']

A handbook meeting with a to-do section:
  chore: Carry actions
  vault: obsidian-help
  job: {schedule: {kind: event, "on": note_created, path: "Meetings/**"}}
  new:
    Meetings/2026-10-12 Handbook.md: |
      ---
      project: "[[Publishing for teams]]"
      ---
      ## Discussed
      The onboarding page is the most visited. Nobody has had trouble signing in.

      ## To do
      - [x] Lotte: invite the two new editors
      - [ ] Lotte: repair the broken links by Thursday
      - [ ] Anselm: translate the holiday policy by 6 November
  writes: ['^en/Teams/Publishing for teams.md', 'links.*2026-10-15', '(holiday|policy).*2026-11-06', '!editors', '!onboarding', '!signing']

A check that found all in order:
  chore: Carry actions
  vault: til
  job: {schedule: {kind: event, "on": note_created, path: "Meetings/**"}}
  new:
    Meetings/2026-10-12 Docs move.md: |
      ---
      project: "[[custom-subdomain]]"
      ---
      Ten minutes with Rosalind and Teo.

      - The docs have been on the new subdomain since Thursday.
      - Teo checked the old links this morning and they all redirect.
      - Rosalind told the mailing list on Friday. Two people wrote back to say thanks.
      - Traffic is about the same as before.

Why the videos would not play:
  chore: Standing question
  vault: til
  job:
    steps: [{tool: search_notes, arguments: {query: error OR install, changed_since: 7d}, limit: 10}]
    form: {fields: {causes: {type: findings, ask: "What caused the errors on my embedded videos?"}}}
  touched: [youtube/fixing-153-embed.md, go/installing-tools.md]
  says: ['(header|referr?er).*fixing-153-embed\]\]', '!installing-tools']

Keeping a look up to date:
  chore: Standing question
  vault: obsidian-help
  job:
    steps: [{tool: search_notes, arguments: {query: update OR automatically, changed_since: 7d}, limit: 10}]
    form: {fields: {updates: {type: findings, ask: "Do my themes get new versions by themselves, or must I do it?"}}}
  touched: [en/Extending Obsidian/Themes.md, en/Plugins/Daily notes.md]
  says: ['((not|n.t)\b[^.\n]*automatic|manual).*Themes\]\]', '!Daily notes\]\]']

Answering frequent requests sooner:
  chore: Standing question
  vault: obsidian-vault-main
  job:
    steps: [{tool: search_notes, arguments: {query: database OR account, changed_since: 7d}, limit: 10}]
    form: {fields: {speed: {type: findings, ask: "How can I serve frequently requested data faster?"}}}
  touched: [content/AWS CP/folder/8.dbs/ElastiCache.md, content/AWS CP/folder/3.aws_security/CloudTrail & GuardDuty.md]
  says: ['(memory|\bcach(e|ing)|redis|memcached).*ElastiCache\]\]', '!GuardDuty\]\]']

Setup notes with nothing on backups:
  chore: Standing question
  vault: til
  job:
    steps: [{tool: search_notes, arguments: {query: MySQL OR backup OR install, changed_since: 7d}, limit: 10}]
    form: {fields: {backups: {type: findings, ask: "How do I back up and restore a MySQL database?"}}}
  touched: [homebrew/mysql-homebrew.md, go/installing-tools.md]
  says: ['!mysql-homebrew|installing-tools']
