# Held-out cases for chores.py: model-labelled, and written after tuning.
# Vaults: simonw/til by Simon Willison (Apache 2.0); kepano/kepano-obsidian by Steph Ango (MIT);
# lkim0402/obsidian-vault-main; the English part of obsidianmd/obsidian-help.

A renamed environment variable:
  chore: Review commits
  vault: til
  commit: [c1d7ce9, build_database.py]
  says:
    - 'MARKDOWN_GITHUB_TOKEN|(renam|chang|switch|replac|updat|different|new)[^.]*(token|variable)'
    - '!(?<!not )(?<!n''t )(?<!no bug )(adds|introduces) an? (\w+ )?bug|^\W*bugs?( \w+)?\W*:(?!\W*(no|there (is|are) no|n/a|(it|this|the)[^.]* no))|\bthe bug (it \w+ )?is (that|the|a)\b'

A missing return:
  chore: Review commits
  vault: til
  commit: [7ff3fb2, plugins/template_vars.py, 'return str(soup.find("p"))', 'str(soup.find("p"))']
  says:
    - 'first.paragraph|first .?<?p\b'
    - '(not|n.t|never|fails? to|forgets? to|without|missing|lacks?|omits?|no)\W+(\w+\W+){0,2}return|returns?\W+(None|nothing)|return\W+(statement )?is missing|discard|(not|never) (used|returned)'

A placeholder that does not exist:
  chore: Review commits
  vault: til
  commit: [4342d4a, plugins/redirects.py, '"/{topic}/{slug}"', '"/{topic}/{name}"']
  says:
    - 'redirect'
    - 'KeyError|\bname\b[^\n]{0,120}(instead of|rather than|should be|undefined|(not|n.t|never) (be )?(defin|captur|exist|present|match|in\b|provid))|(instead of|rather than|mismatch|undefined|\bbut\b)[^\n]{0,100}[{`''"]name[}`''"]'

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
  vault: kepano
  new:
    Clippings/Ideas as objects.md: |
      By Steph Ango · September 16, 2022 · 1 minute read

      <<Notes/Evergreen notes turn ideas into objects that you can manipulate.md>>
  writes: ['^author: \W*Steph Ango\W*$', '^published: .?2022-09-16', '^summary: .*(evergreen|ideas)']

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
  job: {prompt: "My topics: baking, web development and chess."}
  post: content/frontend/folders/React/React Fragment.md
  writes: ['^Reading/React Fragment']

A post on a narrower subject:
  chore: Reading list
  vault: til
  job: {prompt: "My topics: iPhone tips and hiking."}
  post: ios/listen-to-page.md
  writes: ['^Reading/Listen to a web page']

A post far from both topics:
  chore: Reading list
  vault: obsidian-help
  job: {prompt: "My topics: personal finance and vegetable gardening."}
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
