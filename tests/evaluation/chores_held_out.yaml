# Held-out cases for chores.py: model-labelled, and written after tuning.
# Vaults: simonw/til by Simon Willison (Apache 2.0); kepano/kepano-obsidian by Steph Ango (MIT);
# lkim0402/obsidian-vault-main; the English part of obsidianmd/obsidian-help.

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
